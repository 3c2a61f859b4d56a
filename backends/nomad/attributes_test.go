package nomad_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// The agent has no node, so that nothing runs. It is secured, so this also shows what a token for one namespace can do.
func TestEveryAttributeIsSetChangedAndRemoved(t *testing.T) {
	t.Parallel()
	agent := startSecuredAgent(t)
	f := agent.folder(t, agent.tokenFor(t, "write"))
	bases := map[string]string{
		"web":  `image = "web:1"|replicas = 0|port {|name = "http"|container = 80|}`,
		"cron": `image = "web:1"|replicas = 0|mode = "job"`,
		"bare": `replicas = 0|command = ["sleep", "9"]`,
		"kind": `image = "web:1"|wait = false`,
	}
	for _, phase := range []func(attribute) (config, want string){
		func(a attribute) (string, string) { return a.set, a.afterSet },
		func(a attribute) (string, string) { return a.change, a.afterChange },
		func(a attribute) (string, string) { return "", a.afterRemove },
	} {
		var config, imports strings.Builder
		for job, shared := range bases {
			own := ""
			for _, a := range attributes {
				line, _ := phase(a)
				if inBlock, ok := strings.CutPrefix(line, "nomad."); a.job == job && ok {
					own += "|" + inBlock
				} else if a.job == job {
					shared += "|" + line
				}
			}
			if job == "bare" && own == "" {
				shared += `|image = "web:1"`
			}
			fmt.Fprintf(&config, `resource "workload_nomad_job" %q {|name = %[1]q|%s|nomad {%s|}|}|`, job, shared, own)
			fmt.Fprintf(&imports, "import {\nto = workload_nomad_job.%s\nid = %[1]q\n}\n", job)
		}
		f.Write(strings.ReplaceAll(config.String(), "|", "\n"))
		f.Apply()
		f.ExpectEmptyPlan()
		for _, a := range attributes {
			if _, want := phase(a); agent.held(t, a.job, a.at) != want {
				t.Errorf("%s of %s:\n got %q\nwant %q", a.at, a.job, agent.held(t, a.job, a.at), want)
			}
		}

		reader := agent.folder(t, agent.tokenFor(t, "read"))
		reader.Write(imports.String())
		plan := reader.PlanImport()
		for job := range bases {
			if !plan.Change("workload_nomad_job." + job).Actions.NoOp() {
				t.Errorf("the import of %s changes it:\n%s\n%s", job, plan.Text, reader.ReadFile(clitest.GeneratedFile))
			}
		}
	}
}

var abbreviations = map[string]string{
	"group": "TaskGroups.0", "task": "group.Tasks.0", "config": "task.Config", "service": "group.Services.0",
	"check": "service.Checks.0", "template": "task.Templates.0", "artifact": "task.Artifacts.0",
}

// held returns the values at some paths into a stored job, with "-" for one that is absent or has no elements.
func (a securedAgent) held(t *testing.T, job, paths string) string {
	t.Helper()
	var text json.RawMessage
	if _, err := a.client.Raw().Query("/v1/job/"+job, &text, nil); err != nil {
		t.Fatal(err)
	}
	var document any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		t.Fatal(err)
	}
	var values []string
	for path := range strings.FieldsSeq(paths) {
		value := fmt.Sprint(lookUp(document, path))
		if value == "<nil>" || value == "[]" || value == "map[]" {
			value = "-"
		}
		values = append(values, value)
	}
	return strings.Join(values, " ")
}

func lookUp(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		if index, err := strconv.Atoi(key); err == nil && index < len(list) {
			value = list[index]
		} else if longer, ok := abbreviations[key]; ok {
			value = lookUp(value, longer)
		} else {
			value = object[key]
		}
	}
	return value
}
