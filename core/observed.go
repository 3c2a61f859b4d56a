package core

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Observed is a workload as a backend holds it.
type Observed struct {
	// Workload holds every value that is in force, in any spelling, with all variables
	// in Env. A field that the backend does not hold is unset. Replicas is set unless the mode is global.
	Workload Workload
	// SecretNames are the variables that NoteSecrets recorded.
	SecretNames []string
	// SecretMark is NotedSecretMark, where the backend notes it.
	SecretMark Optional[string]
	// MoveMark is NotedMove of the labels that hold the workload's own.
	MoveMark string
	// Inherited holds those values of Workload that the image or the orchestrator
	// supplies by itself. They agree with a configuration that has them and with one that does not.
	Inherited Workload
	// MaybeInherited lists the fields for which the backend cannot tell, as when the image
	// is gone. There, whatever the last configuration did not set counts as inherited.
	MaybeInherited []Field
	// InheritedStartInterval is the image's, which the engine gives to any health check that sets none.
	InheritedStartInterval time.Duration
	// Leftovers lists the fields that hold another tool's default where ours is wanted. They are
	// reported as if they agreed, and written with the next update that restarts the workload anyway.
	Leftovers []Field
	// NetworkIDs gives the ID of each network by its name, as a configuration may use either.
	NetworkIDs map[string]string
	// Stopped is set when the workload runs nothing, whatever its count. A job that has run is not stopped.
	Stopped bool
	// Completed is set when a job has run to its end with success.
	Completed bool
	// RolloutFailed is set when the orchestrator has given up on this definition, so that an older one may still run.
	RolloutFailed bool
	// Exclusive is set when, through settings outside the model, an instance holds
	// something that it cannot share with its successor, such as an anonymous volume.
	Exclusive bool
	// WriteRestarts is set when the orchestrator would respell the definition at the next write, and so restart it even for a live change.
	WriteRestarts bool
	// HoldsData is set when it writes to storage that Workload.Mounts may not show, such as an image's volume.
	HoldsData bool
	// Unsupported describes the settings that the model cannot express and an update would lose.
	Unsupported []string
	// Revision changes when instances are exchanged.
	Revision  string
	Listeners []Listener
	// Addresses lists the instances' IP addresses on each network.
	Addresses map[string][]string
	// ServicePorts gives the port that a load balancer serves, by the name of a port.
	ServicePorts map[string]int

	// last and record are what state says of the workload. An import has neither.
	last   Workload
	record Record
}

// complete gives a written workload the defaults that only the live object can tell.
func (o *Observed) complete(w Workload) Workload {
	if o.Exclusive {
		w.Rollout.Order = cmp.Or(w.Rollout.Order, StopFirst)
	}
	return w
}

// recall reads the live object in the light of what state says of it.
func (a *Abilities) recall(o *Observed, last Workload, record Record) {
	o.last, o.record = last, record
	o.hideRecorded(record)
	if len(o.MaybeInherited) == 0 {
		return
	}
	live, last := a.editable(o.Workload), a.editable(last)
	// An entrypoint or a shell string also takes the place of the image's command.
	last.Command = slices.Concat(last.Entrypoint, last.Arguments())
	o.Inherited = a.editable(o.Inherited)
	for _, l := range a.leaves() {
		if slices.ContainsFunc(o.MaybeInherited, l.field.Within) && !l.of(&live).IsZero() {
			l.of(&o.Inherited).Set(l.without(l.of(&live), l.of(&last)))
		}
	}
}

// without takes out of a value what another mentions: keys from a map, elements from a set, and otherwise all of it.
func (l leaf) without(value, mentioned reflect.Value) reflect.Value {
	rest := reflect.New(l.Type).Elem()
	switch {
	case mentioned.IsZero() || value.IsZero():
		rest.Set(value)
	case l.Type.Kind() == reflect.Map:
		rest.Set(reflect.MakeMap(l.Type))
		for key, element := range value.Seq2() {
			if !mentioned.MapIndex(key).IsValid() {
				rest.SetMapIndex(key, element)
			}
		}
	case l.Is(Unordered):
		keys := map[string]bool{}
		for _, element := range elementsOf(mentioned) {
			keys[canonicalKey(element)] = true
		}
		setElements(rest, slices.DeleteFunc(elementsOf(value), func(element reflect.Value) bool { return keys[canonicalKey(element)] }))
	case l.Type.Kind() == reflect.Slice && mentioned.Len() == 0:
		rest.Set(value)
	}
	return rest
}

