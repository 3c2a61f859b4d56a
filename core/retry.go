package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Poll calls done until it returns true or an error: often at first, when most
// work ends, and then ever less often. A backend that is briefly away is waited out.
func Poll(ctx context.Context, done func() (bool, error)) error {
	return PollOnChange(ctx, done, nil)
}

// PollOnChange is Poll for a backend that can block until something happens: awaitChange takes the place of the pauses.
func PollOnChange(ctx context.Context, done func() (bool, error), awaitChange func()) error {
	start := time.Now()
	var unreachable error
	for {
		finished, err := done()
		if finished && err == nil {
			return nil
		}
		// A call that the context cut short says nothing about the backend.
		if ctx.Err() == nil {
			if err != nil && !errors.Is(err, ErrUnreachable) {
				return err
			}
			if unreachable = err; awaitChange != nil && err == nil {
				awaitChange()
				continue
			}
		}
		select {
		case <-ctx.Done():
			if unreachable != nil {
				return errors.Join(context.Cause(ctx), unreachable)
			}
			return context.Cause(ctx)
		case <-time.After(min(max(time.Since(start)/20, 25*time.Millisecond), time.Second)):
		}
	}
}

// conflictPatience is how long another's write or lock is waited out.
const conflictPatience = 30 * time.Second

// retryConflicts repeats a write for as long as it is refused because of another.
func retryConflicts[T any](ctx context.Context, write func() (T, error)) (result T, err error) {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 25*time.Millisecond, time.Second
	// The last conflict says more than "context deadline exceeded", whether the library says that or an attempt that was cut short.
	var conflict error
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		if result, err = write(); errors.Is(err, ErrConflict) {
			conflict = err
			return struct{}{}, err
		}
		if err != nil && conflict != nil && ctx.Err() != nil {
			err = fmt.Errorf("%w\n\nThe attempt before that was refused: %s", err, conflict.Error())
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(conflictPatience))
	return result, err
}
