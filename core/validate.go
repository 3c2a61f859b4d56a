package core

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Validate returns everything that can be known to be wrong with w, as written.
// Each value has already passed its own Parse function; an unknown one is unset.
func (a *Abilities) Validate(w Workload, unknown Unknowns) Problems {
	problems := a.validateID(w.ID(), unknown)
	a.validateProcess(w, &problems)
	a.validateResources(w.Resources, unknown, &problems)
	a.validateRestart(w.Restart, &problems)
	a.validateMode(w, &problems)
	a.validateSecrets(w, unknown, &problems)
	a.validateMounts(w.Mounts, unknown, &problems)
	a.validateFiles(w, unknown, &problems)
	validateNetworks(w, unknown, &problems)
	a.validateConstraints(w.Constraints, &problems)
	a.validatePorts(w.Ports, unknown, &problems)
	a.validateChecks(w, unknown, &problems)
	if a.Check != nil && len(problems) == 0 {
		problems = append(problems, a.Check(w, unknown)...)
	}
	return problems
}

func (a *Abilities) validateID(id ID, unknown Unknowns) (problems Problems) {
	id = a.CanonicalID(id)
	if !unknown.Has(FieldName) {
		a.Names.check(id.Name, "name for a "+a.Noun, FieldName, 0, &problems)
	}
	if id.Namespace != "" {
		a.Namespaces.check(id.Namespace, "namespace for a "+a.Noun, FieldNamespace, 0, &problems)
	}
	return problems
}

func (r NameRule) check(name, what string, field Field, index int, problems *Problems) {
	if r.Pattern != nil && !r.Pattern.MatchString(name) {
		problems.AddAt(field, index, "%q is not a valid %s. It must be %s.", name, what, r.Description)
	}
}

func (a *Abilities) validateProcess(w Workload, problems *Problems) {
	checkChoice(a, w.Pull, a.PullPolicies, FieldPull, 0, problems)
	if w.Shell != "" && len(w.Command) > 0 {
		problems.Add(FieldShell, "shell takes the place of command, so set only one of them.")
	}
	validateEnvNames(FieldEnv, w.Env, problems)
	ValidateLabels(w.Labels, problems)
}

// ValidateLabels refuses the keys that are not the user's to set.
func ValidateLabels(labels map[string]string, problems *Problems) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if key == "" || isReserved(key) {
			problems.Add(FieldLabels, "%q cannot be a label. Choose a key that is not empty and does not start with %q, which the provider uses.", key, ReservedLabelPrefix)
		}
	}
}

func validateEnvNames(field Field, env map[string]string, problems *Problems) {
	for key := range env {
		// The key is not quoted: in a secret map, what follows the "=" is the secret.
		if name, _, assigns := strings.Cut(key, "="); key == "" || assigns {
			problems.Add(field, `A variable's name is empty or holds "=" (after %q). Write %s = { NAME = "value" }.`, name, field)
		}
	}
}

func (a *Abilities) validateMode(w Workload, problems *Problems) {
	checkChoice(a, w.Mode, a.Modes, FieldMode, 0, problems)
	if w.Mode.IsGlobal() && w.Replicas.Set {
		problems.Add(FieldReplicas, "The mode %q runs one instance on each node. Remove replicas, or change the mode.", w.Mode)
	}
	if w.Mode.IsJob() && (w.Restart.Condition == RestartAlways || w.Restart.Condition == RestartUnlessStopped) {
		problems.Add(FieldCondition, `A job that is always restarted never completes. Use "on-failure" or "never".`)
	}
	if w.Mode.IsJob() && w.Restart.Condition == "" && w.Restart.Attempts.Value > 0 {
		problems.Add(FieldAttempts, `A job is not retried unless condition = "on-failure". Set that, or remove attempts.`)
	}
	if w.Mode.IsJob() && len(w.Health) > 0 {
		problems.Add(FieldHealth, "A job is judged by its exit code. Remove the health block, or change the mode.")
	}
}

func (a *Abilities) validateResources(r Resources, unknown Unknowns, problems *Problems) {
	for field, size := range map[Field]Size{FieldMemory: r.Memory, FieldMemoryReserved: r.MemoryReserved} {
		if size != 0 && size < a.MinMemory {
			problems.Add(field, `%d bytes is less than the %s that a %s needs. A bare number counts bytes; add a unit, as in "512MiB".`, size, a.MinMemory, a.Noun)
		}
	}
	for field, cpus := range map[Field]CPUs{FieldCPUs: r.CPUs, FieldCPUsReserved: r.CPUsReserved} {
		if cpus != 0 && cpus < a.MinCPUs {
			problems.Add(field, "%g cores is less than the %g that a %s needs.", cpus.Cores(), a.MinCPUs.Cores(), a.Noun)
		}
	}
	limit := r.Memory
	if limit == 0 && !unknown.Has(FieldMemory) {
		limit = a.Defaults.Resources.Memory
	}
	if limit != 0 && r.MemoryReserved > limit {
		problems.Add(FieldMemoryReserved, "%s is more than the limit of %s. Reserve less, or raise memory.", r.MemoryReserved, limit)
	}
}

func (a *Abilities) validateRestart(r RestartPolicy, problems *Problems) {
	checkChoice(a, r.Condition, a.RestartConditions, FieldCondition, 0, problems)
	if r.Condition == RestartNever && (r.Attempts.Value != 0 || r.Delay.Value != 0 || r.Window != 0) {
		problems.Add(FieldCondition, `attempts, delay and window mean nothing with the condition "never". Remove them, or choose another condition.`)
	}
}

func checkChoice[T ~string](a *Abilities, value T, choices []T, field Field, index int, problems *Problems) {
	if value != "" && !slices.Contains(choices, value) {
		problems.AddAt(field, index, "%q is not possible for a %s. Choose %s.", value, a.Noun, ListChoices(choices, strconv.Quote))
	}
}

// ListChoices writes "a, b or c", each marked up by quote.
func ListChoices[T ~string](choices []T, quote func(string) string) string {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = quote(string(choice))
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
