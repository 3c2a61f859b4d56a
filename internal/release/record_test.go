//go:build record

package release_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

var release = flag.String("release", "", "the version whose fixtures are recorded")

const (
	recipes = "testdata/recipes"
	// before ends the name of a configuration that is applied first. The recipe's own apply must then fail.
	before = ".before.tf"
)

// TestRecord is what `make fixtures` runs.
func TestRecord(t *testing.T) {
	if *release == "" {
		t.Fatal("name the version with -release")
	}
	files := namesIn(t, recipes)
	for _, file := range files {
		if strings.HasSuffix(file, before) {
			continue
		}
		recipe := strings.TrimSuffix(file, ".tf")
		t.Run(recipe, func(t *testing.T) {
			t.Parallel()
			d, config := newDeployer(t, recordedName), read(t, recipes, file)
			if recipe == "nomad_acl_policy" {
				d.useNomadWithACLs()
			}
			fixture := filepath.Join("testdata/releases", *release, recipe)
			clitest.Must(t, os.RemoveAll(fixture))
			defer d.Destroy()

			if slices.Contains(files, recipe+before) {
				d.Write(string(read(t, recipes, recipe+before)))
				d.Apply()
				d.Write(string(config))
				d.ApplyFails()
			} else {
				d.Write(string(config))
				d.Apply()
				d.recordLabels(fixture)
			}
			// A volume's state has the path of the engine's data.
			state := strings.ReplaceAll(d.ReadFile(clitest.StateFile), d.docker("info", "--format", "{{.DockerRootDir}}"), "/var/lib/docker")
			write(t, []byte(state), fixture, stateFile)
			write(t, config, fixture, configFile)
		})
	}
}

func (d *deployer) recordLabels(fixture string) {
	if labels := d.labels(); len(labels) > 0 {
		text, err := json.MarshalIndent(labels, "", "  ")
		clitest.Must(d.t, err)
		write(d.t, append(text, '\n'), fixture, labelsFile)
	}
}

// useNomadWithACLs starts a server of its own, as the lab's agent has no ACLs.
func (d *deployer) useNomadWithACLs() {
	const address, config = "http://127.0.0.1:4746", `
ports {
  http = 4746
  rpc  = 4747
  serf = 4748
}
advertise {
  http = "127.0.0.1"
  rpc  = "127.0.0.1"
  serf = "127.0.0.1"
}
`
	t, folder := d.t, d.t.TempDir()
	write(t, []byte(config), folder, "agent.hcl")
	server := exec.CommandContext(t.Context(), "nomad", "agent", "-config", "../../lab/nomad.hcl", "-config", filepath.Join(folder, "agent.hcl"),
		"-data-dir", filepath.Join(folder, "data"), "-bind", "127.0.0.1", "-server", "-bootstrap-expect", "1", "-acl-enabled")
	clitest.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test's context has killed it.

	client, err := api.NewClient(&api.Config{Address: address})
	clitest.Must(t, err)
	clitest.Eventually(t, func() error {
		token, _, err := client.ACLTokens().Bootstrap(nil)
		if err == nil {
			d.Setenv("NOMAD_TOKEN", token.SecretID)
		}
		return err
	})
	d.Setenv("NOMAD_ADDR", address)
}
