package docker

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/versions"

	"terraform-provider-workload/core"
)

// macsLabel tells the addresses that were asked for from those that the engine made up.
const macsLabel = core.ReservedLabelPrefix + "macs"

// endpointMACs is the API version from which each network has a MAC address of its own.
const endpointMACs = "1.44"

func noteMACs(labels map[string]string, networks []core.Network) {
	macs := map[string]core.MAC{}
	for _, joined := range networks {
		if joined.MACAddress != "" {
			macs[joined.Name] = joined.MACAddress
		}
	}
	if len(macs) > 0 {
		text, _ := json.Marshal(macs) // Strings always encode.
		labels[macsLabel] = string(text)
	}
}

// toEndpoint keeps what the model lacks from held, which may be nil.
func toEndpoint(w core.Workload, joined core.Network, held *network.EndpointSettings) *network.EndpointSettings {
	endpoint := &network.EndpointSettings{
		Links: core.ValueOf(held).Links, DriverOpts: joined.DriverOptions, GwPriority: joined.Priority, MacAddress: string(joined.MACAddress),
	}
	if joined.Name != network.NetworkBridge {
		endpoint.Aliases = w.AliasesOn(joined)
	}
	if joined.IPv4Address != "" || joined.IPv6Address != "" || len(joined.LinkLocalIPs) > 0 {
		endpoint.IPAMConfig = &network.EndpointIPAMConfig{
			IPv4Address: string(joined.IPv4Address), IPv6Address: string(joined.IPv6Address), LinkLocalIPs: core.Convert[string](joined.LinkLocalIPs),
		}
	}
	return endpoint
}

// setNetworks makes one network the mode, as every engine accepts one at create. The others are connected afterwards.
func (s *containerSpec) setNetworks(w core.Workload) {
	held := s.networks
	s.networks, s.host.NetworkMode = map[string]*network.EndpointSettings{}, container.NetworkMode(w.Networks[0].Name)
	s.config.MacAddress = "" //nolint:staticcheck // Engines before 25 have only this field.
	for _, joined := range w.Networks {
		if !joined.IsSole() {
			s.networks[joined.Name] = toEndpoint(w, joined, held[joined.Name])
		}
		if joined.MACAddress != "" {
			s.host.NetworkMode = container.NetworkMode(joined.Name)
		}
	}
	if s.host.NetworkMode.IsContainer() {
		s.config.ExposedPorts = nil // The engine refuses them there.
	}
}

// placeMACs moves the one address that an older engine can take to where it looks for it.
func (c Containers) placeMACs(ctx context.Context, spec *containerSpec) error {
	version, err := c.APIVersion(ctx)
	if err != nil || versions.GreaterThanOrEqualTo(version, endpointMACs) {
		return err
	}
	for name, endpoint := range spec.networks {
		if name == string(spec.host.NetworkMode) {
			spec.config.MacAddress, endpoint.MacAddress = endpoint.MacAddress, "" //nolint:staticcheck // As above.
		} else if endpoint.MacAddress != "" {
			return c.RequireAPI(ctx, endpointMACs, "network.mac_address")
		}
	}
	return nil
}

func (s containerSpec) firstNetwork() *network.NetworkingConfig {
	name := string(s.host.NetworkMode)
	if endpoint, joined := s.networks[name]; joined {
		return &network.NetworkingConfig{EndpointsConfig: map[string]*network.EndpointSettings{name: endpoint}}
	}
	return nil
}

