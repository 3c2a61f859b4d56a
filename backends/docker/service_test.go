package docker_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAStackServiceImportsUnderEitherSpellingWithoutARestart(t *testing.T) {
	f := newService(t)
	const hosts = `hosts = { peer = "fd00::1", other = "10.0.0.9" }`
	stack := f.name
	f.name += "_web"
	f.docker("service", "create", "--quiet", "--detach", "--name", f.name, "--label", "com.docker.stack.namespace="+stack,
		"--host", "peer:fd00::1", "--host", "other:10.0.0.9", "--env", "MODE=a=b", f.image("web:1"))
	f.expectMentions(f.inspect("{{.Spec.TaskTemplate.ContainerSpec.Image}}"), "@sha256:")
	task := f.inspect("{{json .Spec.TaskTemplate}}")

	f.configure(f.image("web:1"), `env = { MODE = "a=b" }`, hosts)
	f.Run("import", f.address(), f.name)
	f.Apply()
	f.ExpectEmptyPlan()

	split := func(image string) {
		f.Write(fmt.Sprintf("resource %q \"it\" {\nname = \"web\"\nnamespace = %q\nimage = %q\nenv = { MODE = \"a=b\" }\n%s\n}", f.resourceType, stack, f.image(image), hosts))
	}
	split("web:1")
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("id", f.State(f.address()).ID, "web@"+stack)
	f.expect("the task template", f.inspect("{{json .Spec.TaskTemplate}}"), task)

	split("web:2")
	f.Apply()
	f.expect("after an update", f.inspect("{{.Spec.TaskTemplate.ContainerSpec.Image}} {{len .Spec.TaskTemplate.ContainerSpec.Hosts}}"), f.image("web:2")+" 2")
}

func TestADigestInTheConfigurationIsComparedAndRemoved(t *testing.T) {
	f := newService(t)
	f.docker("pull", f.image("web:1"))
	_, digest, _ := strings.Cut(f.docker("image", "inspect", "--format", "{{index .RepoDigests 0}}", f.image("web:1")), "@")
	for _, image := range []string{f.image("web:1") + "@" + digest, f.image("web:1")} {
		f.configure(image)
		f.Apply()
		f.ExpectEmptyPlan()
		f.expect("image", f.inspect("{{.Spec.TaskTemplate.ContainerSpec.Image}}"), image)
	}
}
