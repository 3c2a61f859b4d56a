package core

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// outagePatience covers an election or a restart of a backend that has answered before.
	outagePatience = 45 * time.Second
	// blipPatience is all that an address gets which has never answered, as that is most likely wrong.
	blipPatience = 500 * time.Millisecond
)

// Contact is what one connection knows of its backend being there. Its zero value has heard nothing yet.
type Contact struct{ alive atomic.Bool }

// Heard notes an answer, after which silence is worth waiting out.
func (c *Contact) Heard() { c.alive.Store(true) }

type steadfastKey struct{}

// steadfast has Outlast wait for as long as the context lasts, for steps that must not be left half done. The context needs a deadline.
func steadfast(ctx context.Context) context.Context {
	return context.WithValue(ctx, steadfastKey{}, true)
}

// Outlast repeats attempt, for a bounded time, while it returns ErrUnreachable.
// The time counts from the first attempt, so calls within one another do not multiply it.
func (c *Contact) Outlast(ctx context.Context, attempt func() error) (err error) {
	start, attempts := time.Now(), 0
	// The last attempt says more than how the polling ended.
	_ = Poll(ctx, func() (bool, error) {
		err, attempts = attempt(), attempts+1
		patience := blipPatience
		if c.alive.Load() {
			patience = outagePatience
		} else if attempts == 1 && errors.Is(err, ErrUnreachable) && !errors.Is(err, context.DeadlineExceeded) {
			return false, nil // A dropped connection gets a second try, however long the first one took.
		}
		return !errors.Is(err, ErrUnreachable) || time.Since(start) > patience && ctx.Value(steadfastKey{}) == nil, nil
	})
	return err
}

// WriteOnce sends a write, which is not cut short by Ctrl-C. If the answer is lost, it sends it again only after
// applied has found that it had no effect. It asks again if a later copy is refused, as the first may only have been slow.
func (c *Contact) WriteOnce(ctx context.Context, send func(context.Context) error, applied func(context.Context) (bool, error)) error {
	var lost bool
	var unchecked error
	err := c.Outlast(ctx, func() error {
		sending, cancel := Uninterrupted(ctx)
		defer cancel()
		err := send(sending)
		if lost = lost || errors.Is(err, ErrUnreachable); err == nil || !lost {
			return err
		}
		checking, cancel := Uninterrupted(ctx)
		defer cancel()
		var done bool
		if done, unchecked = applied(checking); errors.Is(unchecked, ErrNotFound) {
			unchecked = nil
		}
		if done || unchecked != nil {
			return nil
		}
		return err
	})
	if unchecked != nil {
		return fmt.Errorf("a write got no answer, and may have been applied: %w", unchecked)
	}
	return err
}
