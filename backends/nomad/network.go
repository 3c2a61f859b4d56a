package nomad

import (
	"cmp"
	"maps"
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

// heldPorts are a group's ports. The mapped ones lead to a known port of the task, and stand for port blocks.
type heldPorts struct{ mapped, unmapped []api.Port }

func portsOf(group *api.TaskGroup) (ports heldPorts) {
	network, task := networkOf(group), group.Tasks[0]
	config := driverConfig(task.Config)
	var listed []string
	if !(core.Network{Name: config.text("network_mode")}).IsSole() {
		listed = config.texts("ports")
	}
	for _, port := range slices.Concat(network.ReservedPorts, network.DynamicPorts) {
		if port.To <= 0 && port.Value == 0 || task.Driver == dockerDriver && !isolated(network) && !slices.Contains(listed, port.Label) {
			ports.unmapped = append(ports.unmapped, port)
		} else {
			ports.mapped = append(ports.mapped, port)
		}
	}
	return ports
}

func bindingsOf(ports []api.Port) []core.Binding {
	bindings := make([]core.Binding, len(ports))
	for i, port := range ports {
		bindings[i] = core.Binding{Label: port.Label, Container: cmp.Or(max(port.To, 0), port.Value), Host: port.Value}
	}
	return bindings
}

// writeNetwork writes ports and services together, as services refer to ports by label.
func writeNetwork(job *api.Job, held heldPorts, w core.Workload, changes core.Changes) {
	if !changes.Has(core.FieldPort, core.FieldHealth, core.FieldNetwork, core.FieldHostname, core.FieldDNS,
		fieldNetworkMode, fieldDynamicPorts, fieldReservedPorts, fieldService, fieldDriver, fieldTask) {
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
	if moves || changes.Has(core.FieldNetwork) {
		held.unmapped = nil // On another network the same entries could mean something else.
	}
	if moves || changes.Has(core.FieldPort, core.FieldNetwork, fieldDynamicPorts, fieldReservedPorts) {
		writePorts(driverConfig(group.Tasks[0].Config), &network, held, w)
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

func writePorts(config driverConfig, network *api.NetworkResource, held heldPorts, w core.Workload) {
	var listed []string
	network.ReservedPorts, network.DynamicPorts = nil, nil
	add := func(port api.Port, published bool) {
		if port.Value == 0 {
			network.DynamicPorts = append(network.DynamicPorts, port)
		} else {
			network.ReservedPorts = append(network.ReservedPorts, port)
		}
		if published && !isolated(*network) && !onHostNetwork(w) {
			listed = append(listed, port.Label)
		}
	}
	wanted := core.Bindings(w.Ports)
	for i, predecessor := range core.PairBindings(wanted, bindingsOf(held.mapped)) {
		var port api.Port
		if predecessor >= 0 {
			port = held.mapped[predecessor]
		}
		port.Label, port.To, port.Value = wanted[i].Label, wanted[i].Container, wanted[i].Host
		add(port, true)
	}
	settings := settingsOf(w)
	for _, label := range slices.Concat(settings.DynamicPorts, slices.Sorted(maps.Keys(settings.ReservedPorts))) {
		port := api.Port{Label: label, Value: settings.ReservedPorts[label]}
		if isolated(*network) {
			port.To = -1 // The same number inside as outside.
		}
		if at := slices.IndexFunc(held.unmapped, func(p api.Port) bool { return p.Label == label && p.Value == port.Value }); at >= 0 {
			add(held.unmapped[at], slices.Contains(config.texts("ports"), label))
		} else {
			add(port, port.Value == 0)
		}
	}
	config.setTexts("ports", listed)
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
	w.Ports = core.BoundPorts(bindingsOf(portsOf(group).mapped), core.NotedPorts(group.Meta))
	w.Hostname = cmp.Or(config.text("hostname"), network.Hostname)
	w.DNS = core.DNS{
		Servers: core.Convert[core.IP](slices.Concat(dns.Servers, config.texts("dns_servers"))),
		Search:  slices.Concat(dns.Searches, config.texts("dns_search_domains")),
		Options: slices.Concat(dns.Options, config.texts("dns_options")),
	}
	settings.NetworkMode = NetworkMode(network.Mode)
	settings.ReservedPorts = map[string]int{}
	for _, port := range portsOf(group).unmapped {
		if port.Value == 0 {
			settings.DynamicPorts = append(settings.DynamicPorts, port.Label)
		} else {
			settings.ReservedPorts[port.Label] = port.Value
		}
	}
}

func listenersOf(allocated *api.AllocatedResources) (listeners []core.Listener) {
	for _, port := range core.ValueOf(allocated).Shared.Ports {
		listeners = append(listeners, core.Listener{Container: cmp.Or(max(port.To, 0), port.Value), Host: port.HostIP, Port: port.Value})
	}
	return listeners
}
