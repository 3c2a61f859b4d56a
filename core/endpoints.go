package core

import (
	"net"
	"slices"
	"strconv"
)

// Listener is an address at which a running instance's port is published.
type Listener struct {
	Container int
	// Protocol is empty where a host port serves every protocol.
	Protocol Protocol
	// BoundIP is the address that the port was asked to bind, if any.
	BoundIP IP
	Host    string
	Port    int
	// Spare is set on a second address of one socket, which counts only if it was asked for.
	Spare bool
	// Name is set, in place of Container, for a port of the backend's own block.
	Name string
}

// Publishing is Settings that publish ports beside those of the port blocks.
type Publishing interface {
	PortNames() []string
	// HostPorts returns the numbers that are fixed on the host.
	HostPorts() []int
}

func (w Workload) ownPortNames() []string {
	if settings, ok := w.Settings.(Publishing); ok {
		return settings.PortNames()
	}
	return nil
}

// endpoints maps each published port's name to its addresses. A port that
// nothing serves has an empty list, so that references to it still resolve.
func endpoints(ports []Port, listeners []Listener, ownNames ...string) map[string][]string {
	ports = PublishedPorts(ports)
	byName := make(map[string][]string, len(ports))
	byContainer := make(map[int][]Port, len(ports))
	for _, port := range ports {
		byName[port.Name] = []string{}
		byContainer[port.Container.Number()] = append(byContainer[port.Container.Number()], port)
	}
	for _, name := range ownNames {
		byName[name] = []string{}
	}
	for _, listener := range listeners {
		if _, own := byName[listener.Name]; own {
			byName[listener.Name] = append(byName[listener.Name], net.JoinHostPort(listener.Host, strconv.Itoa(listener.Port)))
			continue
		}
		for _, port := range listener.servedAmong(byContainer[listener.Container]) {
			byName[port.Name] = append(byName[port.Name], net.JoinHostPort(listener.Host, strconv.Itoa(listener.Port)))
		}
	}
	for name, addresses := range byName {
		slices.Sort(addresses)
		byName[name] = slices.Compact(addresses)
	}
	return byName
}

// servedAmong prefers the ports that asked for the listener's number to those that let the orchestrator pick.
func (l Listener) servedAmong(ports []Port) []Port {
	var fixed, picked []Port
	for _, port := range ports {
		switch {
		case l.Protocol != "" && l.Protocol != port.Protocol, (port.HostIP != "" || l.Spare) && l.BoundIP != port.HostIP:
		case port.Host.Number() == l.Port:
			fixed = append(fixed, port)
		case port.Host.IsZero():
			picked = append(picked, port)
		}
	}
	if len(fixed) > 0 {
		return fixed
	}
	return picked
}
