package core

import (
	"reflect"
	"slices"
)

// Effect says what applying a change takes. A greater one includes the lesser.
type Effect int

// The effects, mildest first.
const (
	// StateOnly writes nothing to the backend, which does not hold the field.
	StateOnly Effect = iota
	// Live is written without restarting an instance.
	Live
	// Restart exchanges every instance, keeping the workload's identity.
	Restart
	// Replace destroys the workload and creates another.
	Replace
)

func (e Effect) String() string { return [...]string{"state-only", "live", "restart", "replace"}[e] }

// Change is one field that differs in meaning.
type Change struct {
	Field  Field
	Effect Effect
}

// Changes is the result of a diff.
type Changes []Change

// Effect returns the greatest effect among the changes.
func (c Changes) Effect() (greatest Effect) {
	for _, change := range c {
		greatest = max(greatest, change.Effect)
	}
	return greatest
}

// Has reports whether one of the fields changes, or anything in one of the blocks.
func (c Changes) Has(fields ...Field) bool {
	return slices.ContainsFunc(c, func(change Change) bool { return slices.ContainsFunc(fields, change.Field.within) })
}

// HasProcess reports whether the entrypoint, command or shell string changes.
func (c Changes) HasProcess() bool { return c.Has(processFields...) }

// OnlyRenamePorts reports whether ports change in nothing but their names.
func (c Changes) OnlyRenamePorts() bool { return c.Has(FieldPortName) }

// MoveEndpoints reports whether a workload's endpoints can differ after the changes.
func (c Changes) MoveEndpoints() bool {
	return c.Effect() >= Restart || c.Has(FieldReplicas, FieldPort)
}

func (c Changes) without(drop func(Change) bool) Changes {
	return slices.DeleteFunc(slices.Clone(c), drop)
}

// Everything returns a change for each field, so that one translation serves both create and update.
func Everything() (all Changes) {
	for _, l := range leaves() {
		all = append(all, Change{l.field, Replace})
	}
	return all
}

// Diff returns what it takes to get from one workload to another, each in either
// form. An unknown field of to is taken to change in the costliest way.
func (a *Abilities) Diff(from, to Workload, unknown Unknowns) (changes Changes) {
	from, to = a.Canonical(from), a.Canonical(to)
	for _, l := range leaves() {
		before, after := l.of(&from), l.of(&to)
		uncertain := unknown.Has(l.field)
		if !uncertain && reflect.DeepEqual(before.Interface(), after.Interface()) {
			continue
		}
		change := Change{l.field, a.Effect(l.field)}
		switch {
		case (uncertain || after.IsZero()) && slices.Contains(a.RemovalRestarts, l.field):
			change.Effect = Restart
		case uncertain:
		case change.Effect == Replace && !unknown.Has(FieldName, FieldNamespace) && a.sameObject(from.ID(), to.ID()):
			change.Effect = StateOnly
		case l.field == FieldPort && slices.EqualFunc(from.Ports, to.Ports, func(a, b Port) bool { return a.nameless() == b.nameless() }):
			change = Change{FieldPortName, a.Effect(FieldPortName)}
		case l.field == FieldReplicas && !to.Replicas.Set && from.Replicas.Value != 0:
			// The count is handed to whoever scales it. From 0 it may be a stopped workload to start.
			continue
		}
		changes = append(changes, change)
	}
	if unknown.Has(FieldHealth) || (from.UnpublishedChecks() > 0) != (to.UnpublishedChecks() > 0) {
		changes = append(changes, Change{FieldHealthPort, a.Effect(FieldHealthPort)})
	}
	return changes
}
