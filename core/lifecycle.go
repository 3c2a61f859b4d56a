package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Default timeouts.
const (
	DefaultWriteTimeout  = 10 * time.Minute
	DefaultDeleteTimeout = 5 * time.Minute

	readTimeout = time.Minute
)

// ErrInterrupted is the cause of an operation that the user stopped.
var ErrInterrupted = errors.New("interrupted")

// Lifecycle creates, reads, updates and deletes workloads on one backend.
// Its methods take workloads as written.
type Lifecycle struct {
	Abilities *Abilities
	Backend   Backend
}

// Outputs are the facts about a workload that only the backend knows.
type Outputs struct {
	Revision  string
	Endpoints map[string][]string
}

// Outcome says where a write left things, whether or not it succeeded.
type Outcome struct {
	Outputs
	// Unsettled is set when a write failed and was not undone: the backend holds
	// the new definition, which has not been seen to run.
	Unsettled bool
}

// Create starts a workload. One that fails to run is left in place, with its logs.
func (l Lifecycle) Create(ctx context.Context, written Workload) (Outcome, error) {
	w := l.Abilities.Canonical(written)
	ctx, cancel := withTimeout(ctx, "create", cmp.Or(w.Timeouts.Create, DefaultWriteTimeout))
	defer cancel()

	deployment, err := retryConflicts(ctx, func() (Deployment, error) { return l.Backend.Create(ctx, w) })
	if deployment == nil {
		return Outcome{}, explainEnd(ctx, err)
	}
	if err == nil && w.Wait.Value {
		err = (&watch{minHealthyTime: w.Rollout.MinHealthyTime.Value, patient: w.Timeouts.Create != 0}).await(ctx, deployment)
	}
	outputs, readErr := l.outputsAfterWrite(ctx, w)
	err = cmp.Or(err, readErr)
	return Outcome{Outputs: outputs, Unsettled: err != nil}, err
}

// Refresh returns the workload with its drift, or ErrNotFound.
func (l Lifecycle) Refresh(ctx context.Context, written Workload) (Workload, Outputs, error) {
	live, err := l.read(ctx, written.ID())
	if err != nil {
		return Workload{}, Outputs{}, err
	}
	current := l.Abilities.WithDrift(written, live)
	return current, l.outputs(current, live), nil
}

// Delete removes a workload, and succeeds when it is already gone.
func (l Lifecycle) Delete(ctx context.Context, written Workload) error {
	ctx, cancel := withTimeout(ctx, "delete", cmp.Or(written.Timeouts.Delete, DefaultDeleteTimeout))
	defer cancel()
	_, err := retryConflicts(ctx, func() (struct{}, error) {
		return struct{}{}, l.Backend.Delete(ctx, l.Abilities.CanonicalID(written.ID()))
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return explainEnd(ctx, err)
}

func (l Lifecycle) read(ctx context.Context, id ID) (*Observed, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return l.Backend.Read(ctx, l.Abilities.CanonicalID(id))
}

func (l Lifecycle) outputs(w Workload, live *Observed) Outputs {
	return Outputs{Revision: live.Revision, Endpoints: endpoints(expandPorts(w.Ports), live.Listeners)}
}

func (l Lifecycle) outputsAfterWrite(ctx context.Context, w Workload) (Outputs, error) {
	live, err := l.read(context.WithoutCancel(ctx), w.ID())
	if err != nil {
		return Outputs{}, fmt.Errorf("it was written, but reading it back failed: %w", err)
	}
	return l.outputs(w, live), nil
}

// withTimeout ends the context with a cause that tells a timeout from Ctrl-C.
func withTimeout(parent context.Context, operation string, limit time.Duration) (context.Context, context.CancelFunc) {
	interruptible, interrupt := context.WithCancelCause(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { interrupt(ErrInterrupted) })
	ctx, cancel := context.WithTimeoutCause(interruptible, limit,
		fmt.Errorf("timed out after %s; timeouts.%s sets this limit", FormatDuration(limit), operation))
	return ctx, func() { stop(); cancel(); interrupt(nil) }
}

// explainEnd adds why the context ended to an error that may only say that it did.
func explainEnd(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil || errors.Is(err, context.Cause(ctx)) {
		return err
	}
	return fmt.Errorf("%w: %w", context.Cause(ctx), err)
}

func bullets(items []string) string { return "  - " + strings.Join(items, "\n  - ") }
