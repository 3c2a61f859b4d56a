package conformance

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-workload/internal/clitest"
)

// proxy stands between the provider and the backend, and records each request.
type proxy struct {
	// address is in the form that the provider takes for this backend.
	address string
	server  *httptest.Server

	mutex    sync.Mutex
	requests []*http.Request
	refusal  int
}

// newProxy starts a proxy to the backend, which nothing is pointed at yet.
func (f *fixture) newProxy() *proxy {
	target, err := url.Parse(f.traits.Connection.Address)
	f.must(err)
	transport := &http.Transport{DialContext: clitest.DialTo(target)}
	forward := &httputil.ReverseProxy{
		Transport: transport,
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", r.In.Host },
	}
	p := &proxy{}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := p.record(r); status != 0 {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			fmt.Fprintf(w, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
			return
		}
		forward.ServeHTTP(w, r)
	}))
	f.t.Cleanup(func() { p.server.Close(); transport.CloseIdleConnections() })
	p.address = f.traits.Connection.Scheme + "://" + p.server.Listener.Addr().String()
	return p
}

// connectThroughProxy points the provider at a new proxy.
func (f *fixture) connectThroughProxy() *proxy {
	p := f.newProxy()
	f.connect(quote(p.address))
	return p
}

func (p *proxy) record(r *http.Request) (refusal int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.requests = append(p.requests, r.Clone(context.Background()))
	return p.refusal
}

// refuse answers every request with an error page of the proxy's own, until it is given 0.
func (p *proxy) refuse(status int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.refusal = status
}

// take returns the requests since the last call.
func (p *proxy) take() (requests []*http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	requests, p.requests = p.requests, nil
	return requests
}

func describe(requests []*http.Request) (lines []string) {
	for _, r := range requests {
		lines = append(lines, r.Method+" "+r.URL.Path)
	}
	return lines
}

// expectOnlyReads covers the requests since the last take.
func (f *fixture) expectOnlyReads(p *proxy) {
	f.t.Helper()
	requests := describe(p.take())
	if len(requests) == 0 {
		f.t.Error("the provider did not go through the proxy")
	}
	isRead := func(line string) bool { return strings.HasPrefix(line, "GET ") || strings.HasPrefix(line, "HEAD ") }
	expect(f, "writes to the backend", slices.DeleteFunc(requests, isRead), nil)
}

// unusedAddress is one of the backend's form at which nothing listens.
func (f *fixture) unusedAddress() string {
	return fmt.Sprintf("%s://127.0.0.1:%d", f.traits.Connection.Scheme, clitest.ReservePort(f.t))
}

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// fetch returns the body of a successful reply.
func fetch(url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("GET %s: %s: %s", url, response.Status, reply)
	}
	return string(reply), err
}
