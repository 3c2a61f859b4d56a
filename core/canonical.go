package core

import (
	"reflect"
	"slices"
	"time"
)

// DefaultMinHealthyTime is how long an instance must stay healthy to count.
const DefaultMinHealthyTime = time.Second

// Canonical returns the one spelling of w's meaning on this backend. Only
// canonical workloads are compared. It never changes what w refers to.
func (a *Abilities) Canonical(w Workload) Workload {
	w = a.editable(w)
	w.Namespace = a.CanonicalID(w.ID()).Namespace
	a.canonicalProcess(&w)
	// Checks first: their default port is the first one as written.
	w.Health = a.canonicalChecks(w.Health, w.Ports)
	w.Ports = a.canonicalPorts(w.Ports)
	w.Files = canonicalFiles(w.Files)
	w.Networks = a.withoutImpliedAlias(w)
	for _, l := range a.leaves() {
		if l.field != FieldPort {
			normalize(l.of(&w), l.Is(Unordered))
		}
	}
	a.fillUnset(&w, a.DefaultsFor(w))
	a.canonicalResources(&w.Resources)
	a.canonicalRestart(&w.Restart)
	w.Stop.Timeout.Value = roundUp(w.Stop.Timeout.Value, time.Second)
	// A global workload has no count, but it can be found stopped.
	if w.Mode.IsGlobal() && w.Replicas != Some(0) {
		w.Replicas = Optional[int]{}
	}
	return w
}

func (a *Abilities) canonicalResources(r *Resources) {
	r.Memory = roundUp(r.Memory, a.MemoryStep)
	r.MemoryReserved = roundUp(r.MemoryReserved, a.MemoryStep)
}

func (a *Abilities) canonicalRestart(r *RestartPolicy) {
	r.Delay.Value = roundUp(r.Delay.Value, a.TimeStep)
	r.Window = roundUp(r.Window, a.TimeStep)
	// Only a plain container can be stopped by hand and stay so; elsewhere the two are one.
	if r.Condition == RestartUnlessStopped && a.Defaults.Restart.Condition != RestartUnlessStopped {
		r.Condition = RestartAlways
	}
	if r.Condition == RestartNever {
		*r = RestartPolicy{Condition: RestartNever}
	}
}

// DefaultsFor returns the value that each of w's fields takes when it is unset.
func (a *Abilities) DefaultsFor(w Workload) Workload {
	defaults := a.editable(a.Defaults)
	a.fillUnset(&defaults, Workload{
		Pull:    PullMissing,
		Mode:    Replicated,
		Wait:    Some(true),
		Restart: RestartPolicy{Condition: RestartAlways},
		Rollout: Rollout{Parallelism: Some(1), Order: StartFirst, MinHealthyTime: Some(DefaultMinHealthyTime), Rollback: Some(true)},
	})
	if w.Mode.IsJob() {
		defaults.Restart.Condition = RestartNever
	}
	if w.IsExclusive() {
		defaults.Rollout.Order = StopFirst
	}
	if a.AdjustDefaults != nil {
		a.AdjustDefaults(w, &defaults)
	}
	// Stopping all instances at once is an outage, so it is never a default.
	if w.Rollout.Order == StopFirst || w.Rollout.Order == "" && defaults.Rollout.Order == StopFirst {
		defaults.Rollout.Parallelism = Some(1)
	}
	if a.ReservesMemoryLimit {
		defaults.Resources.MemoryReserved = w.Resources.Memory
		if w.Resources.Memory == 0 {
			defaults.Resources.MemoryReserved = defaults.Resources.Memory
		}
	}
	return defaults
}

// IsExclusive reports whether an instance holds something that it cannot share with its successor.
func (w Workload) IsExclusive() bool {
	return w.HasFixedHostPort() || w.Mode.IsJob() ||
		slices.ContainsFunc(w.Mounts, Mount.isWritable) || slices.ContainsFunc(w.Networks, Network.isExclusive)
}

func (a *Abilities) fillUnset(w *Workload, defaults Workload) {
	defaults = a.editable(defaults)
	for _, l := range a.leaves() {
		if value := l.of(w); value.IsZero() {
			value.Set(l.of(&defaults))
		}
	}
}

// withoutDefaults unsets each field of w that holds its default.
func (a *Abilities) withoutDefaults(w Workload) Workload {
	w, defaults := a.editable(w), a.DefaultsFor(w)
	for _, l := range a.leaves() {
		if value := l.of(&w); equal(value, l.of(&defaults)) {
			value.SetZero()
		}
	}
	return w
}

func equal(a, b reflect.Value) bool {
	if a.Type().Comparable() {
		return a.Equal(b)
	}
	return reflect.DeepEqual(a.Interface(), b.Interface())
}

// Minimal writes a canonical workload as a person would: without defaults, and with port ranges.
func (a *Abilities) Minimal(w Workload) Workload {
	w = a.editable(w)
	w.Ports = compactPorts(w.Ports)
	w.Health = minimalChecks(w.Health, w.Ports)
	for _, l := range a.leaves() {
		minimize(l.of(&w))
	}
	return a.withoutDefaults(w)
}

// UnsetIf clears a field that holds its default.
func UnsetIf[T comparable](field *T, defaultValue T) {
	if *field == defaultValue {
		var unset T
		*field = unset
	}
}
