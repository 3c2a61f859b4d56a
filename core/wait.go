package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// An instance may exit once or twice while what it needs comes up. One more
	// exit, or a second one after crashPatience, is a crash loop.
	crashLimit    = 3
	crashPatience = 10 * time.Second
	// PlacementPatience is how long a workload may go without room to run, unless
	// its timeout is set: then room that an autoscaler adds is worth waiting for.
	PlacementPatience = 30 * time.Second

	// A busy node is slow to hand over its logs, and one that is down never does.
	logPatience            = 30 * time.Second
	interruptedLogPatience = 3 * time.Second
)

// Await waits for a deployment that an earlier apply has started. Its secrets are not known, so the error has no log lines.
func Await(ctx context.Context, deployment Deployment) error {
	return new(watch).await(ctx, withoutLogs{deployment})
}

type withoutLogs struct{ Deployment }

func (withoutLogs) Logs(context.Context) string { return "" }

// watch judges the snapshots of one deployment.
type watch struct {
	minHealthyTime time.Duration
	// patient waits for room to run until the context ends.
	patient bool
	// job waits for instances to complete, and leaves retries to the job's own policy.
	job bool
	// secrets are kept out of the log lines.
	secrets secrets

	start, unplacedSince time.Time
	healthySince         map[string]time.Time
	failures             map[string]bool
	lastFailure          string
	last                 Progress
}

// await returns once the deployment is running, or with the reason that it is not.
func (w *watch) await(ctx context.Context, deployment Deployment) error {
	w.start, w.failures = time.Now(), map[string]bool{}
	var awaitChange func()
	if notifier, ok := deployment.(Notifier); ok {
		awaitChange = func() { notifier.AwaitChange(ctx, w.untilNextJudgement(time.Now())) }
	}
	err := PollOnChange(ctx, func() (bool, error) {
		progress, err := deployment.Progress(ctx)
		if err != nil {
			return false, err
		}
		return w.judge(progress, time.Now())
	}, awaitChange)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("%w\n\n%s", err, w.standing())
	}
	logsCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logPatience)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrInterrupted) {
			time.AfterFunc(interruptedLogPatience, cancel)
		}
	})()
	if logs := LastLogLines(w.secrets.redact(deployment.Logs(logsCtx))); logs != "" {
		return fmt.Errorf("%w%s%s", err, logHeading, logs)
	}
	return err
}

func (w *watch) judge(p Progress, now time.Time) (done bool, err error) {
	w.last = p
	for _, failure := range p.Failures {
		if failure.Final {
			return false, errors.New(failure.Reason)
		}
		w.failures[failure.ID], w.lastFailure = true, failure.Reason
	}
	if p.Verdict == Failed {
		return false, errors.New(strings.TrimSpace(w.lastFailure + "\n\n" + p.Status))
	}
	steady := w.steady(p.Healthy, now)
	if p.Verdict == Succeeded {
		steady = len(p.Healthy)
	}
	if w.job {
		steady, w.failures = p.Completed, map[string]bool{}
	}
	if p.Verdict != Pending && p.Outdated == 0 && steady >= p.Wanted {
		return true, nil
	}
	// An instance that is up again gets its chance to stay up.
	if crashes := len(w.failures) / cmp.Or(p.Trying, p.Wanted, 1); crashes > crashLimit ||
		len(p.Healthy) < p.Wanted && (crashes == crashLimit || crashes > 1 && now.Sub(w.start) > crashPatience) {
		return false, fmt.Errorf("it keeps failing: %s", w.lastFailure)
	}
	if p.Unplaced == "" || w.unplacedSince.IsZero() {
		w.unplacedSince = now
	}
	if !w.patient && now.Sub(w.unplacedSince) > PlacementPatience {
		return false, fmt.Errorf("it could not be placed for %s: %s\n\nAsk for less, or set a timeouts block to wait longer for room", PlacementPatience, p.Unplaced)
	}
	return false, nil
}

// untilNextJudgement is how soon time alone can change the judgement.
func (w *watch) untilNextJudgement(now time.Time) time.Duration {
	limit := time.Second
	for _, since := range w.healthySince {
		if left := w.minHealthyTime - now.Sub(since); left > 0 {
			limit = min(limit, left)
		}
	}
	return limit
}

// steady counts the instances that have been healthy for long enough.
func (w *watch) steady(healthy []string, now time.Time) (count int) {
	since := make(map[string]time.Time, len(healthy))
	for _, instance := range healthy {
		since[instance] = cmp.Or(w.healthySince[instance], now)
		if now.Sub(since[instance]) >= w.minHealthyTime {
			count++
		}
	}
	w.healthySince = since
	return count
}

// standing says how far an unfinished deployment got.
func (w *watch) standing() string {
	lines := []string{fmt.Sprintf("%d of %d instances were healthy.", len(w.last.Healthy), w.last.Wanted)}
	if w.job {
		lines[0] = fmt.Sprintf("%d of %d instances had completed.", w.last.Completed, w.last.Wanted)
	}
	for _, line := range [][2]string{{"Not placed: ", w.last.Unplaced}, {"Last failure: ", w.lastFailure}, {"Status: ", w.last.Status}} {
		if line[1] != "" {
			lines = append(lines, line[0]+line[1])
		}
	}
	return strings.Join(lines, "\n")
}

// LastLogLines indents the end of a log, which keeps Terraform from reflowing it.
func LastLogLines(text string) string {
	const maxLineLength = 500
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	lines = lines[max(0, len(lines)-LogLines):]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("  %.*s", maxLineLength, strings.TrimRight(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
