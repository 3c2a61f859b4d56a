package nomad

import (
	"cmp"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// writeRestart uses both of Nomad's policies: restart works on one node, and reschedule moves on to the next.
func writeRestart(job *api.Job, policy core.RestartPolicy) {
	group := job.TaskGroups[0]
	task := group.Tasks[0]
	restart := core.ValueOf(cmp.Or(task.RestartPolicy, group.RestartPolicy))
	restart.Attempts = new(policy.Attempts.Value)
	restart.Delay = new(policy.Delay.Or(defaultRestart.Delay.Value))
	restart.Interval = new(cmp.Or(policy.Window, defaultRestart.Window))
	switch {
	// A job on every node has no other node to move to.
	case runsOnEveryNode(job) && policy.Condition == core.RestartAlways:
		restart.Mode = new(api.RestartPolicyModeDelay)
	case runsOnEveryNode(job):
		restart.Mode = new(api.RestartPolicyModeFail)
	case policy.Condition != core.RestartAlways:
		restart.Mode = new(api.RestartPolicyModeFail)
		group.ReschedulePolicy = &api.ReschedulePolicy{Attempts: new(0), Unlimited: new(false)}
	case !keepsRunning(restart, job):
		group.ReschedulePolicy = nil // The default is to reschedule without limit.
	}
	group.RestartPolicy, task.RestartPolicy = &restart, new(restart)
}

func keepsRunning(restart api.RestartPolicy, job *api.Job) bool {
	reschedule := job.TaskGroups[0].ReschedulePolicy
	reschedules := reschedule == nil || core.ValueOf(reschedule.Unlimited) || core.ValueOf(reschedule.Attempts) > 0
	return !runsToCompletion(job) && (core.ValueOf(restart.Mode) == api.RestartPolicyModeDelay || reschedules && !runsOnEveryNode(job))
}

func restartOf(job *api.Job) core.RestartPolicy {
	group := job.TaskGroups[0]
	restart := core.ValueOf(cmp.Or(group.Tasks[0].RestartPolicy, group.RestartPolicy))
	policy := core.RestartPolicy{
		Condition: core.RestartNever,
		Attempts:  core.Some(core.ValueOf(restart.Attempts)),
		Delay:     core.Some(core.ValueOf(restart.Delay)),
		Window:    core.ValueOf(restart.Interval),
	}
	if keepsRunning(restart, job) {
		policy.Condition = core.RestartAlways
	} else if policy.Attempts.Value > 0 {
		policy.Condition = core.RestartOnFailure
	}
	return policy
}

// writeUpdate starts first by way of canaries.
func writeUpdate(update *api.UpdateStrategy, w core.Workload) {
	rollout, settings := w.Rollout, settingsOf(w)
	update.MaxParallel = new(rollout.Parallelism.Value)
	update.MinHealthyTime = new(rollout.MinHealthyTime.Value)
	update.AutoRevert = new(rollout.Rollback.Value)
	update.Canary, update.AutoPromote = new(0), new(false)
	if rollout.Order == core.StartFirst {
		update.Canary, update.AutoPromote = new(cmp.Or(settings.Canaries, rollout.Parallelism.Value)), new(!settings.ManualPromotion)
	}
	// Nomad needs each deadline to be longer than the one before, and by default spaces them like this.
	const deadlineStep = 5 * time.Minute
	if *update.MinHealthyTime >= cmp.Or(core.ValueOf(update.HealthyDeadline), deadlineStep) {
		update.HealthyDeadline = new(*update.MinHealthyTime + deadlineStep)
		update.ProgressDeadline = new(max(core.ValueOf(update.ProgressDeadline), *update.HealthyDeadline+deadlineStep))
	}
	if w.Stop.Timeout.Value > cmp.Or(core.ValueOf(update.ProgressDeadline), 2*deadlineStep) {
		update.ProgressDeadline = new(w.Stop.Timeout.Value + deadlineStep)
	}
}

// writeStagger paces a system job on a server older than 1.11, which ignores
// the group's policy and would otherwise restart it on every node at once.
func writeStagger(ofJob *api.UpdateStrategy, heldByGroup api.UpdateStrategy, rollout core.Rollout) {
	shortest := 10 * time.Second
	// One that does not follow from the policy is an imported job's own.
	if held := core.ValueOf(ofJob.Stagger); held > 0 && held != max(shortest, core.ValueOf(heldByGroup.MinHealthyTime)) {
		shortest = held
	}
	ofJob.MaxParallel = new(rollout.Parallelism.Value)
	ofJob.Stagger = new(max(shortest, rollout.MinHealthyTime.Value))
}

func readUpdate(update api.UpdateStrategy, w *core.Workload, settings *Settings) {
	w.Rollout = core.Rollout{
		Parallelism:    core.Some(core.ValueOf(update.MaxParallel)),
		Order:          core.StopFirst,
		MinHealthyTime: core.Some(core.ValueOf(update.MinHealthyTime)),
		Rollback:       core.Some(core.ValueOf(update.AutoRevert)),
	}
	if settings.Canaries = core.ValueOf(update.Canary); settings.Canaries > 0 {
		w.Rollout.Order, settings.ManualPromotion = core.StartFirst, !core.ValueOf(update.AutoPromote)
	}
}
