package docker

import (
	"net"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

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
			for _, port := range onIPv4(task.Status.PortStatus.Ports, core.ValueOf(service.Spec.EndpointSpec).Ports) {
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

// onIPv4 drops a task's IPv6 bindings. Each follows its IPv4 one with no address to
// tell them apart, and before Engine 27 it can have another number.
func onIPv4(bound, requested []swarm.PortConfig) (kept []swarm.PortConfig) {
	byTarget := func(ports []swarm.PortConfig) map[swarm.PortConfig][]swarm.PortConfig {
		groups := map[swarm.PortConfig][]swarm.PortConfig{}
		for _, port := range ports {
			target := swarm.PortConfig{TargetPort: port.TargetPort, Protocol: port.Protocol, PublishMode: port.PublishMode}
			groups[target] = append(groups[target], port)
		}
		return groups
	}
	asked := byTarget(requested)
	for target, ports := range byTarget(bound) {
		for i, port := range ports {
			if len(ports) != 2*len(asked[target]) || i%2 == 0 {
				kept = append(kept, port)
			}
		}
	}
	return kept
}
