package safety_test

import (
	"archive/zip"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/provider"
)

// secretInputs returns the path of each sensitive input in the provider's schema, and whether state may hold it.
func secretInputs(t *testing.T) map[string]bool {
	schemas, err := provider.NewServer("test").GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	clitest.Must(t, err)
	stored := map[string]bool{}
	var walk func(path string, block *tfprotov6.SchemaBlock)
	walk = func(path string, block *tfprotov6.SchemaBlock) {
		for _, a := range block.Attributes {
			if (a.Sensitive || a.WriteOnly) && (a.Optional || a.Required) {
				stored[path+"."+a.Name] = !a.WriteOnly && !strings.HasPrefix(path, "provider")
			}
		}
		for _, nested := range block.BlockTypes {
			walk(path+"."+nested.TypeName, nested.Block)
		}
	}
	walk("provider", schemas.Provider.Block)
	for name, schema := range schemas.ResourceSchemas {
		walk(strings.TrimPrefix(name, "workload_"), schema.Block)
	}
	for name, schema := range schemas.DataSourceSchemas {
		walk("data."+strings.TrimPrefix(name, "workload_"), schema.Block)
	}
	return stored
}

// slot is where a configuration takes a marker. It names an input of the schema or, with "marked", a value that the user calls sensitive.
var slot = regexp.MustCompile(`<<([\w.]+)>>`)

type marker struct {
	path string
	// word is the part of the value that no escaping changes.
	word   string
	stored bool
}

// in finds the marker as it is, in hex, and in base64 at each of the three alignments.
func (m marker) in(text string) bool {
	forms := []string{m.word, hex.EncodeToString([]byte(m.word))}
	for skip := range 3 {
		rest := m.word[skip:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

// planted is a folder whose configuration has a marker in each slot.
type planted struct {
	*clitest.Folder
	t       *testing.T
	markers []marker
}

const traceFile, planFile = "trace.log", "saved.tfplan"

// newMarkerValue has characters that JSON, Go and URLs each escape in their own way.
func newMarkerValue() string { return rand.Text() + `"<&\é` }

var longestWord = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)

// plant fills each slot from a variable. A value in given, such as a real key, takes the place of a made-up one.
func plant(t *testing.T, cli clitest.CLI, config string, given map[string]string) *planted {
	p, inputs := &planted{Folder: clitest.New(t, cli), t: t}, secretInputs(t)
	var variables strings.Builder
	p.Write(slot.ReplaceAllStringFunc(config, func(match string) string {
		path, name := slot.FindStringSubmatch(match)[1], fmt.Sprint("marker", len(p.markers))
		value, fixed := given[path]
		if !fixed {
			value = newMarkerValue()
		}
		words := longestWord.FindAllString(value, -1)
		marked := strings.HasPrefix(path, "marked.")
		m := marker{path, words[len(words)/2], marked || inputs[path]}
		p.markers = append(p.markers, m)
		// Only the schema hides a stored input. Terraform saves every variable in a plan, unless it is ephemeral.
		fmt.Fprintf(&variables, "variable %q {\ntype = string\nsensitive = %t\nephemeral = %t\n}\n", name, marked, !m.stored)
		p.Setenv("TF_VAR_"+name, value)
		return "var." + name
	}))
	p.WriteFile("variables.tf", variables.String()+`variable "code" { default = 0 }`)
	p.Setenv("TF_LOG", "trace")
	p.Setenv("TF_LOG_PATH", p.Path(traceFile))
	return p
}

// deploy applies a saved plan, and checks that and the state.
func (p *planted) deploy() {
	p.t.Helper()
	p.t.Cleanup(func() {
		p.Destroy()
		log := p.ReadFile(traceFile)
		clitest.ExpectContains(p.t, log, "tf_rpc=ApplyResourceChange")
		p.expectNone("the trace log", log)
		p.expectNone("the output", p.Transcript())
	})
	p.savePlan()
	p.Apply(planFile)
	p.expectOnlyStored("the state", p.ReadFile(clitest.StateFile))
}

// failUpdate has each workload print its secrets and exit with an error, and returns the errors.
func (p *planted) failUpdate() string {
	p.t.Helper()
	p.savePlan("-var=code=1")
	errors := p.ApplyFails(planFile)
	p.expectOnlyStored("the state after a failure", p.ReadFile(clitest.StateFile))
	return errors
}

func (p *planted) savePlan(options ...string) {
	p.t.Helper()
	p.Run(append([]string{"plan", "-out=" + planFile}, options...)...)
	archive, err := zip.OpenReader(p.Path(planFile))
	clitest.Must(p.t, err)
	defer archive.Close()
	var all strings.Builder
	for _, entry := range archive.File {
		file, err := entry.Open()
		clitest.Must(p.t, err)
		_, err = io.Copy(&all, file)
		clitest.Must(p.t, err)
	}
	p.expectOnlyStored("the plan file", all.String())
}

// expectOnlyStored also wants to find the stored markers, which shows that the search works.
func (p *planted) expectOnlyStored(place, text string) {
	p.t.Helper()
	for _, m := range p.markers {
		if found := m.in(text); found && !m.stored || !found && m.stored && !strings.HasPrefix(m.path, "marked.") {
			p.t.Errorf("%s in %s: %t, want %t", m.path, place, found, m.stored)
		}
	}
}

func (p *planted) expectNone(place, text string) {
	p.t.Helper()
	for _, m := range p.markers {
		if !m.in(text) {
			continue
		}
		for line := range strings.Lines(text) {
			if m.in(line) {
				p.t.Errorf("%s shows in %s: %.600s", m.path, place, line)
				break
			}
		}
	}
}

// expectSent wants the markers under these paths in what a backend was sent or holds.
func (p *planted) expectSent(text string, prefixes ...string) {
	p.t.Helper()
	for _, m := range p.markers {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(m.path, prefix) }) && !m.in(text) {
			p.t.Errorf("%s did not arrive", m.path)
		}
	}
}
