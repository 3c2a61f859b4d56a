package docker

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"

	"terraform-provider-workload/core"
)

// specOf returns the spec that would create a container like held, so that a
// swap keeps the settings outside the model. What came from the image or the
// engine is taken out, for the next image to supply. image is nil when it is gone.
func specOf(held container.InspectResponse, image *container.Config) containerSpec {
	spec := containerSpec{config: *held.Config, host: *held.HostConfig}
	spec.dropInherited(image)
	for port := range held.HostConfig.PortBindings {
		delete(spec.config.ExposedPorts, port)
	}
	for _, port := range core.NotedPorts(held.Config.Labels) {
		delete(spec.config.ExposedPorts, natPort(port))
	}
	mode := spec.host.NetworkMode
	if spec.config.Hostname == shortID(held.ID) || mode.IsContainer() || mode.IsHost() {
		spec.config.Hostname = ""
	}
	spec.keepVolumes(held.Mounts)
	spec.keepNetworks(held)
	return spec
}

func (s *containerSpec) dropInherited(image *container.Config) {
	s.config.ExposedPorts, s.config.Volumes = maps.Clone(s.config.ExposedPorts), maps.Clone(s.config.Volumes)
	if image == nil {
		return
	}
	for own, inherited := range map[*string]string{&s.config.User: image.User, &s.config.WorkingDir: image.WorkingDir, &s.config.StopSignal: image.StopSignal} {
		if *own == inherited {
			*own = ""
		}
	}
	for port := range image.ExposedPorts {
		delete(s.config.ExposedPorts, port)
	}
	for target := range image.Volumes {
		delete(s.config.Volumes, target)
	}
	if isDisabled(image.Healthcheck) {
		s.config.Healthcheck = nil
	}
}

// keepVolumes names each anonymous volume, so that the next container gets its data instead of an empty one.
func (s *containerSpec) keepVolumes(mounted []container.MountPoint) {
	s.host.Mounts = slices.Clone(s.host.Mounts)
	for _, point := range mounted {
		bound := func(bind string) bool {
			parts := strings.Split(bind, ":")
			return len(parts) > 1 && path.Clean(parts[1]) == point.Destination
		}
		if point.Type != mount.TypeVolume || slices.ContainsFunc(s.host.Binds, bound) {
			continue
		}
		if i := slices.IndexFunc(s.host.Mounts, func(m mount.Mount) bool { return path.Clean(m.Target) == point.Destination }); i >= 0 {
			s.host.Mounts[i].Source = point.Name
			continue
		}
		// A bind of only a path is an anonymous volume too.
		s.host.Binds = slices.DeleteFunc(slices.Clone(s.host.Binds), func(bind string) bool { return path.Clean(bind) == point.Destination })
		s.host.Mounts = append(s.host.Mounts, mount.Mount{Type: mount.TypeVolume, Source: point.Name, Target: point.Destination, ReadOnly: !point.RW})
	}
}

func (s *containerSpec) keepNetworks(held container.InspectResponse) {
	s.networks = map[string]*network.EndpointSettings{}
	mode := s.host.NetworkMode
	for name, endpoint := range held.NetworkSettings.Networks {
		if endpoint == nil {
			continue
		}
		s.networks[name] = &network.EndpointSettings{
			IPAMConfig: endpoint.IPAMConfig, Links: endpoint.Links, DriverOpts: endpoint.DriverOpts, GwPriority: endpoint.GwPriority,
			Aliases: slices.DeleteFunc(slices.Clone(endpoint.Aliases), func(alias string) bool { return alias == shortID(held.ID) }),
		}
		if mode.IsDefault() && name == network.NetworkBridge || mode.IsUserDefined() && objectID.MatchString(string(mode)) && strings.HasPrefix(endpoint.NetworkID, string(mode)) {
			s.host.NetworkMode = container.NetworkMode(name)
		}
	}
	// The mode goes on naming a network that the container has left.
	if others := s.otherNetworks(); s.firstNetwork() == nil && len(others) > 0 {
		s.host.NetworkMode = container.NetworkMode(others[0])
	}
}