func (c Containers) connectOthers(ctx context.Context, id string, spec containerSpec) error {
	for _, name := range slices.Sorted(maps.Keys(spec.networks)) {
		if name != string(spec.host.NetworkMode) {
			if err := c.connect(ctx, id, name, spec.networks[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Containers) connect(ctx context.Context, id, name string, endpoint *network.EndpointSettings) error {
	err := c.change(ctx, id, func(ctx context.Context) error { return c.API.NetworkConnect(ctx, name, id, endpoint) },
		func(now container.InspectResponse) bool { return hasJoined(now, name) })
	if err != nil {
		return fmt.Errorf("it could not join the network %s: %w", name, err)
	}
	return nil
}

func (c Containers) disconnect(ctx context.Context, id, name string, force bool) error {
	return c.change(ctx, id, func(ctx context.Context) error { return c.API.NetworkDisconnect(ctx, name, id, force) },
		func(now container.InspectResponse) bool { return !hasJoined(now, name) })
}

// hasJoined takes a network's name or ID.
func hasJoined(held container.InspectResponse, reference string) bool {
	for name, endpoint := range held.NetworkSettings.Networks {
		if name == reference || isIDOf(core.ValueOf(endpoint).NetworkID, reference) {
			return true
		}
	}
	return false
}

// rewire moves a container, running or not, to w's networks. An endpoint cannot be edited, only left and joined again.
func (c Containers) rewire(ctx context.Context, id string, w core.Workload) error {
	held, err := c.inspect(ctx, id)
	if err != nil {
		return err
	}
	leave, join := w.NetworksToExchange(joinedNetworks(held))
	for _, left := range leave {
		if err := c.disconnect(ctx, id, left.Name, false); err != nil {
			return err
		}
	}
	for _, joined := range join {
		if err := c.connect(ctx, id, joined.Name, toEndpoint(w, joined, held.NetworkSettings.Networks[joined.Name])); err != nil {
			return err
		}
	}
	return nil
}

// joinedNetworks reads the endpoints and not the mode, which goes on naming a network that the container has left.
func joinedNetworks(held container.InspectResponse) (networks []core.Network) {
	mode := held.HostConfig.NetworkMode
	if sole := (core.Network{Name: string(mode)}); sole.IsSole() {
		return []core.Network{sole}
	}
	var macs map[string]core.MAC
	_ = json.Unmarshal([]byte(held.Config.Labels[macsLabel]), &macs) // No note, or a damaged one, names nothing.
	for name, endpoint := range held.NetworkSettings.Networks {
		settings := core.ValueOf(endpoint)
		addresses := core.ValueOf(settings.IPAMConfig)
		joined := core.Network{
			Name: name, Priority: settings.GwPriority, DriverOptions: settings.DriverOpts, MACAddress: macs[name],
			IPv4Address: core.IP(addresses.IPv4Address), IPv6Address: core.IP(addresses.IPv6Address), LinkLocalIPs: core.Convert[core.IP](addresses.LinkLocalIPs),
		}
		joined.Aliases = givenAliases(settings.Aliases, held)
		for reference, mac := range macs {
			if objectID.MatchString(reference) && strings.HasPrefix(settings.NetworkID, reference) {
				joined.MACAddress = mac
			}
		}
		if mac := held.Config.MacAddress; mac != "" && macs == nil && (name == mode.NetworkName() || len(held.NetworkSettings.Networks) == 1) { //nolint:staticcheck // As above.
			joined.MACAddress = core.MAC(mac)
		}
		networks = append(networks, joined)
	}
	return networks
}

// givenAliases leaves out the name that a swap adds, and what the engine appends
// before API 1.45: the short ID and then, from version 23, the host name.
func givenAliases(aliases []string, held container.InspectResponse) []string {
	if last := len(aliases) - 1; last > 0 && aliases[last] == held.Config.Hostname && aliases[last-1] == shortID(held.ID) {
		aliases = aliases[:last]
	}
	return slices.DeleteFunc(slices.Clone(aliases), func(alias string) bool { return alias == shortID(held.ID) || alias == nameOf(held) })
}

// answerTo lets the new container of a swap be found by the name that it does not have yet.
func (s containerSpec) answerTo(name string) {
	for joined, endpoint := range s.networks {
		if joined != network.NetworkBridge {
			endpoint.Aliases = append(slices.Clone(endpoint.Aliases), name)
		}
	}
}

// identifyNetworks fills in the IDs that the engine records only at a container's first start.
func (c Containers) identifyNetworks(ctx context.Context, held container.InspectResponse) error {
	for name, endpoint := range held.NetworkSettings.Networks {
		if endpoint == nil || endpoint.NetworkID != "" || !container.NetworkMode(name).IsUserDefined() {
			continue
		}
		found, err := c.API.NetworkInspect(ctx, name, network.InspectOptions{})
		if endpoint.NetworkID = found.ID; err != nil && !errdefs.IsNotFound(err) {
			return c.Classify(err)
		}
	}
	return nil
}

// rejoin connects a stopped container again by name, as it still knows a network that was made anew by the old ID.
func (c Containers) rejoin(ctx context.Context, held container.InspectResponse) error {
	for _, joined := range joinedNetworks(held) {
		if err := c.disconnect(ctx, held.ID, joined.Name, true); err != nil {
			return err
		}
		if err := c.connect(ctx, held.ID, joined.Name, toEndpoint(core.Workload{}, joined, held.NetworkSettings.Networks[joined.Name])); err != nil {
			return err
		}
	}
	return nil
}

func observeNetworks(o *core.Observed, held container.InspectResponse) {
	o.Workload.Networks, o.Addresses, o.NetworkIDs = joinedNetworks(held), map[string][]string{}, map[string]string{}
	if len(o.Workload.Networks) == 0 {
		o.Workload.Networks = []core.Network{{Name: network.NetworkNone}}
	}
	for name, endpoint := range held.NetworkSettings.Networks {
		settings := core.ValueOf(endpoint)
		o.NetworkIDs[name] = settings.NetworkID
		o.Addresses[name] = slices.DeleteFunc([]string{settings.IPAddress, settings.GlobalIPv6Address}, func(address string) bool { return address == "" })
	}
}
