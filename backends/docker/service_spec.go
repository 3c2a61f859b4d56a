package docker

import (
	"time"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// What Swarm uses for a setting that is absent.
const (
	swarmRestartDelay = 5 * time.Second
	swarmMonitor      = 5 * time.Second
)

// pinnedLabel tells a digest that the configuration gave from one that `docker service create` added.
const pinnedLabel = core.ReservedLabelPrefix + "pinned"

var swarmConditions = map[core.RestartCondition]swarm.RestartPolicyCondition{
	core.RestartAlways:    swarm.RestartPolicyConditionAny,
	core.RestartOnFailure: swarm.RestartPolicyConditionOnFailure,
	core.RestartNever:     swarm.RestartPolicyConditionNone,
}

func newServiceSpec(id core.ID) swarm.ServiceSpec {
	spec := swarm.ServiceSpec{
		Annotations:  swarm.Annotations{Name: id.Joined(separator)},
		TaskTemplate: swarm.TaskSpec{ContainerSpec: &swarm.ContainerSpec{}},
	}
	if id.Namespace != "" {
		spec.TaskTemplate.ContainerSpec.Labels = map[string]string{stackLabel: id.Namespace}
	}
	return spec
}

// writeService writes the changed fields onto a spec.
func writeService(spec *swarm.ServiceSpec, w core.Workload, changes core.Changes) {
	writeServiceLabels(spec, w, changes)
	task, process := &spec.TaskTemplate, spec.TaskTemplate.ContainerSpec
	if changes.Has(core.FieldImage) {
		process.Image = string(w.Image)
	}
	if changes.HasProcess() {
		process.Command, process.Args = w.Entrypoint, w.Arguments()
	}
	if changes.Has(core.FieldEnv) {
		process.Env = toEnv(w.Env, process.Env)
	}
	if changes.Has(core.FieldHealth) {
		process.Healthcheck = toHealthConfig(w.Health, process.Healthcheck)
	}
	if changes.Has(core.FieldReplicas) {
		spec.Mode.Replicated = &swarm.ReplicatedService{Replicas: new(uint64(w.Replicas.Or(1)))}
	}
	if changes.Has(core.FieldPort) {
		writeServicePorts(core.Ensure(&spec.EndpointSpec), w.Ports, changes)
	}
	if changes.Has(core.FieldResources) {
		limits, reserved := core.Ensure(&core.Ensure(&task.Resources).Limits), core.Ensure(&task.Resources.Reservations)
		limits.NanoCPUs, limits.MemoryBytes = w.Resources.CPUs.In(nanoCPUsPerCore), int64(w.Resources.Memory)
		reserved.NanoCPUs, reserved.MemoryBytes = w.Resources.CPUsReserved.In(nanoCPUsPerCore), int64(w.Resources.MemoryReserved)
	}
	if changes.Has(core.FieldRestart) {
		task.RestartPolicy = &swarm.RestartPolicy{
			Condition: swarmConditions[w.Restart.Condition], MaxAttempts: new(uint64(w.Restart.Attempts.Value)),
			Delay: new(w.Restart.Delay.Or(swarmRestartDelay)), Window: new(w.Restart.Window),
		}
	}
	if changes.Has(core.FieldRollout) {
		writeUpdateConfig(core.Ensure(&spec.UpdateConfig), w.Rollout)
	}
}

func writeServiceLabels(spec *swarm.ServiceSpec, w core.Workload, changes core.Changes) {
	stack := spec.Labels[stackLabel]
	if changes.Has(core.FieldLabels) || spec.Labels == nil {
		spec.Labels = core.WithUserLabels(spec.Labels, w.Labels)
	}
	if w.Namespace != "" {
		spec.Labels[stackLabel] = w.Namespace
	} else if idOf(spec.Name, stack).Namespace != "" {
		spec.Labels[stackLabel] = stack
	}
	if changes.Has(core.FieldPort) {
		core.NotePorts(spec.Labels, w.Ports)
	}
	if changes.Has(core.FieldImage) {
		delete(spec.Labels, pinnedLabel)
		if w.Image != w.Image.Unpinned() {
			spec.Labels[pinnedLabel] = "true"
		}
	}
}

// writeServicePorts leaves names to the note: Swarm restarts every task when a port's own name changes.
func writeServicePorts(endpoint *swarm.EndpointSpec, ports []core.Port, changes core.Changes) {
	if changes.OnlyRenamePorts() {
		return
	}
	endpoint.Ports = nil
	for _, port := range core.PublishedPorts(ports) {
		endpoint.Ports = append(endpoint.Ports, swarm.PortConfig{
			Protocol: swarm.PortConfigProtocol(port.Protocol), PublishMode: swarm.PortConfigPublishMode(port.Mode),
			TargetPort: uint32(port.Container.Number()), PublishedPort: uint32(port.Host.Number()),
		})
	}
}

func writeUpdateConfig(config *swarm.UpdateConfig, rollout core.Rollout) {
	config.Parallelism = uint64(rollout.Parallelism.Value)
	config.Order = string(rollout.Order)
	config.Monitor = nonZeroTime(rollout.MinHealthyTime.Value)
	if rollout.Rollback.Value {
		config.FailureAction = swarm.UpdateFailureActionRollback
	} else if config.FailureAction != swarm.UpdateFailureActionContinue {
		config.FailureAction = swarm.UpdateFailureActionPause
	}
}
