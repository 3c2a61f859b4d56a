package docker

import (
	"regexp"
	"time"

	"terraform-provider-workload/core"
)

// separator joins a namespace and a name, as `docker stack deploy` does.
const separator = "_"

// sharedAbilities holds what is true of both containers and services.
func sharedAbilities(noun string, names core.NameRule) *core.Abilities {
	return &core.Abilities{
		Noun: noun,
		Effects: map[core.Field]core.Effect{
			core.FieldImage: core.Restart, core.FieldPull: core.StateOnly,
			core.FieldEntrypoint: core.Restart, core.FieldCommand: core.Restart, core.FieldShell: core.Restart,
			core.FieldEnv: core.Restart, core.FieldReplicas: core.Live, core.FieldPort: core.Restart,
			core.FieldHealth: core.Restart, core.FieldHealthCommand: core.Restart, "health.start_interval": core.Restart,
		},
		Names: names, Namespaces: names, NamespaceSeparator: separator,
		Protocols:         []core.Protocol{core.TCP, core.UDP, core.SCTP},
		RestartConditions: []core.RestartCondition{core.RestartAlways, core.RestartOnFailure, core.RestartUnlessStopped, core.RestartNever},
		MinMemory:         6 * core.MiB,
		MinCPUs:           core.Core / 100,
		// Above shortestTime, which stands for zero.
		TimeStep: 10 * time.Millisecond,
	}
}

// ContainerAbilities describes a plain container.
func ContainerAbilities() *core.Abilities {
	a := sharedAbilities("container", core.NameRule{
		Pattern:     regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]*$`),
		Description: `letters, digits, "_", "." and "-", starting with a letter or digit`,
	})
	a.Effects[core.FieldLabels] = core.Restart
	a.Effects[core.FieldPortName] = core.StateOnly
	a.Effects[core.FieldPortHostIP] = core.Restart
	a.Effects[core.FieldResources] = core.Live
	a.Effects[core.FieldCondition] = core.Live
	a.Effects[core.FieldAttempts] = core.Live
	a.Effects[core.FieldRollout] = core.StateOnly
	// To the engine's update call, zero means "leave it as it is".
	a.RemovalRestarts = []core.Field{core.FieldCPUs, core.FieldMemory, core.FieldCPUsReserved, core.FieldMemoryReserved}
	a.Defaults = core.Workload{Replicas: core.Some(1), Restart: core.RestartPolicy{Condition: core.RestartUnlessStopped, Attempts: core.Some(0)}}
	a.PullPolicies = []core.PullPolicy{core.PullMissing, core.PullAlways, core.PullNever}
	a.Check = checkContainer
	return a
}

func checkContainer(w core.Workload, unknown core.Unknowns) core.Problems {
	problems := checkHealth(w)
	if len(w.ID().Joined(separator)) == 1 && !unknown.Has(core.FieldName, core.FieldNamespace) {
		problems.Add(core.FieldName, "Docker needs a name of at least two characters.")
	}
	if w.Replicas.Value > 1 {
		problems.Add(core.FieldReplicas, "A container takes 0 (stopped) or 1. For more, use workload_docker_service.")
	}
	if w.Restart.Attempts.Value > 0 && w.Restart.Condition != core.RestartOnFailure && !unknown.Has(core.FieldCondition) {
		problems.Add(core.FieldAttempts, `Docker counts attempts only with condition = "on-failure". Set that, or remove attempts.`)
	}
	if w.Rollout.Order == core.StartFirst && w.HasFixedHostPort() {
		problems.Add(core.FieldOrder, `Two containers cannot share a fixed host port, so the new one could never start first. Use "stop-first", or leave host out.`)
	}
	return problems
}

func checkHealth(w core.Workload) (problems core.Problems) {
	if len(w.Health) > 1 {
		problems.AddAt(core.FieldHealth, 1, "Docker runs one health check for a container. Keep one block, with a command that tests both if need be.")
	}
	if len(w.Health) > 0 && w.Health[0].Retries == core.Some(0) {
		problems.Add(core.FieldHealthRetries, "Docker needs at least 1.")
	}
	return problems
}
