package docker

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// launch puts the files into a created container, and starts it unless it is to stay stopped.
func (c Containers) launch(ctx context.Context, id string, w core.Workload) error {
	if err := c.upload(ctx, id, w.Files); err != nil || w.Replicas.Value == 0 {
		return err
	}
	return c.start(ctx, id)
}

// start must not be sent twice, as a job may have ended in between.
func (c Containers) start(ctx context.Context, id string) error {
	ctx, cancel := core.Lingering(ctx)
	defer cancel()
	before, err := c.inspect(ctx, id)
	if err == nil {
		err = c.change(ctx, id, func(ctx context.Context) error { return c.API.ContainerStart(ctx, id, container.StartOptions{}) },
			func(now container.InspectResponse) bool { return now.State.StartedAt != before.State.StartedAt })
	}
	if err != nil {
		return fmt.Errorf("it could not be started: %w", err)
	}
	return nil
}

// change sends a write to a container once. shows recognises its effect, should the answer be lost.
func (c Containers) change(ctx context.Context, id string, send func(context.Context) error, shows func(container.InspectResponse) bool) error {
	return c.WriteOnce(ctx, func(ctx context.Context) error { return c.Classify(send(ctx)) }, func(ctx context.Context) (bool, error) {
		now, err := c.inspect(ctx, id)
		return err == nil && shows(now), err
	})
}

// stop gives the container its own grace period. An engine that stays silent well beyond that is asked whether it has stopped.
func (c Containers) stop(ctx context.Context, id string) error {
	held, err := c.inspect(ctx, id)
	if err != nil {
		return err
	}
	const margin = time.Minute
	stopping := ctx
	if grace := core.ValueOf(held.Config.StopTimeout); grace >= 0 {
		var cancel context.CancelFunc
		stopping, cancel = context.WithTimeout(ctx, time.Duration(grace)*time.Second+margin)
		defer cancel()
	}
	err = c.Outlast(stopping, func() error { return c.Classify(c.API.ContainerStop(stopping, id, container.StopOptions{})) })
	if err == nil || stopping.Err() == nil || ctx.Err() != nil {
		return err
	}
	if held, err = c.inspect(ctx, id); err != nil || !held.State.Running {
		return err
	}
	return c.Classify(c.API.ContainerStop(ctx, id, container.StopOptions{}))
}

// stopForNow is stop for a container that an undo may start again. The engine goes on with a stop
// whose caller has left, so after Ctrl-C the undo would find it still running, and leave it to stop.
func (c Containers) stopForNow(ctx context.Context, id string) error {
	ctx, cancel := core.Lingering(ctx)
	defer cancel()
	return c.stop(ctx, id)
}

// remove stops a container and removes it, but not its volumes.
func (c Containers) remove(ctx context.Context, id string) error {
	if err := c.stop(ctx, id); err != nil {
		return unlessGone(err)
	}
	return core.Poll(ctx, func() (bool, error) {
		err := c.API.ContainerRemove(ctx, id, container.RemoveOptions{Force: true})
		// That may be this very removal, sent again after its answer was lost.
		if errdefs.IsConflict(err) && strings.Contains(err.Error(), "already in progress") {
			return false, nil
		}
		return true, unlessGone(c.Classify(err))
	})
}
