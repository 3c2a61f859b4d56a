package docker

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

const nanoCPUsPerCore = 1_000_000_000

// toEnv keeps the bare names in held: they unset a variable, which the model cannot say.
func toEnv(env map[string]string, held []string) (entries []string) {
	for _, key := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, key+"="+env[key])
	}
	for _, entry := range held {
		if _, set := env[entry]; !set && !strings.Contains(entry, "=") {
			entries = append(entries, entry)
		}
	}
	return entries
}

func fromEnv(entries []string) map[string]string {
	env := make(map[string]string, len(entries))
	for _, entry := range entries {
		if key, value, hasValue := strings.Cut(entry, "="); hasValue {
			env[key] = value
		}
	}
	return env
}

// idOf splits an object's name at the namespace that its label gives.
func idOf(name, namespace string) core.ID {
	if rest, prefixed := strings.CutPrefix(name, namespace+separator); prefixed && namespace != "" {
		return core.ID{Name: rest, Namespace: namespace}
	}
	return core.ID{Name: name}
}

// namespacesOf returns each prefix under which name appears among the engine's names.
func namespacesOf(name string, all []string) (namespaces []string) {
	for _, full := range all {
		full = strings.TrimPrefix(full, "/")
		if namespace, prefixed := strings.CutSuffix(full, separator+name); prefixed {
			namespaces = append(namespaces, namespace)
		} else if full == name {
			namespaces = append(namespaces, "")
		}
	}
	return namespaces
}
