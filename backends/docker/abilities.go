package docker

import (
	"context"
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

func checkHealth(w core.Workload) (problems core.Problems) {
	if len(w.Health) > 1 {
		problems.AddAt(core.FieldHealth, 1, "Docker runs one health check for a container. Keep one block, with a command that tests both if need be.")
	}
	if len(w.Health) > 0 && w.Health[0].Retries == core.Some(0) {
		problems.Add(core.FieldHealthRetries, "Docker needs at least 1.")
	}
	return problems
}

// requireSharedAPI refuses the shared settings that an older engine would silently drop.
func (e *Engine) requireSharedAPI(ctx context.Context, w core.Workload) error {
	needs := map[core.Field]string{}
	for _, m := range w.Mounts {
		if m.Subpath != "" {
			needs["mount.subpath"] = "1.45"
		}
	}
	for _, check := range w.Health {
		if check.StartInterval != 0 {
			needs["health.start_interval"] = "1.44"
		}
	}
	for _, network := range w.Networks {
		if network.Priority != 0 {
			needs["network.gateway_priority"] = "1.48"
		}
	}
	for setting, version := range needs {
		if err := e.RequireAPI(ctx, version, setting); err != nil {
			return err
		}
	}
	return nil
}
