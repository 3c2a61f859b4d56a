package nomad

import (
	"context"
	"errors"

	"terraform-provider-workload/core"
)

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
	return r.jobs.register(ctx, r.id, registration{job: r.previous, replaces: current})
}
