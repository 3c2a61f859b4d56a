package marathon

import (
	"cmp"
	"path"
	"time"

	"terraform-provider-workload/core"
)

// Settings is the marathon block. Inside its repeated blocks, the canonical spelling of a default is to leave it out.
type Settings struct {
	Containerizer string    `field:"containerizer" choices:"docker,mesos" doc:"What runs the task. Defaults to docker with an image, and to mesos without."`
	SandboxUser   string    `field:"sandbox_user" doc:"With Docker, the agent's user that owns the sandbox. The container's own is user."`
	Disk          core.Size `field:"disk" doc:"The disk space of each task's sandbox."`
	GPUs          int       `field:"gpus" doc:"The GPUs of each task. They need the mesos containerizer."`

	Role          string    `field:"role" doc:"The Mesos role, from Marathon 1.9. Defaults to the server's or the group's."`
	AcceptedRoles []string  `field:"accepted_resource_roles,unordered" doc:"The roles whose resources it may use. Defaults to the server's choice."`
	Dependencies  []AppPath `field:"dependencies,unordered" doc:"The IDs of apps that it depends on, from the root. Marathon heeds them only within one deployment, so use depends_on too."`

	BackoffFactor  float64                      `field:"backoff_factor,positive" doc:"What restart.delay is multiplied by after each failure."`
	MaxLaunchDelay core.Optional[time.Duration] `field:"max_launch_delay" doc:"The longest delay after failures. Defaults to 5m, or to 1h before Marathon 1.8."`
	KillSelection  string                       `field:"kill_selection" choices:"YOUNGEST_FIRST,OLDEST_FIRST" doc:"Which tasks go first when it is scaled down."`
	Upgrade        Upgrade                      `field:"upgrade" doc:"Marathon's upgrade strategy, in place of rollout.order and rollout.parallelism."`
	Unreachable    Unreachable                  `field:"unreachable" doc:"What happens to a task on an agent that cannot be reached."`

	Secrets        map[string]string `field:"secrets" doc:"Names for secrets, each with its path in the cluster's secret store."`
	EnvFromSecrets map[string]string `field:"env_from_secrets" doc:"Variables, each with the name of one of secrets."`
	PullSecret     string            `field:"pull_secret" doc:"The one of secrets that holds a Docker config.json. It needs the mesos containerizer."`

	Ports           []Port           `field:"port" doc:"A port that the shared block cannot describe: on the host network, with a container port picked at launch, or with no host side. These count after the shared ones in $PORT0, $PORT1."`
	ServicePorts    map[string]int   `field:"service_ports" doc:"Service ports by the name of a port, shared or not. Marathon assigns the others."`
	PortLabels      []PortLabels     `field:"port_labels,unordered" doc:"The labels of a port, such as VIP_0. Order has no meaning."`
	HealthChecks    []HealthCheck    `field:"health_check,unordered" doc:"A check of a chosen protocol, or on a marathon.port. Order has no meaning."`
	ReadinessChecks []ReadinessCheck `field:"readiness_check" doc:"A check that holds up a deployment until a new task is ready. At most one."`

	Fetch      []Fetch     `field:"fetch" doc:"A download into the sandbox."`
	Parameters []Parameter `field:"docker_parameter" doc:"An option of docker run that the shared attributes do not cover."`

	PersistentVolumes []PersistentVolume `field:"persistent_volume,unordered" doc:"A volume on the agent that outlives the task, but not the app. Order has no meaning."`
	ExternalVolumes   []ExternalVolume   `field:"external_volume,unordered" doc:"A volume from a storage driver. Order has no meaning."`
	Volumes           []Volume           `field:"volume,unordered" doc:"A volume that mount cannot describe: a secret, or one with a path in the sandbox. Order has no meaning."`
	AllowVolumeLoss   bool               `field:"allow_volume_loss" doc:"Whether a destroy or a replacement may erase persistent volumes. It counts once it has been applied."`
}

