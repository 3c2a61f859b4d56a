package nomad

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// listing is one of a job's lists, at the index at which it was last read.
type listing struct {
	name  string
	index uint64
}

func jobPath(id core.ID) string { return "/v1/job/" + url.PathEscape(id.Name) }

// list reads a job's "allocations", "deployments" or "evaluations", newest first.
func list[T any](ctx context.Context, j *Jobs, id core.ID, name string, createIndex func(T) uint64) ([]T, listing, error) {
	items, meta, err := get[[]T](j, jobPath(id)+"/"+name, query(ctx, id.Namespace))
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(createIndex(b), createIndex(a)) })
	return items, listing{name, core.ValueOf(meta).LastIndex}, err
}

func (j *Jobs) listAllocations(ctx context.Context, id core.ID) ([]*api.AllocationListStub, listing, error) {
	return list(ctx, j, id, "allocations", func(a *api.AllocationListStub) uint64 { return a.CreateIndex })
}

// awaitChange blocks until the list changes, or for limit. When it cannot block, it pauses.
func (j *Jobs) awaitChange(ctx context.Context, id core.ID, seen listing, limit time.Duration) {
	const pause = 250 * time.Millisecond
	select {
	case j.watchers <- struct{}{}:
		options := query(ctx, id.Namespace)
		// An index of 0 would not block, and a time of 0 would for five minutes.
		options.WaitIndex, options.WaitTime = max(seen.index, 1), max(limit, time.Millisecond)
		_, err := j.client.Raw().Query(jobPath(id)+"/"+seen.name, new(json.RawMessage), options)
		<-j.watchers
		if err == nil {
			return
		}
	default:
	}
	select {
	case <-ctx.Done():
	case <-time.After(min(limit, pause)):
	}
}

// snapshot is what Nomad is doing about a job.
type snapshot struct {
	evaluations []*api.Evaluation
	deployments []*api.Deployment
	allocations []*api.AllocationListStub

	ofEvaluations, ofDeployments, ofAllocations listing
}

// snapshot reads each list after those that lead to it, so that it is no older than they are.
func (j *Jobs) snapshot(ctx context.Context, id core.ID) (s snapshot, err error) {
	s.evaluations, s.ofEvaluations, err = list(ctx, j, id, "evaluations", func(e *api.Evaluation) uint64 { return e.CreateIndex })
	if err == nil {
		s.deployments, s.ofDeployments, err = list(ctx, j, id, "deployments", func(d *api.Deployment) uint64 { return d.CreateIndex })
	}
	if err == nil {
		s.allocations, s.ofAllocations, err = j.listAllocations(ctx, id)
	}
	return s, err
}

// isScheduling reports whether an evaluation is due. One that is set for later, such as a delayed reschedule, is not.
func (s snapshot) isScheduling() bool {
	return slices.ContainsFunc(s.evaluations, func(e *api.Evaluation) bool {
		return e.Status == api.EvalStatusPending && e.WaitUntil.IsZero() && e.Wait == 0
	})
}
