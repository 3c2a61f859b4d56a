package nomad

import (
	"context"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// List implements core.Lister for every namespace that the token may see.
func (j *Jobs) List(ctx context.Context) (listed []core.Listed, err error) {
	options := query(ctx, api.AllNamespacesNamespace)
	options.Params = map[string]string{"meta": "true"}
	jobs, _, err := get[[]*api.JobListStub](j, "/v1/jobs", options)
	for _, job := range jobs {
		if job.ParentID == "" {
			listed = append(listed, core.Listed{ID: core.ID{Name: job.ID, Namespace: job.Namespace}, Labels: job.Meta})
		}
	}
	return listed, err
}