// Block implements core.Settings.
func (*Settings) Block() core.Field { return "marathon" }

const (
	fieldContainerizer   core.Field = "marathon.containerizer"
	fieldSandboxUser     core.Field = "marathon.sandbox_user"
	fieldDisk            core.Field = "marathon.disk"
	fieldGPUs            core.Field = "marathon.gpus"
	fieldRole            core.Field = "marathon.role"
	fieldAcceptedRoles   core.Field = "marathon.accepted_resource_roles"
	fieldDependencies    core.Field = "marathon.dependencies"
	fieldBackoffFactor   core.Field = "marathon.backoff_factor"
	fieldMaxLaunchDelay  core.Field = "marathon.max_launch_delay"
	fieldKillSelection   core.Field = "marathon.kill_selection"
	fieldUpgrade         core.Field = "marathon.upgrade"
	fieldUnreachable     core.Field = "marathon.unreachable"
	fieldSecrets         core.Field = "marathon.secrets"
	fieldEnvFromSecrets  core.Field = "marathon.env_from_secrets"
	fieldPullSecret      core.Field = "marathon.pull_secret"
	fieldOwnPort         core.Field = "marathon.port"
	fieldServicePorts    core.Field = "marathon.service_ports"
	fieldPortLabels      core.Field = "marathon.port_labels"
	fieldHealthCheck     core.Field = "marathon.health_check"
	fieldReadinessCheck  core.Field = "marathon.readiness_check"
	fieldFetch           core.Field = "marathon.fetch"
	fieldParameter       core.Field = "marathon.docker_parameter"
	fieldPersistent      core.Field = "marathon.persistent_volume"
	fieldExternal        core.Field = "marathon.external_volume"
	fieldVolume          core.Field = "marathon.volume"
	fieldAllowVolumeLoss core.Field = "marathon.allow_volume_loss"

	fieldPrivileged  core.Field = "security.privileged"
	fieldStopTimeout core.Field = "stop.timeout"
)

const (
	dockerContainerizer = "docker"
	mesosContainerizer  = "mesos"
)

func settingsOf(w core.Workload) Settings { return core.SettingsOf[Settings](w) }

// usesDocker is for a canonical workload.
func usesDocker(w core.Workload) bool { return settingsOf(w).Containerizer == dockerContainerizer }

// AppPath is the ID of an app or a group.
type AppPath string

// Normalize implements core.Normalizer. Versions differ in what a relative ID is relative to.
func (p *AppPath) Normalize() { *p = AppPath(path.Join("/", string(*p))) }

// Upgrade is an upgrade strategy as fractions of the count.
type Upgrade struct {
	MinimumHealthCapacity core.Optional[float64] `field:"minimum_health_capacity" doc:"The share of tasks that stays healthy, from 0 to 1."`
	MaximumOverCapacity   core.Optional[float64] `field:"maximum_over_capacity" doc:"The share of extra tasks, from 0 to 1."`
}

// Unreachable is an unreachable strategy.
type Unreachable struct {
	InactiveAfter time.Duration `field:"inactive_after" doc:"When it is replaced. Defaults to at once."`
	ExpungeAfter  time.Duration `field:"expunge_after" doc:"When it is given up, no sooner than inactive_after. Defaults to at once."`
	Disabled      bool          `field:"disabled" doc:"Whether it is waited for without end, as it always is with a persistent volume."`
}

// Port is a port definition, or a mapping that lacks a container port or a host side.
type Port struct {
	Name      string              `field:"name" doc:"Its name. Elsewhere in this block, one without goes by its container port, or else by its position here, from 0."`
	Protocol  string              `field:"protocol" choices:"tcp,udp,both" doc:"Defaults to tcp."`
	Container int                 `field:"container" doc:"The container's port, for one that is not published."`
	Host      int                 `field:"host" doc:"The host's port. Unset, Mesos picks it. On the host network, set it on all ports or on none."`
	Publish   core.Optional[bool] `field:"publish" doc:"On a container network, false maps no host port."`
}

