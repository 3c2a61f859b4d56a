package core

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// script is a deployment whose progress is a function of the time since its write.
type script struct {
	Deployment
	start time.Time
	at    func(elapsed time.Duration) (Progress, error)
}

func (s script) Progress(context.Context) (Progress, error) { return s.at(time.Since(s.start)) }
func (script) Logs(context.Context) string                  { return "first\nlast line\n" }

func crashes(count int) (failures []Failure) {
	for i := range count {
		failures = append(failures, Failure{ID: strconv.Itoa(i), Reason: ExitReason(3, false)})
	}
	return failures
}

func TestWaiting(t *testing.T) {
	const second = time.Second
	up := Progress{Wanted: 1, Healthy: []string{"a"}}
	always := func(p Progress) func(time.Duration) (Progress, error) {
		return func(time.Duration) (Progress, error) { return p, nil }
	}
	until := func(end time.Duration, before Progress, err error, after Progress) func(time.Duration) (Progress, error) {
		return func(elapsed time.Duration) (Progress, error) {
			if elapsed < end {
				return before, err
			}
			return after, nil
		}
	}
	for name, c := range map[string]struct {
		at      func(time.Duration) (Progress, error)
		patient bool
		endsAt  time.Duration
		failure string
	}{
		"an instance has to stay up": {at: always(up), endsAt: second},
		"a verdict decides at once":  {at: always(Progress{Verdict: Succeeded, Wanted: 1, Healthy: []string{"a"}}), endsAt: 0},
		"a pending verdict is awaited": {
			at: until(5*second, Progress{Verdict: Pending, Wanted: 1, Healthy: []string{"a"}}, nil, up), endsAt: 5 * second,
		},
		"old instances have to go": {at: until(5*second, Progress{Wanted: 1, Healthy: []string{"a"}, Outdated: 1}, nil, up), endsAt: 5 * second},
		"a restart starts the clock again": {
			at: until(second/2, up, nil, Progress{Wanted: 1, Healthy: []string{"b"}, Failures: crashes(1)}), endsAt: 3 * second / 2,
		},
		"one crash each is no loop": {
			at: until(20*second, Progress{Wanted: 3, Failures: crashes(3)}, nil, Progress{Wanted: 1, Healthy: []string{"a"}, Verdict: Succeeded}), endsAt: 20 * second,
		},
		"a crash loop":      {at: always(Progress{Wanted: 1, Failures: crashes(3)}), failure: "exited with code 3\n\nLast log lines:\n  first\n  last line"},
		"a slow crash loop": {at: always(Progress{Wanted: 1, Failures: crashes(2)}), endsAt: crashPatience, failure: "keeps failing"},
		"a final failure":   {at: always(Progress{Wanted: 1, Failures: []Failure{{Reason: "no such image", Final: true}}}), failure: "no such image"},
		"a failed verdict":  {at: always(Progress{Verdict: Failed, Status: "deadline"}), failure: "deadline"},
		"no room":           {at: always(Progress{Wanted: 1, Unplaced: "memory"}), endsAt: PlacementPatience, failure: "placed for 30s: memory"},
		"no room until timeout": {
			at: always(Progress{Wanted: 1, Unplaced: "memory"}), patient: true, endsAt: time.Minute,
			failure: "timeouts.create sets this limit\n\n0 of 1 instances were healthy.\nNot placed: memory",
		},
		"a backend that is briefly away": {at: until(3*second, Progress{}, ErrUnreachable, up), endsAt: 4 * second},
		"a backend that refuses":         {at: until(time.Hour, Progress{}, errors.New("denied"), up), failure: "denied"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := withTimeout(t.Context(), "create", time.Minute)
				defer cancel()
				start := time.Now()
				err := (&watch{minHealthyTime: second, patient: c.patient}).await(ctx, script{start: start, at: c.at})
				if (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
					t.Errorf("got %v, want %q", err, c.failure)
				}
				// The clock is simulated, so this is the polling step and not a timing.
				if took := time.Since(start); took < c.endsAt || took > c.endsAt+c.endsAt/8 {
					t.Errorf("ended after %s, want %s", took, c.endsAt)
				}
			})
		})
	}
}

func TestATimeoutBlamesTheBackendOnlyIfItWasAway(t *testing.T) {
	for _, away := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			err := PollOnChange(ctx, func() (bool, error) {
				if away || ctx.Err() != nil {
					return false, ErrUnreachable
				}
				return false, nil
			}, func() { <-ctx.Done() })
			if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, ErrUnreachable) != away {
				t.Errorf("with the backend away: %t, got %v", away, err)
			}
		})
	}
}

// slowLogs is a deployment that has failed, on a node that takes its time.
type slowLogs struct {
	Deployment
	delay time.Duration
}

func (slowLogs) Progress(context.Context) (Progress, error) { return Progress{Verdict: Failed}, nil }

func (s slowLogs) Logs(ctx context.Context) string {
	select {
	case <-time.After(s.delay):
		return "last line"
	case <-ctx.Done():
		return ""
	}
}

func TestSlowLogsAreAwaitedUnlessTheUserHasInterrupted(t *testing.T) {
	for _, interrupted := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			if interrupted {
				cancel(ErrInterrupted)
			}
			if err := new(watch).await(ctx, slowLogs{delay: 20 * time.Second}); strings.Contains(err.Error(), "last line") == interrupted {
				t.Errorf("interrupted: %t, got %v", interrupted, err)
			}
		})
	}
}

func TestATimeoutInTheMiddleOfARetryStillNamesTheConflict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		attempts := 0
		_, err := retryConflicts(ctx, func() (struct{}, error) {
			if attempts++; attempts == 1 {
				return struct{}{}, Classify(ErrConflict, errors.New("it is locked"))
			}
			<-ctx.Done()
			return struct{}{}, ctx.Err()
		})
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "it is locked") {
			t.Errorf("got %v", err)
		}
	})
}
