package marathon_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/internal/clitest"
)

const jsonType = "workload_marathon_json"

// jsonSite is a folder of native definitions, and the simulator that they run on.
type jsonSite struct {
	*clitest.Folder
	t        *testing.T
	marathon *simulator.Server
	url      string
}

func newJSONSite(t *testing.T, cli clitest.CLI, version string) jsonSite {
	return newJSONSiteWith(t, cli, simulator.Options{Version: version, Outcome: func(launch simulator.Launch) (outcome simulator.Outcome) {
		if launch.Image == "missing" {
			outcome.LaunchError = "Failed to launch container: manifest unknown"
		}
		outcome.Unhealthy = slices.Contains(launch.HealthPaths, "/broken")
		return outcome
	}})
}

func newJSONSiteWith(t *testing.T, cli clitest.CLI, options simulator.Options) jsonSite {
	options.DefaultNetworkName = "dcos"
	marathon := simulator.New(options)
	server := httptest.NewServer(marathon)
	t.Cleanup(func() { server.Close(); marathon.Close() })
	folder := clitest.New(t, cli)
	folder.Setenv("MARATHON_URL", server.URL)
	return jsonSite{folder, t, marathon, server.URL}
}

// define writes one resource a definition, each with the further lines.
func (s jsonSite) define(definitions map[string]string, lines ...string) {
	var config strings.Builder
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		fmt.Fprintf(&config, "resource %q %q {\njson = %s\n%s\n}\n", jsonType, name, clitest.Quote(definitions[name]), strings.Join(lines, "\n"))
	}
	s.Write(config.String())
}

func (s jsonSite) send(method, path, body string) (status int, reply string) {
	recorder := httptest.NewRecorder()
	s.marathon.ServeHTTP(recorder, httptest.NewRequestWithContext(s.t.Context(), method, path, strings.NewReader(body)))
	return recorder.Code, recorder.Body.String()
}

// change is someone else's write.
func (s jsonSite) change(method, path, body string) {
	s.t.Helper()
	if status, reply := s.send(method, path, body); status >= 300 {
		s.t.Fatalf("%s %s: %d %s", method, path, status, reply)
	}
}

// held returns a part of an answer as JSON. A step into a list is taken in each element.
func (s jsonSite) held(path, steps string) string {
	_, reply := s.send("GET", path, "")
	var value any
	if err := json.Unmarshal([]byte(reply), &value); err != nil {
		s.t.Fatal(err)
	}
	var follow func(value any, step string) any
	follow = func(value any, step string) any {
		if list, isList := value.([]any); isList {
			for i := range list {
				list[i] = follow(list[i], step)
			}
			return list
		}
		members, _ := value.(map[string]any)
		return members[step]
	}
	for step := range strings.SplitSeq(steps, ".") {
		value = follow(value, step)
	}
	text, _ := json.Marshal(value)
	return string(text)
}

func (s jsonSite) expectHeld(path string, want map[string]string) {
	s.t.Helper()
	for steps, value := range want {
		if got := s.held(path, steps); got != value {
			s.t.Errorf("%s of %s is %s, want %s", steps, path, got, value)
		}
	}
}

func (s jsonSite) awaitDeployments() {
	clitest.Eventually(s.t, func() error {
		if _, reply := s.send("GET", "/v2/deployments", ""); strings.TrimSpace(reply) != "[]" {
			return fmt.Errorf("still running: %s", reply)
		}
		return nil
	})
}

func (s jsonSite) expectText(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			s.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// importAll imports the IDs with generated configuration, which must change nothing.
func (s jsonSite) importAll(ids []string) *clitest.Plan {
	s.t.Helper()
	var config strings.Builder
	writes := map[string]int{}
	for i, id := range ids {
		writes[id] = s.marathon.Writes(id)
		fmt.Fprintf(&config, "import {\nto = %s.r%d\nid = %q\n}\n", jsonType, i, id)
	}
	s.Write(config.String())
	plan := s.PlanImport()
	for _, change := range plan.ResourceChanges {
		if !change.Change.Actions.NoOp() {
			s.t.Fatalf("%s would change:\n%s", change.Address, plan.Text)
		}
	}
	plan.Apply()
	s.ExpectEmptyPlan()
	for id, before := range writes {
		if s.marathon.Writes(id) != before {
			s.t.Errorf("the import wrote to %s", id)
		}
	}
	return plan
}
