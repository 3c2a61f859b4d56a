package core

import (
	"cmp"
	"slices"
)

// expand returns one port for each number in the block, with its defaults filled in.
func (p Port) expand() []Port {
	p.Protocol = p.protocol()
	p.Publish = Some(p.Published())
	p.Mode = cmp.Or(p.Mode, IngressMode)
	p.HostIP.Normalize()
	ports := make([]Port, 0, p.Container.size())
	for offset := range p.Container.size() {
		one := p
		one.Container = OnePort(p.Container.First + offset)
		if !p.Host.IsZero() {
			one.Host = OnePort(p.Host.First + offset)
		}
		if !p.hasOwnName() {
			one.Name = one.defaultName()
		}
		ports = append(ports, one)
	}
	return ports
}

func expandPorts(blocks []Port) (ports []Port) {
	for _, block := range blocks {
		ports = append(ports, block.expand()...)
	}
	return ports
}

func (a *Abilities) canonicalPorts(blocks []Port) []Port {
	ports := expandPorts(blocks)
	if !a.OrderedPorts {
		slices.SortFunc(ports, comparePorts)
		return ports
	}
	// Only a binding has a position: protocols that share one, and unpublished ports, have none.
	var ordered []Port
	for _, binding := range Bindings(ports) {
		ordered = append(ordered, binding.ports...)
	}
	unpublished := slices.DeleteFunc(ports, Port.Published)
	slices.SortFunc(unpublished, comparePorts)
	return append(ordered, unpublished...)
}

// comparePorts keeps the ports of a range next to each other, and looks at names
// last so that renaming a port does not move it.
func comparePorts(a, b Port) int {
	return cmp.Or(
		cmp.Compare(a.Protocol, b.Protocol),
		cmp.Compare(a.HostIP, b.HostIP),
		cmp.Compare(a.Mode, b.Mode),
		cmp.Compare(a.hostOffset(), b.hostOffset()),
		cmp.Compare(a.Container.First, b.Container.First),
		cmp.Compare(a.Name, b.Name),
	)
}

// hostOffset is the same for all ports of a range. Unpublished ports come last.
func (p Port) hostOffset() int {
	const beyondAnyOffset = 1 << 16
	switch {
	case !p.Published():
		return beyondAnyOffset + 1
	case p.Host.IsZero():
		return beyondAnyOffset
	}
	return p.Host.First - p.Container.First
}

// compactPorts writes canonical ports as a person would: no defaults, and runs as ranges.
func compactPorts(ports []Port) []Port {
	var blocks []Port
	// continued maps the port that would lengthen a block to that block.
	continued := map[Port]int{}
	for i, port := range ports {
		port = port.minimal()
		at, continues := continued[port]
		delete(continued, port)
		// A name belongs to one block, wherever its ports lie. Unnamed ports join only
		// their neighbours, and two of them, such as 80 and 81, were more likely written apart.
		if continues && port.Name == "" {
			third := i+1 < len(ports) && ports[i+1].minimal() == port.shifted(1)
			continues = at == len(blocks)-1 && (third || blocks[at].Container.size() > 1)
		}
		if continues {
			blocks[at].Container.Last, blocks[at].Host.Last = port.Container.Last, port.Host.Last
		} else {
			at, blocks = len(blocks), append(blocks, port)
		}
		continued[port.shifted(1)] = at
	}
	return blocks
}

func (p Port) minimal() Port {
	if !p.hasOwnName() {
		p.Name = ""
	}
	UnsetIf(&p.Protocol, TCP)
	UnsetIf(&p.Publish, Some(true))
	UnsetIf(&p.Mode, IngressMode)
	return p
}

func (p Port) shifted(by int) Port {
	p.Container = OnePort(p.Container.First + by)
	if !p.Host.IsZero() {
		p.Host = OnePort(p.Host.First + by)
	}
	return p
}

// NamePorts returns the ports that a backend holds, under the names that they have in named.
func NamePorts(held, named []Port) []Port {
	names := map[Port][]string{}
	for _, port := range expandPorts(named) {
		names[port.nameless()] = append(names[port.nameless()], port.Name)
	}
	ports := expandPorts(held)
	for i, port := range ports {
		if left := names[port.nameless()]; len(left) > 0 {
			ports[i].Name, names[port.nameless()] = left[0], left[1:]
		}
	}
	return ports
}

// PublishedPorts returns the ports that are reachable through a host.
func PublishedPorts(ports []Port) []Port {
	return slices.DeleteFunc(slices.Clone(ports), func(p Port) bool { return !p.Published() })
}

// UnpublishedPorts returns the ports that only have a name.
func UnpublishedPorts(ports []Port) []Port {
	return slices.DeleteFunc(slices.Clone(ports), Port.Published)
}

// HasFixedHostPort reports whether two instances would compete for a port on one host.
func (w Workload) HasFixedHostPort() bool {
	return slices.ContainsFunc(w.Ports, func(p Port) bool { return !p.Host.IsZero() })
}
