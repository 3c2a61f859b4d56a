//go:build unix

package safety_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
)

func resource(kind, label, body string) string {
	return fmt.Sprintf("resource \"workload_%s\" %q {\n%s\n}\n", kind, label, body)
}

func TestDocumentsAndPortsPastTheLimitsFailValidate(t *testing.T) {
	t.Parallel()
	f := clitest.New(t, clitest.Terraform)
	deep := strings.Repeat("[", 20000)
	cases := []struct{ kind, attribute, text, want string }{
		{"nomad_jobspec", "jobspec", strings.Repeat("#", int(core.MaxHCLSize)+1), "larger than 2MiB"},
		{"marathon_json", "json", strings.Repeat("1", int(core.MaxTextSize)+1), "larger than 8MiB"},
		{"nomad_jobspec", "jobspec", "\nlocals { a = " + deep, "line 2: it is nested more than 100 levels"},
		{"nomad_jobspec", "jobspec", "locals { a = " + strings.Repeat("!", 20000) + "true }", "more than 10000 operators"},
		{"nomad_jobspec", "jobspec", `{"Job": ` + deep, "nested more than 100 levels"},
		{"marathon_json", "json", `{"env": ` + deep, "nested more than 100 levels"},
	}
	config := resource("docker_container", "ports", "name = \"web\"\nimage = \"a\"\nport { container = \"1-65535\" }")
	want := map[string][2]string{"ports": {"port.container", "at most 20000 ports"}}
	for i, c := range cases {
		label := fmt.Sprint("case", i)
		f.WriteFile(label, c.text)
		config += resource(c.kind, label, fmt.Sprintf("%s = file(%q)", c.attribute, label))
		want[label] = [2]string{c.attribute, c.want}
	}
	f.Write(config)
	for _, problem := range f.Validate() {
		label := strings.Split(*problem.Snippet.Context, `"`)[3]
		clitest.ExpectContains(t, problem.Summary+problem.Detail, "Invalid "+want[label][0], want[label][1])
		delete(want, label)
	}
	if len(want) > 0 {
		t.Errorf("these were accepted: %v", want)
	}
}

func TestWhatIsNoSmallRegularFileFailsThePlan(t *testing.T) {
	t.Parallel()
	f := clitest.New(t, clitest.Terraform)
	f.Setenv("NOMAD_ADDR", clitest.NomadAddress(t))
	f.Setenv("DOCKER_HOST", clitest.DockerHost(t))
	clitest.Must(t, os.Mkdir(f.Path("folder"), 0o700))
	clitest.Must(t, syscall.Mkfifo(f.Path("pipe"), 0o600))
	f.WriteFile("huge", "")
	clitest.Must(t, os.Truncate(f.Path("huge"), int64(core.GiB)))
	f.WriteFile("large", strings.Repeat("a", int(core.MaxTextSize/2)+1))

	jobspec := func(label, expression string) string {
		return resource("nomad_jobspec", label, "jobspec = "+clitest.Quote(fmt.Sprintf("job \"a\" {\nmeta {\na = %s\n}\n}", expression)))
	}
	config := jobspec("twice", `[file("large"), file("large")]`)
	want := []string{"with the files that it reads, it is larger than 8MiB"}
	for i, name := range []string{"folder", "pipe", "/dev/zero", "huge"} {
		label, asFile, asText := fmt.Sprint("case", i), " is not a regular file", " is not a regular file"
		if name == "huge" {
			asFile, asText = " is larger than 64MiB", " is larger than 8MiB"
		}
		config += resource("docker_container", label, fmt.Sprintf("name = \"web\"\nimage = \"a\"\nfile {\npath = \"/a\"\nsource = %q\n}", name)) +
			resource("docker_image", label, fmt.Sprintf("name = \"web\"\nbuild {\ncontext = \"folder\"\ndockerfile = abspath(%q)\n}", name)) +
			jobspec(label, fmt.Sprintf("file(%q)", name))
		want = append(want, name+asFile, "file(): "+name+asText, name+asText+" Set build.dockerfile")
	}
	f.Write(config)
	clitest.ExpectContains(t, f.RunFails("plan"), append(want, "Invalid file.source")...)
}
