package docker

import (
	"fmt"
	"net/netip"
	"reflect"
	"regexp"
	"slices"

	"terraform-provider-workload/core"
)

// Network is a Docker network.
type Network struct {
	ID            string            `field:"id,computed" doc:"The network's name, which is also its import ID."`
	Name          string            `field:"name,required" doc:"The network's name."`
	Driver        string            `field:"driver" doc:"The driver, such as bridge (the default), overlay or macvlan."`
	Options       map[string]string `field:"options" doc:"The driver's options."`
	Labels        map[string]string `field:"labels" doc:"The network's labels."`
	IPv6          bool              `field:"ipv6" doc:"Whether containers get IPv6 addresses too. An IPv6 subnet needs it."`
	Internal      bool              `field:"internal" doc:"Whether the network has no route out."`
	Attachable    bool              `field:"attachable" doc:"Whether plain containers may join an overlay network."`
	Ingress       bool              `field:"ingress" doc:"Whether this overlay network is the Swarm's routing mesh."`
	IPAMDriver    string            `field:"ipam_driver" doc:"The driver that assigns addresses. Unset, it is the built-in one."`
	IPAMOptions   map[string]string `field:"ipam_options" doc:"That driver's options."`
	Pools         []AddressPool     `field:"ipam,unordered" doc:"A subnet to assign addresses from. With none, the engine picks one."`
	KeepOnDestroy bool              `field:"keep_on_destroy"`
	Timeouts      core.Timeouts     `field:"timeouts"`

	EngineID string   `field:"engine_id,computed" doc:"The ID that the engine gave the network."`
	Scope    string   `field:"scope,computed" doc:"Where the network exists: local or swarm."`
	Subnets  []string `field:"subnets,computed" doc:"The subnets in use, IPv4 first, whoever chose them."`
	Gateways []string `field:"gateways,computed" doc:"The gateway of each of the subnets, or an empty string where the engine does not tell."`
}

// AddressPool is one subnet of a network.
type AddressPool struct {
	Subnet   Subnet             `field:"subnet,required" doc:"The subnet, such as 10.5.0.0/24 or fd00:5::/64."`
	Range    Subnet             `field:"ip_range" doc:"The part of the subnet that containers get addresses from."`
	Gateway  core.IP            `field:"gateway" doc:"The gateway's address. Unset, the engine picks one."`
	Reserved map[string]core.IP `field:"aux_addresses" doc:"Addresses to keep from containers, each under a name."`
}

// Normalize implements core.Normalizer.
func (p *AddressPool) Normalize() {
	if p.Gateway == p.usualGateway() {
		p.Gateway = ""
	}
	if len(p.Reserved) > 0 {
		reserved := make(map[string]core.IP, len(p.Reserved))
		for name, address := range p.Reserved {
			address.Normalize()
			reserved[name] = address
		}
		p.Reserved = reserved
	}
}

// usualGateway is the one that the engine picks, where that can be told.
func (p AddressPool) usualGateway() core.IP {
	if p.Range != "" || !p.Subnet.prefix().IsValid() {
		return ""
	}
	return core.IP(p.Subnet.prefix().Addr().Next().String())
}

// Subnet is a range of addresses in CIDR notation.
type Subnet string

// ParseText implements the grammar of an attribute.
func (s *Subnet) ParseText(text string) error {
	if *s = Subnet(text); text != "" && !s.prefix().IsValid() {
		return fmt.Errorf(`%q is not a subnet; write one such as "10.5.0.0/24" or "fd00:5::/64"`, text)
	}
	s.Normalize()
	return nil
}

func (s Subnet) String() string { return string(s) }

// Normalize implements core.Normalizer.
func (s *Subnet) Normalize() {
	if prefix := s.prefix(); prefix.IsValid() {
		*s = Subnet(prefix.String())
	}
}

// prefix is not valid for a subnet that is unset or does not parse.
func (s Subnet) prefix() netip.Prefix {
	prefix, _ := netip.ParsePrefix(string(s))
	return prefix.Masked()
}

const overlayDriver = "overlay"

