package docker_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/go-connections/nat"

	"terraform-provider-workload/core/conformance"
)

type containerHarness struct{ engineHarness }

func (h containerHarness) Traits() conformance.Traits {
	traits := h.traits("workload_docker_container")
	traits.Lacks = []string{"port.mode", "restart.delay", "restart.window"}
	traits.Unstored = []string{"pull", "rollout"}
	traits.InPlace = []string{"pull", "port.name", "resources", "restart", "rollout"}
	traits.SingleInstance = true
	return traits
}

// family lists the container, and any that an update has put beside it under a longer name.
func (h containerHarness) family(ctx context.Context, id conformance.ID) ([]container.Summary, error) {
	return h.client.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("name", "^/?"+engineName(id)))})
}

func (h containerHarness) Inspect(ctx context.Context, id conformance.ID) (*conformance.Held, error) {
	family, err := h.family(ctx, id)
	if err != nil {
		return nil, err
	}
	var held *conformance.Held
	var names, instances []string
	for _, member := range family {
		inspected, err := h.client.ContainerInspect(ctx, member.ID)
		if errdefs.IsNotFound(err) {
			continue // The list includes containers that are half made or half removed.
		} else if err != nil {
			return nil, err
		}
		names = append(names, inspected.Name)
		if inspected.State.Running {
			instances = append(instances, inspected.ID+" since "+inspected.State.StartedAt)
		}
		if inspected.Name == "/"+engineName(id) {
			held = heldContainer(inspected)
		}
	}
	if len(names) == 0 {
		return nil, nil
	} else if held == nil {
		return nil, fmt.Errorf("the container is gone, but has left %v behind", names)
	}
	held.Instances = slices.Sorted(slices.Values(instances))
	return held, nil
}

func heldContainer(c container.InspectResponse) *conformance.Held {
	const sharesPerCore = 1024
	config, host := c.Config, c.HostConfig
	held := &conformance.Held{
		NativeID: c.ID, Version: c.Created + c.State.StartedAt + c.State.FinishedAt,
		Image: config.Image, Process: slices.Concat(config.Entrypoint, config.Cmd),
		Env: envMap(config.Env), Labels: config.Labels, Health: heldHealth(config.Healthcheck),
		Resources: conformance.Resources{
			CPUs: float64(host.NanoCPUs) / nanoCPUs, CPUsReserved: float64(host.CPUShares) / sharesPerCore,
			Memory: host.Memory, MemoryReserved: host.MemoryReservation,
		},
		Restart:    conformance.Restart{Condition: string(host.RestartPolicy.Name), Attempts: host.RestartPolicy.MaximumRetryCount},
		Unmodelled: host.ContainerIDFile,
	}
	if host.RestartPolicy.IsNone() {
		held.Restart.Condition = "never"
	}
	if c.State.Running {
		held.Replicas = 1
	}
	for _, port := range slices.Sorted(maps.Keys(host.PortBindings)) {
		for _, binding := range host.PortBindings[port] {
			number, _ := strconv.Atoi(cmp.Or(binding.HostPort, "0"))
			held.Ports = append(held.Ports, conformance.Port{Container: port.Int(), Host: number, Protocol: port.Proto(), HostIP: binding.HostIP})
		}
	}
	return held
}

func (h containerHarness) run(ctx context.Context, name string, config *container.Config, host *container.HostConfig) error {
	created, err := h.client.ContainerCreate(ctx, config, host, nil, nil, name)
	if err != nil {
		return err
	}
	return h.client.ContainerStart(ctx, created.ID, container.StartOptions{})
}

func (h containerHarness) Create(ctx context.Context, name string, foreign conformance.Foreign) error {
	return h.run(ctx, name,
		&container.Config{Image: foreign.Image, Env: envWith(nil, foreign.Env)},
		&container.HostConfig{PortBindings: nat.PortMap{"80/tcp": {{}}}, ContainerIDFile: foreign.Unmodelled})
}

// Edit makes the container anew, which is the only way to change its environment.
func (h containerHarness) Edit(ctx context.Context, id conformance.ID, edit conformance.Edit) error {
	c, err := h.client.ContainerInspect(ctx, engineName(id))
	if err != nil {
		return err
	}
	c.Config.Env = envWith(c.Config.Env, edit.Env)
	maps.Copy(c.Config.Labels, edit.Labels)
	c.HostConfig.Memory, c.HostConfig.MemorySwap = edit.Memory, 0
	if err := h.Delete(ctx, id); err != nil {
		return err
	}
	return h.run(ctx, engineName(id), c.Config, c.HostConfig)
}

func (containerHarness) Scale(context.Context, conformance.ID, int) error {
	return errors.ErrUnsupported
}

func (h containerHarness) Stop(ctx context.Context, id conformance.ID) error {
	return h.client.ContainerStop(ctx, engineName(id), container.StopOptions{})
}

func (h containerHarness) Delete(ctx context.Context, id conformance.ID) error {
	family, err := h.family(ctx, id)
	for _, member := range family {
		err = errors.Join(err, unlessNotFound(h.client.ContainerRemove(ctx, member.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})))
	}
	return err
}
