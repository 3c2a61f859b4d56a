package docker

import (
	"regexp"

	"terraform-provider-workload/core"
)

// ServiceAbilities describes a Swarm service.
func ServiceAbilities() *core.Abilities {
	a := sharedAbilities("Swarm service", core.NameRule{
		Pattern:     regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9_-]*[a-zA-Z0-9])?$`),
		Description: `letters, digits, "_" and "-", starting and ending with a letter or digit`,
	})
	a.Effects[core.FieldLabels] = core.Live
	a.Effects[core.FieldPortName] = core.Live
	a.Effects[core.FieldPortMode] = core.Restart
	a.Effects[core.FieldResources] = core.Restart
	a.Effects[core.FieldRestart] = core.Restart
	a.Effects[core.FieldRollout] = core.Live
	a.Defaults = core.Workload{Restart: core.RestartPolicy{Attempts: core.Some(0), Delay: core.Some(swarmRestartDelay)}}
	// A node asks the registry for a tag whenever it starts a task, and cannot be told not to.
	a.PullPolicies = []core.PullPolicy{core.PullMissing, core.PullAlways}
	a.Check = checkService
	return a
}

func checkService(w core.Workload, _ core.Unknowns) core.Problems {
	const maxName = 63
	problems := checkHealth(w)
	if name := w.ID().Joined(separator); len(name) > maxName {
		problems.Add(core.FieldName, "%q has %d characters, and Swarm allows %d. Shorten the name or the namespace.", name, len(name), maxName)
	}
	if stack, set := w.Labels[stackLabel]; set && w.Namespace != "" && stack != w.Namespace {
		problems.Add(core.FieldLabels, "%s holds the namespace, which is %q. Remove the label.", stackLabel, w.Namespace)
	}
	return problems
}
