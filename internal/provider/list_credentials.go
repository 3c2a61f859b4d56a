package provider

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/credential"
)

// hideCredentials takes the variables that look like credentials out of a workload, as Terraform writes what it is given to a file.
func hideCredentials(a *core.Abilities, w core.Workload) (_ core.Workload, hidden []string) {
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		if len(credential.In(name, w.Env[name])) == 0 {
			continue
		}
		if without, _, err := a.Hide(w, name); err == nil {
			w, hidden = without, append(hidden, name)
		}
	}
	return w, hidden
}

// showsCredential reports whether a workload's configuration would spell out something that looks like a credential.
func (l listResource) showsCredential(found core.Found) bool {
	if found.Document != nil {
		document := found.Document.Document
		return holdsCredential("", document.Source) || holdsCredential("", map[string]any(document.Variables))
	}
	w, _ := hideCredentials(l.typed.abilities(), found.Workload)
	// A flag may end the entrypoint, and its value start the command.
	shows := holdsCredential("", strings.Join(slices.Concat(w.Entrypoint, w.Arguments()), " "))
	var first, previous string
	_ = tftypes.Walk(l.typed.body().Encode(w, tftypes.Value{}, l.typed.outputs(w, found.Outputs)), func(path *tftypes.AttributePath, value tftypes.Value) (bool, error) {
		var text string
		if value.As(&text) == nil {
			if path.LastStep() == tftypes.ElementKeyInt(0) {
				first = text
			}
			key, _ := path.LastStep().(tftypes.ElementKeyString)
			shows = shows || len(credential.InField(fieldAt(path), string(key), first, previous, text)) > 0
		}
		previous = text
		return !shows, nil
	})
	return shows
}

// holdsCredential looks through a document's variable, whatever its type.
func holdsCredential(name string, value any) bool {
	switch value := value.(type) {
	case string:
		return len(credential.In(name, value)) > 0
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return holdsCredential(name, element) })
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Keys(value)), func(key string) bool { return holdsCredential(key, value[key]) })
	}
	return false
}

// fieldAt leaves out a path's indexes and keys.
func fieldAt(path *tftypes.AttributePath) core.Field {
	var names []string
	for _, step := range path.Steps() {
		if name, is := step.(tftypes.AttributeName); is {
			names = append(names, string(name))
		}
	}
	return core.Field(strings.Join(names, "."))
}
