package core

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// restoreTimeout is the time that a rollback gets of its own, as the update may have used up the rest.
const restoreTimeout = 2 * time.Minute

// whyNoRollback is empty when a failed update is to be undone.
func whyNoRollback(rollback, job bool) string {
	switch {
	case job:
		return "a job is never rolled back"
	case !rollback:
		return "rollout.rollback is false"
	}
	return ""
}

// undo restores the previous version if it should and can, and adds what happened to the failure. restored is nil if it did not.
func undo(ctx context.Context, deployment Deployment, whyNot string, failure error, hidden secrets) (restored Deployment, err error) {
	interrupted := errors.Is(context.Cause(ctx), ErrInterrupted)
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), restoreTimeout, fmt.Errorf("timed out after %s", FormatDuration(restoreTimeout)))
	defer cancel()
	if !interrupted {
		ctx = steadfast(ctx)
	}

	if whyNot != "" {
		failure = fmt.Errorf("%w\n\nThe new version was left in place, as %s. The next apply tries it again", failure, whyNot)
		return nil, errors.Join(failure, deployment.Keep(ctx))
	}
	previous, err := retryConflicts(ctx, func() (Deployment, error) { return deployment.Undo(ctx) })
	if errors.Is(err, ErrSuperseded) {
		return nil, fmt.Errorf("%w\n\nNothing was restored, as someone else has changed the workload since", failure)
	} else if err != nil {
		return nil, fmt.Errorf("%w\n\nRestoring the previous version failed too: %w", failure, err)
	}
	if interrupted {
		return previous, fmt.Errorf("%w\n\nThe previous version is being restored", failure)
	}
	if err := (&watch{secrets: hidden}).await(ctx, previous); err != nil {
		return previous, fmt.Errorf("%w\n\nThe previous version was restored, but is not healthy either: %w", failure, err)
	}
	// What the failed version alone needed can go now.
	return previous, errors.Join(fmt.Errorf("%w\n\nThe previous version was restored", failure), previous.Keep(ctx))
}
