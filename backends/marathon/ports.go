package marathon

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-workload/core"
)

// bridgeNetwork is the name that a network block has for Marathon's bridge mode.
const bridgeNetwork = "bridge"

// bothProtocols is refused in the other order.
const bothProtocols = "udp,tcp"

var (
	networkModes    = map[string]string{core.HostNetwork: hostMode, bridgeNetwork: bridgeMode}
	nativeProtocols = map[string]string{"": "tcp", "udp": "udp", "both": bothProtocols}
)

type network struct {
	Mode, Name string
	Labels     map[string]string
}

func (n network) modelled() core.Network {
	return core.Network{Name: core.KeyOf(networkModes, n.Mode, n.Name), DriverOptions: n.Labels}
}

func nativeNetwork(n core.Network) document {
	native := document{"mode": containerMode, "name": n.Name}
	if mode, special := networkModes[n.Name]; special {
		native = document{"mode": mode}
	}
	native.set("labels", n.DriverOptions)
	return native
}

func (held app) onHostNetwork() bool {
	return slices.ContainsFunc(held.Networks, func(n network) bool { return n.Mode == hostMode })
}

// ports returns the mappings, or the port definitions as mappings of no container port.
func (held app) ports() []portMapping {
	if !held.onHostNetwork() {
		return held.Container.PortMappings
	}
	return each(held.PortDefinitions, func(d portDefinition) portMapping {
		mapping := portMapping{Name: d.Name, Protocol: d.Protocol, Labels: d.Labels, HostPort: new(0), ServicePort: d.Port}
		if held.RequirePorts {
			mapping.HostPort = new(d.Port)
		}
		return mapping
	})
}

// isShared reports whether the shared port block can describe the mapping. The others are marathon.port.
func (m portMapping) isShared() bool { return m.ContainerPort != 0 && m.HostPort != nil }

func (m portMapping) binding() core.Binding {
	binding := core.Binding{Label: m.Name, Container: m.ContainerPort, Host: core.ValueOf(m.HostPort)}
	for _, protocol := range []core.Protocol{core.TCP, core.UDP} {
		if strings.Contains(cmp.Or(m.Protocol, "tcp"), string(protocol)) {
			binding.Protocols = append(binding.Protocols, protocol)
		}
	}
	return binding
}

// portKeys returns the name by which the marathon block refers to each port.
func portKeys(ports []portMapping) (keys []string) {
	own := 0
	for _, port := range ports {
		key := port.Name
		if key == "" {
			if key = strconv.Itoa(cmp.Or(port.ContainerPort, own)); port.isShared() && port.Protocol == "udp" {
				key += "-udp"
			}
		}
		for slices.Contains(keys, key) {
			key += "-" + strconv.Itoa(cmp.Or(core.ValueOf(port.HostPort), port.ContainerPort))
		}
		if keys = append(keys, key); !port.isShared() {
			own++
		}
	}
	return keys
}

// readPorts counts a service port as the server's choice unless it is noted as the configuration's.
func readPorts(held app, w *core.Workload, s, inherited *Settings) {
	var bindings []core.Binding
	ports := held.ports()
	for i, key := range portKeys(ports) {
		port := ports[i]
		if port.isShared() {
			bindings = append(bindings, port.binding())
		} else {
			s.Ports = append(s.Ports, Port{
				Name: port.Name, Protocol: core.KeyOf(nativeProtocols, port.Protocol, ""),
				Container: port.ContainerPort, Host: core.ValueOf(port.HostPort), Publish: core.Some(port.HostPort != nil),
			})
		}
		if len(port.Labels) > 0 {
			s.PortLabels = append(s.PortLabels, PortLabels{key, port.Labels})
		}
		if port.ServicePort != 0 {
			put(&s.ServicePorts, key, port.ServicePort)
			if !isNoted(held.Labels, servicePortsLabel, key) {
				put(&inherited.ServicePorts, key, port.ServicePort)
			}
		}
	}
	w.Ports = core.BoundPorts(bindings, core.NotedPorts(held.Labels))
}

// wantedPorts returns a canonical workload's shared ports, and then its own.
func wantedPorts(w core.Workload) []portMapping {
	shared := each(core.Bindings(w.Ports), func(b core.Binding) portMapping {
		mapping := portMapping{Name: b.Label, ContainerPort: b.Container, HostPort: new(b.Host), Protocol: string(b.Protocols[0])}
		if len(b.Protocols) > 1 {
			mapping.Protocol = bothProtocols
		}
		return mapping
	})
	return append(shared, each(settingsOf(w).Ports, func(p Port) portMapping {
		mapping := portMapping{Name: p.Name, ContainerPort: p.Container, Protocol: nativeProtocols[p.Protocol]}
		if p.Publish.Or(true) {
			mapping.HostPort = new(p.Host)
		}
		return mapping
	})...)
}

