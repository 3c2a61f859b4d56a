package core

import (
	"regexp"
	"time"
)

// Abilities is what a backend tells the core about itself. It needs no
// connection, so validate and plan work offline.
type Abilities struct {
	// Noun is what the backend calls a workload, in messages: "Nomad job".
	Noun string

	// Effects lists the fields that the backend honours, and what changing each
	// takes. A field that is missing here is missing from the resource's schema.
	// A block's entry covers its fields. Identity, wait and timeouts are implied.
	Effects map[Field]Effect
	// RemovalRestarts lists the live fields that cannot be cleared without a restart.
	RemovalRestarts []Field

	// Defaults adds to, and overrides, the defaults that all backends share.
	Defaults Workload

	Names, Namespaces NameRule
	// PortNames narrows the shared rule for port names, when it has a pattern.
	PortNames NameRule
	// NamespaceSeparator is set where a namespace is only a prefix of the name.
	NamespaceSeparator string

	PullPolicies      []PullPolicy
	Protocols         []Protocol
	RestartConditions []RestartCondition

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
}

// NameRule says which names a backend accepts.
type NameRule struct {
	Pattern *regexp.Regexp
	// Description completes "It must be ...".
	Description string
}

// Supports reports whether the backend honours the field, or any field of the block.
func (a *Abilities) Supports(field Field) bool {
	if _, implied := a.impliedEffect(field); implied {
		return true
	}
	for listed := range a.Effects {
		if listed.within(field) {
			return true
		}
	}
	// A repeated block's entry does not cover the attributes that few backends have.
	block := field.Block()
	_, covered := a.Effects[block]
	return covered && field != FieldPortHostIP && field != FieldPortMode && field != FieldHealthCommand
}

// Effect returns what it takes to change the field.
func (a *Abilities) Effect(field Field) Effect {
	if effect, implied := a.impliedEffect(field); implied {
		return effect
	}
	if effect, listed := a.Effects[field]; listed {
		return effect
	}
	return a.Effects[field.Block()]
}

func (*Abilities) impliedEffect(field Field) (Effect, bool) {
	switch field.Block() {
	case FieldName, FieldNamespace:
		return Replace, true
	case FieldWait, FieldTimeouts:
		return StateOnly, true
	case FieldRevision:
		return Restart, true
	}
	return StateOnly, false
}
