package nomad

import (
	"context"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

var _ interface {
	core.BulkReader[*core.Observed]
	core.Regional
} = (*Jobs)(nil)

// Region implements core.Regional.
func (j *Jobs) Region() string { return j.region }

// ReadInBulk implements core.BulkReader. No list has whole jobs, but a namespace's list of allocations can have their ports.
func (j *Jobs) ReadInBulk(ctx context.Context, namespace string) (core.ReadFunc[*core.Observed], error) {
	options := query(ctx, namespace)
	options.Params, options.Filter = map[string]string{"resources": "true", "task_states": "false"}, `ClientStatus == "running"`
	stubs, _, err := get[[]*api.AllocationListStub](j, "/v1/allocations", options)
	if err != nil {
		return nil, err
	}
	listeners := map[string][]core.Listener{}
	for _, stub := range stubs {
		if isRunning(stub) {
			listeners[stub.JobID] = append(listeners[stub.JobID], listenersOf(stub.AllocatedResources)...)
		}
	}
	return func(ctx context.Context, id core.ID) (*core.Observed, error) {
		return j.read(ctx, id, func(ctx context.Context, id core.ID) ([]core.Listener, error) {
			if listed := listeners[id.Name]; len(listed) > 0 {
				return listed, nil
			}
			return j.listeners(ctx, id)
		})
	}, nil
}