// interleaved orders the wanted ports so that shared and own ones take turns as the held ones do, which keeps $PORT0 what it was.
func interleaved(wanted, held []portMapping) (ports []portMapping) {
	left := slices.Clone(wanted)
	for _, was := range held {
		if at := slices.IndexFunc(left, func(m portMapping) bool { return m.isShared() == was.isShared() }); at >= 0 {
			ports = append(ports, left[at])
			left = slices.Delete(left, at, at+1)
		}
	}
	return append(ports, left...)
}

// writePorts edits the entry that each port succeeds, so that it keeps its assigned service port. It returns the ports in their new order.
func writePorts(held heldApp, w core.Workload, labels map[string]string) []portMapping {
	s, container := settingsOf(w), held.document.child("container")
	before, entries := held.ports(), container.children("portMappings")
	ports := interleaved(wantedPorts(w), before)
	keys, keysBefore := portKeys(ports), portKeys(before)
	predecessors := core.PairBindings(each(ports, portMapping.binding), each(before, portMapping.binding))

	var mappings, definitions []document
	for i, port := range ports {
		mapping := document{}
		if at := predecessors[i]; at >= 0 {
			if !held.onHostNetwork() {
				mapping = entries[at]
			}
			if assigned := before[at].ServicePort; !isNoted(held.Labels, servicePortsLabel, keysBefore[at]) && !slices.Contains(slices.Collect(maps.Values(s.ServicePorts)), assigned) {
				port.ServicePort = assigned
			}
		}
		port.ServicePort = cmp.Or(s.ServicePorts[keys[i]], port.ServicePort)
		if at := slices.IndexFunc(s.PortLabels, func(l PortLabels) bool { return l.Port == keys[i] }); at >= 0 {
			port.Labels = s.PortLabels[at].Labels
		}
		definition := document{"port": cmp.Or(core.ValueOf(port.HostPort), port.ServicePort)}
		mapping["containerPort"], mapping["servicePort"] = port.ContainerPort, port.ServicePort
		mapping.set("hostPort", port.HostPort)
		mapping.set("networkNames", networksFor(port, mapping, w.Networks))
		for _, entry := range []document{mapping, definition} {
			entry.set("name", port.Name)
			entry.set("protocol", port.Protocol)
			entry.set("labels", port.Labels)
		}
		mappings, definitions = append(mappings, mapping), append(definitions, definition)
	}

	delete(container, "portMappings")
	delete(held.document, "portDefinitions")
	if held.document["requirePorts"] = requiresPorts(w); w.SoleNetwork() == core.HostNetwork {
		held.document.setChildren("portDefinitions", definitions)
	} else {
		container.setChildren("portMappings", mappings)
	}
	core.NotePorts(labels, w.Ports)
	note(labels, servicePortsLabel, slices.Collect(maps.Keys(s.ServicePorts)))
	return ports
}

// networksFor keeps the networks that a mapping names while the app is on them. A host port leads to exactly one of several.
func networksFor(port portMapping, mapping document, networks []core.Network) []string {
	joined := each(networks, func(n core.Network) string { return n.Name })
	names := slices.DeleteFunc(each(listIn(mapping["networkNames"]), textIn), func(name string) bool { return !slices.Contains(joined, name) })
	if port.HostPort != nil && len(joined) > 1 {
		return append(names, joined...)[:1]
	}
	return names
}

func (s Settings) hasFixedHostPort() bool { return len(s.HostPorts()) > 0 }

func requiresPorts(w core.Workload) bool {
	return w.SoleNetwork() == core.HostNetwork && settingsOf(w).hasFixedHostPort()
}

// listenersOf takes host ports from the tasks, which list one for each port that has a host side.
func listenersOf(held app) (listeners []core.Listener) {
	ports := held.ports()
	keys := portKeys(ports)
	var published []int
	for i, port := range ports {
		if port.HostPort != nil {
			published = append(published, i)
		}
	}
	for _, task := range held.Tasks {
		// An older task's ports follow mappings that may since have changed.
		if task.State != taskRunning || len(task.Ports) != len(published) {
			continue
		}
		for i, at := range published {
			listener := core.Listener{Container: ports[at].ContainerPort, Host: task.Host, Port: task.Ports[i]}
			if !ports[at].isShared() {
				listener.Name = keys[at]
			} else if ports[at].Protocol != bothProtocols {
				listener.Protocol = core.Protocol(ports[at].Protocol)
			}
			listeners = append(listeners, listener)
		}
	}
	return listeners
}

// PortNames implements core.Publishing.
func (s *Settings) PortNames() (names []string) {
	ports := wantedPorts(core.Workload{Settings: s})
	for i, key := range portKeys(ports) {
		if ports[i].HostPort != nil {
			names = append(names, key)
		}
	}
	return names
}

// HostPorts implements core.Publishing.
func (s *Settings) HostPorts() (numbers []int) {
	for _, port := range s.Ports {
		if port.Host != 0 {
			numbers = append(numbers, port.Host)
		}
	}
	return numbers
}
