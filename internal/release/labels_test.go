package release_test

import (
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/internal/clitest"
)

// A provider that writes the labels of an earlier release, and plans nothing on them, can read that release's objects.
func TestTheRecordedLabelsAreStillWrittenAndRead(t *testing.T) {
	t.Parallel()
	for _, fixture := range fixturesWith(t, labelsFile) {
		t.Run(strings.TrimPrefix(fixture, "testdata/releases/"), func(t *testing.T) {
			t.Parallel()
			d := newDeployer(t, clitest.UniqueName("release-"))
			d.Write(string(read(t, fixture, configFile)))
			defer d.Destroy()
			d.Apply()
			expectKept(t, "labels", decode[any](t, read(t, fixture, labelsFile)), d.labels())
			d.ExpectEmptyPlan()
		})
	}
}

// deployer is a folder for a recipe, which reaches every backend.
type deployer struct {
	*clitest.Folder
	t              *testing.T
	name, marathon string
}

func newDeployer(t *testing.T, name string) *deployer {
	marathon := simulator.New(simulator.Options{})
	server := httptest.NewServer(marathon)
	t.Cleanup(func() { server.Close(); marathon.Close() })
	d := &deployer{folderFor(t, name, clitest.Registry(t)), t, name, server.URL}
	d.Setenv("DOCKER_HOST", clitest.DockerHost(t))
	d.Setenv("NOMAD_ADDR", clitest.NomadAddress(t))
	d.Setenv("MARATHON_URL", server.URL)
	return d
}

func (d *deployer) docker(args ...string) string {
	return output(d.t, exec.CommandContext(d.t.Context(), "docker", append([]string{"--host", clitest.DockerHost(d.t)}, args...)...))
}

// native returns the workload in its backend's own JSON, or null for another resource.
func (d *deployer) native() string {
	resource := storedIn(d.t, []byte(d.ReadFile(clitest.StateFile)))
	name, _ := resource.Attributes["name"].(string)
	namespace, _ := resource.Attributes["namespace"].(string)
	text, err := "null", error(nil)
	switch engineName := strings.TrimPrefix(namespace+"_"+name, "_"); resource.Type {
	case "workload_docker_container":
		text = d.docker("container", "inspect", engineName)
	case "workload_docker_service":
		text = d.docker("service", "inspect", engineName)
	case "workload_nomad_job":
		text, err = get(clitest.NomadAddress(d.t) + "/v1/job/" + name)
	case "workload_marathon_app":
		text, err = get(d.marathon + "/v2/apps/" + name)
	}
	clitest.Must(d.t, err)
	return text
}

// randomText matches a JSON string from crypto/rand.Text.
var randomText = regexp.MustCompile(`"[A-Z2-7]{26}"`)

// labels returns the provider's own labels, wherever on the workload they are.
func (d *deployer) labels() map[string]any {
	labels := map[string]any{}
	var search func(any)
	search = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, element := range node {
				search(element)
			}
		case map[string]any:
			for key, value := range node {
				if strings.HasPrefix(key, "terraform.workload.") {
					labels[key] = value
				}
				search(value)
			}
		}
	}
	text := randomText.ReplaceAllString(d.native(), `"RANDOM"`)
	search(decode[any](d.t, []byte(strings.ReplaceAll(text, d.name, recordedName))))
	return labels
}
