package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"
)

// parallelism is the CLI's default.
const parallelism = 10

// latency is added to each request in the rows that say so.
const latency = 50 * time.Millisecond

type object = map[string]any

// api is a backend's HTTP API, with no client library in between.
type api struct {
	base      string
	transport http.RoundTripper
}

// overTCP is shared, as a Nomad agent takes only 100 connections from one address.
var overTCP = &http.Transport{MaxIdleConnsPerHost: 40}

func apiAt(base string) api { return api{base, overTCP} }

func (b *bench) docker() api {
	return api{"http://docker", &http.Transport{MaxIdleConnsPerHost: 100, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", b.socket)
	}}}
}

// call makes a request, which must succeed, and returns the reply if that is an object.
func (a api) call(method, path string, body object) (reply object) {
	var payload bytes.Buffer
	if body != nil {
		check(json.NewEncoder(&payload).Encode(body))
	}
	request := must(http.NewRequest(method, a.base+path, &payload))
	request.Header.Set("Content-Type", "application/json")
	response, err := a.transport.RoundTrip(request)
	check(err)
	text := must(io.ReadAll(response.Body))
	check(response.Body.Close())
	if response.StatusCode >= http.StatusBadRequest {
		log.Fatalf("%s %s: %s: %s", method, path, response.Status, text)
	}
	_ = json.Unmarshal(text, &reply)
	return reply
}

// behind serves the API on a port of its own, and holds each request back for a while.
func (a api) behind(delay time.Duration) *httptest.Server {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(a.base)))
	proxy.Transport, proxy.ErrorLog = a.transport, log.New(io.Discard, "", 0)
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		proxy.ServeHTTP(w, r)
	}))
}

// inParallel does count pieces of work, as many at a time as the CLI would.
func inParallel(count int, work func(i int)) timing {
	return timed(func() {
		var group errgroup.Group
		group.SetLimit(parallelism)
		for i := range count {
			group.Go(func() error { work(i); return nil })
		}
		check(group.Wait())
	})
}
