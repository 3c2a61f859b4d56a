package docker

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"terraform-provider-workload/core"
)

// ContainerSettings is a container's docker block.
type ContainerSettings struct {
	Platform           ImagePlatform       `field:"platform" doc:"The image's platform, such as linux/arm64. Defaults to the engine's."`
	Runtime            string              `field:"runtime" doc:"The OCI runtime. Defaults to the daemon's."`
	Init               core.Optional[bool] `field:"init" doc:"Whether an init process forwards signals and reaps children. Defaults to the daemon's setting."`
	TTY                bool                `field:"tty" doc:"Whether the container has a terminal."`
	StdinOpen          bool                `field:"stdin_open" doc:"Whether standard input stays open."`
	Domainname         string              `field:"domainname" doc:"The NIS domain name."`
	Groups             []string            `field:"groups,unordered" doc:"More groups for the user, by name or number."`
	DisableHealthcheck bool                `field:"disable_healthcheck" doc:"Whether the image's own health check is turned off."`
	PublishAllPorts    bool                `field:"publish_all_ports" doc:"Whether every port that the image exposes is published on a free host port."`

	CgroupParent string            `field:"cgroup_parent" doc:"The parent cgroup."`
	CgroupnsMode string            `field:"cgroupns_mode" doc:"The cgroup namespace. Defaults to the daemon's." choices:"private,host"`
	IPCMode      string            `field:"ipc_mode" doc:"none, private, shareable, host or container:NAME. Defaults to the daemon's."`
	PIDMode      string            `field:"pid_mode" doc:"host or container:NAME, to share processes."`
	UsernsMode   string            `field:"userns_mode" doc:"host, to opt out of the daemon's user namespace."`
	SecurityOpts []string          `field:"security_opts,unordered" doc:"Security options, such as no-new-privileges or apparmor=PROFILE. A seccomp profile is given as its JSON text."`
	Sysctls      map[string]string `field:"sysctls" doc:"Kernel parameters."`

	CPUSet     string    `field:"cpu_set" doc:"The CPUs that it may run on, such as 0-3 or 0,2."`
	CPUPeriod  int       `field:"cpu_period" doc:"The scheduler's period in microseconds. With cpu_quota, it takes the place of resources.cpus."`
	CPUQuota   int       `field:"cpu_quota" doc:"CPU time in each period, in microseconds."`
	MemorySwap SwapLimit `field:"memory_swap" doc:"The limit on memory plus swap: a size, or unlimited. Defaults to twice resources.memory."`
	PidsLimit  int       `field:"pids_limit" doc:"The most processes and threads that it may have."`
	ShmSize    core.Size `field:"shm_size" doc:"The size of /dev/shm. Defaults to the daemon's."`
	Ulimits    []Ulimit  `field:"ulimit,unordered" doc:"A limit on each process."`

	GPUs           Count           `field:"gpus" doc:"How many GPUs it gets: a number, or all."`
	Devices        []Device        `field:"device,unordered" doc:"A device of the host."`
	DeviceRequests []DeviceRequest `field:"device_request,unordered" doc:"Devices from a driver, such as particular GPUs or CDI devices."`
	DeviceLimits   []DeviceLimit   `field:"device_limit,unordered" doc:"Limits on the use of a block device."`

	Tmpfs       map[string]string `field:"tmpfs" doc:"Paths at which to mount a tmpfs, and each one's mount options. Unlike a mount block, this can give options such as exec and uid."`
	VolumesFrom []string          `field:"volumes_from" doc:"Containers whose volumes to mount too, as NAME or NAME:ro. They take the place of anonymous volumes at the same paths."`
	StorageOpts map[string]string `field:"storage_opts" doc:"Options for the storage driver, such as size."`

	RemoveWhenDone bool `field:"remove_when_done" doc:"Whether a job's container is removed once it has succeeded. The job stays done."`
	RemoveVolumes  bool `field:"remove_volumes" doc:"Whether the container's anonymous volumes are erased with it: on destroy, on a replacement, and with remove_when_done."`
}

// Block implements core.Settings.
func (*ContainerSettings) Block() core.Field { return "docker" }

func dockerBlock(w core.Workload) ContainerSettings { return core.SettingsOf[ContainerSettings](w) }

