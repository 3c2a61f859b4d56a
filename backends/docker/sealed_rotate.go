package docker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/swarm"
	"golang.org/x/sync/semaphore"

	"terraform-provider-workload/core"
)

// rotations run one at a time, since two that share a service would each cut the other's rollout short.
var rotations = semaphore.NewWeighted(1)

// changeTogether is the way out for a service that cannot run on the new content as it is.
const changeTogether = "A rotation restarts each service as it is, before any other change to it. To change a service and this content together, " +
	"give the content a new name and set create_before_destroy in its lifecycle block, or put it in a file block of the service"

// rotate creates a new version, moves the services over, and removes the old ones. A failure leaves all as it was.
func (r Rotating[M]) rotate(ctx context.Context, old []sealedVersion, prior, want SwarmSecret) error {
	if err := rotations.Acquire(ctx, 1); err != nil {
		return err
	}
	defer rotations.Release(1)
	services, err := r.users(ctx, old)
	if err != nil {
		return err
	}
	name := nextVersionName(want.Name)
	id, err := r.createVersion(ctx, name, want, old[0].Spec.Templating)
	if err != nil {
		return err
	}

	var steps []core.RolloutStep
	slices.SortFunc(services, func(a, b swarm.Service) int { return strings.Compare(a.Spec.Name, b.Spec.Name) })
	for _, service := range services {
		// An update would run a job again, so it keeps its version.
		if service.Spec.Mode.ReplicatedJob == nil && service.Spec.Mode.GlobalJob == nil {
			steps = append(steps, core.RolloutStep{Subject: "service " + service.Spec.Name, Write: func() (core.Deployment, error) {
				return r.move(ctx, service.ID, old, id, name)
			}})
		}
	}
	var hidden []string
	if _, secret := any(M(want)).(SwarmSecret); secret || want.DataWO != "" {
		hidden = []string{string(prior.content()), string(want.content())}
	}
	if err = core.RollOut(ctx, steps, hidden); err != nil && len(steps) > 0 && !errors.Is(context.Cause(ctx), core.ErrInterrupted) {
		err = fmt.Errorf("%w\n\n%s", err, changeTogether)
	}

	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	if err != nil {
		return errors.Join(err, r.Classify(r.store.remove(ctx, id)))
	}
	for _, v := range old {
		// A version that a job still uses goes with a later rotation, or with destroy.
		if err := r.classifyObject(r.store.remove(ctx, v.ID)); err != nil && !errors.Is(err, core.ErrNotFound) && !stillInUse.MatchString(err.Error()) {
			return fmt.Errorf("it was rotated, but the old version %s could not be removed: %w", v.Spec.Name, err)
		}
	}
	return nil
}

// move points a service at the new version. The files keep their names, owners and modes.
func (r Rotating[M]) move(ctx context.Context, serviceID string, old []sealedVersion, id, name string) (core.Deployment, error) {
	services := Services{r.Engine}
	held, err := services.inspect(ctx, serviceID)
	if err != nil {
		return nil, err
	}
	tasks, err := services.tasks(ctx, held.ID)
	if err != nil {
		return nil, err
	}
	rollout := services.follow(held, tasks)
	if rollout.before, err = core.Clone(held.Spec); err != nil {
		return nil, err
	}
	for _, reference := range r.referencesTo(old, held) {
		*reference.id, *reference.name = id, name
	}
	forceNewTasks(&held)
	if err := services.write(ctx, held, swarm.ServiceUpdateOptions{}); err != nil {
		return nil, err
	}
	rollout.unknownEnv = len(core.NotedSecrets(held.Spec.Labels)) > 0
	rollout.wrote(held.Spec)
	return rollout, nil
}