// Normalize implements core.Normalizer.
func (p *Port) Normalize() {
	core.UnsetIf(&p.Protocol, "tcp")
	core.UnsetIf(&p.Publish, core.Some(true))
}

// PortLabels are the labels of one port.
type PortLabels struct {
	Port   string            `field:"port,required" doc:"The port's name."`
	Labels map[string]string `field:"labels,required" doc:"Its labels."`
}

// HealthCheck is a network check in Marathon's own terms.
type HealthCheck struct {
	Protocol      string                       `field:"protocol,required" choices:"HTTP,HTTPS,TCP,MESOS_HTTP,MESOS_HTTPS,MESOS_TCP" doc:"How to check, and whether Mesos or Marathon does it."`
	Path          string                       `field:"path" doc:"The path of an HTTP or HTTPS check."`
	PortIndex     int                          `field:"port_index" doc:"The position of the port to check, as in $PORT0. Defaults to 0."`
	Port          int                          `field:"port,positive" doc:"A port's number, in place of port_index."`
	Interval      time.Duration                `field:"interval,positive" doc:"The time between checks. Defaults to 5s."`
	Timeout       time.Duration                `field:"timeout,positive" doc:"The time that a check may take. Defaults to 3s."`
	Retries       core.Optional[int]           `field:"retries" doc:"The failures in a row that kill the task. Defaults to 3, and 0 never kills it."`
	StartPeriod   core.Optional[time.Duration] `field:"start_period" doc:"How long failures do not count. Defaults to 10s."`
	Delay         time.Duration                `field:"delay" doc:"How long Mesos waits before its first check."`
	IgnoreHTTP1xx bool                         `field:"ignore_http_1xx" doc:"Whether Marathon's own HTTP and HTTPS checks ignore informational replies. Only on Marathon 1.4."`
	IPv6          bool                         `field:"ipv6" doc:"Whether Mesos checks a Docker container over IPv6."`
}

// Normalize implements core.Normalizer.
func (h *HealthCheck) Normalize() {
	core.UnsetIf(&h.Interval, core.DefaultHealthInterval)
	core.UnsetIf(&h.Timeout, core.DefaultHealthTimeout)
	core.UnsetIf(&h.Retries, core.Some(core.DefaultHealthRetries))
	core.UnsetIf(&h.StartPeriod, core.Some(core.DefaultHealthStartPeriod))
}

// ReadinessCheck is asked only during deployments.
type ReadinessCheck struct {
	Port                 string        `field:"port,required" doc:"The port's name."`
	Name                 string        `field:"name" doc:"The check's name. Defaults to readinessCheck."`
	Protocol             string        `field:"protocol" choices:"HTTP,HTTPS" doc:"Defaults to HTTP."`
	Path                 string        `field:"path" doc:"Defaults to /."`
	Interval             time.Duration `field:"interval,positive" doc:"The time between checks. Defaults to 30s."`
	Timeout              time.Duration `field:"timeout,positive" doc:"The time that a check may take, less than interval. Defaults to 10s."`
	StatusCodes          []int         `field:"status_codes,unordered" doc:"The statuses that mean ready. Defaults to 200."`
	PreserveLastResponse bool          `field:"preserve_last_response" doc:"Whether the deployment shows the last reply."`
}

func (r ReadinessCheck) withDefaults() ReadinessCheck {
	r.Name, r.Protocol, r.Path = cmp.Or(r.Name, "readinessCheck"), cmp.Or(r.Protocol, "HTTP"), cmp.Or(r.Path, "/")
	r.Interval, r.Timeout = cmp.Or(r.Interval, 30*time.Second), cmp.Or(r.Timeout, 10*time.Second)
	if len(r.StatusCodes) == 0 {
		r.StatusCodes = []int{200}
	}
	return r
}

