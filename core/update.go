package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// restoreTimeout is the time that a rollback gets of its own, as the update may have used up the rest.
const restoreTimeout = 2 * time.Minute

// Retry is the change that starts new instances after an unsettled update.
var Retry = Change{FieldRevision, Restart}

// Update applies the planned changes that the live object still needs. Drift
// that came after the plan is left for the next plan to show: a count that an
// autoscaler moved stays, and nothing restarts that the plan did not announce.
func (l Lifecycle) Update(ctx context.Context, prior, written Workload, planned Changes) (Outcome, error) {
	ctx, cancel := withTimeout(ctx, "update", cmp.Or(written.Timeouts.Update, DefaultWriteTimeout))
	defer cancel()

	live, err := l.read(ctx, written.ID())
	if errors.Is(err, ErrNotFound) {
		return Outcome{}, fmt.Errorf("it was deleted after the plan was made; plan again to create it: %w", err)
	} else if err != nil {
		return Outcome{}, explainEnd(ctx, err)
	}
	live.assumeInherited(prior)
	changes := l.Abilities.differences(live, written).without(func(c Change) bool {
		return !planned.Has(c.Field.Block()) || c.Effect > planned.Effect()
	})
	if planned.Has(FieldRevision) {
		changes = append(changes, Retry)
	}
	if len(changes) == 0 {
		return Outcome{Outputs: l.outputs(written, live)}, nil
	}
	if len(live.Unsupported) > 0 {
		return Outcome{}, fmt.Errorf("an update would lose settings that were made outside Terraform:\n%s\n\nUndo them, or replace the workload with -replace", bullets(live.Unsupported))
	}

	w := l.Abilities.Canonical(live.complete(written))
	deployment, err := retryConflicts(ctx, func() (Deployment, error) { return l.Backend.Update(ctx, w, changes) })
	if deployment == nil {
		return Outcome{}, explainEnd(ctx, err)
	}
	if err == nil && w.Wait.Value {
		watch := watch{patient: w.Timeouts.Update != 0}
		if changes.MoveEndpoints() {
			watch.minHealthyTime = w.Rollout.MinHealthyTime.Value
		}
		err = watch.await(ctx, deployment)
	}
	return l.settle(ctx, w, deployment, explainEnd(ctx, err))
}

// settle keeps or undoes an update, whatever has become of ctx.
func (l Lifecycle) settle(ctx context.Context, w Workload, deployment Deployment, failure error) (Outcome, error) {
	interrupted := errors.Is(context.Cause(ctx), ErrInterrupted)
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), restoreTimeout, fmt.Errorf("timed out after %s", FormatDuration(restoreTimeout)))
	defer cancel()

	if failure == nil {
		if err := deployment.Keep(ctx); err != nil {
			return Outcome{Unsettled: true}, err
		}
		outputs, err := l.outputsAfterWrite(ctx, w)
		return Outcome{Outputs: outputs}, err
	}
	if !w.Rollout.Rollback.Value {
		failure = fmt.Errorf("%w\n\nThe new version was left in place, as rollout.rollback is false. The next apply tries it again", failure)
		return Outcome{Unsettled: true}, errors.Join(failure, deployment.Keep(ctx))
	}
	restored, err := retryConflicts(ctx, func() (Deployment, error) { return deployment.Undo(ctx) })
	if err != nil {
		return Outcome{Unsettled: true}, fmt.Errorf("%w\n\nRestoring the previous version failed too: %w", failure, err)
	}
	if interrupted {
		return Outcome{}, fmt.Errorf("%w\n\nThe previous version is being restored", failure)
	}
	if err := (&watch{}).await(ctx, restored); err != nil {
		return Outcome{}, fmt.Errorf("%w\n\nThe previous version was restored, but is not healthy either: %w", failure, err)
	}
	return Outcome{}, fmt.Errorf("%w\n\nThe previous version was restored", failure)
}
