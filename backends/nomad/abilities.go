package nomad

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// Nomad's own defaults for a service job.
var defaultRestart = core.RestartPolicy{Attempts: core.Some(2), Delay: core.Some(15 * time.Second), Window: 30 * time.Minute}

// unreadableID matches the job IDs that register but whose URL then names
// something else: a sub-route of the job, or a path that gets cleaned.
var unreadableID = regexp.MustCompile(`(^|/)\.{0,2}(/|$)|/(action|actions|allocations|deployment|deployments|dispatch|dispatch/payload|` +
	`evaluate|evaluations|periodic/force|plan|revert|scale|services|stable|submission|summary|tag|versions)$`)

// Abilities describes a Nomad job.
func Abilities() *core.Abilities {
	return &core.Abilities{
		Noun: "Nomad job",
		Effects: map[core.Field]core.Effect{
			core.FieldImage: core.Restart, core.FieldPull: core.Restart,
			core.FieldEntrypoint: core.Restart, core.FieldCommand: core.Restart, core.FieldShell: core.Restart,
			core.FieldEnv: core.Restart, core.FieldLabels: core.Restart, core.FieldPort: core.Restart,
			core.FieldCPUs: core.Restart, core.FieldMemory: core.Restart, core.FieldMemoryReserved: core.Restart,
			core.FieldReplicas: core.Live, core.FieldRollout: core.Live,
			// Nomad would update the policy in place, but a running task keeps the one that it started with.
			core.FieldRestart: core.Restart,
			// An unpublished port is reached through a bridge network, which takes new allocations.
			core.FieldHealth: core.Live, core.FieldHealthPort: core.Restart,
		},
		Defaults: core.Workload{
			Namespace: "default",
			Resources: core.Resources{CPUs: core.Core / 10, Memory: 300 * core.MiB},
			Restart:   defaultRestart,
		},
		Names:      core.NameRule{Pattern: regexp.MustCompile(`^[^ \x00]+$`), Description: "any text without a space"},
		Namespaces: core.NameRule{Pattern: regexp.MustCompile(`^[a-zA-Z0-9-]{1,128}$`), Description: `up to 128 letters, digits and "-"`},

		PullPolicies:      []core.PullPolicy{core.PullMissing, core.PullAlways},
		Protocols:         []core.Protocol{core.TCP, core.UDP},
		RestartConditions: []core.RestartCondition{core.RestartAlways, core.RestartOnFailure, core.RestartUnlessStopped, core.RestartNever},

		MinMemory: 10 * core.MiB, MemoryStep: core.MiB, TimeStep: time.Second,
		ReservesMemoryLimit: true,
		SharedPortNumbers:   true,
		Placeholders:        []string{"${", "%{"},
		Check:               check,
	}
}

func check(w core.Workload, unknown core.Unknowns) (problems core.Problems) {
	if w.Name != "" && unreadableID.MatchString(w.Name) {
		problems.Add(core.FieldName, `Nomad would register %q but could never read or delete it, as its URL names something else. Change the last part, and leave no part empty, "." or "..".`, w.Name)
	}
	if !unknown.Has(core.FieldRestart) && w.Restart.Condition != core.RestartNever {
		checkRestart(w.Restart, &problems)
	}
	startsFirst := w.Rollout.Order == core.StartFirst || w.Rollout.Order == "" && !w.HasFixedHostPort() && !unknown.Has(core.FieldOrder, core.FieldPort)
	if w.Rollout.Parallelism == core.Some(0) && startsFirst {
		problems.Add(core.FieldParallelism, `Nomad exchanges all allocations at once only with order = "stop-first". Set that, or give the number of replicas here.`)
	}
	for i, health := range w.Health {
		if strings.Contains(health.HTTP, escapedPlaceholder) {
			problems.AddAt(core.FieldHealth, i, `Write "$${" in place of %q in the path; it is sent encoded.`, escapedPlaceholder)
		}
	}
	return problems
}

func checkRestart(policy core.RestartPolicy, problems *core.Problems) {
	const minWindow = 5 * time.Second
	attempts, delay := policy.Attempts.Or(defaultRestart.Attempts.Value), policy.Delay.Or(defaultRestart.Delay.Value)
	if policy.Condition == core.RestartOnFailure && attempts == 0 {
		problems.Add(core.FieldAttempts, `On Nomad, 0 means no restart. Give a number, or use the condition "never" or "always".`)
	}
	if window := cmp.Or(policy.Window, defaultRestart.Window); window < minWindow || window.Seconds() < float64(attempts)*delay.Seconds() {
		problems.Add(core.FieldWindow, "Nomad needs a window of at least %s that fits %d attempts, %s apart, and this one is %s. Lengthen it.",
			minWindow, attempts, core.FormatDuration(delay), core.FormatDuration(window))
	}
}
