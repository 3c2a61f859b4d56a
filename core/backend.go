package core

import (
	"context"
	"time"
)

// Backend translates between the model and one orchestrator's API. It compares
// nothing. It may rely on valid input in the form that ForCreate describes, and owes classified errors.
type Backend interface {
	// Read never writes. It returns ErrNotFound only on the orchestrator's own word.
	Read(ctx context.Context, id ID) (*Observed, error)
	Finder

	// Create returns ErrExists, and touches nothing, when the name is taken.
	// With any other error, a Deployment means that the object exists all the same.
	Create(ctx context.Context, w Workload) (Deployment, error)
	// Update writes the changed fields onto the live object, and keeps every other
	// setting, in the model or not. With an error, a Deployment means that there
	// is something to undo. After ErrConflict the core calls it again.
	Update(ctx context.Context, w Workload, changes Changes) (Deployment, error)
	// Delete removes the workload, but not its volumes unless w asks for that, and
	// returns once its instances have ended. It may return ErrNotFound.
	Delete(ctx context.Context, w Workload) error
}

// SecretGuard is a Backend whose workloads may hold secrets that it cannot point out, as when a document put them there.
type SecretGuard interface {
	// CheckShowable returns the reason why a workload must not be shown, if there is one.
	CheckShowable(ctx context.Context, id ID) error
}

// Scoped is a Backend whose requests depend on a workload's own block, as when that names a region.
type Scoped interface {
	// For returns the backend to use for a workload as written. An import, which has none yet, does without.
	For(written Workload) Backend
}

// Finder helps an import whose reference is no ID that exists.
type Finder interface {
	// Resolve turns the backend's own form of reference into an ID, or returns ErrNotFound.
	Resolve(ctx context.Context, reference string) (ID, error)
	// Namespaces lists the namespaces that hold a workload of this name.
	Namespaces(ctx context.Context, name string) ([]string, error)
}

// Deployment is a write on its way to running.
type Deployment interface {
	// Progress reports how things stand now, without waiting.
	Progress(ctx context.Context) (Progress, error)
	// Logs returns the last lines from the instance that failed last, if they can be had.
	Logs(ctx context.Context) string
	// Keep makes a write final, and removes what only other versions needed.
	Keep(ctx context.Context) error
	// Undo restores the version from before an update, and returns that version's
	// deployment. It keeps a count that someone has changed since, and may return ErrSuperseded.
	Undo(ctx context.Context) (Deployment, error)
}

// Notifier is a Deployment whose orchestrator can tell when something has happened, which spares polling it.
type Notifier interface {
	// AwaitChange returns once Progress may differ from its last result, and after about limit at the latest.
	AwaitChange(ctx context.Context, limit time.Duration)
}

// Locking is a Deployment that keeps other writes out until it ends, which it may never do.
type Locking interface {
	// Receipt tells the write from everyone else's. The backend gets it back as LastWrite, and may cancel that write only.
	Receipt() string
}

func receiptOf(deployment Deployment) string {
	if locking, locks := deployment.(Locking); locks {
		return locking.Receipt()
	}
	return ""
}

// LogLines is how many lines a Deployment's Logs returns at most.
const LogLines = 20

// Progress is a snapshot of a deployment.
type Progress struct {
	Verdict Verdict
	// Wanted is the number of instances that should run.
	Wanted int
	// Trying is the number of new instances at a time, if that is fewer than Wanted.
	Trying int
	// Healthy names the new version's instances that run and pass their checks.
	// An instance that has restarted has a new name.
	Healthy []string
	// Completed counts a job's instances that have exited with 0.
	Completed int
	// Outdated counts the instances of older versions that are still to be exchanged.
	Outdated int
	// Failures lists what has gone wrong since the write, oldest first.
	Failures []Failure
	// Unplaced says why an instance has no node, if one has none.
	Unplaced string
	// Status is the orchestrator's word on what it is waiting for, or on why it gave up.
	Status string
}

// Verdict is the orchestrator's own judgement of a deployment.
type Verdict int

// The verdicts.
const (
	// NoVerdict leaves the judgement to the core, which watches the instances.
	NoVerdict Verdict = iota
	Pending
	Succeeded
	Failed
)

// Failure is an instance that exited, could not start or failed its check.
type Failure struct {
	// ID is the same each time the same failure is reported.
	ID     string
	Reason string
	// Final is set when trying again cannot help, or a job has no attempt left.
	Final bool
}
