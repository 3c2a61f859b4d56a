package marathon

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
)

// publicData has definitions and recordings that we did not write. It lies beside the checkout, or where MARATHON_DATA says.
func publicData(t *testing.T, pattern string) map[string]document {
	folder := os.Getenv("MARATHON_DATA")
	if folder == "" {
		folder = "../../../shared/data/marathon"
	}
	files, _ := filepath.Glob(filepath.Join(folder, pattern))
	if len(files) == 0 {
		t.Skip("the public data is not here")
	}
	documents := map[string]document{}
	for _, file := range files {
		var content document
		text, err := os.ReadFile(file)
		check(t, err)
		check(t, json.Unmarshal(text, &content))
		documents[strings.ReplaceAll(strings.TrimSuffix(filepath.Base(file), ".json"), ".", "-")] = content
	}
	return documents
}

// appsIn finds the apps in definitions, lists and groups, and gives each an ID of its own.
func appsIn(documents map[string]document) map[string]document {
	apps := map[string]document{}
	var visit func(name string, node document)
	visit = func(name string, node document) {
		if node["apps"] == nil && node["groups"] == nil {
			if node["cmd"] != nil || node["args"] != nil || node["container"] != nil {
				node["id"], apps[name] = "/"+name, node
			}
			return
		}
		for i, child := range slices.Concat(node.children("apps"), node.children("groups")) {
			visit(fmt.Sprint(name, "-", i), child)
		}
	}
	for name, node := range documents {
		visit(name, node)
	}
	return apps
}

func recordedApps(t *testing.T) map[string]document {
	recordings := publicData(t, "responses/lb-*1.5.json")
	maps.Copy(recordings, publicData(t, "responses/benchmark-root-group.json"))
	return appsIn(recordings)
}

func publicApps(t *testing.T) map[string]document {
	definitions := publicData(t, "apps/app-*.json")
	maps.Copy(definitions, publicData(t, "apps/group-*.json"))
	return appsIn(definitions)
}

// load posts the apps as they are written, and returns the names of those that Marathon takes.
func load(t *testing.T, version string, apps map[string]document) (c cluster, valid []string) {
	options := frozen(version)
	options.Faults.Unlocked = true
	c = startCluster(t, options)
	for _, name := range slices.Sorted(maps.Keys(apps)) {
		if err := c.call(t.Context(), http.MethodPost, "/v2/apps", nil, apps[name], nil); err != nil {
			t.Logf("%s is not valid: %v", name, err)
			continue
		}
		valid = append(valid, name)
	}
	if t.Logf("%d of %d are valid on %s", len(valid), len(apps), version); len(valid) < len(apps)*3/4 {
		t.Fatal("too few are valid")
	}
	return c, valid
}

func TestTheSimulatorAnswersAsTheRecordedServersDid(t *testing.T) {
	recorded := recordedApps(t)
	c, valid := load(t, "1.5", recorded)
	if len(valid) != len(recorded) {
		t.Error("it refuses what a real server held")
	}
	for _, name := range valid {
		var want heldApp
		text, _ := json.Marshal(recorded[name])
		check(t, json.Unmarshal(text, &want))
		got, err := c.find(t.Context(), core.ID{Name: name})
		check(t, err)
		if diff := cmp.Diff(want.document, got.document); diff != "" {
			t.Errorf("%s (-recorded +simulated):\n%s", name, diff)
		}
	}
}

