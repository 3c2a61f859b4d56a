package core

import (
	"reflect"
	"slices"
)

// WithDrift returns written with each field that has drifted set to its live
// value. Every other field keeps the user's spelling.
func (a *Abilities) WithDrift(written Workload, record Record, o *Observed) Workload {
	a.recall(o, written, record)
	drift := a.differences(o, written)
	if len(drift) == 0 {
		return written
	}
	drifted := func(f Field) bool {
		return drift.Has(f) || drift.HasProcess() && slices.Contains(processFields, f)
	}
	live, spelt := a.Canonical(a.seenBy(o, written)), a.editable(written)
	merged := a.withFields(written, live, drifted)
	// The leaves are in the model's order, in which ports come before the checks that refer to them.
	for _, l := range a.leaves() {
		switch {
		case !drifted(l.field):
		case l.field == FieldPort && a.OrderedPorts:
			merged.Ports = compactPorts(live.Ports)
		case l.field == FieldPort:
			merged.Ports = reconcile(written.Ports, live.Ports, expandPorts, compactPorts, func(p Port) Port { return p })
		case l.field == FieldHealth:
			merged.Health = reconcile(written.Health, live.Health,
				func(checks []HealthCheck) []HealthCheck { return a.canonicalChecks(checks, merged.Ports) },
				func(checks []HealthCheck) []HealthCheck { return minimalChecks(checks, merged.Ports) },
				HealthCheck.key)
		case l.field == FieldFile:
			merged.Files = o.driftedFiles(written)
		default:
			l.respell(l.of(&merged), l.of(&spelt))
		}
	}
	current := a.withFields(written, a.withoutDefaults(o.complete(merged)), drifted)
	// The order stays written out, as its default can depend on the live object.
	current.Rollout.Order = merged.Rollout.Order
	return current
}

// respell writes a canonical value as a person would. Those elements of a set that were written stay as and where they were.
func (l leaf) respell(value, written reflect.Value) {
	if !l.Is(Unordered) {
		minimize(value)
		return
	}
	same := func(elements []reflect.Value) []reflect.Value { return elements }
	minimal := func(elements []reflect.Value) []reflect.Value {
		for _, element := range elements {
			minimize(element)
		}
		return elements
	}
	setElements(value, reconcile(elementsOf(written), elementsOf(value), same, minimal, canonicalKey))
}

// Adopted returns the shortest configuration that describes the live object.
func (a *Abilities) Adopted(o *Observed) Workload {
	identity := Workload{Name: o.Workload.Name, Namespace: o.Workload.Namespace}
	w := a.Minimal(a.Canonical(a.seenBy(o, identity)))
	w.Files = o.driftedFiles(identity)
	if w.Replicas == Some(1) || w.Mode.IsGlobal() {
		w.Replicas = Optional[int]{}
	}
	if o.Exclusive && o.Workload.Rollout.Order == StartFirst {
		w.Rollout.Order = StartFirst
	}
	return w
}

// ForCreate returns what a backend is given to create a workload: the canonical
// form, with the secret variables in Env and each file's bytes in Data.
func (a *Abilities) ForCreate(written Workload) Workload {
	return a.forBackend(&Observed{}, written)
}

func (a *Abilities) forBackend(o *Observed, written Workload) Workload {
	w := a.withSecrets(a.Canonical(o.complete(written)), a.unseenSecrets(o, written))
	w.Files, w.DefaultOrder = o.filesToWrite(written), written.Rollout.Order == ""
	return w
}
