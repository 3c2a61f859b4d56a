package docker

import (
	"cmp"
	"net"
	"slices"

	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

func observeService(spec swarm.ServiceSpec) *core.Observed {
	task, process := spec.TaskTemplate, core.ValueOf(spec.TaskTemplate.ContainerSpec)
	ports := core.ValueOf(spec.EndpointSpec).Ports
	id := idOf(spec.Name, spec.Labels[stackLabel])
	o := &core.Observed{
		Workload: core.Workload{
			Name: id.Name, Namespace: id.Namespace, Image: core.Image(process.Image),
			Entrypoint: process.Command, Command: process.Args,
			Env: fromEnv(process.Env), Labels: core.UserLabels(spec.Labels),
			Replicas:  core.Some(int(core.ValueOf(core.ValueOf(spec.Mode.Replicated).Replicas))),
			Ports:     fromServicePorts(ports, core.NotedPorts(spec.Labels)),
			Health:    fromHealthConfig(process.Healthcheck),
			Resources: fromRequirements(core.ValueOf(task.Resources)),
			Restart:   fromSwarmRestartPolicy(core.ValueOf(task.RestartPolicy)),
			Rollout:   fromUpdateConfig(spec.UpdateConfig),
		},
		Exclusive: slices.ContainsFunc(process.Mounts, func(m mount.Mount) bool { return !m.ReadOnly && m.Type != mount.TypeTmpfs }),
		Revision:  core.Revision(task, ports),
	}
	if id.Namespace != "" {
		o.Inherited.Labels = map[string]string{stackLabel: id.Namespace}
	}
	if spec.Labels[pinnedLabel] == "" {
		o.Inherited.Image = o.Workload.Image
	}
	if task.ContainerSpec == nil {
		o.Unsupported = append(o.Unsupported, "it runs a plugin, not a container")
	}
	if spec.Mode.Replicated == nil {
		o.Unsupported = append(o.Unsupported, "its mode is global or a job, not replicated")
	}
	return o
}

func fromServicePorts(configs []swarm.PortConfig, noted []core.Port) []core.Port {
	ports := core.UnpublishedPorts(noted)
	for _, config := range configs {
		ports = append(ports, core.Port{
			Container: core.OnePort(int(config.TargetPort)), Host: core.OnePort(int(config.PublishedPort)),
			Protocol: core.Protocol(config.Protocol), Mode: core.PortMode(config.PublishMode),
		})
	}
	return core.NamePorts(ports, noted)
}

func fromRequirements(requirements swarm.ResourceRequirements) core.Resources {
	limits, reserved := core.ValueOf(requirements.Limits), core.ValueOf(requirements.Reservations)
	return core.Resources{
		CPUs: core.CPUsIn(limits.NanoCPUs, nanoCPUsPerCore), Memory: core.Size(limits.MemoryBytes),
		CPUsReserved: core.CPUsIn(reserved.NanoCPUs, nanoCPUsPerCore), MemoryReserved: core.Size(reserved.MemoryBytes),
	}
}

func fromSwarmRestartPolicy(policy swarm.RestartPolicy) core.RestartPolicy {
	restart := core.RestartPolicy{
		Condition: core.KeyOf(swarmConditions, policy.Condition, core.RestartAlways),
		Attempts:  core.Some(int(core.ValueOf(policy.MaxAttempts))),
		Window:    core.ValueOf(policy.Window),
	}
	if policy.Delay != nil {
		restart.Delay = core.Some(*policy.Delay)
	}
	return restart
}

func fromUpdateConfig(config *swarm.UpdateConfig) core.Rollout {
	if config == nil {
		config = &swarm.UpdateConfig{Parallelism: 1}
	}
	return core.Rollout{
		Parallelism:    core.Some(int(config.Parallelism)),
		Order:          cmp.Or(core.RolloutOrder(config.Order), core.StopFirst),
		MinHealthyTime: core.Some(zeroedTime(cmp.Or(config.Monitor, swarmMonitor))),
		Rollback:       core.Some(config.FailureAction == swarm.UpdateFailureActionRollback),
	}
}

// nodeHosts returns the address of each node that is up.
func nodeHosts(nodes []swarm.Node, engineHost string) map[string]string {
	hosts := map[string]string{}
	for _, node := range nodes {
		switch {
		case node.Status.State != swarm.NodeStateReady:
		case len(nodes) == 1:
			// The one node is the engine itself, whose own address may lie inside a virtual machine.
			hosts[node.ID] = engineHost
		case node.Status.Addr == "0.0.0.0" && node.ManagerStatus != nil:
			hosts[node.ID], _, _ = net.SplitHostPort(node.ManagerStatus.Addr)
		default:
			hosts[node.ID] = node.Status.Addr
		}
	}
	return hosts
}

func serviceListeners(service swarm.Service, tasks []swarm.Task, hosts map[string]string) (listeners []core.Listener) {
	listen := func(host string, port swarm.PortConfig) {
		listeners = append(listeners, core.Listener{Container: int(port.TargetPort), Protocol: core.Protocol(port.Protocol), Host: host, Port: int(port.PublishedPort)})
	}
	serving := false
	for _, task := range tasks {
		if host, up := hosts[task.NodeID]; up && isServing(task) {
			serving = true
			for _, port := range task.Status.PortStatus.Ports {
				listen(host, port)
			}
		}
	}
	for _, port := range service.Endpoint.Ports {
		if serving && port.PublishMode == swarm.PortConfigPublishModeIngress {
			for _, host := range hosts {
				listen(host, port)
			}
		}
	}
	return listeners
}
