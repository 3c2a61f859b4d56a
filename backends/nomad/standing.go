package nomad

import (
	"context"
	"slices"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

func totalCount(job *api.Job) (count int) {
	for _, group := range job.TaskGroups {
		count += core.ValueOf(group.Count)
	}
	return count
}

// hasGivenUp reports whether every allocation of a service has failed for good.
func hasGivenUp(job *api.Job) bool {
	return core.ValueOf(job.Status) == statusDead && !core.ValueOf(job.Stop) && !runsToCompletion(job) && totalCount(job) > 0
}

// hasRun reports whether a job is a batch job whose newest allocations have all completed.
func (j *Jobs) hasRun(ctx context.Context, id core.ID, job *api.Job) (bool, error) {
	if !runsToCompletion(job) || launchesChildren(job) {
		return false, nil
	}
	allocations, _, err := j.listAllocations(ctx, id)
	if len(allocations) == 0 || slices.ContainsFunc(allocations, isAlive) {
		return false, err
	}
	tried, completed := map[string]bool{}, map[string]bool{}
	for _, allocation := range allocations {
		if allocation.JobVersion != allocations[0].JobVersion {
			continue
		}
		tried[slotOf(job, allocation)] = true
		if hasCompleted(allocation) {
			completed[slotOf(job, allocation)] = true
		}
	}
	if runsOnEveryNode(job) {
		return len(completed) == len(tried), nil
	}
	// A version that is still waiting for room has not run, whatever an earlier one did.
	current := allocations[0].JobVersion == core.ValueOf(job.Version) || core.ValueOf(job.Status) == statusDead
	return current && len(completed) >= max(totalCount(job), 1), nil
}

// rolloutFailed reports whether Nomad has given up on deploying the job's current version.
func (j *Jobs) rolloutFailed(ctx context.Context, id core.ID, job *api.Job) (bool, error) {
	deployment, err := j.unstableDeployment(ctx, id, job)
	return deployment.Status == api.DeploymentStatusFailed, err
}
