package provider

import (
	"maps"
	"slices"
	"strings"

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

// showsCredential reports whether something that cannot be left out of the configuration looks like a credential.
func showsCredential(w core.Workload, document *core.DocumentOutcome) bool {
	texts := map[string]string{"": strings.Join(slices.Concat(w.Entrypoint, w.Arguments()), " ")}
	if document != nil {
		texts = map[string]string{"": document.Document.Source}
		for name, value := range document.Document.Variables {
			texts[name], _ = value.(string)
		}
	}
	for _, values := range []map[string]string{texts, w.Env, w.Labels} {
		for name, value := range values {
			if len(credential.In(name, value)) > 0 {
				return true
			}
		}
	}
	return false
}
