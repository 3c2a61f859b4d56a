package core

import "time"

// Workload is the body that every orchestrator accepts. Each tag is the field's
// name in a configuration; Diff, defaults and drift find fields by it.
type Workload struct {
	Name       string            `field:"name"`
	Namespace  string            `field:"namespace"`
	Image      Image             `field:"image"`
	Pull       PullPolicy        `field:"pull"`
	Entrypoint []string          `field:"entrypoint"`
	Command    []string          `field:"command"`
	Shell      string            `field:"shell"`
	Env        map[string]string `field:"env"`
	Labels     map[string]string `field:"labels"`
	Replicas   Optional[int]     `field:"replicas"`
	Wait       Optional[bool]    `field:"wait"`
	Ports      []Port            `field:"port"`
	Health     []HealthCheck     `field:"health"`
	Resources  Resources         `block:"resources"`
	Restart    RestartPolicy     `block:"restart"`
	Rollout    Rollout           `block:"rollout"`
	Timeouts   Timeouts          `block:"timeouts"`
}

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
	Order          RolloutOrder            `field:"order"`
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
	Create time.Duration `field:"create"`
	Update time.Duration `field:"update"`
	Delete time.Duration `field:"delete"`
}
