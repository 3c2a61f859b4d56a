package core

import (
	"cmp"
	"encoding/json"
	"slices"
)

// MoveConsent is the move block: what the user accepts of a move between kinds of workload.
type MoveConsent struct {
	WithoutData   bool `field:"without_data" doc:"Move a workload that has a writable mount or volume, although its data stays behind."`
	RerunJob      bool `field:"rerun_job" doc:"Move a job, which runs it again."`
	SameHostPorts bool `field:"same_host_ports" doc:"Move a workload whose source and target fix the same host port. Set it only where they run on different hosts."`
	ChangedSource bool `field:"changed_source" doc:"Move, and so remove, a source whose revision is not the one in state. Set it only once you know that it is no namesake on another engine or cluster."`
}

// FieldMove is the block of MoveConsent.
const FieldMove Field = "move"

// Move is what remains to be done of a move between kinds of workload. It is stored state.
type Move struct {
	// Source is the workload that serves until the target is healthy. After that, and after a cancel, it is nil.
	Source *Copy `json:"source,omitempty"`
	// Seen is how the source was when it was last read.
	Seen SourceStanding `json:"seen,omitzero"`
	// Mark labels each target that is started for this source.
	Mark string `json:"mark,omitempty"`
	// Leftovers are still to be removed: targets that never ran, and a source that has been succeeded.
	Leftovers []Copy `json:"leftovers,omitempty"`
}

// Copy is a workload that a resource answers for, perhaps on another backend than its own.
type Copy struct {
	// Kind is the type of resource that it was written as, and State is that resource's state.
	Kind  string          `json:"kind"`
	State json.RawMessage `json:"state"`
	// Subject names it in messages: Nomad job "web".
	Subject string `json:"subject"`
	Record  Record `json:"record,omitzero"`
	// Mark, if set, is what the object must be labelled with to be this copy and not a namesake.
	Mark string `json:"mark,omitempty"`
	// Revision is the one in State. It is all that tells a source from a namesake on another engine or cluster.
	Revision string `json:"revision,omitempty"`
}

// SourceStanding is what a move needs to know of its live source.
type SourceStanding struct {
	Gone bool `json:"gone,omitempty"`
	// Changed is set when its revision is not the one in state: it was redeployed, or is another workload.
	Changed bool `json:"changed,omitempty"`
	// Idle is set when it runs nothing.
	Idle bool `json:"idle,omitempty"`
	// Replicas is the count that someone has scaled it to.
	Replicas  *int `json:"replicas,omitempty"`
	HoldsData bool `json:"holds_data,omitempty"`
	// ImportedEnv and ImportedFiles are set where it has secrets that no configuration has given.
	ImportedEnv   bool `json:"imported_env,omitempty"`
	ImportedFiles bool `json:"imported_files,omitempty"`
}

// IsPending reports whether the workload has yet to start on its resource's own backend.
func (m *Move) IsPending() bool { return m != nil && m.Source != nil }

// MoveFrom returns the move whose source is a resource, or that resource's own source if it has not
// arrived yet. fingerprint tells the resource from its namesakes.
func MoveFrom(from Copy, fingerprint string) *Move {
	earlier := from.Record.Move
	if earlier.IsPending() {
		return earlier
	}
	from.Record.Move = nil
	return &Move{Source: &from, Mark: moveMark(from, fingerprint), Leftovers: ValueOf(earlier).Leftovers}
}

// MoveTo returns the record of a resource that has become one of another kind, and the copy that serves.
// A move to the kind that still serves is a cancel.
func MoveTo(kind string, from Copy, fingerprint string) (serving Copy, record Record) {
	move := MoveFrom(from, fingerprint)
	serving = *move.Source
	if serving.Kind == kind && serving.Mark != vanished {
		return serving, serving.Record.withLeftovers(move.Leftovers)
	}
	return serving, Record{Move: move}
}

// vanished is a mark that no object has.
const vanished = "vanished"

// MoveBack returns the record of a resource that is gone but has leftovers, which dropping it would orphan.
// It is created again by a move from nowhere.
func MoveBack(gone Copy, fingerprint string) Record {
	gone.Mark = vanished
	return Record{Move: MoveFrom(gone, fingerprint)}
}

func (r Record) withLeftovers(leftovers []Copy) Record {
	if r.Move = nil; len(leftovers) > 0 {
		r.Move = &Move{Leftovers: leftovers}
	}
	return r
}

const moveLabel = ReservedLabelPrefix + "move"

// moveMark is not random, so that an apply which was killed before it saved any state finds its target again.
func moveMark(source Copy, fingerprint string) string {
	return digestOf([]byte(source.Subject + "\n" + fingerprint))[:32]
}

// NotedMove returns the mark of the move that started a workload, if one did.
func NotedMove(labels map[string]string) string { return labels[moveLabel] }

// standing reads a live source in the light of its state.
func (a *Abilities) standing(live *Observed, written Workload, record Record) SourceStanding {
	a.recall(live, written, record)
	seen := SourceStanding{
		Idle:          live.Stopped || live.Workload.Replicas == Some(0),
		HoldsData:     live.HoldsData || slices.ContainsFunc(live.Workload.Mounts, Mount.isWritable),
		ImportedEnv:   written.SecretEnvVersion == "" && len(a.unseenSecrets(live, written)) > 0,
		ImportedFiles: live.keepsImportedFiles(written) && slices.ContainsFunc(live.Workload.Files, File.isSecret),
	}
	// Being stopped is drift, and not a count to carry over. A job's count is its definition.
	if count := live.Workload.Replicas; count.Set && !live.Workload.Mode.IsJob() && (count.Value > 0 || !live.Stopped) {
		seen.Replicas = &count.Value
	}
	return seen
}

// startingCount is the count that a target starts with: the configured one, or else the source's.
func (a *Abilities) startingCount(written Workload, seen SourceStanding) Optional[int] {
	// A backend with a default count never leaves it to whoever scales.
	if seen.Replicas == nil || written.Mode.IsGlobal() || written.Mode.IsJob() || a.Defaults.Replicas.Set {
		return cmp.Or(written.Replicas, a.Defaults.Replicas)
	}
	return cmp.Or(written.Replicas, Some(*seen.Replicas))
}
