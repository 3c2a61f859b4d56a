package core

import (
	"context"
	"errors"
	"fmt"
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

// writeGrace bounds a write that outlives an interrupt.
const writeGrace = time.Minute

// Uninterrupted returns a context for a write whose outcome must be learnt even
// after Ctrl-C or a timeout, since otherwise its object would be in no state.
func Uninterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), writeGrace)
}

// Lingering returns a context that ends some time after ctx does, for a write that may rightly be slow and whose outcome must be learnt.
func Lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(writeGrace, cancel) })
	return lingering, func() { stop(); cancel() }
}
