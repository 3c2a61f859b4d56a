package nomad

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// rollout follows one version of a job of any shape and type.
type rollout struct {
	jobs *Jobs
	id   core.ID
	job  *api.Job
	// previous is the job that this one replaced, and that Undo restores.
	previous *api.Job

	// next is the list in which the next step will show.
	next listing
	// awaitsChecks is set while only a check's result is missing, which shows in no list.
	awaitsChecks bool

	failedAllocation, failedTask string
	// reverted is set once Nomad has gone back to a stable version by itself.
	reverted bool
	// checkOutput is remembered because a restart clears it.
	checkOutput string
}

func isAlive(allocation *api.AllocationListStub) bool {
	return allocation.ClientStatus == api.AllocClientStatusPending || allocation.ClientStatus == api.AllocClientStatusRunning
}

func isRunning(allocation *api.AllocationListStub) bool {
	return allocation.ClientStatus == api.AllocClientStatusRunning && allocation.DesiredStatus == api.AllocDesiredStatusRun
}

// isUp leaves out a task that has been told to restart. Nomad calls it running, and even healthy, until it exits.
func isUp(task api.TaskState) bool {
	for _, event := range slices.Backward(task.Events) {
		if event.Type == api.TaskRestartSignal {
			return false
		} else if event.Type == api.TaskStarted {
			break
		}
	}
	return task.State == "running"
}

func runsToCompletion(job *api.Job) bool {
	return core.ValueOf(job.Type) == api.JobTypeBatch || core.ValueOf(job.Type) == api.JobTypeSysbatch
}

func runsOnEveryNode(job *api.Job) bool {
	return core.ValueOf(job.Type) == api.JobTypeSystem || core.ValueOf(job.Type) == api.JobTypeSysbatch
}

// launchesChildren reports whether the job runs nothing itself.
func launchesChildren(job *api.Job) bool { return job.IsPeriodic() || job.IsParameterized() }

// staysUp tells main tasks and sidecars from the tasks that run once, before or after them.
func staysUp(task *api.Task) bool {
	lifecycle := core.ValueOf(task.Lifecycle)
	return lifecycle.Hook == "" || lifecycle.Sidecar
}

// Progress implements core.Deployment. An allocation of a batch job that has completed counts both as completed and as healthy.
func (r *rollout) Progress(ctx context.Context) (progress core.Progress, err error) {
	if launchesChildren(r.job) {
		return core.Progress{Verdict: core.Succeeded}, nil
	}
	now, err := r.jobs.snapshot(ctx, r.id)
	if err != nil {
		return progress, err
	}
	version := core.ValueOf(r.job.Version)
	now.evaluations = slices.DeleteFunc(now.evaluations, func(e *api.Evaluation) bool { return e.CreateIndex < core.ValueOf(r.job.JobModifyIndex) })
	var deployment *api.Deployment
	if at := slices.IndexFunc(now.deployments, func(d *api.Deployment) bool { return d.JobVersion == version }); at >= 0 {
		deployment = now.deployments[at]
	}

	r.awaitsChecks = false
	slots := map[string]bool{}
	for _, allocation := range slices.Backward(now.allocations) {
		if group := r.job.LookupTaskGroup(allocation.TaskGroup); allocation.JobVersion == version && group != nil && !core.ValueOf(r.job.Stop) {
			slots[slotOf(r.job, allocation)] = true
			r.count(ctx, allocation, group, deployment, &progress)
		} else if isAlive(allocation) {
			progress.Outdated++
		}
	}
	progress.Trying = len(slots)
	r.want(now, &progress)
	r.judge(now, deployment, &progress)

	switch {
	case now.isScheduling():
		r.next = now.ofEvaluations
	case deployment != nil && progress.Verdict == core.Pending && len(progress.Healthy) >= progress.Trying:
		r.next = now.ofDeployments
	default:
		r.next = now.ofAllocations
	}
	return progress, nil
}

// AwaitChange implements core.Notifier. It watches one list, and so holds one connection.
func (r *rollout) AwaitChange(ctx context.Context, limit time.Duration) {
	if r.awaitsChecks {
		limit = min(limit, 200*time.Millisecond)
	}
	r.jobs.awaitChange(ctx, r.id, r.next, limit)
}

// slotOf is the same for an allocation and those that replace it.
func slotOf(job *api.Job, allocation *api.AllocationListStub) string {
	if runsOnEveryNode(job) {
		return allocation.Name + allocation.NodeID
	}
	return allocation.Name
}

// want says how many allocations should run, and why some cannot.
func (r *rollout) want(now snapshot, progress *core.Progress) {
	if core.ValueOf(r.job.Stop) {
		return
	}
	progress.Wanted = totalCount(r.job)
	blocked := slices.ContainsFunc(now.evaluations, func(e *api.Evaluation) bool { return e.Status == api.EvalStatusBlocked })
	if runsOnEveryNode(r.job) && progress.Wanted > 0 {
		// Nomad calls a system job that no node takes a success.
		blocked = blocked || progress.Trying == 0 && !now.isScheduling()
		if progress.Wanted = max(progress.Trying, 1); blocked {
			progress.Wanted = progress.Trying + 1
		}
	}
	if blocked {
		progress.Unplaced = unplaced(now.evaluations)
	}
}

