package marathon

import (
	"errors"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

// isModelled is false for a mapping whose container port is picked at launch, or
// that has no host side. Such a mapping is left as it is, where it is.
func (m portMapping) isModelled() bool { return m.ContainerPort != 0 && m.HostPort != nil }

func modelledBindings(held app) (bindings []core.Binding) {
	for _, mapping := range held.Container.PortMappings {
		if !mapping.isModelled() {
			continue
		}
		binding := core.Binding{Label: mapping.Name, Container: mapping.ContainerPort, Host: *mapping.HostPort}
		for _, protocol := range []core.Protocol{core.TCP, core.UDP} {
			if strings.Contains(mapping.Protocol, string(protocol)) {
				binding.Protocols = append(binding.Protocols, protocol)
			}
		}
		bindings = append(bindings, binding)
	}
	return bindings
}

// writeNetwork writes ports and checks together, as checks refer to ports by position.
func writeNetwork(held heldApp, w core.Workload, changes core.Changes) error {
	mappings := held.Container.PortMappings
	if changes.Has(core.FieldPort) {
		if slices.ContainsFunc(held.Networks, func(n struct{ Mode string }) bool { return n.Mode == "host" }) {
			return errors.New("it is on the host network, where Marathon maps no ports. Remove the port blocks, or replace the app with -replace")
		}
		mappings = writeMappings(held, core.Bindings(w.Ports))
	}
	writeChecks(held, w.Health, mappings)
	return nil
}

// writeMappings edits the mapping that each binding succeeds, so that it keeps its service port and labels.
func writeMappings(held heldApp, wanted []core.Binding) (mappings []portMapping) {
	container := held.document.child("container")
	before := container.children("portMappings")
	var modelled []int
	for i, mapping := range held.Container.PortMappings {
		if mapping.isModelled() {
			modelled = append(modelled, i)
		}
	}

	var after []document
	moved := map[int]int{}
	pairs, next := core.PairBindings(wanted, modelledBindings(held.app)), 0
	addWanted := func() {
		binding, entry := wanted[next], document{}
		if pairs[next] >= 0 {
			entry, moved[modelled[pairs[next]]] = before[modelled[pairs[next]]], len(after)
		}
		mapping := portMapping{binding.Label, binding.Container, new(binding.Host), protocolOf(binding)}
		entry["name"], entry["containerPort"], entry["hostPort"], entry["protocol"] = mapping.Name, mapping.ContainerPort, binding.Host, mapping.Protocol
		after, mappings, next = append(after, entry), append(mappings, mapping), next+1
	}
	for i, mapping := range held.Container.PortMappings {
		if !mapping.isModelled() {
			moved[i], after, mappings = len(after), append(after, before[i]), append(mappings, mapping)
		} else if next < len(wanted) {
			addWanted()
		}
	}
	for next < len(wanted) {
		addWanted()
	}
	container.setChildren("portMappings", after)

	for i, check := range held.document.children("healthChecks") {
		if to, stays := moved[held.HealthChecks[i].PortIndex]; stays && check["portIndex"] != nil {
			check["portIndex"] = to
		}
	}
	return mappings
}

func protocolOf(binding core.Binding) string {
	if len(binding.Protocols) > 1 {
		return "udp,tcp" // The other order is refused.
	}
	return string(binding.Protocols[0])
}

// listenersOf takes host ports from the tasks, which list one for each mapping that has a host side.
func listenersOf(held app) (listeners []core.Listener) {
	mapped := slices.DeleteFunc(slices.Clone(held.Container.PortMappings), func(m portMapping) bool { return m.HostPort == nil })
	for _, task := range held.Tasks {
		// An older task's ports follow mappings that may since have changed.
		if task.State != taskRunning || len(task.Ports) != len(mapped) {
			continue
		}
		for i, port := range task.Ports {
			listener := core.Listener{Container: mapped[i].ContainerPort, Host: task.Host, Port: port}
			if !strings.Contains(mapped[i].Protocol, ",") {
				listener.Protocol = core.Protocol(mapped[i].Protocol)
			}
			listeners = append(listeners, listener)
		}
	}
	return listeners
}
