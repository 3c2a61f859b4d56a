package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hclgen"
)

// hasDockerObjects reports whether the target's networks can be resources.
func (c *conversion) hasDockerObjects() bool { return c.target == Docker || c.target == Swarm }

func (s *serviceReader) ports() {
	for _, given := range take(&s.service.Ports) {
		port := core.Port{
			Name: take(&given.Name), Container: core.OnePort(int(take(&given.Target))), HostIP: core.IP(take(&given.HostIP)),
			Protocol: core.Protocol(take(&given.Protocol)), Mode: core.PortMode(take(&given.Mode)),
		}
		if host, err := core.ParsePortRange(cmp.Or(take(&given.Published), "0")); err != nil || host.First != host.Last {
			s.Lose(core.FieldPort, "Port %s is published on any free port, as it cannot be given a range to pick from.", port.Container)
		} else {
			port.Host = host
		}
		s.leftOver(given, "ports", core.FieldPort)
		s.Ports = append(s.Ports, port)
	}
	for _, exposed := range take(&s.service.Expose) {
		numbers, protocol, _ := strings.Cut(exposed, "/")
		container, err := core.ParsePortRange(numbers)
		port := core.Port{Container: container, Protocol: core.Protocol(cmp.Or(protocol, string(core.TCP))), Publish: core.Some(false)}
		if err != nil {
			s.Lose(core.FieldPort, "expose is left out: %v.", err)
		} else if !slices.ContainsFunc(s.Ports, func(p core.Port) bool { return p.Container == container && p.Protocol == port.Protocol }) {
			s.Ports = append(s.Ports, port)
		}
	}
	// The parser has spelt out each range and each default.
	s.Ports = s.swarm.Minimal(s.swarm.Canonical(core.Workload{Ports: s.Ports})).Ports
}

func (s *serviceReader) networks() {
	service := &s.service
	s.DNS = core.DNS{Servers: core.Convert[core.IP](take(&service.DNS)), Search: take(&service.DNSSearch), Options: take(&service.DNSOpts)}
	s.Hosts = core.Hosts{}
	for name, addresses := range take(&service.ExtraHosts) {
		s.Hosts[name] = strings.Join(addresses, ",")
	}
	switch mode := s.containerMode(take(&service.NetworkMode)); {
	case mode == "" || mode == "bridge" || mode == "default":
	case strings.HasPrefix(mode, types.ContainerPrefix) && s.target != Docker:
		s.Lose(core.FieldNetwork, "network_mode is left out: a %s cannot share another's network.", s.dialect.Noun)
	default:
		s.Networks = []core.Network{{Name: mode}}
	}

	aliases := s.containerName()
	for _, key := range service.NetworksByPriority() {
		s.join(key, core.ValueOf(service.Networks[key]), aliases)
	}
	if service.Networks = nil; len(s.Networks) > 0 && s.Networks[0].MACAddress == "" {
		s.Networks[0].MACAddress = core.MAC(take(&service.MacAddress))
	}
}

// containerName returns the aliases that keep both the service's name and the container's resolvable.
func (s *serviceReader) containerName() (aliases []string) {
	name := take(&s.service.ContainerName)
	if name != "" && s.target == Docker {
		s.Name, s.Namespace, name = name, "", s.Key
	} else if name != "" {
		s.Lose(core.FieldName, "container_name is left out, as a %s names its own containers.", s.dialect.Noun)
	}
	if name == "" || name == s.Name {
		return nil
	}
	return []string{name}
}

func (s *serviceReader) join(key string, given types.ServiceNetworkConfig, aliases []string) {
	s.used["networks."+key] = true
	declared := s.project.Networks[key]
	if !s.hasDockerObjects() && !bool(declared.External) {
		if key != "default" || len(s.project.Services) > 1 {
			s.Lose(core.FieldNetwork, "The network %s is left out, so other services cannot reach this one by name. Use its endpoints, or service discovery.", key)
		}
		return
	}
	if !s.hasDockerObjects() {
		aliases = append(slices.Clip(aliases), s.Key) // Only Docker and Swarm make the name an alias.
	}
	s.Networks = append(s.Networks, core.Network{
		Name: declared.Name, Aliases: slices.Concat(take(&given.Aliases), aliases), DriverOptions: take(&given.DriverOpts),
		IPv4Address: core.IP(take(&given.Ipv4Address)), IPv6Address: core.IP(take(&given.Ipv6Address)), MACAddress: core.MAC(take(&given.MacAddress)),
		LinkLocalIPs: core.Convert[core.IP](take(&given.LinkLocalIPs)), Priority: take(&given.GatewayPriority),
	})
	s.leftOver(given, "networks."+key, core.FieldNetwork)
}

func (r *composeReader) addNetworks() {
	const overlay = "overlay"
	for _, key := range sortedKeys(r.project.Networks) {
		given := r.project.Networks[key]
		if !r.hasDockerObjects() || bool(given.External) || !r.used["networks."+key] {
			continue
		}
		var losses core.Problems
		network := docker.Network{
			Name: take(&given.Name), Driver: take(&given.Driver), Options: take(&given.DriverOpts), Labels: r.spelledOut(take(&given.Labels)),
			IPv6: core.ValueOf(take(&given.EnableIPv6)), Internal: take(&given.Internal), Attachable: take(&given.Attachable),
			IPAMDriver: take(&given.Ipam.Driver), IPAMOptions: take(&given.Ipam.Options),
		}
		switch {
		case r.target == Swarm && network.Driver == "bridge":
			losses.Add("driver", "bridge became overlay, which services can join.")
			fallthrough
		case r.target == Swarm && network.Driver == "":
			network.Driver = overlay
		case r.target == Docker && network.Driver == overlay:
			losses.Add("driver", "overlay became bridge, which needs no Swarm.")
			network.Driver, network.Attachable = "", false
		}
		for _, pool := range take(&given.Ipam.Config) {
			reserved := map[string]core.IP{}
			for name, address := range pool.AuxiliaryAddresses {
				reserved[name] = core.IP(address)
			}
			if pool.Subnet == "" {
				losses.Add("ipam", "A pool without a subnet is left out.")
				continue
			}
			network.IPv6 = network.IPv6 || strings.Contains(pool.Subnet, ":")
			network.Pools = append(network.Pools, docker.AddressPool{Subnet: docker.Subnet(pool.Subnet), Range: docker.Subnet(pool.IPRange), Gateway: core.IP(pool.Gateway), Reserved: reserved})
		}
		losses = append(losses, untakenLosses(given, "networks."+key, "")...)
		r.refer("network.name", network.Name, addObject(r.conversion, "workload_docker_network", docker.NetworkKind(), network, losses))
	}
}

func addObject[M any](c *conversion, resourceType string, kind *core.ObjectKind[M], object M, losses core.Problems) *hclgen.Resource {
	for _, problem := range kind.Validate(object, nil) {
		losses.Add(problem.Field, "It will not validate until this is put right: %s", problem.Message)
	}
	resource := hclgen.AddObject(&c.file, resourceType, kind, object)
	c.conceal(resource)
	c.note(resource, losses)
	return resource
}
