package core

import (
	"fmt"
	"net"
	"reflect"
	"slices"
	"strings"
)

// HostNetwork is the name that means the host's own network on every backend.
const HostNetwork = "host"

// Network is a network block.
type Network struct {
	Name          string            `field:"name,required"`
	Aliases       []string          `field:"aliases,unordered"`
	IPv4Address   IP                `field:"ipv4_address,optin"`
	IPv6Address   IP                `field:"ipv6_address,optin"`
	LinkLocalIPs  []IP              `field:"link_local_ips,unordered,optin"`
	MACAddress    MAC               `field:"mac_address,optin"`
	Priority      int               `field:"gateway_priority,optin"`
	DriverOptions map[string]string `field:"driver_options,optin"`
}

// MAC is a hardware address.
type MAC string

// ParseMAC returns the canonical spelling of a hardware address.
func ParseMAC(text string) (MAC, error) {
	address, err := net.ParseMAC(text)
	if err != nil {
		return "", fmt.Errorf(`%q is not a MAC address; write one such as "02:42:ac:11:00:07"`, text)
	}
	return MAC(address.String()), nil
}

// Normalize implements Normalizer.
func (m *MAC) Normalize() {
	if parsed, err := ParseMAC(string(*m)); err == nil {
		*m = parsed
	}
}

// IsSole reports whether the network takes the place of all others: the host's, none, or another container's.
func (n Network) IsSole() bool {
	return n.Name == HostNetwork || n.Name == "none" || strings.HasPrefix(n.Name, "container:")
}

func (n Network) hasFixedAddress() bool {
	return n.IPv4Address != "" || n.IPv6Address != "" || n.MACAddress != "" || len(n.LinkLocalIPs) > 0
}

func (n Network) isExclusive() bool { return n.IsSole() && n.Name != "none" || n.hasFixedAddress() }

// SoleNetwork returns the name of the network that takes the place of all others, if there is one.
func (w Workload) SoleNetwork() string {
	if at := slices.IndexFunc(w.Networks, Network.IsSole); at >= 0 {
		return w.Networks[at].Name
	}
	return ""
}

// networkMode is what is settled when an instance is created: a sole network, and MAC addresses.
func (w Workload) networkMode() string {
	mode := w.SoleNetwork()
	for _, network := range w.Networks {
		if network.MACAddress != "" {
			mode += " " + network.Name + "=" + string(network.MACAddress)
		}
	}
	return mode
}

// NetworksToExchange returns the held networks that are not as w wants them, and the wanted ones that are not held.
func (w Workload) NetworksToExchange(held []Network) (leave, join []Network) {
	among := func(others []Network) func(Network) bool {
		key := func(n Network) string {
			n.Aliases = w.AliasesOn(n)
			return keyOf(reflect.ValueOf(Normalized(n)))
		}
		return func(n Network) bool {
			return slices.ContainsFunc(others, func(other Network) bool { return key(other) == key(n) })
		}
	}
	return slices.DeleteFunc(slices.Clone(held), among(w.Networks)), slices.DeleteFunc(slices.Clone(w.Networks), among(held))
}

// AliasesOn returns the names that a workload answers to on a network. Where a
// namespace is a prefix, the bare name is among them, so that "db" still resolves.
func (w Workload) AliasesOn(network Network) []string {
	if w.Namespace == "" {
		return network.Aliases
	}
	return slices.Concat(network.Aliases, []string{w.Name})
}

func (a *Abilities) withoutImpliedAlias(w Workload) []Network {
	if a.NamespaceSeparator == "" {
		return w.Networks
	}
	networks := slices.Clone(w.Networks)
	for i := range networks {
		networks[i].Aliases = slices.DeleteFunc(slices.Clone(networks[i].Aliases), func(alias string) bool {
			return alias == w.Name || alias == w.ID().Joined(a.NamespaceSeparator)
		})
	}
	return networks
}

func validateNetworks(w Workload, unknown Unknowns, problems *Problems) {
	joined := map[string]bool{}
	for i, network := range w.Networks {
		switch {
		case network.Name == "" && unknown.Has(FieldNetwork):
		case network.Name == "" || joined[network.Name]:
			problems.AddAt("network.name", i, "Each network block needs a name of its own.")
		case network.IsSole() && (len(w.Networks) > 1 || len(network.Aliases) > 0 || network.hasFixedAddress()):
			problems.AddAt(FieldNetwork, i, "%q takes the place of the workload's own network, so it allows no other network, alias or address. Remove those.", network.Name)
		case strings.Contains(string(network.IPv4Address), ":"), strings.Contains(string(network.IPv6Address), "."):
			problems.AddAt(FieldNetwork, i, "An address is of the other family. Exchange ipv4_address and ipv6_address.")
		}
		joined[network.Name] = true
	}
	if at := slices.IndexFunc(w.Ports, Port.Published); at >= 0 && w.SoleNetwork() != "" && !unknown.Has(fieldPortPublish) {
		problems.AddAt(FieldPort, at, "On the network %q no port can be published, and the engine would drop this one. Remove it, or set publish = false to only name it.", w.SoleNetwork())
	}
	validateHosts(w.Hosts, problems)
}
