package docker

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

// adjust changes the limits, restart policy, networks and running state of the container itself.
func (c Containers) adjust(ctx context.Context, held container.InspectResponse, w core.Workload, changes core.Changes) (core.Deployment, error) {
	if !changes.Has(core.FieldReplicas) {
		w.Replicas = core.Some(replicasOf(held.State))
	}
	run := c.watch(held.ID, w)
	if isUp(held.State) {
		run.restartsBefore = held.RestartCount
	}
	spec := containerSpec{host: *held.HostConfig}
	spec.setLive(w, changes)
	limited, rewired := false, changes.Has(core.FieldNetwork)
	run.undo = func(ctx context.Context) (_ core.Deployment, err error) {
		if !isUp(held.State) {
			// Limits are surest to change once it has stopped crashing.
			err = c.setReplicas(ctx, held.ID, 0)
		}
		if limited {
			err = errors.Join(err, c.resetLimits(ctx, held, spec.host.Resources))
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
	// Limits come second, as they are the harder to take back.
	if changes.Has(core.FieldResources, core.FieldRestart, "docker") {
		if err := c.setLimits(ctx, held, spec.host); err != nil {
			return run, err
		}
		limited = true
	}
	return run, c.setReplicas(ctx, held.ID, w.Replicas.Value)
}

// resetLimits takes back those that were tried. The engine cannot remove a limit, so one that was new is raised to all that the host has.
func (c Containers) resetLimits(ctx context.Context, held container.InspectResponse, tried container.Resources) error {
	daemon, err := c.Info(ctx)
	if err != nil {
		return err
	}
	host := *held.HostConfig
	if host.Memory == 0 && tried.Memory != 0 {
		host.Memory, host.MemorySwap = daemon.MemTotal, unlimited
	}
	if host.NanoCPUs == 0 && tried.NanoCPUs != 0 {
		host.NanoCPUs = int64(daemon.NCPU) * nanoCPUsPerCore
	}
	if host.CPUQuota == 0 && tried.CPUQuota != 0 {
		host.CPUQuota = unlimited
	}
	if host.CPUShares == 0 && tried.CPUShares != 0 {
		host.CPUShares = sharesPerCore
	}
	if host.CpusetCpus == "" && tried.CpusetCpus != "" {
		host.CpusetCpus = fmt.Sprintf("0-%d", daemon.NCPU-1)
	}
	return c.setLimits(ctx, held, host)
}

// justExited is the runtime's refusal to change a container whose exit the engine has yet to notice.
var justExited = regexp.MustCompile(`cannot update a (stopped container|deleted process)|container not running`)

func (c Containers) setLimits(ctx context.Context, held container.InspectResponse, host container.HostConfig) (err error) {
	update := container.UpdateConfig{
		RestartPolicy: container.RestartPolicy{Name: restartModes[fromRestartPolicy(host.RestartPolicy).Condition], MaximumRetryCount: host.RestartPolicy.MaximumRetryCount},
		Resources: container.Resources{
			NanoCPUs: host.NanoCPUs, CPUPeriod: host.CPUPeriod, CPUQuota: host.CPUQuota, CPUShares: host.CPUShares, CpusetCpus: host.CpusetCpus,
			Memory: host.Memory, MemorySwap: host.MemorySwap, MemoryReservation: host.MemoryReservation, PidsLimit: new(core.ValueOf(host.PidsLimit)),
		},
	}
	// The last attempt says more than how the polling ended.
	_ = core.Poll(ctx, func() (bool, error) {
		_, err = c.API.ContainerUpdate(ctx, held.ID, update)
		return err == nil || !justExited.MatchString(err.Error()), nil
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
		return c.stopForNow(ctx, id)
	case now.State.Paused:
		return c.change(ctx, id, func(ctx context.Context) error { return c.API.ContainerUnpause(ctx, id) },
			func(now container.InspectResponse) bool { return !now.State.Paused })
	}
	if err = c.start(ctx, id); err == nil || !staleNetwork.MatchString(err.Error()) {
		return err
	}
	if err := c.rejoin(ctx, now); err != nil {
		return err
	}
	return c.start(ctx, id)
}

var staleNetwork = regexp.MustCompile(`network \w{12,} not found`)
