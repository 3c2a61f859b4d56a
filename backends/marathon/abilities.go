package marathon

import (
	"regexp"
	"slices"
	"time"

	"terraform-provider-workload/core"
)

const (
	label   = `[a-z0-9]([a-z0-9-]*[a-z0-9])?`
	segment = label + `(\.` + label + `)*`
)

// Abilities describes a Marathon app.
func Abilities() *core.Abilities {
	return &core.Abilities{
		Noun: "Marathon app",
		// Marathon restarts every task for any change but the count.
		Effects: map[core.Field]core.Effect{
			core.FieldImage: core.Restart, core.FieldPull: core.Restart,
			core.FieldEntrypoint: core.Restart, core.FieldCommand: core.Restart, core.FieldShell: core.Restart,
			core.FieldEnv: core.Restart, core.FieldLabels: core.Restart, core.FieldPort: core.Restart,
			core.FieldHealth: core.Restart, core.FieldHealthCommand: core.Restart,
			core.FieldCPUs: core.Restart, core.FieldMemory: core.Restart,
			core.FieldCondition: core.StateOnly, core.FieldDelay: core.Restart,
			core.FieldParallelism: core.Restart, core.FieldOrder: core.Restart,
			core.FieldMinHealthyTime: core.StateOnly, core.FieldRollback: core.StateOnly,
			core.FieldReplicas: core.Live,
		},
		// These are Marathon's own, so that adopting an app that has them restarts nothing.
		Defaults: core.Workload{
			Resources: core.Resources{CPUs: core.Core, Memory: 128 * core.MiB},
			Restart:   core.RestartPolicy{Delay: core.Some(time.Second)},
			Rollout:   core.Rollout{Parallelism: core.Some(0)},
		},
		Names: core.NameRule{
			Pattern:     regexp.MustCompile(`^` + segment + `$`),
			Description: `lower-case letters, digits, "-" and ".", starting and ending with a letter or digit (groups go in namespace)`,
		},
		Namespaces: core.NameRule{
			Pattern:     regexp.MustCompile(`^` + segment + `(/` + segment + `)*$`),
			Description: `a group path such as "shop/eu", of lower-case letters, digits, "-" and "."`,
		},
		PortNames: core.NameRule{
			Pattern:     regexp.MustCompile(`^` + label + `$`),
			Description: `lower-case letters, digits and "-", starting and ending with a letter or digit`,
		},

		PullPolicies:      []core.PullPolicy{core.PullMissing, core.PullAlways},
		Protocols:         []core.Protocol{core.TCP, core.UDP},
		RestartConditions: []core.RestartCondition{core.RestartAlways, core.RestartUnlessStopped},

		MinMemory: 6 * core.MiB, TimeStep: time.Second,
		OrderedPorts: true, SharedPortNumbers: true, SingleWordEntrypoint: true, NativeShell: true,
		Check: check,
	}
}

func check(w core.Workload, unknown core.Unknowns) (problems core.Problems) {
	if slices.Contains([]string{"restart", "tasks", "versions"}, w.Name) {
		problems.Add(core.FieldName, "Marathon keeps %q for its own URLs. Choose another name.", w.Name)
	}
	if len(w.Shell) == 1 {
		problems.Add(core.FieldShell, "Marathon needs at least two characters.")
	}
	if len(w.Health) > 1 && !unknown.Has(core.FieldPort, core.FieldHealth) && Abilities().Canonical(w).UnpublishedChecks() > 1 {
		problems.Add(core.FieldHealth, "Marathon can check only one port that is not published. Publish the others, or check them with a command.")
	}
	return problems
}
