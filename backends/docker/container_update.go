package docker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// During a swap the old container keeps the workload's name until the new one
// is healthy. So whenever the process dies, the name still tells the truth.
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
	// A file in a volume is shared with the new container, and so has to be put back.
	var sharedFiles []core.File
	if len(held.Mounts) > 0 && len(w.Files) > 0 {
		if sharedFiles, err = c.files(ctx, held); err != nil {
			return nil, err
		}
	}
	name := nameOf(held)
	spec := specOf(held, image).with(w, changes)
	spec.config.Labels[swapLabel] = name
	next, err := c.create(ctx, name+nextSuffix, w, spec)
	if err != nil && next != "" {
		err = errors.Join(err, c.remove(context.WithoutCancel(ctx), next))
	}
	if err != nil {
		return nil, err
	}

	run := c.watch(next, w)
	run.keep = func(ctx context.Context) error { return c.promote(ctx, next, held.ID, name) }
	run.undo = func(ctx context.Context) (core.Deployment, error) {
		if err := c.remove(ctx, next); err != nil {
			return nil, err
		}
		if err := c.upload(ctx, held.ID, sharedFiles); err != nil {
			return nil, err
		}
		return c.restore(ctx, held)
	}
	if w.Rollout.Order == core.StopFirst {
		if err := c.stop(ctx, held.ID); err != nil {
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
	err := c.API.ContainerRename(ctx, id, name)
	if err == nil || !strings.Contains(err.Error(), "sandbox") {
		return c.Classify(err)
	}
	if err := c.stop(ctx, id); err != nil {
		return err
	}
	return errors.Join(c.Classify(c.API.ContainerRename(ctx, id, name)), c.start(ctx, id))
}

// removeLeftovers removes what a swap that was killed has left beside the workload's container.
func (c Containers) removeLeftovers(ctx context.Context, name string) error {
	for _, suffix := range []string{nextSuffix, lastSuffix} {
		left, err := c.find(ctx, name+suffix)
		if errors.Is(err, core.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		// An old container may be an imported one, without a label, but is always stopped by then.
		if left.Config.Labels[swapLabel] == name || suffix == lastSuffix && !left.State.Running {
			if err := c.remove(ctx, left.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// adjust changes the limits, restart policy, networks and running state of the container itself.
func (c Containers) adjust(ctx context.Context, held container.InspectResponse, w core.Workload, changes core.Changes) (core.Deployment, error) {
	limited, rewired := changes.Has(core.FieldResources, core.FieldRestart, "docker"), changes.Has(core.FieldNetwork)
	if limited {
		spec := containerSpec{host: *held.HostConfig}
		spec.setLive(w, changes)
		if err := c.setLimits(ctx, held, spec.host); err != nil {
			return nil, err
		}
	}
	if !changes.Has(core.FieldReplicas) {
		w.Replicas = core.Some(replicasOf(held.State))
	}
	run := c.watch(held.ID, w)
	if isUp(held.State) {
		run.restartsBefore = held.RestartCount
	}
	run.undo = func(ctx context.Context) (_ core.Deployment, err error) {
		if limited {
			err = c.setLimits(ctx, held, *held.HostConfig)
		}
		if rewired {
			err = errors.Join(err, c.rewire(ctx, held.ID, core.Workload{Networks: joinedNetworks(held)}))
		}
		restored, restoreErr := c.restore(ctx, held)
		return restored, errors.Join(err, restoreErr)
	}
	if rewired {
		if err := c.rewire(ctx, held.ID, w); err != nil {
			return run, err
		}
	}
	return run, c.setReplicas(ctx, held.ID, w.Replicas.Value)
}

func (c Containers) setLimits(ctx context.Context, held container.InspectResponse, host container.HostConfig) error {
	_, err := c.API.ContainerUpdate(ctx, held.ID, container.UpdateConfig{
		RestartPolicy: container.RestartPolicy{Name: restartModes[fromRestartPolicy(host.RestartPolicy).Condition], MaximumRetryCount: host.RestartPolicy.MaximumRetryCount},
		Resources: container.Resources{
			NanoCPUs: host.NanoCPUs, CPUPeriod: host.CPUPeriod, CPUQuota: host.CPUQuota, CPUShares: host.CPUShares, CpusetCpus: host.CpusetCpus,
			Memory: host.Memory, MemorySwap: host.MemorySwap, MemoryReservation: host.MemoryReservation, PidsLimit: new(core.ValueOf(host.PidsLimit)),
		},
	})
	if errdefs.IsNotFound(err) && fromPodman(held) {
		return errors.New("before version 5.1, Podman cannot change limits or the restart policy in place. Change triggers in the same apply, to swap the container")
	}
	return c.Classify(err)
}

func replicasOf(state *container.State) int {
	if isUp(state) {
		return 1
	}
	return 0
}

// restore leaves a container running or stopped, as it was when it was inspected.
func (c Containers) restore(ctx context.Context, was container.InspectResponse) (core.Deployment, error) {
	if err := c.setReplicas(ctx, was.ID, replicasOf(was.State)); err != nil {
		return nil, fmt.Errorf("container %s: %w", shortID(was.ID), err)
	}
	run := c.watch(was.ID, core.Workload{Replicas: core.Some(replicasOf(was.State))})
	run.restartsBefore = was.RestartCount
	return run, nil
}

func (c Containers) setReplicas(ctx context.Context, id string, replicas int) error {
	now, err := c.inspect(ctx, id)
	switch {
	case err != nil || replicasOf(now.State) == replicas:
		return err
	case replicas == 0:
		return c.stop(ctx, id)
	case now.State.Paused:
		return c.Classify(c.API.ContainerUnpause(ctx, id))
	}
	return c.start(ctx, id)
}