func (r *rollout) count(ctx context.Context, allocation *api.AllocationListStub, group *api.TaskGroup, deployment *api.Deployment, progress *core.Progress) {
	up, failed, restarts := isRunning(allocation), false, uint64(0)
	for _, task := range group.Tasks {
		if failures := r.failures(allocation, group, task); len(failures) > 0 {
			progress.Failures, r.failedAllocation, r.failedTask = append(progress.Failures, failures...), allocation.ID, task.Name
		}
		state := core.ValueOf(allocation.TaskStates[task.Name])
		ended := runsToCompletion(r.job) && state.State == "dead" && !state.Failed
		up = up && (isUp(state) || ended || !staysUp(task))
		failed, restarts = failed || state.Failed, restarts+state.Restarts
	}
	name := allocation.ID + "/" + strconv.FormatUint(restarts, 10)
	if runsToCompletion(r.job) && hasCompleted(allocation) && !failed {
		progress.Completed, progress.Healthy = progress.Completed+1, append(progress.Healthy, name)
	}
	if !up {
		return
	}
	healthy := deployment != nil && core.ValueOf(core.ValueOf(allocation.DeploymentStatus).Healthy)
	if !healthy {
		// A deployment judges the checks itself, but does not say what a failing one printed.
		judged := deployment != nil && deployment.Status != api.DeploymentStatusSuccessful && deployment.TaskGroups[allocation.TaskGroup] != nil
		healthy = r.checksPass(ctx, allocation.ID, group) && !judged
		r.awaitsChecks = r.awaitsChecks || !healthy && !judged
	}
	if healthy {
		progress.Healthy = append(progress.Healthy, name)
	}
}

// hasCompleted leaves out an allocation that was stopped, which Nomad calls complete too.
func hasCompleted(allocation *api.AllocationListStub) bool {
	return allocation.ClientStatus == api.AllocClientStatusComplete && allocation.DesiredStatus == api.AllocDesiredStatusRun
}

// checksPass asks about Nomad's own checks. Consul's are known only through a deployment.
func (r *rollout) checksPass(ctx context.Context, allocationID string, group *api.TaskGroup) bool {
	checked := func(s *api.Service) bool { return s.Provider == nativeProvider && len(s.Checks) > 0 }
	if !slices.ContainsFunc(servicesOf(group), checked) {
		return true
	}
	results, err := r.jobs.client.Allocations().Checks(allocationID, query(ctx, r.id.Namespace))
	passing := err == nil && len(results) > 0
	for _, result := range results {
		if result.Status == "failure" {
			r.checkOutput = checkOutput(result)
		}
		passing = passing && (result.Status == "success" || result.Mode == "readiness")
	}
	return passing
}

func (r *rollout) judge(now snapshot, deployment *api.Deployment, progress *core.Progress) {
	superseded := slices.ContainsFunc(now.allocations, func(a *api.AllocationListStub) bool { return a.JobVersion > core.ValueOf(r.job.Version) }) ||
		!core.ValueOf(r.job.Stop) && slices.ContainsFunc(now.evaluations, func(e *api.Evaluation) bool { return e.TriggeredBy == "job-deregister" })
	if deployment == nil {
		if superseded {
			progress.Verdict, progress.Status = core.Failed, "Someone else has changed or stopped the job since."
		} else if now.isScheduling() {
			progress.Verdict = core.Pending
		}
		return
	}
	progress.Status, r.reverted = deployment.StatusDescription, strings.Contains(deployment.StatusDescription, "rolling back")
	switch wanted, manual := beforePromotion(r.job, deployment); {
	case deployment.Status == api.DeploymentStatusSuccessful && superseded:
		// An autoscaler acts as soon as a deployment has ended.
		*progress = core.Progress{Verdict: core.Succeeded}
	case deployment.Status == api.DeploymentStatusSuccessful:
		progress.Verdict = core.Succeeded
	case deployment.Status == api.DeploymentStatusFailed || deployment.Status == api.DeploymentStatusCancelled:
		progress.Verdict, progress.Status = core.Failed, "Nomad gave up: "+deployment.StatusDescription+". "+progress.Unplaced
	case manual:
		// Promotion is left to a person, so healthy canaries are as far as an apply can get.
		progress.Verdict, progress.Wanted, progress.Outdated = core.Succeeded, wanted, 0
	case awaitsPromotion(deployment) && progress.Outdated == 0 && len(progress.Healthy) >= progress.Wanted:
		// Nomad can plan canaries and then update in place after all. It then waits for ever to promote what it never placed.
		progress.Verdict = core.Succeeded
	default:
		progress.Verdict = core.Pending
	}
	if r.checkOutput != "" {
		progress.Status += "\nA health check last failed with: " + r.checkOutput
	}
}

// beforePromotion counts the allocations that a deployment starts by itself, and says whether it then waits for a person.
func beforePromotion(job *api.Job, deployment *api.Deployment) (allocations int, manual bool) {
	for _, group := range job.TaskGroups {
		state := core.ValueOf(deployment.TaskGroups[core.ValueOf(group.Name)])
		switch {
		case isUnpromoted(&state):
			allocations, manual = allocations+state.DesiredCanaries, manual || !core.ValueOf(core.ValueOf(group.Update).AutoPromote)
		case runsOnEveryNode(job):
			allocations += state.DesiredTotal
		default:
			allocations += core.ValueOf(group.Count)
		}
	}
	return allocations, manual
}

// Keep implements core.Deployment. Nomad keeps nothing for a version that needs removing.
func (*rollout) Keep(context.Context) error { return nil }

func isUnpromoted(state *api.DeploymentState) bool {
	return state != nil && state.DesiredCanaries > 0 && !state.Promoted
}

func awaitsPromotion(deployment *api.Deployment) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(deployment.TaskGroups)), isUnpromoted)
}
