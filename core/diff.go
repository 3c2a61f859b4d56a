package core

import "slices"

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
	return slices.ContainsFunc(c, func(change Change) bool {
		return change.Field == "" || slices.ContainsFunc(fields, change.Field.Within)
	})
}

// HasProcess reports whether the entrypoint, command or shell string changes.
func (c Changes) HasProcess() bool { return c.Has(processFields...) }

// OnlyRenamePorts reports whether ports change in nothing but their names.
func (c Changes) OnlyRenamePorts() bool {
	return slices.ContainsFunc(c, func(change Change) bool { return change.Field == FieldPortName })
}

// MoveEndpoints reports whether a workload's endpoints can differ after the changes.
func (c Changes) MoveEndpoints() bool {
	return c.Effect() >= Restart || c.Has(FieldReplicas, FieldPort, FieldNetwork)
}

func (c Changes) without(drop func(Change) bool) Changes {
	return slices.DeleteFunc(slices.Clone(c), drop)
}

// Everything returns the changes of a create, which Has finds every field in. So one translation serves create and update.
func Everything() Changes { return Changes{{"", Replace}} }

// Diff returns what it takes to get from one workload to another, each in either
// form. An unknown field of to is taken to change in the costliest way.
func (a *Abilities) Diff(from, to Workload, unknown Unknowns) (changes Changes) {
	from, to, unknown = a.Canonical(from), a.Canonical(to), unknown.stored()
	for _, l := range a.leaves() {
		before, after := l.of(&from), l.of(&to)
		uncertain := unknown.Has(l.field)
		if l.Is(WriteOnly) || !uncertain && equal(before, after) {
			continue
		}
		change := Change{l.field, a.Effect(l.field)}
		switch {
		case (uncertain || after.IsZero()) && slices.Contains(a.RemovalRestarts, l.field):
			change.Effect = Restart
		case (uncertain || before.IsZero() || after.IsZero()) && slices.Contains(a.PresenceReplaces, l.field):
			change.Effect = Replace
		case uncertain:
		case (l.field == FieldName || l.field == FieldNamespace) && !unknown.Has(FieldName, FieldNamespace) && a.sameObject(from.ID(), to.ID()):
			change.Effect = StateOnly
		case l.field == FieldPort && slices.EqualFunc(from.Ports, to.Ports, func(a, b Port) bool { return a.nameless() == b.nameless() }):
			change = Change{FieldPortName, a.Effect(FieldPortName)}
		case l.field == FieldReplicas && !to.Replicas.Set && from.Replicas != Some(0):
			// The count is handed to whoever scales it. From 0 it may be a stopped workload to start.
			continue
		}
		if change.Effect == Live && to.Mode.IsJob() && a.RerunsJobs {
			change.Effect = Restart
		}
		changes = append(changes, change)
	}
	if unknown.Has(FieldHealth) || (from.UnpublishedChecks() > 0) != (to.UnpublishedChecks() > 0) {
		changes = append(changes, Change{FieldHealthPort, a.Effect(FieldHealthPort)})
	}
	if unknown.Has(FieldNetwork) || from.networkMode() != to.networkMode() {
		changes = append(changes, Change{FieldNetworkMode, a.Effect(FieldNetworkMode)})
	}
	return changes
}
