package nomad

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// rollout follows one version of a job.
type rollout struct {
	jobs          *Jobs
	id            core.ID
	job, previous *api.Job

	lastFailed *api.AllocationListStub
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

func (r *rollout) group() *api.TaskGroup { return r.job.TaskGroups[0] }

func (r *rollout) Progress(ctx context.Context) (core.Progress, error) {
	// Each list is read after those that lead to it, so that it is no older than they are.
	jobs, options := r.jobs.client.Jobs(), query(ctx, r.id.Namespace)
	evaluations, _, err := jobs.Evaluations(r.id.Name, options)
	if err != nil {
		return core.Progress{}, r.jobs.classify(err)
	}
	deployments, _, err := jobs.Deployments(r.id.Name, false, options)
	if err != nil {
		return core.Progress{}, r.jobs.classify(err)
	}
	allocations, err := r.jobs.allocations(ctx, r.id)
	if err != nil {
		return core.Progress{}, err
	}

	var progress core.Progress
	if !core.ValueOf(r.job.Stop) {
		progress.Wanted = core.ValueOf(r.group().Count)
	}
	var deployment *api.Deployment
	if at := slices.IndexFunc(deployments, func(d *api.Deployment) bool { return d.JobVersion == core.ValueOf(r.job.Version) }); at >= 0 {
		deployment = deployments[at]
	}
	slots := map[string]bool{}
	for _, allocation := range slices.Backward(allocations) {
		if allocation.JobVersion == core.ValueOf(r.job.Version) {
			slots[allocation.Name] = true
			r.count(ctx, allocation, deployment != nil, &progress)
		} else if isAlive(allocation) {
			progress.Outdated++
		}
	}
	progress.Trying = len(slots)
	r.judge(deployment, evaluations, &progress)
	return progress, nil
}

func (r *rollout) count(ctx context.Context, allocation *api.AllocationListStub, deploying bool, progress *core.Progress) {
	task := core.ValueOf(allocation.TaskStates[r.group().Tasks[0].Name])
	if failures := r.failures(allocation, task); len(failures) > 0 {
		progress.Failures, r.lastFailed = append(progress.Failures, failures...), allocation
	}
	if !isRunning(allocation) || task.State != "running" {
		return
	}
	// A deployment judges the checks itself, but does not say what a failing one printed.
	healthy := core.ValueOf(core.ValueOf(allocation.DeploymentStatus).Healthy)
	if !deploying || !healthy {
		healthy = r.checksPass(ctx, allocation.ID) && !deploying
	}
	if healthy {
		progress.Healthy = append(progress.Healthy, allocation.ID+"/"+strconv.FormatUint(task.Restarts, 10))
	}
}

// checksPass asks about Nomad's own checks. Consul's are known only through a deployment.
func (r *rollout) checksPass(ctx context.Context, allocationID string) bool {
	checked := func(s *api.Service) bool { return s.Provider == nativeProvider && len(s.Checks) > 0 }
	if !slices.ContainsFunc(servicesOf(r.group()), checked) {
		return true
	}
	results, err := r.jobs.client.Allocations().Checks(allocationID, query(ctx, r.id.Namespace))
	passing := err == nil && len(results) > 0
	for _, result := range results {
		if result.Status == "failure" {
			r.checkOutput = checkOutput(result)
		}
		passing = passing && result.Status == "success"
	}
	return passing
}

func (r *rollout) judge(deployment *api.Deployment, evaluations []*api.Evaluation, progress *core.Progress) {
	evaluations = slices.DeleteFunc(evaluations, func(e *api.Evaluation) bool { return e.CreateIndex < core.ValueOf(r.job.JobModifyIndex) })
	progress.Unplaced = unplaced(evaluations)
	if deployment == nil {
		if slices.ContainsFunc(evaluations, func(e *api.Evaluation) bool { return e.Status == api.EvalStatusPending }) {
			progress.Verdict = core.Pending
		}
		return
	}
	progress.Status, r.reverted = deployment.StatusDescription, strings.Contains(deployment.StatusDescription, "rolling back")
	state := core.ValueOf(deployment.TaskGroups[core.ValueOf(r.group().Name)])
	switch {
	case deployment.Status == api.DeploymentStatusSuccessful:
		progress.Verdict = core.Succeeded
	case deployment.Status == api.DeploymentStatusFailed || deployment.Status == api.DeploymentStatusCancelled:
		progress.Verdict, progress.Status = core.Failed, "Nomad gave up: "+deployment.StatusDescription+". "+progress.Unplaced
	case state.DesiredCanaries > 0 && !state.Promoted && !core.ValueOf(core.ValueOf(r.group().Update).AutoPromote):
		// Promotion is left to a person, so healthy canaries are as far as an apply can get.
		progress.Verdict, progress.Wanted, progress.Outdated = core.Succeeded, state.DesiredCanaries, 0
	default:
		progress.Verdict = core.Pending
	}
	if r.checkOutput != "" {
		progress.Status += "\nA health check last failed with: " + r.checkOutput
	}
}

func (*rollout) Keep(context.Context) error { return nil }

// Undo registers the previous job again, rather than rely on auto_revert: that goes to
// the last stable version, which may be older, and only at the progress deadline.
func (r *rollout) Undo(ctx context.Context) (core.Deployment, error) {
	if r.previous == nil {
		return nil, errors.New("there is no previous version")
	}
	current, err := r.jobs.find(ctx, r.id)
	if err != nil {
		return nil, err
	}
	if core.ValueOf(current.Version) > core.ValueOf(r.previous.Version)+1 {
		switch revision := revisionOf(current); {
		case r.job != nil && revision == revisionOf(r.job):
			// Someone has only scaled or stopped it.
			r.previous.TaskGroups[0].Count, r.previous.Stop = current.TaskGroups[0].Count, current.Stop
		case revision != revisionOf(r.previous) && !r.reverted:
			return nil, core.ErrSuperseded
		}
	}
	return r.jobs.register(ctx, r.id, r.previous, current)
}
