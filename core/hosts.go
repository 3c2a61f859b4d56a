package core

import (
	"maps"
	"slices"
	"strings"
)

// HostGateway is the address that stands for the host itself.
const HostGateway = "host-gateway"

// Hosts maps a name to its addresses, separated by commas.
type Hosts map[string]string

// HostEntry is one name and one of its addresses.
type HostEntry struct{ Name, Address string }

func splitAddresses(list string) []string {
	addresses := strings.Split(list, ",")
	for i, address := range addresses {
		ip := IP(strings.Trim(address, " []"))
		ip.Normalize()
		addresses[i] = string(ip)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// Normalize implements Normalizer.
func (h *Hosts) Normalize() {
	canonical := make(Hosts, len(*h))
	for name, list := range *h {
		canonical[name] = strings.Join(splitAddresses(list), ",")
	}
	*h = canonical
}

// Entries returns one entry for each address, in a fixed order.
func (h Hosts) Entries() (entries []HostEntry) {
	for _, name := range slices.Sorted(maps.Keys(h)) {
		for _, address := range splitAddresses(h[name]) {
			entries = append(entries, HostEntry{name, address})
		}
	}
	return entries
}

// HostsOf is the inverse of Entries.
func HostsOf(entries []HostEntry) Hosts {
	hosts := Hosts{}
	for _, entry := range entries {
		hosts[entry.Name] = strings.TrimPrefix(hosts[entry.Name]+","+entry.Address, ",")
	}
	return hosts
}

func validateHosts(hosts Hosts, problems *Problems) {
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		if name == "" || strings.ContainsAny(name, " \t\r\n:=#") {
			problems.Add(FieldHosts, `%q is not a host name. Write hosts = { name = "address" }.`, name)
		}
		for _, address := range splitAddresses(hosts[name]) {
			if _, err := ParseIP(address); err != nil && address != HostGateway {
				problems.Add(FieldHosts, "%s: %v, or %q.", name, err, HostGateway)
			}
		}
	}
}