func TestTheSimulatorReportsTasksAndWritesWithTheRecordedKeys(t *testing.T) {
	recorded, c := appsIn(publicData(t, "responses/lb-apps-1.5.json"))["lb-apps-1-5-0"], startCluster(t, running("1.5", simulator.Faults{}))
	w := web("nginx")
	w.Health = nil
	c.apply(t, nil, core.Record{}, w)
	var list, written document
	check(t, c.get(t.Context(), "/v2/apps", url.Values{"embed": {"apps.tasks"}}, &list))
	check(t, c.call(t.Context(), http.MethodDelete, "/v2/apps/web", nil, nil, &written))
	app := list.children("apps")[0]
	delete(recorded, "cmd")
	for _, pair := range [][2]document{
		{recorded, app}, {recorded.children("tasks")[0], app.children("tasks")[0]},
		{publicData(t, "responses/docs-deployments-result.json")["docs-deployments-result"], written},
	} {
		if diff := cmp.Diff(slices.Sorted(maps.Keys(pair[0])), slices.Sorted(maps.Keys(pair[1]))); diff != "" {
			t.Errorf("(-recorded +simulated):\n%s", diff)
		}
	}
}

func TestPublicAppsAreReadInFullAndChangeOnlyInWhatWasEdited(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, valid := load(t, version, publicApps(t))
		l := c.lifecycle()
		for _, name := range valid {
			w, _, err := l.Import(t.Context(), name)
			check(t, err)
			current, _, err := l.Refresh(t.Context(), w, core.Record{})
			check(t, err)
			if problems, drift := l.Abilities.Validate(w, nil), cmp.Diff(w, current); len(problems) > 0 || drift != "" {
				t.Errorf("%s: %v\n%s", name, problems, drift)
				continue
			}

			before, _ := c.find(t.Context(), w.ID())
			edited := w
			edited.Restart.Delay, edited.Wait = core.Some(secs(77)), core.Some(false)
			c.apply(t, &w, core.Record{}, edited)
			after, _ := c.find(t.Context(), w.ID())
			before.document["backoffSeconds"] = 77.0
			// Marathon itself adds the default index on any update.
			for _, health := range slices.Concat(before.document.children("healthChecks"), after.document.children("healthChecks")) {
				if health["portIndex"] == 0.0 {
					delete(health, "portIndex")
				}
			}
			if diff := cmp.Diff(before.document, after.document); diff != "" {
				t.Errorf("%s (-before +after):\n%s", name, diff)
			}

			// What was imported also creates the app anew.
			check(t, c.call(t.Context(), http.MethodDelete, appPath(w.ID()), nil, nil, nil))
			c.apply(t, nil, core.Record{}, edited)
		}
	})
}

func TestPublicAndRecordedAppsImportAndPlanEmpty(t *testing.T) {
	t.Parallel()
	latest, public := load(t, "1.10", publicApps(t))
	old, recorded := load(t, "1.5", recordedApps(t))
	folder := clitest.New(t, clitest.Terraform)
	config := fmt.Sprintf("provider \"workload\" {\n marathon { url = %q }\n}\nprovider \"workload\" {\n alias = \"old\"\n marathon { url = %q }\n}\n", latest.url, old.url)
	for provider, names := range map[string][]string{"workload": public, "workload.old": recorded} {
		for _, name := range names {
			config += fmt.Sprintf("import {\n to = workload_marathon_app.%s\n id = \"/%[1]s\"\n provider = %s\n}\n", name, provider)
		}
	}
	folder.Write(config)
	plan := folder.PlanImport()
	for _, change := range plan.ResourceChanges {
		if !change.Change.Actions.NoOp() {
			t.Errorf("%s would change in %v", change.Address, plan.Change(change.Address).Attributes())
		}
	}
	if len(plan.ResourceChanges) != len(public)+len(recorded) {
		t.Errorf("%d are imported", len(plan.ResourceChanges))
	}
	// Only a block that generates configuration may name a provider.
	folder.Write(regexp.MustCompile(`(?m)^ provider = .*$`).ReplaceAllString(config, ""))
	folder.Apply()
	folder.ExpectEmptyPlan()
	for _, name := range slices.Concat(public, recorded) {
		if writes := latest.simulator.Writes(name) + old.simulator.Writes(name); writes != 1 {
			t.Errorf("%s was written to %d times", name, writes-1)
		}
	}
}
