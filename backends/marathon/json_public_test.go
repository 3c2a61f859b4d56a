package marathon_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
)

// publicDefinitions returns other people's apps and pods by name, each with an ID of its own.
// They are not ours to commit, so MARATHON_DATA names their folder.
func publicDefinitions(t *testing.T) map[string]string {
	folder := cmp.Or(os.Getenv("MARATHON_DATA"), "../../../shared/data/marathon")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the public definitions are not there; MARATHON_DATA names their folder")
	}
	definitions := map[string]string{}
	for _, pattern := range []string{"apps/app-*.json", "apps/pod-*.json", "responses/lb-*1.5.json"} {
		files, _ := filepath.Glob(filepath.Join(folder, pattern))
		for _, file := range files {
			var single map[string]any
			var list struct{ Apps []map[string]any }
			text, err := os.ReadFile(file)
			if err != nil || json.Unmarshal(text, &single) != nil || json.Unmarshal(text, &list) != nil {
				t.Fatalf("cannot read %s: %v", file, err)
			}
			if list.Apps == nil {
				list.Apps = append(list.Apps, single)
			}
			for i, definition := range list.Apps {
				name := fmt.Sprintf("%s-%d", strings.ReplaceAll(strings.TrimSuffix(filepath.Base(file), ".json"), ".", "-"), i)
				definition["id"] = "/" + name
				text, _ = json.Marshal(definition)
				definitions[name] = string(text)
			}
		}
	}
	return definitions
}

// newIdleSite launches nothing, as the definitions' tasks would take fixed host ports, such as 80, from other tests.
func newIdleSite(t *testing.T, cli clitest.CLI, version string) jsonSite {
	return newJSONSiteWith(t, cli, simulator.Options{Version: version, Tick: time.Hour, Faults: simulator.Faults{Unlocked: true}})
}

// postAll stores the definitions as they are, and returns the refusals by name.
func (s jsonSite) postAll(definitions map[string]string) (refusals map[string]string) {
	refusals = map[string]string{}
	for name, definition := range definitions {
		path := "/v2/apps"
		if strings.HasPrefix(name, "pod-") {
			path = "/v2/pods"
		}
		if status, reply := s.send("POST", path, definition); status != http.StatusCreated {
			refusals[name] = strings.TrimSpace(reply)
		}
	}
	return refusals
}

func TestPublicJSONImports(t *testing.T) {
	t.Parallel()
	for _, version := range simulator.Versions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			definitions, s := publicDefinitions(t), newIdleSite(t, clitest.Terraform, version)
			refusals := s.postAll(definitions)
			var ids []string
			for name := range definitions {
				if refusals[name] == "" {
					ids = append(ids, "/"+name)
				}
			}
			s.importAll(ids)
			t.Logf("the server takes %d of %d, and all of those import", len(ids), len(definitions))
		})
	}
}

func TestPublicJSONApplies(t *testing.T) {
	t.Parallel()
	for _, version := range simulator.Versions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			definitions, s := publicDefinitions(t), newIdleSite(t, clitest.OpenTofu, version)
			apps, err := marathon.Connect(marathon.Config{URL: s.url})
			if err != nil {
				t.Fatal(err)
			}
			// Only the latest version understands both layouts, so it judges what is valid.
			refusals, total := newIdleSite(t, clitest.OpenTofu, "1.10").postAll(definitions), len(definitions)
			var imports strings.Builder
			for name, definition := range definitions {
				if _, err := (marathon.Definitions{Apps: apps}).Parse(t.Context(), core.DocumentInput{Source: definition}); err != nil || refusals[name] != "" {
					t.Logf("%s is left out: %.120v %.150s", name, err, refusals[name])
					delete(definitions, name)
					continue
				}
				fmt.Fprintf(&imports, "import {\nto = %s.%s\nid = %[2]q\n}\n", jsonType, name)
			}
			if len(definitions) < total*3/4 {
				t.Fatalf("only %d of %d are valid", len(definitions), total)
			}
			s.define(definitions, "wait = false")
			s.Apply()
			s.ExpectEmptyPlan()

			// With a new state, nothing that was learnt from the write can hide a difference.
			if err := os.Remove(s.Path("terraform.tfstate")); err != nil {
				t.Fatal(err)
			}
			s.WriteFile("imports.tf", imports.String())
			s.Apply()
			for name := range definitions {
				if writes := s.marathon.Writes(name); writes != 1 {
					t.Errorf("%s was written %d times", name, writes)
				}
			}
			t.Logf("%d of %d apply and plan empty", len(definitions), total)
		})
	}
}
