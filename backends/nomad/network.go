package nomad

import (
	"cmp"
	"slices"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

const bridgeMode = "bridge"

func networkOf(group *api.TaskGroup) api.NetworkResource {
	if len(group.Networks) == 0 {
		return api.NetworkResource{}
	}
	return core.ValueOf(group.Networks[0])
}

// isolated reports whether Nomad maps the group's ports itself. Otherwise Docker maps those that the task lists.
func isolated(network api.NetworkResource) bool { return network.Mode != "" && network.Mode != "host" }

// modelledPorts returns the ports that lead to a known port of the container. The others are left as they are.
func modelledPorts(group *api.TaskGroup) []api.Port {
	network, listed := networkOf(group), map[string]bool{}
	for _, label := range driverConfig(group.Tasks[0].Config).texts("ports") {
		listed[label] = true
	}
	return slices.DeleteFunc(slices.Concat(network.ReservedPorts, network.DynamicPorts), func(port api.Port) bool {
		return port.To <= 0 && port.Value == 0 || !isolated(network) && !listed[port.Label]
	})
}

func bindingsOf(ports []api.Port) []core.Binding {
	bindings := make([]core.Binding, len(ports))
	for i, port := range ports {
		bindings[i] = core.Binding{Label: port.Label, Container: cmp.Or(max(port.To, 0), port.Value), Host: port.Value}
	}
	return bindings
}

// writeNetwork writes ports and checks together, as checks refer to ports by label.
func writeNetwork(job *api.Job, w core.Workload, changes core.Changes) {
	group := job.TaskGroups[0]
	ports, checks := modelledPorts(group), modelledChecks(group)
	network := networkOf(group)
	// Nomad's checks connect from the node, and reach an unpublished port only on a network of Nomad's own.
	// A job that has moved there stays, as other settings may have come to rely on it.
	moves := w.UnpublishedChecks() > 0 && !isolated(network)
	if moves {
		network.Mode = bridgeMode
	}
	if moves || changes.Has(core.FieldPort) {
		writePorts(group, network, ports, core.Bindings(w.Ports))
	}
	writeChecks(job, checks, w.Health)
}

func writePorts(group *api.TaskGroup, network api.NetworkResource, held []api.Port, wanted []core.Binding) {
	config, replaced := driverConfig(group.Tasks[0].Config), map[string]bool{}
	for _, port := range held {
		replaced[port.Label] = true
	}
	isReplaced := func(port api.Port) bool { return replaced[port.Label] }
	network.ReservedPorts = slices.DeleteFunc(network.ReservedPorts, isReplaced)
	network.DynamicPorts = slices.DeleteFunc(network.DynamicPorts, isReplaced)
	listed := slices.DeleteFunc(config.texts("ports"), func(label string) bool { return replaced[label] })

	renamed := map[string]string{}
	for i, predecessor := range core.PairBindings(wanted, bindingsOf(held)) {
		var port api.Port
		if predecessor >= 0 {
			port = held[predecessor]
			renamed[port.Label] = wanted[i].Label
		}
		port.Label, port.To, port.Value = wanted[i].Label, wanted[i].Container, wanted[i].Host
		if port.Value == 0 {
			network.DynamicPorts = append(network.DynamicPorts, port)
		} else {
			network.ReservedPorts = append(network.ReservedPorts, port)
		}
		listed = append(listed, port.Label)
	}
	if isolated(network) {
		listed = nil
	}
	config.setTexts("ports", listed)
	if len(group.Networks) > 0 {
		group.Networks[0] = &network
	} else if len(wanted) > 0 || isolated(network) {
		group.Networks = []*api.NetworkResource{&network}
	}

	for _, service := range servicesOf(group) {
		service.PortLabel = cmp.Or(renamed[service.PortLabel], service.PortLabel)
		for i, check := range service.Checks {
			service.Checks[i].PortLabel = cmp.Or(renamed[check.PortLabel], check.PortLabel)
		}
	}
}

func listenersOf(allocation *api.Allocation) (listeners []core.Listener) {
	for _, port := range core.ValueOf(allocation.AllocatedResources).Shared.Ports {
		listeners = append(listeners, core.Listener{Container: cmp.Or(max(port.To, 0), port.Value), Host: port.HostIP, Port: port.Value})
	}
	return listeners
}
