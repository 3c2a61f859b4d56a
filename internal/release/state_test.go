package release_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/provider"
)

func TestEveryResourceTypeHasAFixture(t *testing.T) {
	recorded := map[string]bool{}
	for _, fixture := range fixturesWith(t, stateFile) {
		recorded[storedIn(t, read(t, fixture, stateFile)).Type] = true
	}
	served, err := provider.NewServer(version).GetMetadata(t.Context(), &tfprotov6.GetMetadataRequest{})
	if clitest.Must(t, err); len(served.Resources) == 0 {
		t.Fatalf("the provider has no resources: %v", served.Diagnostics)
	}
	for _, resource := range served.Resources {
		if !recorded[resource.TypeName] {
			t.Errorf("%s has no fixture: add a recipe to testdata/recipes, and run make fixtures", resource.TypeName)
		}
	}
}

func TestEveryFixtureOpensWhole(t *testing.T) {
	t.Parallel()
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a plan without a refresh asked for %s", r.URL)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(backend.Close)
	f := folderFor(t, recordedName, recordedRegistry)
	f.Setenv("DOCKER_HOST", "tcp://"+backend.Listener.Addr().String())
	f.Setenv("NOMAD_ADDR", backend.URL)
	f.Setenv("MARATHON_URL", backend.URL)

	for _, fixture := range fixturesWith(t, stateFile) {
		f.Write(string(read(t, fixture, configFile)))
		f.WriteFile(clitest.StateFile, string(read(t, fixture, stateFile)))
		resource := storedIn(t, read(t, fixture, stateFile))

		// A plan starts from what UpgradeResourceState made of the state.
		plan := f.Plan("-refresh=false")
		change := plan.Change(resource.Type + ".it")
		expectKept(t, fixture+": attributes", withoutTypes(resource.Attributes), change.Before)

		moving := expectRecordKept(t, fixture, resource)["move"] != nil
		if !moving && !plan.Empty {
			t.Errorf("%s: the plan is not empty:\n%s", fixture, plan.Text)
		} else if moving && (!change.Actions.Update() || !strings.Contains(plan.Text, "workload_docker_container:"+recordedName)) {
			t.Errorf("%s: the plan does not go on with the move:\n%s", fixture, plan.Text)
		}
	}
}

// withoutTypes unwraps the attributes that take any type, which state stores beside the value and a plan does not.
func withoutTypes(attributes map[string]any) map[string]any {
	plain := maps.Clone(attributes)
	for name, attribute := range attributes {
		if wrapper, _ := attribute.(map[string]any); len(wrapper) == 2 && wrapper["type"] != nil && wrapper["value"] != nil {
			plain[name] = wrapper["value"]
		}
	}
	return plain
}

// expectRecordKept passes the record through its Go type, as the provider's next write would, and returns it.
func expectRecordKept(t *testing.T, fixture string, resource stored) (record map[string]any) {
	t.Helper()
	if len(resource.Private) == 0 {
		return nil
	}
	for key, text := range decode[map[string][]byte](t, resource.Private) {
		if key != "record" {
			t.Fatalf("%s: this test cannot read the private key %q", fixture, key)
		}
		var typed any = new(core.Record)
		if resource.Type == "workload_nomad_jobspec" || resource.Type == "workload_marathon_json" {
			typed = new(core.DocumentRecord)
		}
		clitest.Must(t, json.Unmarshal(text, typed))
		rewritten, err := json.Marshal(typed)
		clitest.Must(t, err)
		record = decode[map[string]any](t, text)
		expectKept(t, fixture+": record", record, decode[any](t, rewritten))
	}
	return record
}

// expectKept compares two JSON values. The later one may have gained keys.
func expectKept(t *testing.T, path string, earlier, later any) {
	t.Helper()
	switch earlier := earlier.(type) {
	case map[string]any:
		object, _ := later.(map[string]any)
		for key, value := range earlier {
			if kept, found := object[key]; found {
				expectKept(t, path+"."+key, value, kept)
			} else {
				t.Errorf("%s.%s is lost", path, key)
			}
		}
	case []any:
		list, _ := later.([]any)
		if len(list) != len(earlier) {
			t.Errorf("%s was %v, and is now %v", path, earlier, later)
			return
		}
		for i := range earlier {
			expectKept(t, fmt.Sprintf("%s[%d]", path, i), earlier[i], list[i])
		}
	default:
		if earlier != later {
			t.Errorf("%s was %v, and is now %v", path, earlier, later)
		}
	}
}