func canonicalKey(element reflect.Value) string {
	canonical := reflect.New(element.Type()).Elem()
	canonical.Set(element)
	normalize(canonical, false)
	return keyOf(canonical)
}

// seenBy returns the live workload, not yet canonical, without what want has no business with:
// inherited values that it does not mention, and secrets that it does not hold.
func (a *Abilities) seenBy(o *Observed, want Workload) Workload {
	w, inherited, want := a.editable(o.Workload), a.editable(o.Inherited), a.editable(want)
	w.Name, w.Namespace = want.Name, want.Namespace
	w.Triggers, w.Files, w.Networks = want.Triggers, o.seenFiles(want), o.seenNetworks(want)
	if w.Mode.IsJob() && o.Completed && o.last.Name != "" && !o.record.Unsettled {
		w.Files = o.last.Files // What a job did to its files is no reason to run it again.
	}
	a.seeSecrets(&w, o, want)
	if inherited.Image != "" && want.Image == want.Image.Unpinned() {
		w.Image = w.Image.Unpinned()
	}
	inherited.Image = ""
	// Setting an entrypoint drops the image's command, so then none is inherited.
	want.Command = slices.Concat(want.Entrypoint, want.Arguments())
	for _, l := range a.leaves() {
		if supplied := l.of(&inherited); !supplied.IsZero() {
			l.of(&w).Set(l.without(l.of(&w), l.without(supplied, l.of(&want))))
		}
	}
	if !slices.ContainsFunc(want.Health, func(check HealthCheck) bool { return check.StartInterval != 0 }) {
		w.Health = slices.Clone(w.Health)
		for i := range w.Health {
			UnsetIf(&w.Health[i].StartInterval, o.InheritedStartInterval)
		}
	}
	if o.Stopped {
		w.Replicas = Some(0)
	} else if w.Mode.IsGlobal() {
		w.Replicas = Optional[int]{}
	}
	if a.Effect(FieldPortName) == StateOnly {
		w.Ports = NamePorts(w.Ports, want.Ports)
	}
	return w
}

func (a *Abilities) seeSecrets(w *Workload, o *Observed, want Workload) {
	var secret map[string]string
	w.Env, secret = a.splitEnv(o, want)
	w.SecretEnv = withoutKeys(secret, withoutKeys(secret, want.SecretEnv))
	// A write-only value cannot be compared, but its absence can.
	w.SecretEnvVersion = o.last.SecretEnvVersion
	if slices.ContainsFunc(o.record.WriteOnlyEnv, func(name string) bool { _, held := o.Workload.Env[name]; return !held }) {
		w.SecretEnvVersion = ""
	}
}

// seenNetworks calls a network by its ID where want does.
func (o *Observed) seenNetworks(want Workload) []Network {
	const shortestID = 12
	networks := slices.Clone(o.Workload.Networks)
	for i, network := range networks {
		for _, wanted := range want.Networks {
			if len(wanted.Name) >= shortestID && strings.HasPrefix(o.NetworkIDs[network.Name], wanted.Name) {
				networks[i].Name = wanted.Name
			}
		}
		// The bare name is implied even where want spells the namespace as part of the name.
		mentions := func(wanted Network) bool {
			return wanted.Name == networks[i].Name && slices.Contains(wanted.Aliases, o.Workload.Name)
		}
		if o.Workload.Namespace != "" && want.Namespace == "" && !slices.ContainsFunc(want.Networks, mentions) {
			networks[i].Aliases = slices.DeleteFunc(slices.Clone(network.Aliases), func(alias string) bool { return alias == o.Workload.Name })
		}
	}
	return networks
}

// differences returns the writes that would make the live object what want says.
func (a *Abilities) differences(o *Observed, want Workload) Changes {
	return a.Diff(a.seenBy(o, want), o.complete(want), nil).without(func(c Change) bool {
		unmanagedCount := c.Field == FieldReplicas && !want.Replicas.Set && !o.Stopped
		return c.Effect == StateOnly || unmanagedCount
	})
}
