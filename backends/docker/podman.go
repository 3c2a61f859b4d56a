package docker

import (
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"terraform-provider-workload/core"
)

// Podman speaks Docker's API, but rebuilds an inspect reply from what it runs, not from what it was asked.

// pickedLabel lists the bindings that left the host port to Podman, which reports the port that it picked as if it had been asked for.
const pickedLabel = core.ReservedLabelPrefix + "picked"

// podmanFields are those that Podman adds values of its own to.
var podmanFields = []core.Field{core.FieldEnv, "security.cap_drop", "docker.pids_limit"}

func (e *Engine) isPodman(ctx context.Context) (bool, error) {
	return e.podman.get(func() (bool, error) {
		version, err := e.client.ServerVersion(ctx)
		return slices.ContainsFunc(version.Components, func(c types.ComponentVersion) bool { return c.Name == "Podman Engine" }), e.classify(err)
	})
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
