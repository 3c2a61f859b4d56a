package docker

import (
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strconv"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"terraform-provider-workload/core"
)

// noEntrypoint is how a configuration clears the image's entrypoint. The engine reads it back as null.
var noEntrypoint = []string{""}

// observeContainer translates an inspected container. image is nil when the image is gone.
func observeContainer(held container.InspectResponse, image *container.Config, engineHost string) *core.Observed {
	config, host := held.Config, held.HostConfig
	id := idOf(nameOf(held), config.Labels[namespaceLabel])
	o := &core.Observed{
		Workload: core.Workload{
			Name: id.Name, Namespace: id.Namespace, Image: core.Image(config.Image),
			Entrypoint: entrypointOf(config), Command: config.Cmd,
			Env: fromEnv(config.Env), Labels: core.UserLabels(config.Labels),
			Replicas:  core.Some(1),
			Health:    fromHealthConfig(config.Healthcheck),
			Resources: fromLimits(host.Resources),
			Restart:   fromRestartPolicy(host.RestartPolicy),
		},
		Stopped:   !isUp(held.State),
		Exclusive: isExclusive(held),
		Revision:  shortID(held.ID),
	}
	if image != nil {
		o.Inherited = inheritedBy(config, image)
	} else {
		o.MaybeInherited = []core.Field{core.FieldEntrypoint, core.FieldCommand, core.FieldEnv, core.FieldLabels, core.FieldHealth}
	}
	observePorts(o, host.PortBindings, core.NotedPorts(config.Labels))
	if host.AutoRemove {
		o.Unsupported = append(o.Unsupported, "AutoRemove (--rm), which would delete the container and its anonymous volumes when an update stops it")
	}
	if isUp(held.State) {
		o.Listeners = containerListeners(held.NetworkSettings.Ports, engineHost)
	}
	return o
}

func shortID(id string) string { return fmt.Sprintf("%.12s", id) }

func isUp(state *container.State) bool { return state.Running && !state.Paused }

func entrypointOf(config *container.Config) []string {
	if len(config.Entrypoint) == 0 {
		return noEntrypoint
	}
	return config.Entrypoint
}

// inheritedBy returns the container's values that its image would supply anyway.
func inheritedBy(config, image *container.Config) (inherited core.Workload) {
	inherited.Env = commonEntries(fromEnv(config.Env), fromEnv(image.Env))
	inherited.Labels = commonEntries(config.Labels, image.Labels)
	// An image's command is dropped only by setting an entrypoint, even the image's own.
	droppedCommand := len(config.Cmd) == 0 && len(image.Cmd) > 0
	if slices.Equal(config.Entrypoint, image.Entrypoint) && !droppedCommand {
		inherited.Entrypoint = entrypointOf(config)
		if slices.Equal(config.Cmd, image.Cmd) {
			inherited.Command = config.Cmd
		}
	}
	if reflect.DeepEqual(config.Healthcheck, image.Healthcheck) {
		inherited.Health = fromHealthConfig(config.Healthcheck)
	}
	return inherited
}

func commonEntries(own, image map[string]string) map[string]string {
	common := maps.Clone(image)
	maps.DeleteFunc(common, func(key, value string) bool { return own[key] != value })
	return common
}

func fromLimits(limits container.Resources) core.Resources {
	resources := core.Resources{
		CPUs:           core.CPUsIn(limits.NanoCPUs, nanoCPUsPerCore),
		CPUsReserved:   core.CPUsIn(limits.CPUShares, sharesPerCore),
		Memory:         core.Size(limits.Memory),
		MemoryReserved: core.Size(limits.MemoryReservation),
	}
	if limits.CPUQuota > 0 {
		resources.CPUs = core.CPUsIn(limits.CPUQuota, cpuPeriod(limits))
	}
	return resources
}

func fromRestartPolicy(policy container.RestartPolicy) core.RestartPolicy {
	return core.RestartPolicy{Condition: core.KeyOf(restartModes, policy.Name, core.RestartNever), Attempts: core.Some(policy.MaximumRetryCount)}
}

// observePorts reads the bindings that were asked for: those in force vanish when the container stops.
func observePorts(o *core.Observed, requested nat.PortMap, noted []core.Port) {
	var ports []core.Port
	for port, bindings := range requested {
		for _, binding := range bindings {
			var host core.PortRange
			if binding.HostPort != "" {
				host, _ = core.ParsePortRange(binding.HostPort) // The engine has checked it.
			}
			if host.First != host.Last {
				o.Unsupported = append(o.Unsupported, fmt.Sprintf("port %s is published on any one of the host ports %s", port, host))
				host = core.PortRange{}
			}
			ports = append(ports, core.Port{Container: core.OnePort(port.Int()), Host: host, HostIP: core.IP(binding.HostIP), Protocol: core.Protocol(port.Proto())})
		}
	}
	o.Workload.Ports = core.NamePorts(append(ports, core.UnpublishedPorts(noted)...), noted)
}

func containerListeners(bound nat.PortMap, engineHost string) (listeners []core.Listener) {
	for port, bindings := range bound {
		// A port on every address is listed for IPv4 and again for IPv6. Once is enough.
		onIPv4 := slices.ContainsFunc(bindings, func(b nat.PortBinding) bool { return b.HostIP == "0.0.0.0" })
		for _, binding := range bindings {
			number, err := strconv.Atoi(binding.HostPort)
			if err != nil {
				continue
			}
			listener := core.Listener{Container: port.Int(), Protocol: core.Protocol(port.Proto()), BoundIP: core.IP(binding.HostIP), Host: binding.HostIP, Port: number}
			if address, err := netip.ParseAddr(binding.HostIP); err != nil || address.IsUnspecified() {
				listener.Host, listener.Spare = engineHost, address.Is6() && onIPv4
				if address.Is6() && engineHost == "127.0.0.1" {
					listener.Host = "::1"
				}
			}
			listeners = append(listeners, listener)
		}
	}
	return listeners
}

// isExclusive reports whether a second container could not safely run beside this one.
func isExclusive(held container.InspectResponse) bool {
	writable := func(m container.MountPoint) bool { return m.RW && m.Type != mount.TypeTmpfs }
	fixedAddress := func(e *network.EndpointSettings) bool {
		return e != nil && e.IPAMConfig != nil && (e.IPAMConfig.IPv4Address != "" || e.IPAMConfig.IPv6Address != "")
	}
	mode := held.HostConfig.NetworkMode
	return mode.IsHost() || mode.IsContainer() || len(held.HostConfig.Devices) > 0 ||
		slices.ContainsFunc(held.Mounts, writable) ||
		slices.ContainsFunc(slices.Collect(maps.Values(held.NetworkSettings.Networks)), fixedAddress)
}
