package core

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWriteIsSentAgainOnlyIfItHasNotArrived(t *testing.T) {
	for name, c := range map[string]struct {
		answers []error
		// arrivedAfter is the number of sends after which the write shows, or 0 for never.
		arrivedAfter int
		want         error
	}{
		"a refusal":                       {answers: []error{ErrExists}, arrivedAfter: 1, want: ErrExists},
		"a lost answer":                   {answers: []error{ErrUnreachable}, arrivedAfter: 1},
		"a lost request":                  {answers: []error{ErrUnreachable, nil}},
		"a slow write that meets itself":  {answers: []error{ErrUnreachable, ErrExists}, arrivedAfter: 2},
		"a lost request, and then a race": {answers: []error{ErrUnreachable, ErrExists}, want: ErrExists},
	} {
		synctest.Test(t, func(t *testing.T) {
			sends := 0
			err := new(Contact).WriteOnce(t.Context(),
				func(context.Context) error { sends++; return c.answers[sends-1] },
				func(context.Context) (bool, error) { return sends == c.arrivedAfter, nil })
			if !errors.Is(err, c.want) || sends != len(c.answers) {
				t.Errorf("%s: %v after %d sends", name, err, sends)
			}
		})
	}
}

func TestARestoreWaitsForTheBackendAsLongAsItsOwnTimeLasts(t *testing.T) {
	for away, want := range map[time.Duration]string{2 * outagePatience: "was restored", 2 * restoreTimeout: "failed too"} {
		synctest.Test(t, func(t *testing.T) {
			_, err := undo(t.Context(), awayUntil{back: time.Now().Add(away)}, "", errors.New("it crashed"), secrets{})
			if !strings.Contains(err.Error(), want) {
				t.Errorf("away for %s: %v", away, err)
			}
		})
	}
}

// awayUntil is a deployment whose backend gives no answer before a time.
type awayUntil struct {
	Deployment
	back time.Time
}

func (awayUntil) Progress(context.Context) (Progress, error) { return Progress{}, nil }
func (awayUntil) Keep(context.Context) error                 { return nil }

func (a awayUntil) Undo(ctx context.Context) (Deployment, error) {
	var contact Contact
	contact.Heard()
	return a, contact.Outlast(ctx, func() error {
		if time.Now().Before(a.back) {
			return ErrUnreachable
		}
		return nil
	})
}

func TestATransportRepeatsOnlyWhatIsSafeAndNotForEver(t *testing.T) {
	answer := func(status int) Transport {
		return func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: status, Body: http.NoBody}, nil
		}
	}
	reset := func(*http.Request) (*http.Response, error) { return nil, io.EOF }
	slowReset := func(r *http.Request) (*http.Response, error) { time.Sleep(time.Minute); return reset(r) }
	hangs := 2
	hang := func(r *http.Request) (*http.Response, error) {
		if hangs--; hangs < 0 {
			return answer(http.StatusOK)(r)
		}
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	for name, c := range map[string]struct {
		method  string
		heard   bool
		backend Transport
		takes   time.Duration
	}{
		"a read of a busy backend":       {http.MethodGet, false, answer(http.StatusServiceUnavailable), outagePatience},
		"an idempotent write":            {http.MethodPut, true, reset, outagePatience},
		"any other write":                {http.MethodPost, true, answer(http.StatusBadGateway), 0},
		"a denial":                       {http.MethodGet, true, answer(http.StatusForbidden), 0},
		"an address that never answered": {http.MethodGet, false, reset, blipPatience},
		"a slow first reset":             {http.MethodGet, false, slowReset, 2 * time.Minute},
		"a read that hangs twice":        {http.MethodGet, true, hang, readSilence + 2*readSilence},
	} {
		synctest.Test(t, func(t *testing.T) {
			transport := PatientTransport{Contact: new(Contact), Idempotent: func(r *http.Request) bool { return r.Method == http.MethodPut }}
			transport.Next = Transport(func(r *http.Request) (*http.Response, error) {
				if body, _ := io.ReadAll(r.Body); string(body) != "whole" {
					t.Errorf("%s: a copy had the body %q", name, body)
				}
				return c.backend(r)
			})
			transport.Contact.alive.Store(c.heard)
			request, _ := http.NewRequestWithContext(t.Context(), c.method, "http://backend.invalid", strings.NewReader("whole"))
			start := time.Now()
			if reply, err := transport.RoundTrip(request); err == nil {
				reply.Body.Close()
			}
			// The clock is the bubble's own. The last pause may add up to a second.
			if took := time.Since(start); took < c.takes || took > c.takes+time.Second || c.takes == 0 && took != 0 {
				t.Errorf("%s took %s, want %s", name, took, c.takes)
			}
		})
	}
}
