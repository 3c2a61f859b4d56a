package conformance

import (
	"context"
	"testing"
	"time"
)

// Harness looks at one backend and tampers with it. It must use the backend's
// own API and none of the provider's code, or one mistake could hide another.
// Cases call it in parallel, each about workloads of its own.
type Harness interface {
	Traits() Traits

	// Inspect returns nil only when nothing is left of the workload.
	Inspect(context.Context, ID) (*Held, error)
	// CreateNamespace does whatever must come before a workload can be put there.
	CreateNamespace(ctx context.Context, name string) error
	DeleteNamespace(ctx context.Context, name string) error

	// The writes below act as another tool would, and need not wait for instances.

	// Create starts one instance in the default namespace, publishing port 80 on any host port.
	Create(ctx context.Context, name string, foreign Foreign) error
	Edit(context.Context, ID, Edit) error
	// Scale is never called on a SingleInstance kind.
	Scale(ctx context.Context, id ID, replicas int) error
	Stop(context.Context, ID) error
	// Delete succeeds when the workload is already gone.
	Delete(context.Context, ID) error
}

// Secluder is a [Harness] whose backend disturbs other workloads while an instance hands a fixed host port to its successor.
type Secluder interface {
	// Secluded returns a harness for a backend that the test has to itself until it ends.
	Secluded(testing.TB) Harness
}

// ID names a workload. An empty namespace is the default one.
type ID struct{ Name, Namespace string }

// Traits are the ways in which a backend may differ from the others.
type Traits struct {
	ResourceType string
	// Registry serves the lab's images.
	Registry   string
	Connection Connection

	// Lacks lists the attributes that are not in the schema. Cases leave them out.
	Lacks []string
	// Unstored lists the attributes that the backend has no field for, so Held does not show them.
	Unstored []string
	// InPlace lists the attributes and blocks that the backend can set and change without a restart.
	InPlace []string

	// NoRoom is a pattern for the scheduler's reason when no node has enough memory.
	NoRoom string

	// SingleInstance is set where a workload is one instance on one host, with no scheduler.
	SingleInstance bool
	// StopsByScaling is set where a stopped workload is one with a count of 0.
	StopsByScaling bool
	// OrderedPorts is set where a port's position has a meaning.
	OrderedPorts bool
	// RolloutIsAShare is set where the policy is stored as fractions, which say something else at another count.
	RolloutIsAShare bool
	// AlwaysRestarts is set where restart.condition leaves no choice.
	AlwaysRestarts bool
	// ChecksInsideImage is set where an http check needs a tool in the image.
	ChecksInsideImage bool
	// CommandChecksNeedMore is set where a command check takes a service that the lab does not run.
	CommandChecksNeedMore bool
	// Simulated is set where no container runs: there are no logs, and the page names the image.
	Simulated bool
}

// Connection says where the backend is, and how the provider is told.
type Connection struct {
	Address string
	// Block and Attribute hold the address in the provider block, and Variable in the environment.
	Block, Attribute, Variable string
	// Scheme is that of an address at which plain HTTP is spoken.
	Scheme string
	// Credentials are the block's other attributes, with [Secret] as the secret one. The backend must accept them.
	Credentials map[string]string
}

// Foreign is a workload that Terraform did not make.
type Foreign struct {
	Image string
	Env   map[string]string
	// Unmodelled goes into a setting that the resource has no attribute for.
	Unmodelled string
}

// Edit is a change behind Terraform's back. Env and Labels add to what is there.
type Edit struct {
	Env, Labels map[string]string
	Memory      int64
}

// Merged returns a new map with the entries of both, either of which may be nil.
func Merged(base, added map[string]string) map[string]string { return body(base).with(added) }

// Held is what a backend holds for a workload, in the vocabulary's units.
type Held struct {
	// NativeID is the backend's own form of reference, if it is not just the name.
	NativeID string
	// Version moves on every write that the backend keeps a record of.
	Version string
	// Instances are the running instances, sorted. One that restarts gets another identity.
	Instances []string
	// Replicas is the count that the backend aims for.
	Replicas int

	Image       string
	AlwaysPulls bool
	// Process is the entrypoint followed by the command.
	Process     []string
	Env, Labels map[string]string
	Ports       []Port
	Health      Health
	Resources   Resources
	Restart     Restart
	Rollout     Rollout
	Unmodelled  string
}

// Port is a published port, as it was asked for: Host is 0 where the backend picks it.
type Port struct {
	Container, Host        int
	Protocol, HostIP, Mode string
}

// Health is a workload's check. No case gives it two.
type Health struct {
	// Probe holds the check's kind in lower case, and its path or command, among any other text.
	Probe                          string
	Interval, Timeout, StartPeriod time.Duration
	Retries                        int
}

// Resources counts cores and bytes.
type Resources struct {
	CPUs, CPUsReserved     float64
	Memory, MemoryReserved int64
}

// Restart is a restart policy.
type Restart struct {
	Condition     string
	Attempts      int
	Delay, Window time.Duration
}

// Rollout is an update policy.
type Rollout struct {
	Parallelism    int
	Order          string
	MinHealthyTime time.Duration
	Rollback       bool
}
