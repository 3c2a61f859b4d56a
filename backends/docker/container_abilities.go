package docker

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/api/types/network"

	"terraform-provider-workload/core"
)

// ContainerAbilities describes a plain container.
func ContainerAbilities() *core.Abilities {
	a := sharedAbilities("container", core.NameRule{
		Pattern:     regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]*$`),
		Description: `letters, digits, "_", "." and "-", starting with a letter or digit`,
	})
	// To the engine's update call, zero means "leave it as it is".
	a.RemovalRestarts = []core.Field{core.FieldCPUs, core.FieldMemory, core.FieldCPUsReserved, core.FieldMemoryReserved, "docker.cpu_set", "docker.cpu_period", "docker.cpu_quota"}
	for effect, fields := range map[core.Effect][]core.Field{
		core.StateOnly: {core.FieldPortName, core.FieldRollout, "docker.remove_when_done", "docker.remove_volumes"},
		core.Live: slices.Concat(a.RemovalRestarts, []core.Field{core.FieldCondition, core.FieldAttempts, "docker.memory_swap", "docker.pids_limit",
			core.FieldNetwork, "network.ipv4_address", "network.ipv6_address", "network.link_local_ips", "network.gateway_priority", "network.driver_options"}),
		core.Restart: slices.Concat(mountOptions, []core.Field{core.FieldLabels, core.FieldPortHostIP, core.FieldUser, core.FieldWorkingDir, core.FieldHostname,
			core.FieldSecretEnv, core.FieldSecretEnvWO, core.FieldSecretEnvVersion, core.FieldHosts, core.FieldMode, core.FieldTriggers,
			core.FieldMount, "mount.selinux_relabel", core.FieldFile, core.FieldNetworkMode, "network.mac_address",
			core.FieldStop, core.FieldSecurity, "security.privileged", core.FieldDNS, core.FieldLogging, "docker"}),
	} {
		for _, field := range fields {
			a.Effects[field] = effect
		}
	}
	a.Defaults = core.Workload{
		Replicas: core.Some(1),
		Networks: []core.Network{{Name: network.NetworkBridge}},
		Restart:  core.RestartPolicy{Condition: core.RestartUnlessStopped, Attempts: core.Some(0)},
		Stop:     core.Stop{Timeout: core.Some(10 * time.Second)},
		Settings: &ContainerSettings{},
	}
	a.PullPolicies = []core.PullPolicy{core.PullMissing, core.PullAlways, core.PullNever}
	a.Modes = []core.Mode{core.Replicated, core.Job}
	a.MountTypes, a.MaxFileSize, a.ReportsAddresses = mountTypes, core.MaxFileSize, true
	a.Check = checkContainer
	return a
}

func checkContainer(w core.Workload, unknown core.Unknowns) core.Problems {
	problems := checkHealth(w)
	if len(w.ID().Joined(separator)) == 1 && !unknown.Has(core.FieldName, core.FieldNamespace) {
		problems.Add(core.FieldName, "Docker needs a name of at least two characters.")
	}
	if w.Replicas.Value > 1 {
		problems.Add(core.FieldReplicas, "A container takes 0 (stopped) or 1. For more, use workload_docker_service.")
	}
	if w.Replicas == core.Some(0) && w.Mode.IsJob() {
		problems.Add(core.FieldReplicas, "A job cannot be kept stopped. Use count = 0 to leave it out.")
	}
	if w.Restart.Attempts.Value > 0 && w.Restart.Condition != core.RestartOnFailure && !unknown.Has(core.FieldCondition) {
		problems.Add(core.FieldAttempts, `Docker counts attempts only with condition = "on-failure". Set that, or remove attempts.`)
	}
	if w.Rollout.Order == core.StartFirst && w.HasFixedHostPort() {
		problems.Add(core.FieldOrder, `Two containers cannot share a fixed host port, so the new one could never start first. Use "stop-first", or leave host out.`)
	}
	for i, joined := range w.Networks {
		if joined.Name == network.NetworkBridge && (len(joined.Aliases) > 0 || joined.IPv4Address != "" || joined.IPv6Address != "") {
			problems.AddAt(core.FieldNetwork, i, "The default bridge has no aliases or fixed addresses. Join a workload_docker_network instead.")
		}
	}
	if !unknown.Has(core.FieldMount, "docker.tmpfs") {
		checkUploads(w, &problems)
	}
	checkDockerBlock(w, unknown, &problems)
	checkDevices(dockerBlock(w), unknown, &problems)
	return problems
}

var enginePaths = []core.Path{"/etc/resolv.conf", "/etc/hosts", "/etc/hostname", "/dev", "/proc", "/sys"}

// checkUploads refuses a file where the engine cannot write, or writes what the container never sees.
func checkUploads(w core.Workload, problems *core.Problems) {
	mounts := slices.Clone(w.Mounts)
	for target := range dockerBlock(w).Tmpfs {
		mounts = append(mounts, core.Mount{Type: core.TmpfsMount, Target: core.Path(target)})
	}
	for i, file := range w.Files {
		if slices.ContainsFunc(enginePaths, func(own core.Path) bool { return own.Contains(file.Path) }) {
			problems.AddAt("file.path", i, "Docker provides %s itself at each start. Use dns, hosts, hostname or docker.sysctls, or mount a file of the host there.", file.Path)
		}
		innermost := core.Mount{ReadOnly: w.Security.ReadOnly}
		for _, m := range mounts {
			if m.Target.Contains(file.Path) && len(m.Target) > len(innermost.Target) {
				innermost = m
			}
		}
		if file.Path != "" && (innermost.ReadOnly || innermost.Type == core.TmpfsMount) {
			problems.AddAt("file.path", i, "Docker cannot put %s into a tmpfs, a read-only mount or a read-only root. Choose a path in a writable volume, or mount the file from the host.", file.Path)
		}
	}
}

func checkDockerBlock(w core.Workload, unknown core.Unknowns, problems *core.Problems) {
	settings := dockerBlock(w)
	if w.Resources.CPUs != 0 && (settings.CPUQuota != 0 || settings.CPUPeriod != 0) {
		problems.Add(core.FieldCPUs, "docker.cpu_quota and docker.cpu_period are another way to set this cap. Use only one way.")
	}
	if swap := core.Size(settings.MemorySwap); swap != 0 && !unknown.Has(core.FieldMemory) && (w.Resources.Memory == 0 || swap > 0 && swap < w.Resources.Memory) {
		problems.Add("docker.memory_swap", "It counts memory plus swap, so it needs resources.memory, and cannot be less than that.")
	}
	if settings.DisableHealthcheck && len(w.Health) > 0 {
		problems.Add("docker.disable_healthcheck", "The health block already takes the place of the image's check. Remove one of the two.")
	}
	if settings.RemoveWhenDone && !unknown.Has(core.FieldMode) && (!w.Mode.IsJob() || !w.Wait.Or(true)) {
		problems.Add("docker.remove_when_done", `Only a job that apply waits for is ever done. Set mode = "job", and leave wait on.`)
	}
	if settings.PublishAllPorts && w.SoleNetwork() != "" {
		problems.Add("docker.publish_all_ports", "On the network %q no port can be published. Remove it.", w.SoleNetwork())
	}
	for target := range settings.Tmpfs {
		if _, err := core.ParsePath(target); err != nil {
			problems.Add("docker.tmpfs", "%v.", err)
		}
	}
}

func checkDevices(settings ContainerSettings, unknown core.Unknowns, problems *core.Problems) {
	for i, device := range settings.Devices {
		if strings.Trim(device.Permissions, allDevicePermissions) != "" {
			problems.AddAt("docker.device.permissions", i, `%q is not made of r, w and m. Write, for instance, "rw".`, device.Permissions)
		}
	}
	for i, request := range settings.DeviceRequests {
		if request.Count != 0 && len(request.DeviceIDs) > 0 {
			problems.AddAt("docker.device_request", i, "Set only one of count and device_ids.")
		} else if request.IsPlainGPUs() && !unknown.Has("docker.device_request") {
			problems.AddAt("docker.device_request", i, "Write this as gpus = %q in the docker block.", request.Count.String())
		}
	}
	limited := map[core.Path]bool{}
	for i, limit := range settings.DeviceLimits {
		if (limited[limit.Path] || limit == DeviceLimit{Path: limit.Path}) && !unknown.Has("docker.device_limit") {
			problems.AddAt("docker.device_limit", i, "Each device takes one block, with at least one limit in it.")
		}
		limited[limit.Path] = true
	}
}
