package core

import (
	"reflect"
	"time"
)

// DefaultMinHealthyTime is how long an instance must stay healthy to count.
const DefaultMinHealthyTime = time.Second

// Canonical returns the one spelling of w's meaning on this backend. Only
// canonical workloads are compared. It never changes what w refers to.
func (a *Abilities) Canonical(w Workload) Workload {
	w.Namespace = a.CanonicalID(w.ID()).Namespace
	w.Image = w.Image.canonical()
	a.canonicalProcess(&w)
	// Checks first: their default port is the first one as written.
	w.Health = a.canonicalChecks(w.Health, w.Ports)
	w.Ports = a.canonicalPorts(w.Ports)
	w.fillUnset(a.DefaultsFor(w))
	a.canonicalResources(&w.Resources)
	a.canonicalRestart(&w.Restart)
	for _, l := range leaves() {
		if value := l.of(&w); (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0 {
			value.SetZero()
		}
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
	defaults := a.Defaults
	defaults.fillUnset(Workload{
		Pull:    PullMissing,
		Wait:    Some(true),
		Restart: RestartPolicy{Condition: RestartAlways},
		Rollout: Rollout{Parallelism: Some(1), Order: StartFirst, MinHealthyTime: Some(DefaultMinHealthyTime), Rollback: Some(true)},
	})
	if w.HasFixedHostPort() {
		defaults.Rollout.Order = StopFirst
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

func (w *Workload) fillUnset(defaults Workload) {
	for _, l := range leaves() {
		if value := l.of(w); value.IsZero() {
			value.Set(l.of(&defaults))
		}
	}
}

// withoutDefaults unsets each field of w that holds its default.
func (a *Abilities) withoutDefaults(w Workload) Workload {
	defaults := a.DefaultsFor(w)
	for _, l := range leaves() {
		if value := l.of(&w); value.Comparable() && value.Equal(l.of(&defaults)) {
			value.SetZero()
		}
	}
	return w
}

// Minimal writes a canonical workload as a person would: without defaults, and with port ranges.
func (a *Abilities) Minimal(w Workload) Workload {
	w.Ports = compactPorts(w.Ports)
	w.Health = minimalChecks(w.Health, w.Ports)
	return a.withoutDefaults(w)
}

func unsetIf[T comparable](field *T, defaultValue T) {
	if *field == defaultValue {
		var unset T
		*field = unset
	}
}
