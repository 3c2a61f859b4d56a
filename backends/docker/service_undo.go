package docker

import (
	"context"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// Undo restores the spec from before the update, unless Swarm has begun to by itself.
func (r *serviceRollout) Undo(ctx context.Context) (core.Deployment, error) {
	held, own, err := r.inspect(ctx)
	if err != nil {
		return nil, err
	}
	tasks, err := r.services.tasks(ctx, r.id)
	if err != nil {
		return nil, err
	}
	switch restored := r.restoredSpec(); {
	case !own && core.Revision(held.Spec.TaskTemplate) != core.Revision(restored.TaskTemplate):
		return nil, core.ErrSuperseded
	case own:
		if err := r.restore(ctx, held, restored); err != nil {
			return nil, err
		}
		held.Spec = restored
	}
	previous := r.services.follow(held, tasks)
	// The slots that the failed version left empty are filled again.
	previous.abandoned = r.abandoned
	previous.unknownEnv = r.unknownEnv
	return previous, nil
}

// restoredSpec keeps a count that someone has changed since the update.
func (r *serviceRollout) restoredSpec() swarm.ServiceSpec {
	spec := r.before
	if spec.Mode.Replicated != nil && r.liveCount != r.writtenCount {
		spec.Mode.Replicated = &swarm.ReplicatedService{Replicas: new(uint64(r.liveCount))}
	}
	return spec
}

// restore asks for a rollback, which follows the rollback policy, only if that leads to the spec.
// After any other write, such as a change of the count, Swarm's previous spec is the failed one.
func (r *serviceRollout) restore(ctx context.Context, held swarm.Service, spec swarm.ServiceSpec) error {
	if core.Revision(held.PreviousSpec) == core.Revision(spec) {
		return r.services.write(ctx, held, swarm.ServiceUpdateOptions{Rollback: "previous", RegistryAuthFrom: swarm.RegistryAuthFromPreviousSpec})
	}
	auth, err := r.services.RegistryAuth(core.Image(spec.TaskTemplate.ContainerSpec.Image))
	if err != nil {
		return err
	}
	held.Spec = spec
	return r.services.write(ctx, held, swarm.ServiceUpdateOptions{EncodedRegistryAuth: auth})
}
