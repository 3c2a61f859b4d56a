package core

import "time"

// Workload is the body that every orchestrator accepts. Its tags are explained at [Member].
type Workload struct {
	Name       string     `field:"name,required"`
	Namespace  string     `field:"namespace"`
	Image      Image      `field:"image,required"`
	Pull       PullPolicy `field:"pull"`
	Entrypoint []string   `field:"entrypoint"`
	Command    []string   `field:"command"`
	Shell      string     `field:"shell"`
	User       string     `field:"user"`
	WorkingDir Path       `field:"working_dir"`
	Hostname   string     `field:"hostname"`

	// A backend gets the secret variables in Env too, and their names in SecretNames.
	Env              map[string]string `field:"env"`
	SecretEnv        map[string]string `field:"secret_env,sensitive"`
	SecretEnvWO      map[string]string `field:"secret_env_wo,writeonly"`
	SecretEnvVersion string            `field:"secret_env_wo_version"`
	SecretNames      []string
	// SecretMark is for NoteSecretMark.
	SecretMark string
	// LastWrite is the receipt of this resource's last write, for an update or a delete. See [Locking].
	LastWrite string

	Labels        map[string]string `field:"labels"`
	Hosts         Hosts             `field:"hosts"`
	Mode          Mode              `field:"mode"`
	Replicas      Optional[int]     `field:"replicas"`
	Triggers      map[string]string `field:"triggers"`
	Wait          Optional[bool]    `field:"wait"`
	KeepOnDestroy bool              `field:"keep_on_destroy"`

	Ports       []Port        `field:"port"`
	Health      []HealthCheck `field:"health"`
	Mounts      []Mount       `field:"mount,unordered"`
	Files       []File        `field:"file"`
	Networks    []Network     `field:"network,unordered"`
	Constraints []Constraint  `field:"constraint,unordered"`

	Resources Resources     `field:"resources"`
	Restart   RestartPolicy `field:"restart"`
	Rollout   Rollout       `field:"rollout"`
	Stop      Stop          `field:"stop"`
	Security  Security      `field:"security"`
	DNS       DNS           `field:"dns"`
	Logging   Logging       `field:"logging"`
	Timeouts  Timeouts      `field:"timeouts"`
	Move      MoveConsent   `field:"move"`

	// DefaultOrder tells a backend that Rollout.Order was not written, so a write that changes Observed.Exclusive may change it too.
	DefaultOrder bool

	// Settings is the backend's own block, or nil.
	Settings Settings
}

// Settings is a pointer to the struct that declares a backend's own block. The core
// normalises, compares and defaults its members as it does the shared ones.
type Settings interface {
	// Block returns the block's name: "docker".
	Block() Field
}

// Recurring is Settings that can put a job on a schedule. Such a job is never done.
type Recurring interface{ Recurs() bool }

func (w Workload) recurs() bool {
	settings, ok := w.Settings.(Recurring)
	return ok && settings.Recurs()
}

// SettingsOf returns the workload's own block, as the struct T.
func SettingsOf[T any, P interface {
	*T
	Settings
}](w Workload) T {
	settings, _ := w.Settings.(P)
	return ValueOf(settings)
}

// Mode says how many instances run, and for how long.
type Mode string

// The modes.
const (
	Replicated Mode = "replicated"
	Global     Mode = "global"
	Job        Mode = "job"
	// GlobalJob runs to completion once on every node.
	GlobalJob Mode = "global-job"
)

// IsJob reports whether instances run to completion.
func (m Mode) IsJob() bool { return m == Job || m == GlobalJob }

// IsGlobal reports whether the nodes, and not a count, say how many instances run.
func (m Mode) IsGlobal() bool { return m == Global || m == GlobalJob }

// ID returns the workload's identity.
func (w Workload) ID() ID { return ID{Name: w.Name, Namespace: w.Namespace} }

// Optional is a value whose zero means something other than "unset".
type Optional[T comparable] struct {
	Value T
	Set   bool
}

// Some returns an Optional that is set.
func Some[T comparable](value T) Optional[T] { return Optional[T]{Value: value, Set: true} }

// Or returns the value, or fallback when it is unset.
func (o Optional[T]) Or(fallback T) T {
	if o.Set {
		return o.Value
	}
	return fallback
}

// PullPolicy says when an image is fetched from its registry.
type PullPolicy string

// The pull policies.
const (
	PullMissing PullPolicy = "missing"
	PullAlways  PullPolicy = "always"
	PullNever   PullPolicy = "never"
)

// Resources are one instance's limits and reservations. Zero is unset.
type Resources struct {
	CPUs           CPUs `field:"cpus"`
	Memory         Size `field:"memory"`
	CPUsReserved   CPUs `field:"cpus_reserved"`
	MemoryReserved Size `field:"memory_reserved"`
}

// RestartPolicy says what happens to an instance that exits.
type RestartPolicy struct {
	Condition RestartCondition        `field:"condition"`
	Attempts  Optional[int]           `field:"attempts"`
	Delay     Optional[time.Duration] `field:"delay"`
	Window    time.Duration           `field:"window"`
}

// RestartCondition says which exits lead to a restart.
type RestartCondition string

// The restart conditions.
const (
	RestartAlways        RestartCondition = "always"
	RestartOnFailure     RestartCondition = "on-failure"
	RestartUnlessStopped RestartCondition = "unless-stopped"
	RestartNever         RestartCondition = "never"
)

// Rollout says how instances are exchanged for those of a new version.
type Rollout struct {
	// Parallelism of 0 means all at once.
	Parallelism    Optional[int]           `field:"parallelism"`
	Order          RolloutOrder            `field:"order" choices:"start-first,stop-first"`
	MinHealthyTime Optional[time.Duration] `field:"min_healthy_time"`
	Rollback       Optional[bool]          `field:"rollback"`
}

// RolloutOrder says whether an old instance stops before its successor starts.
type RolloutOrder string

// The rollout orders.
const (
	StopFirst  RolloutOrder = "stop-first"
	StartFirst RolloutOrder = "start-first"
)

// Timeouts bound each operation. Zero is unset.
type Timeouts struct {
	Create time.Duration `field:"create,positive"`
	Update time.Duration `field:"update,positive"`
	Delete time.Duration `field:"delete,positive"`
}
