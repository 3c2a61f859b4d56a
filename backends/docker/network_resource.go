package docker

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// Networks manages an engine's networks.
type Networks struct{ *Engine }

func (n Networks) list(ctx context.Context, by, value string, keep func(network.Summary) bool) ([]network.Summary, error) {
	listed, err := n.API.NetworkList(ctx, network.ListOptions{Filters: filters.NewArgs(filters.Arg(by, value))})
	return slices.DeleteFunc(listed, func(held network.Summary) bool { return !keep(held) }), n.Classify(err)
}

func (n Networks) named(ctx context.Context, name string) ([]network.Summary, error) {
	return n.list(ctx, "name", name, func(held network.Summary) bool { return held.Name == name })
}

func (n Networks) withID(ctx context.Context, id string) ([]network.Summary, error) {
	return n.list(ctx, "id", id, func(held network.Summary) bool { return isIDOf(held.ID, id) })
}

// Read implements core.ObjectBackend.
func (n Networks) Read(ctx context.Context, id core.ID) (core.ObservedObject[Network], error) {
	found, err := n.named(ctx, id.Name)
	if err == nil && len(found) == 0 {
		found, err = n.withID(ctx, id.Name)
	}
	if err != nil || len(found) == 0 {
		return core.ObservedObject[Network]{}, cmp.Or(err, core.ErrNotFound)
	}
	// Old engines let others reuse a name. Create never does, so the first one is ours.
	return observeNetworkObject(slices.MinFunc(found, func(a, b network.Summary) int { return a.Created.Compare(b.Created) })), nil
}

// engineOptions are those that the engine adds by itself.
var engineOptions = []string{"com.docker.network.driver.overlay.vxlanid_list", "com.docker.network.enable_ipv4", "com.docker.network.enable_ipv6"}

func observeNetworkObject(held network.Summary) (o core.ObservedObject[Network]) {
	o.Object = Network{
		Name: held.Name, Driver: held.Driver, Options: held.Options, Labels: core.UserLabels(held.Labels),
		IPv6: held.EnableIPv6, Internal: held.Internal, Attachable: held.Attachable, Ingress: held.Ingress,
		IPAMDriver: held.IPAM.Driver, IPAMOptions: held.IPAM.Options, EngineID: held.ID, Scope: held.Scope,
	}
	o.Inherited.Options = map[string]string{}
	for _, key := range engineOptions {
		o.Inherited.Options[key] = held.Options[key]
	}
	slices.SortFunc(held.IPAM.Config, func(a, b network.IPAMConfig) int {
		return Subnet(a.Subnet).prefix().Addr().Compare(Subnet(b.Subnet).prefix().Addr())
	})
	for _, config := range held.IPAM.Config {
		// Old engines give an IPv6 gateway its prefix length.
		gateway, _, _ := strings.Cut(config.Gateway, "/")
		pool := AddressPool{Subnet(config.Subnet), Subnet(config.IPRange), core.IP(gateway), map[string]core.IP{}}
		pool.Subnet.Normalize()
		pool.Gateway.Normalize()
		for name, address := range config.AuxAddress {
			pool.Reserved[name] = core.IP(address)
		}
		o.Object.Pools = append(o.Object.Pools, pool)
		o.Object.Subnets = append(o.Object.Subnets, string(pool.Subnet))
		o.Object.Gateways = append(o.Object.Gateways, string(cmp.Or(pool.Gateway, pool.usualGateway())))
		if looksPicked(pool, held.Scope) {
			o.Inherited.Pools = append(o.Inherited.Pools, pool)
		}
	}
	if held.ConfigOnly || held.ConfigFrom.Network != "" {
		o.Unsupported = append(o.Unsupported, "--config-only or --config-from")
	}
	return o
}

// looksPicked reports whether a pool is one of those that an engine hands out by default. It keeps no record of who chose.
func looksPicked(pool AddressPool, scope string) bool {
	subnet := pool.Subnet.prefix()
	from := func(base string, bits int) bool {
		return subnet.Bits() == bits && netip.MustParsePrefix(base).Contains(subnet.Addr())
	}
	if pool.Gateway == "" || pool.Gateway != pool.usualGateway() || len(pool.Reserved) > 0 {
		return false
	}
	if scope == "swarm" {
		return from("10.0.0.0/16", 24)
	}
	return from("172.16.0.0/12", 16) || from("192.168.0.0/16", 20)
}

