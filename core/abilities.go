package core

import (
	"reflect"
	"regexp"
	"sync"
	"time"
)

// Abilities is what a backend tells the core about itself. It needs no
// connection, so validate and plan work offline.
type Abilities struct {
	// Noun is what the backend calls a workload, in messages: "Nomad job".
	Noun string

	// Effects lists the fields that the backend honours, and what changing each
	// takes. A field that is missing here is missing from the resource's schema.
	// A block's entry covers its fields, except those that are opt-in. Identity,
	// wait, keep_on_destroy, timeouts and move are implied.
	Effects map[Field]Effect
	// RemovalRestarts lists the live fields that cannot be cleared without a restart.
	RemovalRestarts []Field
	// PresenceReplaces lists the fields that can be changed, but not set or cleared, without a replacement.
	PresenceReplaces []Field
	// Locating lists the fields that say where a workload is, besides its name and namespace.
	Locating []Field

	// Defaults adds to, and overrides, the defaults that all backends share. Its
	// Settings, even if empty, give the type of the backend's own block.
	Defaults Workload
	// AdjustDefaults sets the defaults that depend on the rest of a workload. It may be nil.
	AdjustDefaults func(w Workload, defaults *Workload)

	Names, Namespaces NameRule
	// PortNames narrows the shared rule for port names, when it has a pattern.
	PortNames NameRule
	// NamespaceSeparator is set where a namespace is only a prefix of the name.
	NamespaceSeparator string

	PullPolicies      []PullPolicy
	Protocols         []Protocol
	RestartConditions []RestartCondition
	Modes             []Mode
	MountTypes        []MountType
	Operators         []Operator

	// MaxFileSize is the most that a file block may hold.
	MaxFileSize Size
	// EnvEscape says how a secret variable is kept literal where the backend expands variables.
	EnvEscape Escape
	// ImageOptional is set where a workload can be a bare command. Check then says when it needs an image.
	ImageOptional bool
	// RerunsJobs is set where any write to a job runs it again.
	RerunsJobs bool
	// ReportsAddresses is set where instances have addresses that are worth an output.
	ReportsAddresses bool
	// ReportsServicePorts is set where the orchestrator gives each port a number for load balancers.
	ReportsServicePorts bool

	// MinMemory and MinCPUs are the smallest limits that the backend accepts.
	MinMemory Size
	MinCPUs   CPUs
	// MemoryStep and TimeStep are the units that the backend counts in. Sizes, and
	// health and restart times, are rounded up to them.
	MemoryStep Size
	TimeStep   time.Duration

	// ReservesMemoryLimit is set where the limit is also reserved, unless a reservation is given.
	ReservesMemoryLimit bool
	// OrderedPorts is set where a port's position has a meaning.
	OrderedPorts bool
	// SharedPortNumbers is set where a host port is reserved for all protocols at once.
	SharedPortNumbers bool
	// SingleWordEntrypoint is set where an entrypoint's arguments are stored as the command's.
	SingleWordEntrypoint bool
	// NativeShell is set where a shell string is not just a command that calls sh.
	NativeShell bool
	// Placeholders open the text that the backend expands in a command. A shell
	// string is protected from that, so there it differs from a command that calls sh.
	Placeholders []string

	// Check reports what only this backend refuses. It gets the workload as
	// written, in which a value that is not yet known is unset. It may be nil.
	Check func(Workload, Unknowns) Problems
	// ReviewChanges raises the effects that depend on the rest of two canonical workloads,
	// and reports the changes that a plan must refuse, such as those that erase data. It may be nil.
	ReviewChanges func(from, to Workload, unknown Unknowns, changes Changes) (Changes, Problems)

	findLeaves      sync.Once
	supportedLeaves []leaf
}

// NameRule says which names a backend accepts.
type NameRule struct {
	Pattern *regexp.Regexp
	// Description completes "It must be ...".
	Description string
}

// Supports reports whether the backend honours the field, or any field of the block.
func (a *Abilities) Supports(field Field) bool {
	for listed := range a.Effects {
		if listed.Within(field) {
			return true
		}
	}
	_, covered := a.lookUp(field)
	return covered && !optInFields()[field]
}

// Effect returns what it takes to change the field.
func (a *Abilities) Effect(field Field) Effect {
	effect, _ := a.lookUp(field)
	return effect
}

var impliedEffects = map[Field]Effect{
	FieldName: Replace, FieldNamespace: Replace, FieldRevision: Restart,
	FieldWait: StateOnly, FieldKeepOnDestroy: StateOnly, FieldTimeouts: StateOnly, FieldMove: StateOnly,
}

// lookUp finds the entry for the field, or for the nearest block around it.
func (a *Abilities) lookUp(field Field) (Effect, bool) {
	for ; field != ""; field = field.parent() {
		if effect, listed := a.Effects[field]; listed {
			return effect, true
		}
		if effect, implied := impliedEffects[field]; implied {
			return effect, true
		}
	}
	return StateOnly, false
}

var optInFields = sync.OnceValue(func() map[Field]bool {
	fields := map[Field]bool{}
	for _, l := range leavesOf(reflect.TypeFor[Workload](), "") {
		fields[l.field] = l.Is(OptIn)
		if l.IsRepeated() {
			for _, member := range MembersOf(l.Type.Elem()) {
				fields[l.field.Child(member.Name)] = member.Is(OptIn)
			}
		}
	}
	return fields
})
