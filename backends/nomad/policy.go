package nomad

import (
	"cmp"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// writeRestart uses both of Nomad's policies: restart works on one node, and reschedule moves on to the next.
func writeRestart(group *api.TaskGroup, policy core.RestartPolicy) {
	task := group.Tasks[0]
	restart := core.ValueOf(cmp.Or(task.RestartPolicy, group.RestartPolicy))
	restart.Attempts = new(policy.Attempts.Value)
	restart.Delay = new(policy.Delay.Or(defaultRestart.Delay.Value))
	restart.Interval = new(cmp.Or(policy.Window, defaultRestart.Window))
	switch {
	case policy.Condition != core.RestartAlways:
		restart.Mode = new(api.RestartPolicyModeFail)
		group.ReschedulePolicy = &api.ReschedulePolicy{Attempts: new(0), Unlimited: new(false)}
	case !keepsRunning(restart, group):
		group.ReschedulePolicy = nil // The default is to reschedule without limit.
	}
	group.RestartPolicy, task.RestartPolicy = &restart, new(restart)
}

func keepsRunning(restart api.RestartPolicy, group *api.TaskGroup) bool {
	reschedule := group.ReschedulePolicy
	return core.ValueOf(restart.Mode) == api.RestartPolicyModeDelay ||
		reschedule == nil || core.ValueOf(reschedule.Unlimited) || core.ValueOf(reschedule.Attempts) > 0
}

func restartOf(group *api.TaskGroup) core.RestartPolicy {
	restart := core.ValueOf(cmp.Or(group.Tasks[0].RestartPolicy, group.RestartPolicy))
	policy := core.RestartPolicy{
		Condition: core.RestartNever,
		Attempts:  core.Some(core.ValueOf(restart.Attempts)),
		Delay:     core.Some(core.ValueOf(restart.Delay)),
		Window:    core.ValueOf(restart.Interval),
	}
	if keepsRunning(restart, group) {
		policy.Condition = core.RestartAlways
	} else if policy.Attempts.Value > 0 {
		policy.Condition = core.RestartOnFailure
	}
	return policy
}

// writeUpdate starts first by way of canaries that promote themselves.
func writeUpdate(update *api.UpdateStrategy, rollout core.Rollout, changes core.Changes) {
	update.MaxParallel = new(rollout.Parallelism.Value)
	update.MinHealthyTime = new(rollout.MinHealthyTime.Value)
	update.AutoRevert = new(rollout.Rollback.Value)
	// Canaries that someone promotes by hand stay so.
	manual := core.ValueOf(update.Canary) > 0 && !core.ValueOf(update.AutoPromote)
	if changes.Has(core.FieldOrder) || changes.Has(core.FieldParallelism) && !manual {
		update.Canary, update.AutoPromote = new(0), new(rollout.Order == core.StartFirst)
		if *update.AutoPromote {
			update.Canary = new(rollout.Parallelism.Value)
		}
	}
	// Nomad needs each deadline to be longer than the one before, and by default spaces them like this.
	const deadlineStep = 5 * time.Minute
	if *update.MinHealthyTime >= cmp.Or(core.ValueOf(update.HealthyDeadline), deadlineStep) {
		update.HealthyDeadline = new(*update.MinHealthyTime + deadlineStep)
		update.ProgressDeadline = new(max(core.ValueOf(update.ProgressDeadline), *update.HealthyDeadline+deadlineStep))
	}
}

func rolloutOf(update api.UpdateStrategy) core.Rollout {
	rollout := core.Rollout{
		Parallelism:    core.Some(core.ValueOf(update.MaxParallel)),
		Order:          core.StopFirst,
		MinHealthyTime: core.Some(core.ValueOf(update.MinHealthyTime)),
		Rollback:       core.Some(core.ValueOf(update.AutoRevert)),
	}
	if core.ValueOf(update.Canary) > 0 {
		rollout.Order = core.StartFirst
	}
	return rollout
}
