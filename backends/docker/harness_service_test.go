package docker_test

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
	"terraform-provider-workload/core/conformance"
)

type serviceHarness struct{ engineHarness }

func (h serviceHarness) Traits() conformance.Traits {
	traits := h.traits("workload_docker_service")
	traits.Lacks = []string{"port.host_ip"}
	traits.Unstored = []string{"pull"}
	traits.InPlace = []string{"pull", "labels", "port.name", "rollout"}
	traits.NoRoom = "insufficient resources"
	traits.StopsByScaling = true
	return traits
}

func (h serviceHarness) service(ctx context.Context, id conformance.ID) (swarm.Service, error) {
	service, _, err := h.client.ServiceInspectWithRaw(ctx, engineName(id), swarm.ServiceInspectOptions{})
	return service, err
}

func (h serviceHarness) Inspect(ctx context.Context, id conformance.ID) (*conformance.Held, error) {
	service, err := h.service(ctx, id)
	if err != nil {
		return nil, unlessNotFound(err)
	}
	tasks, err := h.client.TaskList(ctx, swarm.TaskListOptions{Filters: filters.NewArgs(filters.Arg("service", service.ID))})
	held := heldService(service)
	for _, task := range tasks {
		// Until its health check passes, a task with a running container is still "starting".
		started := task.Status.State == swarm.TaskStateStarting && task.Spec.ContainerSpec.Healthcheck != nil
		if started || task.Status.State == swarm.TaskStateRunning {
			held.Instances = append(held.Instances, task.ID)
		}
	}
	slices.Sort(held.Instances)
	return held, err
}

var restartConditions = map[swarm.RestartPolicyCondition]string{
	swarm.RestartPolicyConditionAny: "always", swarm.RestartPolicyConditionOnFailure: "on-failure", swarm.RestartPolicyConditionNone: "never",
}

func heldService(service swarm.Service) *conformance.Held {
	spec := service.Spec
	process, resources := spec.TaskTemplate.ContainerSpec, core.ValueOf(spec.TaskTemplate.Resources)
	limits, reserved := core.ValueOf(resources.Limits), core.ValueOf(resources.Reservations)
	restart, update := core.ValueOf(spec.TaskTemplate.RestartPolicy), core.ValueOf(spec.UpdateConfig)
	// Swarm moves its own version without any write, as when a rollback ends.
	version := core.Revision(spec, service.PreviousSpec)
	held := &conformance.Held{
		NativeID: service.ID, Version: version, Replicas: int(core.ValueOf(core.ValueOf(spec.Mode.Replicated).Replicas)),
		Image: process.Image, Process: slices.Concat(process.Command, process.Args),
		Env: envMap(process.Env), Labels: spec.Labels, Health: heldHealth(process.Healthcheck),
		Resources: conformance.Resources{
			CPUs: float64(limits.NanoCPUs) / nanoCPUs, CPUsReserved: float64(reserved.NanoCPUs) / nanoCPUs,
			Memory: limits.MemoryBytes, MemoryReserved: reserved.MemoryBytes,
		},
		Restart: conformance.Restart{
			Condition: restartConditions[restart.Condition], Attempts: int(core.ValueOf(restart.MaxAttempts)),
			Delay: core.ValueOf(restart.Delay), Window: core.ValueOf(restart.Window),
		},
		Rollout: conformance.Rollout{
			Parallelism: int(update.Parallelism), Order: update.Order, MinHealthyTime: update.Monitor,
			Rollback: update.FailureAction == swarm.UpdateFailureActionRollback,
		},
	}
	for _, port := range core.ValueOf(spec.EndpointSpec).Ports {
		held.Unmodelled += port.Name
		held.Ports = append(held.Ports, conformance.Port{
			Container: int(port.TargetPort), Host: int(port.PublishedPort), Protocol: string(port.Protocol), Mode: string(port.PublishMode),
		})
	}
	return held
}

func (h serviceHarness) Create(ctx context.Context, name string, foreign conformance.Foreign) error {
	_, err := h.client.ServiceCreate(ctx, swarm.ServiceSpec{
		Annotations: swarm.Annotations{Name: name},
		TaskTemplate: swarm.TaskSpec{ContainerSpec: &swarm.ContainerSpec{
			Image: foreign.Image, Env: envWith(nil, foreign.Env),
		}},
		EndpointSpec: &swarm.EndpointSpec{Ports: []swarm.PortConfig{{Name: foreign.Unmodelled, TargetPort: 80, PublishMode: swarm.PortConfigPublishModeHost}}},
	}, swarm.ServiceCreateOptions{})
	return err
}

// update starts again if Swarm moves the version between the read and the write.
func (h serviceHarness) update(ctx context.Context, id conformance.ID, edit func(*swarm.ServiceSpec)) error {
	return core.Poll(ctx, func() (bool, error) {
		service, err := h.service(ctx, id)
		if err != nil {
			return false, err
		}
		edit(&service.Spec)
		_, err = h.client.ServiceUpdate(ctx, service.ID, service.Version, service.Spec, swarm.ServiceUpdateOptions{})
		if err != nil && strings.Contains(err.Error(), "update out of sequence") {
			return false, nil
		}
		return true, err
	})
}

func (h serviceHarness) Edit(ctx context.Context, id conformance.ID, edit conformance.Edit) error {
	return h.update(ctx, id, func(spec *swarm.ServiceSpec) {
		task := &spec.TaskTemplate
		task.ContainerSpec.Env = envWith(task.ContainerSpec.Env, edit.Env)
		task.Resources = cmp.Or(task.Resources, &swarm.ResourceRequirements{})
		task.Resources.Limits = &swarm.Limit{NanoCPUs: core.ValueOf(task.Resources.Limits).NanoCPUs, MemoryBytes: edit.Memory}
		spec.Labels = conformance.Merged(spec.Labels, edit.Labels)
	})
}

func (h serviceHarness) Scale(ctx context.Context, id conformance.ID, replicas int) error {
	return h.update(ctx, id, func(spec *swarm.ServiceSpec) { spec.Mode.Replicated.Replicas = new(uint64(replicas)) })
}

func (h serviceHarness) Stop(ctx context.Context, id conformance.ID) error {
	return h.Scale(ctx, id, 0)
}

func (h serviceHarness) Delete(ctx context.Context, id conformance.ID) error {
	return unlessNotFound(h.client.ServiceRemove(ctx, engineName(id)))
}
