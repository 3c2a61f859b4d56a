package docker

import (
	"context"
	"errors"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// ReadForeign implements core.ForeignReader. A container's labels are fixed when it is created.
func (c Containers) ReadForeign(ctx context.Context, id core.ID, revision string, last core.Workload) (*core.Observed, error) {
	held, err := c.find(ctx, id.Joined(separator))
	if errors.Is(err, core.ErrNotFound) {
		return c.Read(ctx, id)
	} else if err != nil {
		return nil, err
	}
	if shortID(held.ID) != revision {
		return c.observe(ctx, held)
	}
	// A note of a MAC address would be believed, whatever address the container has.
	last.Labels, last.Networks = held.Config.Labels, nil
	held.Config.Labels = containerLabels(last)
	o, err := c.observe(ctx, held)
	if err == nil {
		allowHealthDefaults(o, last)
		// kreuzwerker/docker sends false when init is unset.
		allow(o, "docker.init", &o.Workload.Settings.(*ContainerSettings).Init, dockerBlock(last).Init, core.Some(false), core.Optional[bool]{})
	}
	return o, err
}

// ReadForeign implements core.ForeignReader. kreuzwerker/docker sends zero for the times that are unset.
func (s Services) ReadForeign(ctx context.Context, id core.ID, _ string, last core.Workload) (*core.Observed, error) {
	o, err := s.Read(ctx, id)
	if err == nil {
		allowHealthDefaults(o, last)
		zero := core.Some[time.Duration](0)
		allow(o, "stop.timeout", &o.Workload.Stop.Timeout, last.Stop.Timeout, zero, core.Some(swarmStopGrace))
		allow(o, "restart.delay", &o.Workload.Restart.Delay, last.Restart.Delay, zero, core.Some(swarmRestartDelay))
	}
	return o, err
}

// allow makes a leftover of a value that is their default, where ours is wanted.
func allow[T comparable](o *core.Observed, field core.Field, held *T, wanted, theirs, ours T) {
	if *held == theirs && wanted == ours {
		*held, o.Leftovers = ours, append(o.Leftovers, field)
	}
}

// allowHealthDefaults is for a check that left its timing to the engine.
func allowHealthDefaults(o *core.Observed, last core.Workload) {
	if len(o.Workload.Health) != 1 || len(last.Health) != 1 {
		return
	}
	held, wanted := &o.Workload.Health[0], last.Health[0]
	allow(o, core.FieldHealth, &held.Interval, wanted.Interval, engineHealthTime, core.DefaultHealthInterval)
	allow(o, core.FieldHealth, &held.Timeout, wanted.Timeout, engineHealthTime, core.DefaultHealthTimeout)
	allow(o, core.FieldHealth, &held.Retries.Value, wanted.Retries.Value, engineHealthRetries, core.DefaultHealthRetries)
	allow(o, core.FieldHealth, &held.StartPeriod.Value, wanted.StartPeriod.Value, 0, core.DefaultHealthStartPeriod)
}

// RunsImage implements core.ImageMatcher.
func (c Containers) RunsImage(ctx context.Context, id core.ID, image core.Image) (bool, error) {
	held, err := c.find(ctx, id.Joined(separator))
	if err != nil {
		return false, err
	}
	return c.sameImage(ctx, held.Image, string(image))
}

// RunsImage implements core.ImageMatcher. A service that names a bare tag follows it, and so is fixed to no image.
func (s Services) RunsImage(ctx context.Context, id core.ID, image core.Image) (bool, error) {
	held, err := s.find(ctx, id)
	reference := core.ValueOf(held.Spec.TaskTemplate.ContainerSpec).Image
	if err != nil || !strings.Contains(reference, "sha256:") {
		return false, err
	}
	return s.sameImage(ctx, reference, string(image))
}

// sameImage is false if the engine lacks either image.
func (e *Engine) sameImage(ctx context.Context, one, other string) (bool, error) {
	var ids [2]string
	for i, reference := range []string{one, other} {
		inspected, err := e.API.ImageInspect(ctx, reference)
		if err = e.classifyObject(err); errors.Is(err, core.ErrNotFound) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		ids[i] = inspected.ID
	}
	return ids[0] == ids[1], nil
}
