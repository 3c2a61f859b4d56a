package core

import (
	"fmt"
	"strings"
)

// secretEnvSuffix follows an import ID, and lists variables that are to arrive in secret_env. A configuration that
// keeps another tool's passwords there then plans no change, and the plan does not show them.
const secretEnvSuffix = "?secret_env="

// WithSecretEnv returns the import ID that puts these variables into secret_env.
func WithSecretEnv(reference string, names []string) string {
	return withNames(reference, secretEnvSuffix, names)
}

func withNames(reference, suffix string, names []string) string {
	if len(names) == 0 {
		return reference
	}
	return reference + suffix + strings.Join(names, ",")
}

// cutNames leaves alone a name that holds the suffix, as long as "@" and the namespace follow.
func cutNames(id, suffix string) (reference string, names []string) {
	at := strings.LastIndex(id, suffix)
	if at < 0 || strings.Contains(id[at:], "@") {
		return id, nil
	}
	return id[:at], strings.Split(id[at+len(suffix):], ",")
}

// Conceal returns the imported workload with these variables moved from env to secret_env.
func (a *Abilities) Conceal(imported Imported, names ...string) (Workload, error) {
	w := imported.Workload
	if len(names) == 0 {
		return w, nil
	}
	if imported.HidesSecrets {
		return w, fmt.Errorf("it has secret variables already, which a new secret_env would take the place of. Leave %q out of the ID", secretEnvSuffix)
	}
	for _, name := range names {
		if err := a.checkSecretable(w, name); err != nil {
			return w, err
		}
		w.SecretEnv = Merged(w.SecretEnv, map[string]string{name: w.Env[name]})
	}
	if w.Env = withoutKeys(w.Env, w.SecretEnv); len(w.Env) == 0 {
		w.Env = nil
	}
	return w, nil
}
