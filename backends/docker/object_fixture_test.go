package docker_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// newObjectFixture is a fixture for a supporting resource: kind is "network", "volume" and so on.
func newObjectFixture(t *testing.T, kind string) *fixture {
	t.Helper()
	t.Parallel()
	return namedObjectFixture(t, kind, "o"+strings.ToLower(rand.Text()[:10]))
}

func namedObjectFixture(t *testing.T, kind, name string) *fixture {
	t.Helper()
	f := &fixture{t: t, engine: newEngineHarness(t), name: name, resourceType: "workload_docker_" + kind}
	f.Folder = clitest.New(t, clitest.Terraform)
	f.Setenv("DOCKER_HOST", f.engine.host)
	t.Cleanup(f.sweep)
	return f
}

// sweep removes whatever has the fixture's name in its own, users first.
func (f *fixture) sweep() {
	for _, kind := range []struct{ list, format, remove string }{
		{"service ls", "{{.Name}}", "service rm"}, {"ps --all", "{{.Names}}", "rm --force"}, {"network ls", "{{.Name}} {{.ID}}", "network rm"},
		{"volume ls", "{{.Name}}", "volume rm"}, {"secret ls", "{{.Name}}", "secret rm"}, {"config ls", "{{.Name}}", "config rm"},
		{"images", "{{.Repository}}:{{.Tag}}", "rmi --force"},
	} {
		for _, line := range f.listed(kind.list, kind.format) {
			command := exec.Command("docker", append(strings.Fields(kind.remove), line[strings.LastIndex(line, " ")+1:])...)
			command.Env = []string{"PATH=" + os.Getenv("PATH"), "DOCKER_HOST=" + f.engine.host, "DOCKER_CONFIG=" + f.Path("docker")}
			_ = command.Run() // It may be on its way out already.
		}
	}
}

// listed returns the lines of a listing that hold the fixture's name.
func (f *fixture) listed(command, format string) (lines []string) {
	f.t.Helper()
	for line := range strings.Lines(f.docker(append(strings.Fields(command), "--format", format)...)) {
		if strings.Contains(line, f.name) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func (f *fixture) expectNoneLeft(kind string) {
	f.t.Helper()
	f.expect(kind+"s left", strings.Join(f.listed(kind+" ls", "{{.Name}}"), " "), "")
}

// declare writes the configuration, in which NAME stands for the fixture's name and LAB for the lab's images.
func (f *fixture) declare(blocks ...string) {
	f.Write(strings.NewReplacer("NAME", f.name, "LAB", f.engine.registry+"/lab").Replace(strings.Join(blocks, "\n")))
}

func hclResource(kind, label string, lines ...string) string {
	return subBlock(fmt.Sprintf("resource \"workload_docker_%s\" %q", kind, label), lines...)
}

func hclImport(kind, label, id string) string {
	return subBlock("import", "to = workload_docker_"+kind+"."+label, assign("id", id))
}

func (f *fixture) stored(address, attribute string) string {
	f.t.Helper()
	return fmt.Sprint(f.State(address).Attributes[attribute])
}

// adopt imports with generated configuration, which must change nothing, and returns it without its padding.
func (f *fixture) adopt(imports ...string) string {
	f.t.Helper()
	f.declare(imports...)
	plan := f.PlanImport()
	for _, change := range plan.ResourceChanges {
		if !change.Change.Actions.NoOp() {
			f.t.Fatalf("the generated configuration changes %s:\n%s", change.Address, plan.Text)
		}
	}
	plan.Apply()
	generated := strings.Join(strings.Fields(f.ReadFile(clitest.GeneratedFile)), " ")
	f.ExpectEmptyPlan()
	f.WriteFile(clitest.GeneratedFile, "")
	return generated
}

func (f *fixture) expectAllMentioned(output string, wanted ...string) {
	f.t.Helper()
	for _, want := range wanted {
		f.expectMentions(output, strings.ReplaceAll(want, "NAME", f.name))
	}
}