// NetworkKind describes a network, which the engine cannot change once it is made.
func NetworkKind() *core.ObjectKind[Network] {
	return &core.ObjectKind[Network]{
		Noun:     "Docker network",
		Names:    core.NameRule{Pattern: regexp.MustCompile(`^[a-zA-Z0-9_][a-zA-Z0-9_.-]*$`), Description: `letters, digits, "_", "." and "-", not starting with "." or "-"`},
		Defaults: Network{Driver: "bridge", IPAMDriver: "default"},
		Check:    checkNetworkObject,
		Seen: func(live, last Network) Network {
			if live.EngineID != last.EngineID {
				return live
			}
			// It is the same network, so whatever differs was filled in by the engine.
			last.Scope, last.Subnets, last.Gateways = live.Scope, live.Subnets, live.Gateways
			return last
		},
		Needless: func(prior, want Network, changed core.Field) bool {
			return changed == "ipam" && spellsOutPools(prior, want)
		},
	}
}

// spellsOutPools reports whether want only adds the subnets that the engine had picked.
func spellsOutPools(prior, want Network) bool {
	written := slices.DeleteFunc(slices.Clone(want.Pools), func(p AddressPool) bool {
		wasWritten := slices.ContainsFunc(prior.Pools, func(before AddressPool) bool { return before.Subnet == p.Subnet })
		return !wasWritten && slices.Contains(prior.Subnets, string(p.Subnet)) && reflect.DeepEqual(p, AddressPool{Subnet: p.Subnet})
	})
	return slices.EqualFunc(written, prior.Pools, func(a, b AddressPool) bool { return reflect.DeepEqual(a, b) })
}

// IsEngineNetwork reports whether every engine has a network of this name, which no resource can manage.
func IsEngineNetwork(name string) bool {
	return slices.Contains([]string{"bridge", "host", "none", "default"}, name)
}

func checkNetworkObject(n Network, unknown core.Unknowns) (problems core.Problems) {
	core.ValidateLabels(n.Labels, &problems)
	if IsEngineNetwork(n.Name) {
		problems.Add(core.FieldName, "%q is one of the engine's own networks. Use it by name, or read it with the workload_docker_network data source.", n.Name)
	}
	if n.Ingress && n.Driver != overlayDriver && !unknown.Has("driver") {
		problems.Add("ingress", `Only an overlay network can be the routing mesh. Set driver = "overlay".`)
	}
	if n.Ingress && n.Attachable {
		problems.Add("attachable", "The routing mesh cannot be attachable. Set only one of ingress and attachable.")
	}
	for i, pool := range n.Pools {
		subnet := pool.Subnet.prefix()
		if !subnet.IsValid() {
			if !unknown.Has("ipam.subnet") {
				problems.AddAt("ipam.subnet", i, "The subnet is empty. Set one, or leave the block out for the engine to pick.")
			}
			continue
		}
		if subnet.Addr().Is6() && !n.IPv6 && !unknown.Has("ipv6") {
			problems.AddAt("ipam.subnet", i, "%s would go unused. Set ipv6 = true.", subnet)
		}
		if slices.ContainsFunc(n.Pools[:i], func(earlier AddressPool) bool { return earlier.Subnet.prefix().Overlaps(subnet) }) {
			problems.AddAt("ipam.subnet", i, "%s overlaps the subnet of an earlier ipam block. Change or remove one of them.", subnet)
		}
		checkInsideSubnet(pool, i, &problems)
	}
	return problems
}

func checkInsideSubnet(pool AddressPool, index int, problems *core.Problems) {
	const outside = "%s is outside the subnet %s. Choose one inside it."
	subnet := pool.Subnet.prefix()
	if part := pool.Range.prefix(); part.IsValid() && (!subnet.Contains(part.Addr()) || part.Bits() < subnet.Bits()) {
		problems.AddAt("ipam.ip_range", index, outside, part, subnet)
	}
	check := func(field core.Field, ip core.IP) {
		if address, err := netip.ParseAddr(string(ip)); err == nil && !subnet.Contains(address) {
			problems.AddAt(field, index, outside, ip, subnet)
		}
	}
	check("ipam.gateway", pool.Gateway)
	for _, address := range pool.Reserved {
		check("ipam.aux_addresses", address)
	}
}