// Normalize implements core.Normalizer.
func (r *ReadinessCheck) Normalize() {
	defaults := ReadinessCheck{}.withDefaults()
	core.UnsetIf(&r.Name, defaults.Name)
	core.UnsetIf(&r.Protocol, defaults.Protocol)
	core.UnsetIf(&r.Path, defaults.Path)
	core.UnsetIf(&r.Interval, defaults.Interval)
	core.UnsetIf(&r.Timeout, defaults.Timeout)
	if len(r.StatusCodes) == 1 && r.StatusCodes[0] == defaults.StatusCodes[0] {
		r.StatusCodes = nil
	}
}

// Fetch is an artifact.
type Fetch struct {
	URI         string              `field:"uri,required" doc:"What to fetch."`
	Destination string              `field:"destination" doc:"Its path in the sandbox."`
	Extract     core.Optional[bool] `field:"extract" doc:"Whether an archive is unpacked. Defaults to true."`
	Executable  bool                `field:"executable" doc:"Whether it is made executable."`
	Cache       bool                `field:"cache" doc:"Whether the agent keeps a copy."`
}

// Normalize implements core.Normalizer.
func (f *Fetch) Normalize() { core.UnsetIf(&f.Extract, core.Some(true)) }

// Parameter is an option of docker run. It is also the native form.
type Parameter struct {
	Key   string `field:"key,required" doc:"The option, without dashes in front."`
	Value string `field:"value" doc:"Its value."`
}

// PersistentVolume makes an app resident.
type PersistentVolume struct {
	Name        string             `field:"name,required" doc:"Its folder in the sandbox, and the source of a persistent mount."`
	Size        core.Size          `field:"size,required,positive" doc:"Its size, in whole MiB."`
	MaxSize     core.Size          `field:"max_size" doc:"The largest mount disk to take."`
	Type        string             `field:"type" choices:"root,path,mount" doc:"The kind of disk. Defaults to root, or to mount with a profile."`
	Profile     string             `field:"profile" doc:"The disk profile."`
	Constraints []VolumeConstraint `field:"constraint,unordered" doc:"A rule for the disk's path."`
}

// Normalize implements core.Normalizer.
func (v *PersistentVolume) Normalize() { core.UnsetIf(&v.Type, v.defaultType()) }

func (v PersistentVolume) defaultType() string {
	if v.Profile != "" {
		return "mount"
	}
	return "root"
}

// VolumeConstraint chooses among an agent's disks.
type VolumeConstraint struct {
	Operator string `field:"operator,required" choices:"LIKE,UNLIKE" doc:"Whether the path must match, or must not. UNLIKE works only on Marathon 1.4."`
	Value    string `field:"value,required" doc:"A regular expression."`
}

// ExternalVolume is mounted by a mount block, or appears at Path.
type ExternalVolume struct {
	Name     string            `field:"name,required" doc:"Its name at the driver, and the source of an external mount."`
	Provider string            `field:"provider_name" doc:"Defaults to dvdi."`
	Options  map[string]string `field:"options" doc:"Options, such as dvdi/driver."`
	Size     core.Size         `field:"size" doc:"Its size, in whole GiB, if it has to be created. Only for the mesos containerizer."`
	Shared   bool              `field:"shared" doc:"Whether other apps may use it too."`
	Path     string            `field:"path" doc:"Its folder in the sandbox, in place of a mount block."`
	ReadOnly bool              `field:"read_only" doc:"Whether it is read-only at path."`
}

const defaultVolumeProvider = "dvdi"

// Normalize implements core.Normalizer.
func (v *ExternalVolume) Normalize() { core.UnsetIf(&v.Provider, defaultVolumeProvider) }

// Volume is a secret as a file, or a host volume with a path in the sandbox.
type Volume struct {
	ContainerPath string `field:"container_path,required" doc:"Where it appears. A relative path is in the sandbox."`
	HostPath      string `field:"host_path" doc:"Where it comes from. A relative path is in the sandbox."`
	Secret        string `field:"secret" doc:"The name of one of secrets, in place of host_path."`
	ReadOnly      bool   `field:"read_only" doc:"Whether a host path is read-only."`
}
