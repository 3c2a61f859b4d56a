package nomad

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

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
	}

	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	request := map[string]any{"Job": job, "Submission": r.source, "EnforceIndex": true, "JobModifyIndex": core.ValueOf(core.ValueOf(r.replaces).JobModifyIndex)}
	if _, err := j.client.Raw().Write("/v1/jobs", request, nil, write(ctx, id.Namespace)); err != nil {
		return nil, j.classify(err)
	}
	// The reply's index is not the stored one when the server saw no change, so the job is read back.
	stored, err := j.find(ctx, id)
	if err != nil {
		err = fmt.Errorf("%w: %w", core.ErrUnread, err)
	}
	return &rollout{jobs: j, id: id, job: stored, previous: r.replaces}, err
}

// dropIdentityConstraints removes what the server adds to a group with an identity on every write, even if it is already there.
func dropIdentityConstraints(job core.Tree) {
	for _, group := range groupsOf(job) {
		if constraints, present := group["Constraints"].([]any); present {
			group["Constraints"] = slices.DeleteFunc(constraints, func(element any) bool {
				c, _ := element.(core.Tree)
				return c["LTarget"] == "${attr.nomad.version}" && c["Operand"] == "semver" && c["RTarget"] == ">= 1.7.0-a"
			})
		}
	}
}