// Create implements core.ObjectBackend.
func (n Networks) Create(ctx context.Context, want Network) error {
	// The client asks old engines to refuse a duplicate, but they look only among networks of the same scope.
	if taken, err := n.named(ctx, want.Name); err != nil || len(taken) > 0 {
		return cmp.Or(err, core.ErrExists)
	}
	options := network.CreateOptions{
		Driver: want.Driver, Options: want.Options, Labels: withWriteMark(want.Labels),
		EnableIPv6: &want.IPv6, Internal: want.Internal, Attachable: want.Attachable, Ingress: want.Ingress,
		IPAM: &network.IPAM{Driver: want.IPAMDriver, Options: want.IPAMOptions},
	}
	for _, pool := range want.Pools {
		config := network.IPAMConfig{Subnet: string(pool.Subnet), IPRange: string(pool.Range), Gateway: string(pool.Gateway), AuxAddress: map[string]string{}}
		for name, address := range pool.Reserved {
			config.AuxAddress[name] = string(address)
		}
		options.IPAM.Config = append(options.IPAM.Config, config)
	}
	var created network.CreateResponse
	err := n.WriteOnce(ctx, func(ctx context.Context) (err error) {
		created, err = n.API.NetworkCreate(ctx, want.Name, options)
		switch {
		case errdefs.IsConflict(err) && strings.Contains(err.Error(), "name "+want.Name+" already exists"):
			return core.Classify(core.ErrExists, err)
		case errdefs.IsPermissionDenied(err) && strings.Contains(err.Error(), "overlaps"):
			// The engine says this with a 403, which has nothing to do with credentials.
			return errors.New("a subnet overlaps that of another network; choose a different ipam.subnet")
		}
		return n.Classify(err)
	}, func(ctx context.Context) (bool, error) {
		own, err := n.list(ctx, "name", want.Name, func(held network.Summary) bool { return sameWrite(held.Labels, options.Labels) })
		if len(own) > 0 {
			created.ID = own[0].ID
		}
		return len(own) > 0, err
	})
	if err != nil {
		return err
	}
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	if err := n.awaitAllocation(ctx, created.ID); err != nil {
		return errors.Join(err, n.Classify(n.API.NetworkRemove(ctx, created.ID)))
	}
	return nil
}

// awaitAllocation waits for Swarm, which accepts a network first and gives it a driver and addresses later, or never.
func (n Networks) awaitAllocation(ctx context.Context, id string) error {
	const patience = 15 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the Swarm gave it no addresses; check that no other overlay network has an overlapping subnet"))
	defer cancel()
	return core.Poll(ctx, func() (bool, error) {
		found, err := n.withID(ctx, id)
		return len(found) > 0 && found[0].Driver != "", err
	})
}

// Update implements core.ObjectBackend. Every change that concerns the engine is a replacement.
func (Networks) Update(context.Context, Network, Network, core.Changes) error {
	return errors.ErrUnsupported
}

// Delete implements core.ObjectBackend.
func (n Networks) Delete(ctx context.Context, last Network) error {
	id := cmp.Or(last.EngineID, last.Name)
	err := n.removeUnused(ctx, func() ([]string, error) { return n.users(ctx, last) }, func() error { return n.API.NetworkRemove(ctx, id) })
	if err != nil {
		return err
	}
	// A node drops its part of an overlay network a little later, and until then the name is taken.
	return core.Poll(ctx, func() (bool, error) {
		left, err := n.withID(ctx, id)
		return len(left) == 0, err
	})
}

// users includes stopped containers, which the engine would leave unable to start.
func (n Networks) users(ctx context.Context, last Network) (names []string, err error) {
	containers, err := n.API.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("network", last.Name), filters.Arg("network", last.EngineID))})
	if err != nil {
		return nil, n.Classify(err)
	}
	for _, c := range containers {
		for name, endpoint := range core.ValueOf(c.NetworkSettings).Networks {
			// A container that has never run knows its networks only by name.
			id := core.ValueOf(endpoint).NetworkID
			if serviceOfTask(c) == "" && (id == last.EngineID || id == "" && name == last.Name) {
				names = append(names, containerAsUser(c))
			}
		}
	}
	services, err := n.allServices(ctx)
	for _, service := range services {
		if slices.ContainsFunc(service.Spec.TaskTemplate.Networks, func(a swarm.NetworkAttachmentConfig) bool { return a.Target == last.EngineID }) ||
			slices.ContainsFunc(service.Endpoint.VirtualIPs, func(ip swarm.EndpointVirtualIP) bool { return ip.NetworkID == last.EngineID }) {
			names = append(names, "service "+service.Spec.Name)
		}
	}
	return names, err
}
