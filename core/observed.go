package core

import (
	"cmp"
	"maps"
	"slices"
)

// Observed is a workload as a backend holds it.
type Observed struct {
	// Workload holds every value that is in force, in any spelling. A field that
	// the backend does not hold is unset. Replicas is always set.
	Workload Workload
	// Inherited holds those values of Workload that the image or the orchestrator
	// supplies by itself. They agree with a configuration that has them and with one that does not.
	Inherited Workload
	// InheritanceUnknown is set when the image is gone, so that any value may be inherited.
	InheritanceUnknown bool
	// Stopped is set when the workload runs nothing, whatever its count.
	Stopped bool
	// Exclusive is set when, through settings outside the model, an instance holds
	// something that it cannot share with its successor, such as a writable volume.
	Exclusive bool
	// Unsupported describes the settings that the model cannot express and an update would lose.
	Unsupported []string
	// Revision changes when instances are exchanged.
	Revision  string
	Listeners []Listener
}

// complete gives a written workload the defaults that only the live object can tell.
func (o *Observed) complete(w Workload) Workload {
	if o.Exclusive {
		w.Rollout.Order = cmp.Or(w.Rollout.Order, StopFirst)
	}
	return w
}

// assumeInherited settles an unknown inheritance: what the last configuration did not set came from the image.
func (o *Observed) assumeInherited(last Workload) {
	if !o.InheritanceUnknown {
		return
	}
	o.Inherited = o.Workload
	o.Inherited.Image = ""
	o.Inherited.Env = withoutKeys(o.Workload.Env, last.Env)
	o.Inherited.Labels = withoutKeys(o.Workload.Labels, last.Labels)
	if len(last.Entrypoint) > 0 {
		o.Inherited.Entrypoint = nil
	}
	if len(last.Entrypoint) > 0 || len(last.Arguments()) > 0 {
		o.Inherited.Command = nil
	}
	if len(last.Health) > 0 {
		o.Inherited.Health = nil
	}
}

// seenBy returns the canonical workload without the inherited values that want does not mention.
func (a *Abilities) seenBy(o *Observed, want Workload) Workload {
	w, inherited := o.Workload, o.Inherited
	w.Name, w.Namespace = want.Name, want.Namespace
	if inherited.Image != "" && want.Image == want.Image.Unpinned() {
		w.Image = w.Image.Unpinned()
	}
	w.Env = withoutKeys(w.Env, withoutKeys(inherited.Env, want.Env))
	w.Labels = withoutKeys(w.Labels, withoutKeys(inherited.Labels, want.Labels))
	// Setting an entrypoint drops the image's command, so then nothing is inherited.
	if len(want.Entrypoint) == 0 {
		if len(inherited.Entrypoint) > 0 {
			w.Entrypoint = nil
		}
		if len(inherited.Command) > 0 && len(want.Arguments()) == 0 {
			w.Command = nil
		}
	}
	if len(inherited.Health) > 0 && len(want.Health) == 0 {
		w.Health = nil
	}
	if o.Stopped {
		w.Replicas = Some(0)
	}
	if a.Effect(FieldPortName) == StateOnly {
		w.Ports = NamePorts(w.Ports, want.Ports)
	}
	return a.Canonical(w)
}

// differences returns the writes that would make the live object what want says.
func (a *Abilities) differences(o *Observed, want Workload) Changes {
	return a.Diff(a.seenBy(o, want), o.complete(want), nil).without(func(c Change) bool {
		unmanagedCount := c.Field == FieldReplicas && !want.Replicas.Set && !o.Stopped
		return c.Effect == StateOnly || unmanagedCount
	})
}

// WithDrift returns written with each field that has drifted set to its live
// value. Every other field keeps the user's spelling.
func (a *Abilities) WithDrift(written Workload, o *Observed) Workload {
	o.assumeInherited(written)
	drift := a.differences(o, written)
	if len(drift) == 0 {
		return written
	}
	drifted := func(f Field) bool {
		return drift.Has(f) || drift.HasProcess() && slices.Contains(processFields, f)
	}
	live := a.seenBy(o, written)
	merged := written
	merged.copyFields(live, drifted)
	if drifted(FieldPort) {
		merged.Ports = compactPorts(live.Ports)
		if !a.OrderedPorts {
			merged.Ports = reconcile(written.Ports, live.Ports, expandPorts, compactPorts, func(p Port) Port { return p })
		}
	}
	if drifted(FieldHealth) {
		merged.Health = reconcile(written.Health, live.Health,
			func(checks []HealthCheck) []HealthCheck { return a.canonicalChecks(checks, merged.Ports) },
			func(checks []HealthCheck) []HealthCheck { return minimalChecks(checks, merged.Ports) },
			HealthCheck.key)
	}
	written.copyFields(a.withoutDefaults(o.complete(merged)), drifted)
	// The order stays written out, as its default can depend on the live object.
	written.Rollout.Order = merged.Rollout.Order
	return written
}

// Adopted returns the shortest configuration that describes the live object.
func (a *Abilities) Adopted(o *Observed) Workload {
	w := a.Minimal(a.seenBy(o, Workload{Name: o.Workload.Name, Namespace: o.Workload.Namespace}))
	unsetIf(&w.Replicas, Some(1))
	if o.Exclusive && o.Workload.Rollout.Order == StartFirst {
		w.Rollout.Order = StartFirst
	}
	return w
}

func withoutKeys(values, keys map[string]string) map[string]string {
	if len(keys) == 0 {
		return values
	}
	kept := maps.Clone(values)
	for key := range keys {
		delete(kept, key)
	}
	return kept
}
