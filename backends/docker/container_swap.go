package docker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// During a swap the old container keeps the workload's name until the new one
// is healthy. So whenever the process dies, the name still tells the truth,
// except between the two renames: see heir.
const (
	nextSuffix = ".workload-next"
	lastSuffix = ".workload-last"
	// swapLabel holds the workload's name on a container that a swap created.
	swapLabel = core.ReservedLabelPrefix + "swap"
)

// swap starts a new container in place of held, which is kept until the core has judged the new one.
func (c Containers) swap(ctx context.Context, held container.InspectResponse, w core.Workload, changes core.Changes) (core.Deployment, error) {
	image, err := c.imageConfig(ctx, held.Image)
	if err != nil {
		return nil, err
	}
	name, spec := nameOf(held), specOf(held, image)
	err = c.keepAnonymousVolumes(ctx, &spec, held, w)
	if err == nil && changes.Has(core.FieldMount) {
		err = c.checkVolumes(ctx, w.Mounts)
	}
	if err != nil {
		return nil, err
	}
	spec = spec.with(w, changes)
	spec.answerTo(name)
	spec.config.Labels[swapLabel] = name
	next, err := c.create(ctx, name+nextSuffix, w, spec)
	var saved overwritten
	if err == nil {
		saved, err = c.backUp(ctx, next, w.Files)
	}
	if err != nil && next != "" {
		ctx, cancel := core.Uninterrupted(ctx)
		defer cancel()
		err = errors.Join(err, c.remove(ctx, next))
	}
	if err != nil {
		return nil, err
	}

	run := c.watch(next, w)
	run.keep = func(ctx context.Context) error { return c.promote(ctx, next, held.ID, name) }
	run.undo = func(ctx context.Context) (core.Deployment, error) {
		if err := unlessGone(c.stop(ctx, next)); err != nil {
			return nil, err
		}
		// Whatever else fails, the old container is started again.
		err := errors.Join(c.upload(ctx, next, saved.files), c.remove(ctx, next))
		if len(saved.absent) > 0 {
			err = errors.Join(err, fmt.Errorf("the old container is back, but Docker cannot delete what was written to its mounts: %s", strings.Join(saved.absent, ", ")))
		}
		restored, restoreErr := c.restore(ctx, held)
		return restored, errors.Join(err, restoreErr)
	}
	if w.Rollout.Order == core.StopFirst {
		if held.HostConfig.RestartPolicy.IsAlways() {
			run.displaced = held.ID
		}
		if err := c.stopForNow(ctx, held.ID); err != nil {
			return run, err
		}
	}
	return run, c.launch(ctx, next, w)
}

// promote gives the new container the workload's name, and removes the old one.
func (c Containers) promote(ctx context.Context, next, last, name string) error {
	if err := c.stop(ctx, last); err != nil {
		return err
	}
	if err := c.rename(ctx, last, name+lastSuffix); err != nil {
		return err
	}
	if err := c.rename(ctx, next, name); err != nil {
		return errors.Join(err, c.remove(ctx, next), c.rename(ctx, last, name), c.start(ctx, last))
	}
	return c.remove(ctx, last)
}

// rename also works between two restarts of a crashing container, when the engine finds no network sandbox to rename.
func (c Containers) rename(ctx context.Context, id, name string) error {
	rename := func() error {
		return c.change(ctx, id, func(ctx context.Context) error { return c.API.ContainerRename(ctx, id, name) },
			func(now container.InspectResponse) bool { return nameOf(now) == name })
	}
	if err := rename(); err == nil || !strings.Contains(err.Error(), "sandbox") {
		return err
	}
	if err := c.stop(ctx, id); err != nil {
		return err
	}
	return errors.Join(rename(), c.start(ctx, id))
}
