package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Lifecycle creates, reads, updates and deletes workloads on one backend.
// Its methods take workloads as written.
type Lifecycle struct {
	Abilities *Abilities
	Backend   Backend
	// Ahead serves Refresh, and may be nil.
	Ahead *ReadAhead[*Observed]
}

func (l Lifecycle) scopedTo(written Workload) Lifecycle {
	if scoped, ok := l.Backend.(Scoped); ok {
		l.Backend = scoped.For(written)
	}
	return l
}

// Outputs are the facts about a workload that only the backend knows.
type Outputs struct {
	Revision     string
	Endpoints    map[string][]string
	Addresses    map[string][]string
	ServicePorts map[string]int
}

// Outcome says where an operation left things, whether or not it succeeded.
type Outcome struct {
	Outputs
	Record Record
}

// Create starts a workload. One that fails to run is left in place, with its logs, and is unsettled.
func (l Lifecycle) Create(ctx context.Context, written Workload) (Outcome, error) {
	return l.createWithin(ctx, written, "create", written.Timeouts.Create)
}

// createWithin takes the name and the value of the timeout that applies.
func (l Lifecycle) createWithin(ctx context.Context, written Workload, operation string, timeout time.Duration) (Outcome, error) {
	ctx, cancel := withTimeout(ctx, operation, cmp.Or(timeout, DefaultWriteTimeout))
	defer cancel()
	hidden := secretsOf(written)
	outcome, err := l.scopedTo(written).create(ctx, written, &watch{patient: timeout != 0, secrets: hidden})
	return outcome, hidden.redactError(err)
}

func (l Lifecycle) create(ctx context.Context, written Workload, watch *watch) (Outcome, error) {
	w := l.Abilities.ForCreate(written)
	if err := needContent(w); err != nil {
		return Outcome{}, err
	}
	w.SecretMark = new(Observed).newSecretMark(written, w, Everything())
	deployment, err := retryConflicts(ctx, func() (Deployment, error) { return l.Backend.Create(ctx, w) })
	if deployment == nil {
		return Outcome{}, explainEnd(ctx, err)
	}
	if err == nil && w.Wait.Value {
		watch.minHealthyTime, watch.job = w.Rollout.MinHealthyTime.Value, w.Mode.IsJob()
		err = watch.await(ctx, deployment)
	}
	if err == nil {
		keeping, cancel := Lingering(ctx)
		defer cancel()
		err = deployment.Keep(keeping)
	}
	record := Record{Completed: err == nil && watch.job, WriteOnlyEnv: slices.Sorted(maps.Keys(written.SecretEnvWO))}
	record.SecretMark, record.LastWrite = w.SecretMark, receiptOf(deployment)
	outputs, readErr := l.outputsAfterWrite(ctx, w, record)
	err = cmp.Or(err, readErr)
	record.Unsettled = err != nil
	return Outcome{outputs, record}, err
}

// ErrForgotten is a completed job that the orchestrator no longer holds. It stays done, and its state stays as it is.
var ErrForgotten = errors.New("the job has completed and is gone")

// Refresh returns the workload with its drift, or ErrNotFound, or ErrForgotten.
func (l Lifecycle) Refresh(ctx context.Context, written Workload, record Record) (Workload, Outcome, error) {
	l = l.scopedTo(written)
	live, foreign, err := l.readAsWith(ctx, written, record, func(ctx context.Context, id ID) (*Observed, error) {
		return l.Ahead.read(ctx, l.Abilities.Noun, l.Backend, l.read, l.Abilities.CanonicalID(id))
	})
	if record.Foreign = foreign; errors.Is(err, ErrNotFound) && record.Completed && !written.recurs() {
		err = ErrForgotten
	}
	if err != nil {
		return Workload{}, Outcome{}, err
	}
	current := l.Abilities.WithDrift(written, record, live)
	record.Completed = current.Mode.IsJob() && (record.Completed || live.Completed)
	// A global workload has no count that could show that it has stopped.
	record.Unsettled = record.Unsettled || live.Stopped && current.Mode.IsGlobal()
	record.Unsettled = record.Unsettled || live.lostSecrets() || live.RolloutFailed
	record.Exclusive = live.Exclusive && l.Abilities.Effect(FieldOrder) > StateOnly
	record.WriteRestarts, record.Debris = live.WriteRestarts, l.hasDebris(ctx, written, current)
	return current, Outcome{l.outputs(current, live), record}, nil
}

// Delete removes a workload, and succeeds when it is already gone.
func (l Lifecycle) Delete(ctx context.Context, written Workload) error {
	return deleteWithin(ctx, written.Timeouts, func(ctx context.Context) error {
		return l.scopedTo(written).Backend.Delete(ctx, l.Abilities.Canonical(written))
	})
}

func deleteWithin(ctx context.Context, timeouts Timeouts, remove func(context.Context) error) error {
	ctx, cancel := withTimeout(ctx, "delete", cmp.Or(timeouts.Delete, DefaultDeleteTimeout))
	defer cancel()
	_, err := retryConflicts(ctx, func() (struct{}, error) { return struct{}{}, remove(ctx) })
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
	return Outputs{Revision: live.Revision, Endpoints: endpoints(expandPorts(w.Ports), live.Listeners, w.ownPortNames()...), Addresses: live.Addresses, ServicePorts: live.ServicePorts}
}

func (l Lifecycle) outputsAfterWrite(ctx context.Context, w Workload, record Record) (Outputs, error) {
	live, err := l.read(context.WithoutCancel(ctx), w.ID())
	if errors.Is(err, ErrNotFound) && record.Completed {
		live, err = &Observed{Revision: Revision(rand.Text())}, nil
	}
	if err != nil {
		return Outputs{}, fmt.Errorf("%w: %w", ErrUnread, err)
	}
	return l.outputs(w, live), nil
}

func bullets(items []string) string { return "  - " + strings.Join(items, "\n  - ") }
