package nomad

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// startPatience is how long a write waits for allocations that are starting.
const startPatience = 30 * time.Second

func isStarting(allocation *api.AllocationListStub) bool {
	return allocation.ClientStatus == api.AllocClientStatusPending && allocation.DesiredStatus == api.AllocDesiredStatusRun
}

// awaitStarts holds back a write that would update a starting allocation in place. If the node has started it
// and the server does not know yet, the node watches the server's stale copy, and never reports it healthy.
func (j *Jobs) awaitStarts(ctx context.Context, id core.ID, job core.Tree) error {
	var seen listing
	started := func() (bool, error) {
		allocations, at, err := j.listAllocations(ctx, id)
		seen = at
		return !slices.ContainsFunc(allocations, isStarting), err
	}
	if done, err := started(); done || err != nil || !j.mayUpdateInPlace(ctx, id, job) {
		return err
	}
	patience, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	// One that takes longer is pulling an image, and is unlikely to start at this very moment.
	_ = core.PollOnChange(patience, started, func() { j.awaitChange(patience, id, seen, time.Second) })
	return context.Cause(ctx)
}

// mayUpdateInPlace is also true when the scheduler does not say.
func (j *Jobs) mayUpdateInPlace(ctx context.Context, id core.ID, job core.Tree) bool {
	plan, err := j.dryRun(ctx, id, job)
	for _, group := range core.ValueOf(plan.Annotations).DesiredTGUpdates {
		if core.ValueOf(group).InPlaceUpdate > 0 {
			return true
		}
	}
	return err != nil
}

// dryRun asks the scheduler what it would do with a job.
func (j *Jobs) dryRun(ctx context.Context, id core.ID, job core.Tree) (plan api.JobPlanResponse, err error) {
	_, err = j.client.Raw().Write(jobPath(id)+"/plan", map[string]any{"Job": job, "Diff": true}, &plan, write(ctx, id.Namespace))
	return plan, err
}
