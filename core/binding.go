package core

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Binding is a published port as a scheduler sees it: one reserved host port,
// under a label that is unique in the workload, for one protocol or several.
type Binding struct {
	Label     string
	Container int
	// Host is 0 when the scheduler picks.
	Host int
	// Protocols is sorted. A backend that does not store them leaves it empty.
	Protocols []Protocol

	ports []Port
}

// Bindings groups canonical ports, keeping their order.
func Bindings(ports []Port) []Binding {
	type numbers struct{ container, host int }
	var bindings []Binding
	byNumbers := map[numbers][]int{}
	for _, port := range PublishedPorts(ports) {
		key := numbers{port.Container.Number(), port.Host.Number()}
		at := slices.IndexFunc(byNumbers[key], func(i int) bool { return !slices.Contains(bindings[i].Protocols, port.Protocol) })
		if at < 0 {
			at = len(byNumbers[key])
			byNumbers[key] = append(byNumbers[key], len(bindings))
			bindings = append(bindings, Binding{Container: key.container, Host: key.host})
		}
		binding := &bindings[byNumbers[key][at]]
		binding.Protocols = append(binding.Protocols, port.Protocol)
		binding.ports = append(binding.ports, port)
	}
	taken := map[string]bool{}
	for i := range bindings {
		binding := &bindings[i]
		slices.Sort(binding.Protocols)
		slices.SortFunc(binding.ports, comparePorts)
		binding.Label = strings.ReplaceAll(binding.ports[0].Name, "/", "-")
		for taken[binding.Label] {
			binding.Label += "-" + strconv.Itoa(cmp.Or(binding.Host, binding.Container))
		}
		taken[binding.Label] = true
	}
	return bindings
}

// BoundPorts is the inverse of Bindings. What a binding cannot hold comes from
// the noted ports, for as long as the binding is still the one that was noted.
func BoundPorts(held []Binding, noted []Port) []Port {
	written := map[string]Binding{}
	for _, binding := range Bindings(noted) {
		written[binding.Label] = binding
	}
	var ports []Port
	for _, binding := range held {
		if was, ok := written[binding.Label]; ok && binding.describes(was) {
			ports = append(ports, was.ports...)
			continue
		}
		protocols := binding.Protocols
		if len(protocols) == 0 {
			protocols = []Protocol{TCP}
		}
		for _, protocol := range protocols {
			ports = append(ports, Port{Name: binding.Label, Container: OnePort(binding.Container), Host: OnePort(binding.Host), Protocol: protocol})
		}
	}
	return append(ports, UnpublishedPorts(noted)...)
}

func (b Binding) describes(written Binding) bool {
	return b.Container == written.Container && b.Host == written.Host &&
		(len(b.Protocols) == 0 || slices.Equal(b.Protocols, written.Protocols))
}

// PairBindings returns, for each wanted binding, the index of the held one that it succeeds, or -1.
func PairBindings(wanted, held []Binding) []int {
	return pair(wanted, held,
		func(b Binding) string { return b.Label },
		func(b Binding) string { return strconv.Itoa(b.Container) })
}

// TCPBinding returns the index of the binding that reaches a container's TCP port, or -1.
func TCPBinding(bindings []Binding, container int) int {
	return slices.IndexFunc(bindings, func(b Binding) bool {
		return b.Container == container && (len(b.Protocols) == 0 || slices.Contains(b.Protocols, TCP))
	})
}
