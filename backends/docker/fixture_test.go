package docker_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

// fixture is one workload for a test of what only Docker does. The docker CLI plays the other tool.
type fixture struct {
	*clitest.Folder
	t            *testing.T
	engine       engineHarness
	resourceType string
	name         string
}

func newFixture(t *testing.T, harness func(engineHarness) conformance.Harness) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, engine: newEngineHarness(t), name: clitest.UniqueName("t")}
	f.Folder, f.resourceType = clitest.New(t, clitest.Terraform), harness(f.engine).Traits().ResourceType
	f.Setenv("DOCKER_HOST", f.engine.host)
	t.Cleanup(func() {
		if err := harness(f.engine).Delete(context.Background(), conformance.ID{Name: f.name}); err != nil {
			t.Error(err)
		}
	})
	return f
}

func newContainer(t *testing.T) *fixture {
	return newFixture(t, func(engine engineHarness) conformance.Harness { return containerHarness{engine} })
}

func newService(t *testing.T) *fixture {
	return newFixture(t, func(engine engineHarness) conformance.Harness { return serviceHarness{engine} })
}

func (f *fixture) address() string { return f.resourceType + ".it" }

func (f *fixture) image(name string) string { return f.engine.registry + "/lab/" + name }

// configure writes the resource, with lines of HCL after its name and image.
func (f *fixture) configure(image string, lines ...string) {
	f.Write(fmt.Sprintf("resource %q \"it\" {\nname = %q\nimage = %q\n%s\n}\n", f.resourceType, f.name, image, strings.Join(lines, "\n")))
}

func (f *fixture) docker(args ...string) string {
	f.t.Helper()
	command := exec.Command("docker", args...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "DOCKER_HOST=" + f.engine.host, "DOCKER_CONFIG=" + f.Path("docker")}
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		f.t.Fatalf("docker %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(writeMark.ReplaceAllString(string(output), ""))
}

// writeMark is the one label that is random, as a template or a listing prints it.
var writeMark = regexp.MustCompile(`[ ,]?terraform\.workload\.write[:=]\w+`)

// inspect returns part of the container or service, chosen by a Go template.
func (f *fixture) inspect(template string) string {
	f.t.Helper()
	return f.docker("inspect", "--format", template, f.name)
}

// untilItFails is for a version that exits. By default it would count as healthy if its exit took a second to be noticed.
const untilItFails = `rollout { min_healthy_time = "10m" }`

// patiently repeats a shell command until it succeeds, as a container runs before its program is at work.
func patiently(command string) string {
	return "for try in $(seq 600); do " + command + " && break; sleep 0.1; done"
}

// fetch is a shell command that prints a host's page.
func fetch(host string) string { return patiently("wget -qO- http://" + host) }

func (f *fixture) expect(what, got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (f *fixture) expectMentions(output, want string) {
	f.t.Helper()
	clitest.ExpectContains(f.t, output, want)
}
