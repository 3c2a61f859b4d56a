package docker

import (
	"maps"
	"slices"

	"github.com/docker/docker/api/types/blkiodev"
	"github.com/docker/docker/api/types/container"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"terraform-provider-workload/core"
)

// setDockerBlock writes the settings that take a new container.
func (s *containerSpec) setDockerBlock(settings ContainerSettings, changes core.Changes) {
	config, host := &s.config, &s.host
	config.Tty, config.OpenStdin, config.Domainname = settings.TTY, settings.StdinOpen, settings.Domainname
	if settings.DisableHealthcheck {
		config.Healthcheck = &container.HealthConfig{Test: []string{"NONE"}}
	}
	if host.Init = nil; settings.Init.Set {
		host.Init = new(settings.Init.Value)
	}
	host.Runtime, host.GroupAdd, host.PublishAllPorts = settings.Runtime, settings.Groups, settings.PublishAllPorts
	host.CgroupParent, host.CgroupnsMode = settings.CgroupParent, container.CgroupnsMode(settings.CgroupnsMode)
	host.IpcMode, host.PidMode, host.UsernsMode = container.IpcMode(settings.IPCMode), container.PidMode(settings.PIDMode), container.UsernsMode(settings.UsernsMode)
	host.SecurityOpt, host.Sysctls, host.ShmSize, host.Ulimits = settings.SecurityOpts, settings.Sysctls, int64(settings.ShmSize), toUlimits(settings.Ulimits)
	host.Tmpfs, host.VolumesFrom, host.StorageOpt = settings.Tmpfs, settings.VolumesFrom, settings.StorageOpts
	// The engine derives these from privileged, and would keep those of the old container.
	if changes.Has("security.privileged") {
		host.MaskedPaths, host.ReadonlyPaths = nil, nil
	}

	host.Devices = nil
	for _, device := range settings.Devices {
		host.Devices = append(host.Devices, container.DeviceMapping{PathOnHost: string(device.Source), PathInContainer: string(device.Target), CgroupPermissions: device.Permissions})
	}
	if changes.Has("docker.gpus", "docker.device_request") {
		host.DeviceRequests = toDeviceRequests(settings)
	}
	for throttles, rate := range deviceRates(&host.Resources) {
		*throttles = nil
		for _, limit := range settings.DeviceLimits {
			if amount := rate.get(limit); amount > 0 {
				*throttles = append(*throttles, &blkiodev.ThrottleDevice{Path: string(limit.Path), Rate: uint64(amount)})
			}
		}
	}
}

func toDeviceRequests(settings ContainerSettings) (converted []container.DeviceRequest) {
	requests := settings.DeviceRequests
	if settings.GPUs != 0 {
		requests = append(slices.Clone(requests), DeviceRequest{Count: settings.GPUs, Capabilities: []string{"gpu"}})
	}
	for _, request := range requests {
		held := container.DeviceRequest{Driver: request.Driver, Count: int(request.Count), DeviceIDs: request.DeviceIDs, Options: request.Options}
		if len(request.Capabilities) > 0 {
			held.Capabilities = [][]string{request.Capabilities}
		}
		converted = append(converted, held)
	}
	return converted
}

type deviceRate struct {
	get func(DeviceLimit) int64
	set func(*DeviceLimit, uint64)
}

// deviceRates pairs each of the engine's four lists with its attribute.
func deviceRates(limits *container.Resources) map[*[]*blkiodev.ThrottleDevice]deviceRate {
	return map[*[]*blkiodev.ThrottleDevice]deviceRate{
		&limits.BlkioDeviceReadBps:   {func(l DeviceLimit) int64 { return int64(l.ReadBPS) }, func(l *DeviceLimit, rate uint64) { l.ReadBPS = core.Size(rate) }},
		&limits.BlkioDeviceWriteBps:  {func(l DeviceLimit) int64 { return int64(l.WriteBPS) }, func(l *DeviceLimit, rate uint64) { l.WriteBPS = core.Size(rate) }},
		&limits.BlkioDeviceReadIOps:  {func(l DeviceLimit) int64 { return int64(l.ReadIOPS) }, func(l *DeviceLimit, rate uint64) { l.ReadIOPS = int(rate) }},
		&limits.BlkioDeviceWriteIOps: {func(l DeviceLimit) int64 { return int64(l.WriteIOPS) }, func(l *DeviceLimit, rate uint64) { l.WriteIOPS = int(rate) }},
	}
}

func (p ImagePlatform) spec() *ocispec.Platform {
	if parts := platformParts.FindStringSubmatch(string(p)); parts != nil {
		return &ocispec.Platform{OS: parts[1], Architecture: parts[2], Variant: parts[3]}
	}
	return nil
}

func fromDockerBlock(config *container.Config, host *container.HostConfig) *ContainerSettings {
	settings := &ContainerSettings{
		Platform: ImagePlatform(config.Labels[platformLabel]), Runtime: host.Runtime,
		TTY: config.Tty, StdinOpen: config.OpenStdin, Domainname: config.Domainname, Groups: host.GroupAdd,
		DisableHealthcheck: isDisabled(config.Healthcheck), PublishAllPorts: host.PublishAllPorts,
		CgroupParent: host.CgroupParent, CgroupnsMode: string(host.CgroupnsMode),
		IPCMode: string(host.IpcMode), PIDMode: string(host.PidMode), UsernsMode: string(host.UsernsMode),
		SecurityOpts: host.SecurityOpt, Sysctls: host.Sysctls,
		CPUSet: host.CpusetCpus, CPUPeriod: int(host.CPUPeriod), CPUQuota: int(max(host.CPUQuota, 0)),
		MemorySwap: SwapLimit(host.MemorySwap), PidsLimit: int(max(core.ValueOf(host.PidsLimit), 0)),
		ShmSize: core.Size(host.ShmSize), Ulimits: fromUlimits(host.Ulimits),
		DeviceLimits: fromThrottles(host.Resources),
		Tmpfs:        host.Tmpfs, VolumesFrom: host.VolumesFrom, StorageOpts: host.StorageOpt,
	}
	if host.Init != nil {
		settings.Init = core.Some(*host.Init)
	}
	for _, device := range host.Devices {
		settings.Devices = append(settings.Devices, Device{core.Path(device.PathOnHost), core.Path(device.PathInContainer), device.CgroupPermissions})
	}
	for _, held := range host.DeviceRequests {
		request := DeviceRequest{Driver: held.Driver, Count: Count(held.Count), DeviceIDs: held.DeviceIDs, Options: held.Options}
		// Several lists are alternatives, which only the bare API can ask for. They are kept until requests change.
		if len(held.Capabilities) > 0 {
			request.Capabilities = held.Capabilities[0]
		}
		if request.IsPlainGPUs() && settings.GPUs == 0 {
			settings.GPUs = request.Count
		} else {
			settings.DeviceRequests = append(settings.DeviceRequests, request)
		}
	}
	return settings
}

func fromThrottles(limits container.Resources) []DeviceLimit {
	byPath := map[string]DeviceLimit{}
	for throttles, rate := range deviceRates(&limits) {
		for _, throttle := range *throttles {
			if throttle != nil && throttle.Rate > 0 {
				limit := byPath[throttle.Path]
				limit.Path = core.Path(throttle.Path)
				rate.set(&limit, throttle.Rate)
				byPath[throttle.Path] = limit
			}
		}
	}
	return slices.Collect(maps.Values(byPath))
}
