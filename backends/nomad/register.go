package nomad

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// registration is one write of a job.
type registration struct {
	// job is an *api.Job or a core.Tree.
	job    any
	source *api.JobSubmission
	// replaces is what the server must still hold, and is nil or empty for a new job.
	replaces *api.Job
}

// register writes a job, and returns its deployment if it was written, even with an error.
func (j *Jobs) register(ctx context.Context, id core.ID, r registration) (core.Deployment, error) {
	text, err := json.Marshal(r.job)
	if err != nil {
		return nil, err
	}
	job, err := decodeTree(text)
	if err != nil {
		return nil, err
	}
	dropIdentityConstraints(job)
	if core.ValueOf(r.replaces).ID != nil {
		if err := j.awaitStarts(ctx, id, job); err != nil {
			return nil, err
		}
		if err := j.awaitStable(ctx, id, r.replaces); err != nil {
			return nil, err
		}
	}

	if err := j.put(ctx, id, job, r.source, core.ValueOf(core.ValueOf(r.replaces).JobModifyIndex)); err != nil {
		return nil, err
	}
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	// The reply's index is not the stored one when the server saw no change, so the job is read back.
	stored, err := j.find(ctx, id)
	if err != nil {
		err = fmt.Errorf("%w: %w", core.ErrUnread, err)
	}
	return &rollout{jobs: j, id: id, job: stored, previous: r.replaces}, err
}

// put writes a job if the server's is still at the index, which is 0 for none. A job has no room for a mark that would
// not restart it. So after a lost answer, the write has arrived if the index has moved and the server sees no difference.
func (j *Jobs) put(ctx context.Context, id core.ID, job core.Tree, source *api.JobSubmission, index uint64) error {
	// A tag names the version that was read, and the server would give it to the new one too.
	delete(job, "VersionTag")
	return j.contact.WriteOnce(ctx, func(ctx context.Context) error {
		request := map[string]any{"Job": job, "Submission": source, "EnforceIndex": true, "JobModifyIndex": index}
		_, err := j.client.Raw().Write("/v1/jobs", request, nil, write(ctx, id.Namespace))
		return j.classify(err)
	}, func(ctx context.Context) (bool, error) {
		if stored, err := j.find(ctx, id); err != nil || core.ValueOf(stored.JobModifyIndex) == index {
			return false, err
		}
		plan, err := j.dryRun(ctx, id, job)
		return core.ValueOf(plan.Diff).Type == "None", j.classify(err)
	})
}
