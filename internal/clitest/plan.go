package clitest

import (
	"fmt"
	"reflect"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Plan is a saved plan.
type Plan struct {
	tfjson.Plan
	// Empty is the CLI's own verdict. A plan that imports is never empty.
	Empty bool
	// Text is the plan as the user sees it.
	Text string

	folder *Folder
	file   string
}

// Plan makes and saves a plan.
func (f *Folder) Plan(options ...string) *Plan {
	f.t.Helper()
	f.plans++
	file := fmt.Sprintf("%d.tfplan", f.plans)
	p := f.finish(f.start(append([]string{"plan", "-detailed-exitcode", "-out=" + file}, options...)...), succeeded, hasChanges)
	plan := &Plan{Empty: p.ProcessState.Success(), Text: p.stdout.String(), folder: f, file: file}
	f.unmarshal(f.finish(f.start("show", "-json", file), succeeded).stdout.Bytes(), &plan.Plan)
	return plan
}

// ExpectEmptyPlan fails the test if there is anything to apply.
func (f *Folder) ExpectEmptyPlan() { f.t.Helper(); f.Run("plan", "-detailed-exitcode") }

// GeneratedFile holds the configuration that [Folder.PlanImport] generates.
const GeneratedFile = "generated.tf"

// PlanImport plans the configuration's import blocks, and generates the resources that they lack.
func (f *Folder) PlanImport() *Plan {
	f.t.Helper()
	return f.Plan("-generate-config-out=" + GeneratedFile)
}

// Apply applies exactly this plan.
func (p *Plan) Apply() { p.folder.t.Helper(); p.folder.Apply(p.file) }

// Change is what a plan does to one resource.
type Change struct{ *tfjson.Change }

// Change returns the change to a resource, which the plan must mention.
func (p *Plan) Change(address string) Change {
	p.folder.t.Helper()
	for _, resource := range p.ResourceChanges {
		if resource.Address == address {
			return Change{resource.Change}
		}
	}
	p.folder.t.Fatalf("the plan does not mention %s\n%s", address, p.Text)
	return Change{}
}

// Known reports whether the plan has a value for a top-level attribute.
func (c Change) Known(attribute string) bool { return object(c.AfterUnknown)[attribute] != true }

// Attributes returns the sorted top-level attributes and blocks that change to a known value.
func (c Change) Attributes() (names []string) {
	for name, after := range object(c.After) {
		if c.Known(name) && !reflect.DeepEqual(object(c.Before)[name], after) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// object returns nil for the null that stands for a resource that does not exist.
func object(value any) map[string]any {
	attributes, _ := value.(map[string]any)
	return attributes
}
