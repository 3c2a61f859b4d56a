package docker

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/system"

	"terraform-provider-workload/core"
)

// imageFields are those that an image supplies values for.
var imageFields = []core.Field{
	core.FieldEntrypoint, core.FieldCommand, core.FieldEnv, core.FieldLabels, core.FieldHealth,
	core.FieldUser, core.FieldWorkingDir, "stop.signal", "docker.disable_healthcheck",
}

// daemonFields are those that daemon.json supplies values for, most of which the API does not tell.
var daemonFields = []core.Field{
	core.FieldLogging, "docker.runtime", "docker.ulimit", "docker.shm_size", "docker.ipc_mode", "docker.cgroupns_mode", "docker.security_opts",
}

// generatedHostname is a short ID: the container's own, or that of the one which another tool cloned it from.
var generatedHostname = regexp.MustCompile(`^[a-f0-9]{12}$`)

// observeInheritance says which of the container's values it would have anyway. image is nil when it is gone.
func observeInheritance(o *core.Observed, held container.InspectResponse, image *container.Config, daemon system.Info) {
	settings := fromDaemon(held.HostConfig, daemon)
	o.Inherited = core.Workload{Mounts: carriedMounts(o.Workload.Mounts), Settings: settings}
	o.Inherited.Logging.Driver = ifEqual(o.Workload.Logging.Driver, daemon.LoggingDriver)
	mode := held.HostConfig.NetworkMode
	if name := held.Config.Hostname; generatedHostname.MatchString(name) || mode.IsContainer() || mode.IsHost() && name == daemon.Name {
		o.Inherited.Hostname = name
	}
	if o.MaybeInherited = daemonFields; image == nil {
		o.MaybeInherited = slices.Concat(daemonFields, imageFields)
	} else {
		fromImage(&o.Inherited, held.Config, image)
		settings.DisableHealthcheck = isDisabled(image.Healthcheck)
		o.InheritedStartInterval = core.ValueOf(image.Healthcheck).StartInterval
	}
	if fromPodman(held) {
		inheritFromPodman(o, settings)
	}
}

func ifEqual[T comparable](value T, candidates ...T) (same T) {
	if slices.Contains(candidates, value) {
		return value
	}
	return same
}

// fromDaemon knows the usual defaults, which keeps them out of an import's configuration.
func fromDaemon(host *container.HostConfig, daemon system.Info) *ContainerSettings {
	cgroupns := container.CgroupnsModeHost
	if daemon.CgroupVersion == "2" {
		cgroupns = container.CgroupnsModePrivate
	}
	swap := 2 * host.Memory
	if !daemon.SwapLimit {
		swap = unlimited
	}
	settings := &ContainerSettings{
		Runtime:      ifEqual(host.Runtime, daemon.DefaultRuntime),
		CgroupnsMode: string(ifEqual(host.CgroupnsMode, cgroupns)),
		IPCMode:      string(ifEqual(host.IpcMode, container.IPCModePrivate)),
		ShmSize:      ifEqual(core.Size(host.ShmSize), 64*core.MiB),
		MemorySwap:   SwapLimit(ifEqual(host.MemorySwap, swap)),
	}
	if host.Privileged || host.PidMode.IsHost() || host.IpcMode.IsHost() {
		settings.SecurityOpts = []string{"label=disable"}
	}
	return settings
}

func fromImage(inherited *core.Workload, config, image *container.Config) {
	inherited.Env = commonEntries(fromEnv(config.Env), fromEnv(image.Env))
	inherited.Labels = commonEntries(config.Labels, image.Labels)
	inherited.User = ifEqual(config.User, image.User)
	inherited.WorkingDir = ifEqual(core.Normalized(core.Path(config.WorkingDir)), core.Normalized(core.Path(cmp.Or(image.WorkingDir, "/"))))
	inherited.Stop.Signal = ifEqual(core.Normalized(core.Signal(config.StopSignal)), core.Normalized(core.Signal(cmp.Or(image.StopSignal, "SIGTERM"))))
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
}

func commonEntries(own, image map[string]string) map[string]string {
	common := maps.Clone(image)
	maps.DeleteFunc(common, func(key, value string) bool { return own[key] != value })
	return common
}
