package nomad

import (
	"cmp"
	"reflect"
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

// onHostNetwork reports whether a workload's ports are the node's own.
func onHostNetwork(w core.Workload) bool {
	settings := settingsOf(w)
	return w.SoleNetwork() == core.HostNetwork || !settings.usesDocker() && !isolated(api.NetworkResource{Mode: string(settings.NetworkMode)})
}

func isDynamic(port api.Port) bool { return port.To <= 0 && port.Value == 0 }

// modelledPorts returns the ports that lead to a known port of the task.
func modelledPorts(group *api.TaskGroup) []api.Port {
	network, task := networkOf(group), group.Tasks[0]
	listed := driverConfig(task.Config).texts("ports")
	return slices.DeleteFunc(slices.Concat(network.ReservedPorts, network.DynamicPorts), func(port api.Port) bool {
		return isDynamic(port) || task.Driver == dockerDriver && !isolated(network) && !slices.Contains(listed, port.Label)
	})
}

func bindingsOf(ports []api.Port) []core.Binding {
	bindings := make([]core.Binding, len(ports))
	for i, port := range ports {
		bindings[i] = core.Binding{Label: port.Label, Container: cmp.Or(max(port.To, 0), port.Value), Host: port.Value}
	}
	return bindings
}

// writeNetwork writes ports and services together, as services refer to ports by label.
func writeNetwork(job *api.Job, heldPorts []api.Port, w core.Workload, changes core.Changes) {
	if !changes.Has(core.FieldPort, core.FieldHealth, core.FieldNetwork, core.FieldHostname, core.FieldDNS,
		fieldNetworkMode, fieldDynamicPorts, fieldService, fieldDriver, fieldTask) {
		return
	}
	settings, group := settingsOf(w), job.TaskGroups[0]
	network := networkOf(group)
	mode := string(settings.NetworkMode)
	// Nomad's checks connect from the node, and reach an unpublished port only on a network of Nomad's own.
	if mode == "" && w.UnpublishedChecks() > 0 && !onHostNetwork(w) {
		mode = bridgeMode
	}
	moves := mode != network.Mode && (mode != "" || isolated(network)) || changes.Has(fieldDriver)
	if moves {
		network.Mode = mode
	}
	if moves || changes.Has(core.FieldPort, fieldDynamicPorts) {
		writePorts(group, &network, heldPorts, w)
	}
	if moves || changes.Has(core.FieldHostname, core.FieldDNS) {
		writeNames(group.Tasks[0], &network, w)
	}
	if len(group.Networks) > 0 {
		group.Networks[0] = &network
	} else if !reflect.ValueOf(network).IsZero() {
		group.Networks = []*api.NetworkResource{&network}
	}
	if changes.Has(core.FieldPort, core.FieldHealth, core.FieldNetwork, fieldNetworkMode, fieldService, fieldDriver, fieldTask) {
		writeServices(job, w)
	}
}

// writePorts leaves alone the ports that Nomad reserves but Docker does not publish.
func writePorts(group *api.TaskGroup, network *api.NetworkResource, modelled []api.Port, w core.Workload) {
	wanted := core.Bindings(w.Ports)
	for _, label := range settingsOf(w).DynamicPorts {
		wanted = append(wanted, core.Binding{Label: label})
	}
	var held, ports []api.Port
	for _, port := range slices.Concat(network.ReservedPorts, network.DynamicPorts) {
		if isDynamic(port) || slices.Contains(modelled, port) || slices.ContainsFunc(wanted, func(b core.Binding) bool { return b.Label == port.Label }) {
			held = append(held, port)
		} else {
			ports = append(ports, port)
		}
	}
	var listed []string
	for i, predecessor := range core.PairBindings(wanted, bindingsOf(held)) {
		var port api.Port
		if predecessor >= 0 {
			port = held[predecessor]
		}
		port.Label, port.To, port.Value = wanted[i].Label, wanted[i].Container, wanted[i].Host
		// Inside a network of its own, the task listens on the number that was picked only if told so.
		if port.To == 0 && isolated(*network) {
			port.To = -1
		}
		ports, listed = append(ports, port), append(listed, port.Label)
	}
	network.ReservedPorts, network.DynamicPorts = nil, nil
	for _, port := range ports {
		if port.Value == 0 {
			network.DynamicPorts = append(network.DynamicPorts, port)
		} else {
			network.ReservedPorts = append(network.ReservedPorts, port)
		}
	}
	if isolated(*network) || !settingsOf(w).usesDocker() {
		listed = nil
	}
	driverConfig(group.Tasks[0].Config).setTexts("ports", listed)
}

// writeNames gives the host name and the resolver to whoever makes the network: Docker refuses them on another's.
func writeNames(task *api.Task, network *api.NetworkResource, w core.Workload) {
	hostname, dns := w.Hostname, api.DNSConfig{Servers: core.Convert[string](w.DNS.Servers), Searches: w.DNS.Search, Options: w.DNS.Options}
	network.Hostname, network.DNS = "", nil
	if isolated(*network) || task.Driver != dockerDriver {
		if network.Hostname = hostname; !reflect.ValueOf(dns).IsZero() {
			network.DNS = new(dns)
		}
		hostname, dns = "", api.DNSConfig{}
	}
	config := driverConfig(task.Config)
	config.setText("hostname", hostname)
	config.setTexts("dns_servers", dns.Servers)
	config.setTexts("dns_search_domains", dns.Searches)
	config.setTexts("dns_options", dns.Options)
}

func readNetwork(group *api.TaskGroup, w *core.Workload, settings *Settings) {
	network, config := networkOf(group), driverConfig(group.Tasks[0].Config)
	dns := core.ValueOf(network.DNS)
	w.Ports = core.BoundPorts(bindingsOf(modelledPorts(group)), core.NotedPorts(group.Meta))
	w.Hostname = cmp.Or(config.text("hostname"), network.Hostname)
	w.DNS = core.DNS{
		Servers: core.Convert[core.IP](slices.Concat(dns.Servers, config.texts("dns_servers"))),
		Search:  slices.Concat(dns.Searches, config.texts("dns_search_domains")),
		Options: slices.Concat(dns.Options, config.texts("dns_options")),
	}
	settings.NetworkMode = NetworkMode(network.Mode)
	for _, port := range network.DynamicPorts {
		if isDynamic(port) {
			settings.DynamicPorts = append(settings.DynamicPorts, port.Label)
		}
	}
}

func listenersOf(allocation *api.Allocation) (listeners []core.Listener) {
	for _, port := range core.ValueOf(allocation.AllocatedResources).Shared.Ports {
		listeners = append(listeners, core.Listener{Container: cmp.Or(max(port.To, 0), port.Value), Host: port.HostIP, Port: port.Value})
	}
	return listeners
}
