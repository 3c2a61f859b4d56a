package migration_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// legacyPassword is the default of var.password in testdata/legacy.
const legacyPassword = "hunter2-secret"

// legacyFolder is a root module that starts out with an older provider.
type legacyFolder struct {
	*clitest.Folder
	t *testing.T
	// name starts the name of everything that the test makes.
	name string
}

func newLegacyFolder(t *testing.T, cli clitest.CLI, old clitest.Provider) *legacyFolder {
	t.Helper()
	f := &legacyFolder{clitest.New(t, cli), t, clitest.UniqueName("old")}
	f.Offer(old)
	f.Setenv("DOCKER_HOST", clitest.DockerHost(t))
	f.Setenv("TF_VAR_name", f.name)
	f.Setenv("TF_VAR_registry", clitest.Registry(t))
	t.Cleanup(f.removeLeftovers)
	return f
}

// fromKreuzwerker returns a folder in which kreuzwerker/docker has applied the configuration.
func fromKreuzwerker(t *testing.T, cli clitest.CLI, version, config string) *legacyFolder {
	t.Helper()
	f := newLegacyFolder(t, cli, clitest.Kreuzwerker(t, version))
	f.WriteFile("versions.tf", `terraform {
	  required_providers {
	    workload = { source = "terraform.local/local/workload" }
	    docker   = { source = "kreuzwerker/docker" }
	  }
	}`)
	f.WriteFile("variables.tf", f.read("testdata/legacy/variables.tf"))
	f.Write(config)
	f.Run("init")
	f.Apply()
	return f
}

// eachKreuzwerker runs a test for each release, and so with each CLI.
func eachKreuzwerker(t *testing.T, test func(t *testing.T, cli clitest.CLI, version string)) {
	t.Parallel()
	for version, cli := range map[string]clitest.CLI{"4.2.0": clitest.Terraform, "3.0.2": clitest.OpenTofu} {
		t.Run(version+"_"+string(cli), func(t *testing.T) {
			t.Parallel()
			test(t, cli, version)
		})
	}
}

func (f *legacyFolder) read(path string) string { f.t.Helper(); return legacyFile(f.t, path) }

func legacyFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var declaredResource = regexp.MustCompile(`resource "workload_(\w+)" "(\w+)"`)

// moveTo writes a configuration, with a moved block for each of its resources.
func (f *legacyFolder) moveTo(config string) {
	for _, found := range declaredResource.FindAllStringSubmatch(config, -1) {
		config += fmt.Sprintf("\nmoved {\nfrom = %s.%s\nto = workload_%s.%[2]s\n}\n", strings.TrimSuffix(found[1], "spec"), found[2], found[1])
	}
	f.Write(config)
}

// planHarmless returns a plan that creates, destroys and restarts nothing, and shows no secret.
func (f *legacyFolder) planHarmless() *clitest.Plan {
	f.t.Helper()
	plan := f.Plan()
	for _, resource := range plan.ResourceChanges {
		change := plan.Change(resource.Address)
		inPlace := change.Actions.NoOp() || change.Actions.Update() || change.Actions.Forget()
		if !inPlace || !change.Known("revision") || !change.Known("engine_id") {
			f.t.Fatalf("the plan disturbs %s\n%s", resource.Address, plan.Text)
		}
	}
	f.expectNoSecret(plan.Text)
	return plan
}

func (f *legacyFolder) expectNoSecret(text string) {
	f.t.Helper()
	// The second is the start of the password in base64.
	if strings.Contains(text, legacyPassword) || strings.Contains(text, "aHVudGVyMi1zZWNy") {
		f.t.Errorf("the password shows in:\n%s", text)
	}
}

func (f *legacyFolder) expect(what, got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (f *legacyFolder) expectMentions(text string, parts ...string) {
	f.t.Helper()
	clitest.ExpectMentions(f.t, text, parts...)
}

func (f *legacyFolder) tryDocker(args ...string) (string, error) {
	output, err := exec.Command("docker", append([]string{"--host", clitest.DockerHost(f.t)}, args...)...).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (f *legacyFolder) docker(args ...string) string {
	f.t.Helper()
	output, err := f.tryDocker(args...)
	if err != nil {
		f.t.Fatalf("docker %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

var dockerKinds = []string{"service", "container", "secret", "config", "network", "volume"}

// listed returns the IDs of the test's own objects of one kind.
func (f *legacyFolder) listed(kind string) []string {
	f.t.Helper()
	args := []string{kind, "ls", "--quiet", "--filter", "name=" + f.name}
	if kind == "container" {
		args = append(args, "--all")
	}
	return strings.Fields(f.docker(args...))
}

func (f *legacyFolder) removeLeftovers() {
	clitest.Eventually(f.t, func() error {
		for _, kind := range dockerKinds {
			args := []string{kind, "rm"}
			if kind == "container" {
				args = append(args, "--force")
			}
			if left := f.listed(kind); len(left) > 0 {
				if output, err := f.tryDocker(append(args, left...)...); err != nil {
					return fmt.Errorf("%w: %s", err, output)
				}
			}
		}
		return nil
	})
}
