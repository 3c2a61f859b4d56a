// Package faults runs applies through a proxy that breaks them at a chosen request. See docs/faults.md.
package faults

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"sync"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// Proxy stands before any number of backends, and hands each request to the current handler.
type Proxy struct {
	t testing.TB

	mutex   sync.Mutex
	handler func(*Exchange)
	// active counts the exchanges in hand, and idle announces that there are none.
	active int
	idle   *sync.Cond
}

// NewProxy returns a proxy that passes everything on.
func NewProxy(t testing.TB) *Proxy {
	p := &Proxy{t: t, handler: (*Exchange).Pass}
	p.idle = sync.NewCond(&p.mutex)
	return p
}

// Before starts to listen for a backend at a unix:// or http:// address, and returns the host and port to use in its place.
func (p *Proxy) Before(backend string) string {
	target, err := url.Parse(backend)
	if err != nil {
		p.t.Fatal(err)
	}
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, DialContext: clitest.DialTo(target)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			p.serve(&Exchange{writer: w, request: r, body: body, transport: transport})
		}
	}))
	p.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.Listener.Addr().String()
}

func (p *Proxy) serve(exchange *Exchange) {
	p.mutex.Lock()
	handler := p.handler
	p.active++
	p.mutex.Unlock()
	defer func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.active--
		p.idle.Broadcast()
	}()
	handler(exchange)
}

// Handle decides the fate of the requests from now on.
func (p *Proxy) Handle(handler func(*Exchange)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.handler = handler
}

// Heal passes everything on again, and returns once the backend has finished what it was sent.
func (p *Proxy) Heal() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for p.handler = (*Exchange).Pass; p.active > 0; {
		p.idle.Wait()
	}
}

// Exchange is one request on its way.
type Exchange struct {
	writer    http.ResponseWriter
	request   *http.Request
	body      []byte
	transport http.RoundTripper

	// reply and text are set by Forward, unless the backend gave no answer.
	reply *http.Response
	text  []byte
}

// String gives the method and the path.
func (e *Exchange) String() string { return e.request.Method + " " + e.request.URL.Path }

var onlyAsks = regexp.MustCompile(`^(GET|HEAD) | /v1/(jobs/parse|job/.+/plan)$`)

// Writes reports whether the request may change anything.
func (e *Exchange) Writes() bool { return !onlyAsks.MatchString(e.String()) }

// Forward has the backend do the request, whether or not its sender still waits, and reports whether it was accepted.
func (e *Exchange) Forward() bool {
	request := e.request.Clone(context.WithoutCancel(e.request.Context()))
	request.URL.Scheme, request.URL.Host, request.RequestURI = "http", request.Host, ""
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(e.body)), int64(len(e.body)), nil
	if len(e.body) == 0 {
		request.Body = nil
	}
	reply, err := e.transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	if e.text, err = io.ReadAll(reply.Body); err == nil {
		e.reply = reply
	}
	return reply.StatusCode < http.StatusBadRequest
}

// Deliver hands on the answer that Forward got.
func (e *Exchange) Deliver() {
	if e.reply == nil {
		e.Reset()
		return
	}
	maps.Copy(e.writer.Header(), e.reply.Header)
	e.writer.WriteHeader(e.reply.StatusCode)
	_, _ = e.writer.Write(e.text) // The sender may be dead.
}

// Pass is what a sound proxy does.
func (e *Exchange) Pass() { e.Forward(); e.Deliver() }

// Reset drops the connection with a TCP reset.
func (e *Exchange) Reset() {
	if connection, _, err := http.NewResponseController(e.writer).Hijack(); err == nil {
		_ = connection.(*net.TCPConn).SetLinger(0) // Without it the connection is closed in order, which is a fault too.
		connection.Close()
	}
}

// Refuse answers with an error page of the proxy's own.
func (e *Exchange) Refuse(status int) {
	e.writer.Header().Set("Content-Type", "text/html")
	e.writer.WriteHeader(status)
	fmt.Fprintf(e.writer, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
}

// Hang says nothing until the sender gives up.
func (e *Exchange) Hang() { <-e.request.Context().Done() }
