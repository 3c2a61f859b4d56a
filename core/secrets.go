package core

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Escape says how text is kept literal where a backend expands it.
type Escape struct {
	// Open starts what the backend would expand.
	Open string
	// Literal expands to Open. Where it is empty nothing does, and such text is refused.
	Literal string
}

// Refuses reports whether the backend would expand a text, and nothing can keep it from that.
func (e Escape) Refuses(text string) bool {
	return e.Open != "" && e.Literal == "" && strings.Contains(text, e.Open)
}

func (e Escape) apply(text string) string { return replaceIfSet(text, e.Open, e.Literal) }
func (e Escape) undo(text string) string  { return replaceIfSet(text, e.Literal, e.Open) }

func replaceIfSet(text, old, replacement string) string {
	if old == "" || replacement == "" {
		return text
	}
	return strings.ReplaceAll(text, old, replacement)
}

// WriteOnlyReason is in the message of every problem with how a write-only value and its version go together.
const WriteOnlyReason = "Terraform cannot see a write-only value change"

// NeedVersion records a fault if write-only values come without a version.
func (p *Problems) NeedVersion(field Field, writeOnly map[string]string, versionField Field, version string, unknown Unknowns) {
	if (len(writeOnly) > 0 || unknown.Has(field)) && version == "" && !unknown.Has(versionField) {
		p.Add(field, "%s. Set %s too, and change it with the values.", WriteOnlyReason, versionField)
	}
}

func (a *Abilities) validateSecrets(w Workload, unknown Unknowns, problems *Problems) {
	problems.NeedVersion(FieldSecretEnvWO, w.SecretEnvWO, FieldSecretEnvVersion, w.SecretEnvVersion, unknown)
	for field, env := range map[Field]map[string]string{FieldSecretEnv: w.SecretEnv, FieldSecretEnvWO: w.SecretEnvWO} {
		validateEnvNames(field, env, problems)
		for name, value := range env {
			_, plain := w.Env[name]
			if _, secret := w.SecretEnv[name]; plain || secret && field == FieldSecretEnvWO {
				problems.Add(field, "%s is set twice among env, secret_env and secret_env_wo. Keep it in one of them.", name)
			}
			if escape := a.EnvEscape; escape.Refuses(value) {
				problems.Add(field, "The value of %s holds %q, which a %s would expand. Use another value, or put it in a file block.", name, escape.Open, a.Noun)
			}
		}
	}
}

const secretsLabel = ReservedLabelPrefix + "secrets"

// NoteSecrets records which variables are secret, so that an import keeps them out of env.
func NoteSecrets(labels map[string]string, w Workload) {
	delete(labels, secretsLabel)
	if len(w.SecretNames) > 0 {
		text, _ := json.Marshal(w.SecretNames) // Strings always encode.
		labels[secretsLabel] = string(text)
	}
}

// NotedSecrets returns what NoteSecrets recorded.
func NotedSecrets(labels map[string]string) (names []string) {
	_ = json.Unmarshal([]byte(labels[secretsLabel]), &names) // No note, or a damaged one, names nothing.
	return names
}

// splitEnv parts the live variables into plain and secret ones. A variable is secret if anything says so,
// unless want shows that very value in env: no other may come out of hiding.
func (a *Abilities) splitEnv(o *Observed, want Workload) (plain, secret map[string]string) {
	names := slices.Concat(o.SecretNames, o.record.WriteOnlyEnv, slices.Collect(maps.Keys(o.last.SecretEnv)),
		slices.Collect(maps.Keys(want.SecretEnv)), slices.Collect(maps.Keys(want.SecretEnvWO)))
	if len(names) == 0 {
		return o.Workload.Env, nil
	}
	plain, secret = maps.Clone(o.Workload.Env), map[string]string{}
	for _, name := range names {
		shown, wantedPlain := want.Env[name]
		if value, held := plain[name]; held && (!wantedPlain || value != shown) {
			secret[name] = a.EnvEscape.undo(value)
			delete(plain, name)
		}
	}
	return plain, secret
}

// unseenSecrets returns the secret variables that belong on the workload although no state holds them.
func (a *Abilities) unseenSecrets(o *Observed, want Workload) map[string]string {
	_, held := a.splitEnv(o, want)
	switch held = withoutKeys(held, want.Env); {
	case want.SecretEnvVersion != o.last.SecretEnvVersion || want.SecretEnvVersion != "" && o.record.Unsettled:
		return want.SecretEnvWO
	case want.SecretEnvVersion != "":
		// An ephemeral value may differ on every run, so only a new version sends it.
		maps.DeleteFunc(held, func(name, _ string) bool {
			_, wanted := want.SecretEnvWO[name]
			return !wanted && !slices.Contains(o.record.WriteOnlyEnv, name)
		})
		// But one that has come over from env or secret_env has to be sent, or it would be removed.
		return Merged(withoutKeys(held, want.SecretEnv), o.becomeWriteOnly(want))
	case len(want.SecretEnv) == 0 && len(o.last.SecretEnv) == 0 && !o.record.TriedSecretEnv:
		return held // They came with an import, and stay until the configuration sets its own.
	}
	return nil
}

// becomeWriteOnly returns the variables of want's secret_env_wo that state has in env or secret_env.
func (o *Observed) becomeWriteOnly(want Workload) map[string]string {
	return withoutKeys(want.SecretEnvWO, withoutKeys(want.SecretEnvWO, Merged(o.last.Env, o.last.SecretEnv)))
}

// withSecrets puts all variables into Env, which is all that a backend sees of them.
func (a *Abilities) withSecrets(w Workload, unseen map[string]string) Workload {
	secret := Merged(unseen, w.SecretEnv)
	w.SecretEnv, w.SecretEnvWO = nil, nil
	if len(secret) == 0 {
		return w
	}
	for name, value := range secret {
		secret[name] = a.EnvEscape.apply(value)
	}
	w.Env, w.SecretNames = Merged(w.Env, secret), slices.Sorted(maps.Keys(secret))
	return w
}