// unlimited is the engine's word for no limit, and for all devices.
const unlimited = -1

// SwapLimit is a size, or unlimited.
type SwapLimit int64

// ParseText reads a size, "unlimited" or the engine's own -1.
func (s *SwapLimit) ParseText(text string) error {
	if text == "unlimited" || text == "-1" {
		*s = unlimited
		return nil
	}
	size, err := core.ParseSize(text)
	*s = SwapLimit(size)
	return err
}

func (s *SwapLimit) String() string {
	if *s == unlimited {
		return "unlimited"
	}
	return core.Size(*s).String()
}

// Count is a number of devices, or all of them.
type Count int

// ParseText reads a number, "all" or the engine's own -1.
func (c *Count) ParseText(text string) error {
	number, err := strconv.Atoi(text)
	if text == "all" {
		number, err = unlimited, nil
	}
	if *c = Count(number); err != nil || number < unlimited {
		return fmt.Errorf(`%q is neither a number nor "all"; for particular devices use a device_request block`, text)
	}
	return nil
}

func (c *Count) String() string {
	if *c == unlimited {
		return "all"
	}
	return strconv.Itoa(int(*c))
}

// ImagePlatform is OS/ARCHITECTURE or OS/ARCHITECTURE/VARIANT.
type ImagePlatform string

var platformParts = regexp.MustCompile(`^([a-z0-9]+)/([a-z0-9_]+)(?:/([a-z0-9.]+))?$`)

// ParseText checks the form; the engine knows which platforms exist.
func (p *ImagePlatform) ParseText(text string) error {
	if *p = ImagePlatform(text); text != "" && !platformParts.MatchString(text) {
		return fmt.Errorf(`%q is not a platform; write one such as "linux/amd64" or "linux/arm/v7"`, text)
	}
	return nil
}

func (p *ImagePlatform) String() string { return string(*p) }

// Device is a device of the host.
type Device struct {
	Source      core.Path `field:"source,required" doc:"Its path on the host."`
	Target      core.Path `field:"target" doc:"Its path in the container. Defaults to source."`
	Permissions string    `field:"permissions" doc:"Any of r (read), w (write) and m (mknod). Defaults to rwm."`
}

const allDevicePermissions = "rwm"

// Normalize implements core.Normalizer.
func (d *Device) Normalize() {
	d.Target = cmp.Or(d.Target, d.Source)
	given := []rune(cmp.Or(d.Permissions, allDevicePermissions))
	d.Permissions = string(slices.DeleteFunc([]rune(allDevicePermissions), func(r rune) bool { return !slices.Contains(given, r) }))
}

// Minimize implements core.Minimizer.
func (d *Device) Minimize() {
	if d.Target == d.Source {
		d.Target = ""
	}
	if d.Permissions == allDevicePermissions {
		d.Permissions = ""
	}
}

// DeviceRequest asks a device driver for devices.
type DeviceRequest struct {
	Driver       string            `field:"driver" doc:"The driver, such as nvidia or cdi."`
	Count        Count             `field:"count" doc:"How many: a number, or all."`
	DeviceIDs    []string          `field:"device_ids" doc:"Which ones, in place of count."`
	Capabilities []string          `field:"capabilities,unordered" doc:"What each must be capable of, such as gpu."`
	Options      map[string]string `field:"options" doc:"The driver's options."`
}

// IsPlainGPUs reports whether the gpus attribute says the same.
func (r DeviceRequest) IsPlainGPUs() bool {
	return r.Driver == "" && r.Count != 0 && len(r.DeviceIDs) == 0 && len(r.Options) == 0 && slices.Equal(r.Capabilities, []string{"gpu"})
}

// DeviceLimit throttles a block device.
type DeviceLimit struct {
	Path      core.Path `field:"path,required" doc:"The device's path on the host."`
	ReadBPS   core.Size `field:"read_bps" doc:"Bytes read in a second, as a size."`
	WriteBPS  core.Size `field:"write_bps" doc:"Bytes written in a second, as a size."`
	ReadIOPS  int       `field:"read_iops" doc:"Reads in a second."`
	WriteIOPS int       `field:"write_iops" doc:"Writes in a second."`
}
