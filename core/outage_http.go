package core

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"syscall"
	"time"
)

// readSilence is how long a backend that has answered before may at first leave a read unanswered. A write gets writeGrace.
const readSilence = 15 * time.Second

// IsOutage reports whether a status means that the backend is away or busy for now.
func IsOutage(status int) bool {
	switch status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// PatientTransport repeats, through an outage, the requests that are safe to send twice. Other writes need [Contact.WriteOnce].
type PatientTransport struct {
	Next    http.RoundTripper
	Contact *Contact
	// Idempotent recognises the requests, beside reads, that do no more when they arrive twice.
	Idempotent func(*http.Request) bool
	// Final recognises a reply that has the status of an outage, and means something else. It may be nil.
	Final func(*http.Response) bool
}

// RoundTrip implements http.RoundTripper. It returns the last reply or error as it came.
func (t PatientTransport) RoundTrip(request *http.Request) (reply *http.Response, err error) {
	hasBody := request.Body != nil && request.Body != http.NoBody
	if !isRead(request) && !t.Idempotent(request) || hasBody && request.GetBody == nil {
		return t.exchange(request, 0)
	}
	if hasBody {
		defer request.Body.Close()
	}
	silence := writeGrace
	if isRead(request) {
		silence = readSilence
	}
	_ = t.Contact.Outlast(request.Context(), func() error {
		if reply != nil {
			_ = reply.Body.Close()
		}
		// The backend may only be slow, so each repeat gets twice as long, until the context ends.
		for reply, err = t.sendCopy(request, silence); errors.Is(err, errSilent); reply, err = t.sendCopy(request, silence) { //nolint:bodyclose // The next attempt closes it, or the caller.
			silence *= 2
		}
		if t.isPassing(reply, err) {
			return ErrUnreachable
		}
		return nil
	})
	return reply, err
}

func isRead(request *http.Request) bool {
	return request.Method == http.MethodGet || request.Method == http.MethodHead
}

func (t PatientTransport) sendCopy(request *http.Request, silence time.Duration) (*http.Response, error) {
	request, err := Resendable(request.Context(), request)
	if err != nil {
		return nil, err
	}
	return t.exchange(request, silence)
}

// Resendable copies a request, with its body rewound.
func Resendable(ctx context.Context, request *http.Request) (_ *http.Request, err error) {
	if request = request.Clone(ctx); request.GetBody != nil {
		request.Body, err = request.GetBody()
	}
	return request, err
}

// Peek returns the start of a reply's body, and leaves all of it to be read.
func Peek(reply *http.Response) string {
	buffered := bufio.NewReader(reply.Body)
	start, _ := buffered.Peek(int(KiB)) // A short body is no fault, and a broken one fails its reader too.
	reply.Body = struct {
		io.Reader
		io.Closer
	}{buffered, reply.Body}
	return string(start)
}

var errSilent = errors.New("it did not answer")

// exchange bounds only the wait for the start of the reply, as the rest may be a long stream. A silence of 0 is no bound.
func (t PatientTransport) exchange(request *http.Request, silence time.Duration) (*http.Response, error) {
	if silence == 0 || !t.Contact.alive.Load() {
		reply, err := t.Next.RoundTrip(request)
		if err == nil {
			t.Contact.Heard()
		}
		return reply, err
	}
	ctx, cancel := context.WithCancel(request.Context())
	timer := time.AfterFunc(silence, cancel)
	reply, err := t.Next.RoundTrip(request.WithContext(ctx))
	inTime := timer.Stop()
	if inTime && err == nil {
		reply.Body = cancelOnClose{reply.Body, cancel}
		return reply, nil
	}
	cancel()
	if err == nil {
		_ = reply.Body.Close()
	}
	if inTime {
		return nil, err
	}
	return nil, cmp.Or(request.Context().Err(), errSilent)
}

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c cancelOnClose) Close() error { defer c.cancel(); return c.ReadCloser.Close() }

// isPassing reports whether a failure may heal. Before any answer, only a dropped connection may: the others come from wrong settings.
func (t PatientTransport) isPassing(reply *http.Response, err error) bool {
	if err == nil {
		return IsOutage(reply.StatusCode) && (t.Final == nil || !t.Final(reply))
	}
	return t.Contact.alive.Load() || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
}
