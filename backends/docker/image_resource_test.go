package docker_test

import (
	"os"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// publish builds an image of the fixture's own and moves a tag in the registry to it, leaving the engine's tags as they were.
func (f *fixture) publish(name, version string) (id string) {
	f.t.Helper()
	f.WriteFile("published/Dockerfile", "FROM "+f.image("web:1")+"\nENV VERSION="+version+"-"+f.name+"\n")
	before := f.docker("images", "--quiet", name)
	// A look in the build cache fails if another test removes an image of the same base just then.
	f.docker("build", "--quiet", "--no-cache", "--tag", name, f.Path("published"))
	id = f.imageID(name)
	f.docker("push", name)
	if f.docker("rmi", "--no-prune", name); before != "" {
		f.docker("tag", before, name)
	}
	return id
}

// tags leaves out the images that a tag has moved away from.
func (f *fixture) tags() string {
	f.t.Helper()
	return strings.Join(f.listed("images", `{{if ne .Tag "<none>"}}{{.Repository}}:{{.Tag}}{{end}}`), " ")
}

func (f *fixture) imageID(name string) string {
	f.t.Helper()
	return f.docker("image", "inspect", "--format", "{{.Id}}", name)
}

func TestAnImageIsPulledInPlaceAndItsContainerFollows(t *testing.T) {
	f := newObjectFixture(t, "image")
	name := f.image(f.name + ":1")
	declare := func(lines ...string) {
		f.declare(hclResource("image", "it", lines...), hclResource("container", "it", `name = "NAME"`, "image = workload_docker_image.it.image_id"))
	}
	running := func() string { return f.docker("exec", f.name, "sh", "-c", "echo ${VERSION%-*}") }
	f.publish(name, "one")
	declare(assign("name", name), `triggers = { a = 1 }`)
	f.Apply()
	f.expect("version", running(), "one")
	f.expectMentions(f.stored(f.address(), "repo_digest"), f.image(f.name)+"@sha256:")

	f.publish(name, "two")
	f.ExpectEmptyPlan()
	declare(assign("name", name), `triggers = { a = 2 }`, assign("platform", f.docker("version", "--format", "{{.Server.Os}}/{{.Server.Arch}}")))
	f.expectMentions(f.Apply(), "0 added, 2 changed, 0 destroyed")
	f.expect("version after a trigger", running(), "two")

	renamed := f.image(f.name + ":2")
	f.publish(renamed, "three")
	declare(assign("name", renamed))
	f.Apply()
	f.expect("version after a new name", running(), "three")
	f.ExpectEmptyPlan()

	f.docker("tag", renamed, f.name+":other")
	f.Destroy()
	f.expect("tags left", f.tags(), f.name+":other")
}

func TestAnImageIsRebuiltWhenWhatItIsBuiltFromChanges(t *testing.T) {
	f := newObjectFixture(t, "image")
	registry, username, password := clitest.PrivateRegistry(t)
	name := registry + "/lab/" + f.name + ":1"
	f.connect(subBlock("registry", assign("address", registry), assign("username", username), assign("password", password)))
	// These builds use the cache, so their base is one that no other test builds on: see publish.
	dockerfile := "FROM " + f.privateImage() + " AS app\nARG WORD=none\nENV WORD=$WORD\nCOPY . /app\nFROM app\nENV WORD=last\n"
	for file, content := range map[string]string{
		"app/Dockerfile": dockerfile, "app/.dockerignore": "\ufeff# notes\r\nlogs\r\n!logs/keep\r**/*.tmp\r\nDockerfile\r\n.dockerignore\r\n",
		"app/a": "1", "app/logs/x": "", "app/logs/keep": "", "app/sub/b.tmp": "", "app/terraform.tfstate": "", "outside.Dockerfile": dockerfile,
	} {
		f.WriteFile(file, content)
	}
	declare := func(push string, build ...string) {
		f.declare(hclResource("image", "it", assign("name", name), push, subBlock("build", append(build, `context = "app"`)...)))
	}
	content := func() string {
		return f.docker("run", "--rm", "--network", "none", name, "sh", "-c", "cd /app; echo $WORD $(cat a) $(find . -type f | sort)")
	}
	settings := []string{`args = { WORD = "hello" }`, `target = "app"`, `labels = { by = "NAME" }`, "pull = true", "no_cache = true", `network = "none"`}
	declare("push = true", settings...)
	f.Apply()
	f.expect("image", content(), "hello 1 ./a ./logs/keep")
	f.expect("label", f.docker("inspect", "--format", "{{.Config.Labels.by}}", name), f.name)
	f.expectMentions(f.stored(f.address(), "repo_digest"), f.name+"@sha256:")

	f.WriteFile("app/logs/x", "ignored")
	f.WriteFile("app/a", "1")
	f.ExpectEmptyPlan()
	f.WriteFile("app/a", "2")
	plan := f.Plan()
	if change := plan.Change(f.address()); strings.Join(change.Attributes(), " ") != "context_hash" || change.Known("image_id") || change.Known("repo_digest") {
		t.Errorf("an edited file planned:\n%s", plan.Text)
	}

	declare("", `dockerfile = "../outside.Dockerfile"`)
	f.Apply()
	f.expect("image without settings", content(), "last 2 ./a ./logs/keep")
	f.expect("digest without a push", f.stored(f.address(), "repo_digest"), "<nil>")

	f.docker("tag", f.image("web:1"), name)
	f.Apply()
	f.expect("image after its tag was moved", content(), "last 2 ./a ./logs/keep")

	f.WriteFile("outside.Dockerfile", dockerfile+"RUN echo $((6*7)) went wrong; exit 5\n")
	f.expectAllMentioned(f.ApplyFails(), "The build failed", "42 went wrong")
	if err := os.RemoveAll(f.Path("app")); err != nil {
		t.Fatal(err)
	}
	f.expectMentions(f.RunFails("plan"), "The build cannot read its context")
	f.Apply("-destroy", "-refresh=false")
	f.expect("tags left", f.tags(), "")
}

func TestAnImageImportsComesBackAndCanBeKept(t *testing.T) {
	f := newObjectFixture(t, "image")
	name := f.image(f.name + ":1")
	id := f.publish(name, "one")
	f.docker("pull", name)
	f.expectMentions(f.adopt(hclImport("image", "it", id)), assign("name", name))

	f.docker("rmi", name)
	f.declare(hclResource("image", "it", assign("name", name), "keep_on_destroy = true"))
	f.expectMentions(f.Apply(), "1 added")
	f.Destroy()
	f.expect("kept image", f.imageID(name), id)
}

func TestAnImageOutlivesAReplacementThatCreatesFirst(t *testing.T) {
	f := newObjectFixture(t, "image")
	name := f.image(f.name + ":1")
	id := f.publish(name, "one")
	f.declare(hclResource("image", "it", assign("name", name), "lifecycle { create_before_destroy = true }"))
	f.Apply()
	f.expectMentions(f.Apply("-replace="+f.address()), "1 added, 0 changed, 1 destroyed")
	f.expect("the image", f.imageID(name), id)
	f.Destroy()
	f.expect("tags left", f.tags(), "")
}
