package core

import (
	"fmt"
	"slices"
	"strings"
)

// hiddenEnvSuffix follows an import ID or an identity's name, and lists variables that are to stay on the workload
// and out of state. Configuration that Terraform generates then holds none of another tool's passwords.
const hiddenEnvSuffix = "?hidden_env="

// WithHiddenEnv returns the import ID or name that hides these variables.
func WithHiddenEnv(reference string, names []string) string {
	return withNames(reference, hiddenEnvSuffix, names)
}

// CutHiddenEnv undoes WithHiddenEnv.
func CutHiddenEnv(id string) (reference string, names []string) { return cutNames(id, hiddenEnvSuffix) }

// Hide returns an imported workload without these variables, and the record that keeps them in place.
func (a *Abilities) Hide(w Workload, names ...string) (Workload, Record, error) {
	for _, name := range names {
		if err := a.checkSecretable(w, name); err != nil {
			return w, Record{}, err
		}
		if w.Env = withoutKeys(w.Env, map[string]string{name: ""}); len(w.Env) == 0 {
			w.Env = nil
		}
	}
	return w, Record{HiddenEnv: names}, nil
}

func (a *Abilities) checkSecretable(w Workload, name string) error {
	switch value, set := w.Env[name]; {
	case !set || strings.ContainsAny(name, ",@"):
		return fmt.Errorf("it has no variable %q of its own that could be secret. Take that name out of the ID", name)
	case a.EnvEscape.Open != "" && strings.Contains(value, a.EnvEscape.Open):
		return fmt.Errorf("the value of %s holds %q, which is not expanded in secret_env. Take that name out of the ID", name, a.EnvEscape.Open)
	}
	return nil
}

// hideRecorded treats the variables that an import hid as if a note on the workload named them.
func (o *Observed) hideRecorded(record Record) {
	if len(record.HiddenEnv) > 0 {
		o.SecretNames = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.SecretNames, record.HiddenEnv))))
	}
}

// stillHidden returns those of the hidden variables that w, as the backend gets it, keeps secret.
func (r Record) stillHidden(w Workload) []string {
	return slices.DeleteFunc(slices.Clone(r.HiddenEnv), func(name string) bool { return !slices.Contains(w.SecretNames, name) })
}
