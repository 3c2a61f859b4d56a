package docker

import (
	"maps"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"terraform-provider-workload/core"
)

// Podman speaks Docker's API, but rebuilds an inspect reply from what it runs, not from what it was asked.

// pickedLabel lists the bindings that left the host port to Podman, which reports the port that it picked as if it had been asked for.
const pickedLabel = core.ReservedLabelPrefix + "picked"

// inheritFromPodman adds the values that Podman supplies by default, and the fields where containers.conf can supply others.
func inheritFromPodman(o *core.Observed, settings *ContainerSettings) {
	o.MaybeInherited = slices.Concat(o.MaybeInherited, []core.Field{core.FieldEnv, "security.cap_drop"})
	o.Inherited.Security.CapDrop = []core.Capability{"AUDIT_WRITE", "MKNOD", "NET_RAW"}
	supplied := map[string]string{"container": "podman", "TERM": "xterm", "HOSTNAME": o.Workload.Hostname, "HOME": o.Workload.Env["HOME"]}
	maps.Copy(supplied, o.Inherited.Env)
	o.Inherited.Env = commonEntries(o.Workload.Env, supplied)
	o.Inherited.Logging.Driver = ifEqual(o.Workload.Logging.Driver, "json-file", "journald")
	held := dockerBlock(o.Workload)
	settings.IPCMode, settings.ShmSize = ifEqual(held.IPCMode, "shareable"), ifEqual(held.ShmSize, 65_536_000)
}

// fromPodman recognises a reply by a value that Docker never gives, which saves each plan a request.
func fromPodman(held container.InspectResponse) bool { return held.HostConfig.UTSMode == "private" }

func (s *containerSpec) forPodman() {
	// It takes "bridge" as a mode, but has no network of that name.
	delete(s.networks, network.NetworkBridge)
	var picked []string
	for port, bindings := range s.host.PortBindings {
		if !slices.ContainsFunc(bindings, func(b nat.PortBinding) bool { return b.HostPort != "" }) {
			picked = append(picked, string(port))
		}
	}
	slices.Sort(picked)
	s.config.Labels[pickedLabel] = strings.Join(picked, ",")
}

// asDockerWouldSay rewrites Podman's reply in place.
func asDockerWouldSay(held container.InspectResponse) {
	host, networks := held.HostConfig, held.NetworkSettings.Networks
	for port := range strings.SplitSeq(held.Config.Labels[pickedLabel], ",") {
		for i := range host.PortBindings[nat.Port(port)] {
			host.PortBindings[nat.Port(port)][i].HostPort = ""
		}
	}
	if endpoint, joined := networks["podman"]; joined {
		networks[network.NetworkBridge] = endpoint
		delete(networks, "podman")
	}
	if host.NanoCPUs != 0 {
		host.CPUPeriod, host.CPUQuota = 0, 0
	}
	if host.PidMode == "private" {
		host.PidMode = ""
	}
	if host.Runtime == "oci" {
		host.Runtime = ""
	}
}
