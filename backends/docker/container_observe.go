package docker

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/go-connections/nat"

	"terraform-provider-workload/core"
)

// noEntrypoint is how a configuration clears the image's entrypoint. The engine reads it back as null.
var noEntrypoint = []string{""}

// observeContainer translates an inspected container, apart from its files and what it inherits.
func observeContainer(held container.InspectResponse, engineHost string) *core.Observed {
	config, host := held.Config, held.HostConfig
	id := idOf(nameOf(held), config.Labels[namespaceLabel])
	o := &core.Observed{
		Workload: core.Workload{
			Name: id.Name, Namespace: id.Namespace, Image: core.Image(config.Image),
			Entrypoint: entrypointOf(config), Command: config.Cmd,
			User: config.User, WorkingDir: core.Path(config.WorkingDir), Hostname: config.Hostname,
			Env: fromEnv(config.Env), Labels: core.UserLabels(config.Labels), Hosts: fromExtraHosts(host.ExtraHosts),
			Mode: core.Mode(config.Labels[modeLabel]), Replicas: core.Some(1),
			Health:    fromHealthConfig(config.Healthcheck),
			Mounts:    containerMounts(host),
			Resources: fromLimits(host.Resources),
			Restart:   fromRestartPolicy(host.RestartPolicy),
			Stop:      core.Stop{Signal: core.Signal(config.StopSignal)},
			Security: core.Security{
				Privileged: host.Privileged, ReadOnly: host.ReadonlyRootfs,
				CapAdd: core.Convert[core.Capability](host.CapAdd), CapDrop: core.Convert[core.Capability](host.CapDrop),
			},
			DNS:      core.DNS{Servers: core.Convert[core.IP](host.DNS), Search: host.DNSSearch, Options: host.DNSOptions},
			Logging:  core.Logging{Driver: host.LogConfig.Type, Options: host.LogConfig.Config},
			Settings: fromDockerBlock(config, host),
		},
		SecretNames: core.NotedSecrets(config.Labels),
		MoveMark:    core.NotedMove(config.Labels),
		HoldsData:   hasWritableMount(held),
		Stopped:     !isUp(held.State),
		Exclusive:   isExclusive(held),
		Revision:    shortID(held.ID),
	}
	if o.Workload.Mode.IsJob() {
		o.Stopped, o.Completed = held.State.Status == container.StateCreated, hasSucceeded(held.State)
	}
	// A negative timeout, to wait for ever, is kept but not shown.
	if timeout := config.StopTimeout; timeout != nil && *timeout >= 0 {
		o.Workload.Stop.Timeout = core.Some(time.Duration(*timeout) * time.Second)
	}
	observePorts(o, host.PortBindings, core.NotedPorts(config.Labels))
	observeNetworks(o, held)
	if o.Workload.SoleNetwork() != "" {
		// The engine stores bindings there, but never makes them.
		o.Workload.Ports = core.UnpublishedPorts(o.Workload.Ports)
	}
	if host.AutoRemove {
		o.Unsupported = append(o.Unsupported, "AutoRemove (--rm), which would delete the container and its anonymous volumes when an update stops it")
	}
	if isUp(held.State) {
		o.Listeners = containerListeners(held.NetworkSettings.Ports, engineHost)
	}
	return o
}

func hasSucceeded(state *container.State) bool {
	return state.Status == container.StateExited && state.ExitCode == 0
}

// fromExtraHosts reads "name:address" or "name=address". The address may hold colons of its own.
func fromExtraHosts(lines []string) core.Hosts {
	var entries []core.HostEntry
	for _, line := range lines {
		if at := strings.IndexAny(line, ":="); at > 0 {
			entries = append(entries, core.HostEntry{Name: line[:at], Address: line[at+1:]})
		}
	}
	return core.HostsOf(entries)
}

func shortID(id string) string { return fmt.Sprintf("%.12s", id) }

func isUp(state *container.State) bool { return state.Running && !state.Paused }

func entrypointOf(config *container.Config) []string {
	if len(config.Entrypoint) == 0 {
		return noEntrypoint
	}
	return config.Entrypoint
}

func fromLimits(limits container.Resources) core.Resources {
	return core.Resources{
		CPUs:           core.CPUsIn(limits.NanoCPUs, nanoCPUsPerCore),
		CPUsReserved:   core.CPUsIn(limits.CPUShares, sharesPerCore),
		Memory:         core.Size(limits.Memory),
		MemoryReserved: core.Size(limits.MemoryReservation),
	}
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

// isExclusive reports whether a second container could not safely run beside this one, whatever the next one asks for.
func isExclusive(held container.InspectResponse) bool {
	return len(held.HostConfig.Devices) > 0 || hasWritableMount(held)
}

func hasWritableMount(held container.InspectResponse) bool {
	return slices.ContainsFunc(held.Mounts, func(m container.MountPoint) bool { return m.RW && m.Type != mount.TypeTmpfs })
}
