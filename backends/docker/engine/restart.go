package engine

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-workload/core"
)

type afreshKey struct{}

// Afresh sends the context's requests on new connections. An engine that is shutting down takes none,
// but goes on answering on the open ones, where the containers that it has killed look as if they had crashed.
func Afresh(ctx context.Context) context.Context { return context.WithValue(ctx, afreshKey{}, true) }

var (
	// noManager is said by an engine that never was one, and by one that is shutting down. The request has had no effect.
	noManager = regexp.MustCompile(`This node is not a swarm manager`)
	// managerAway is a manager that is starting, stopping or holding an election.
	managerAway = regexp.MustCompile(`Manager is being prepared|swarm does not have a leader|node lost leader status|` +
		`rpc error: code = (Canceled|Unavailable) desc = (grpc: the client connection is closing|transport is closing)`)
)

// restartFilter turns the failures of an engine that is stopping or starting into outages.
type restartFilter struct {
	pooled, fresh http.RoundTripper
	address       core.Address
}

func newRestartFilter(pooled *http.Transport, address core.Address) restartFilter {
	fresh := pooled.Clone()
	// One at a time, as an sshd limits the sessions.
	fresh.DisableKeepAlives, fresh.MaxConnsPerHost = true, 1
	return restartFilter{pooled, fresh, address}
}

func (f restartFilter) RoundTrip(request *http.Request) (*http.Response, error) {
	afresh, next := request.Context().Value(afreshKey{}) != nil, f.pooled
	if afresh {
		next = f.fresh
	}
	reply, err := next.RoundTrip(request)
	if err != nil || reply.StatusCode < http.StatusInternalServerError || !isFromEngine(reply) {
		return reply, err
	}
	text := core.Peek(reply)
	switch {
	case managerAway.MatchString(text):
	case afresh:
		return reply, nil
	case noManager.MatchString(text):
		// A ping would not do: where systemd holds the socket, the next engine answers it.
		_ = reply.Body.Close()
		again, err := core.Resendable(Afresh(request.Context()), request)
		if err != nil {
			return nil, err
		}
		return f.RoundTrip(again)
	case f.takesConnections(request):
		return reply, nil
	}
	_ = reply.Body.Close()
	return nil, explained{f.address.Unreachable(errors.New(strings.TrimSpace(text)))}
}

// takesConnections pings the engine that a request went to.
func (f restartFilter) takesConnections(request *http.Request) bool {
	ping := request.Clone(request.Context())
	ping.Method, ping.Body, ping.GetBody, ping.ContentLength = http.MethodGet, nil, nil, 0
	ping.URL.Path, ping.URL.RawPath, ping.URL.RawQuery = "/_ping", "", ""
	reply, err := f.fresh.RoundTrip(ping)
	if err != nil {
		return false
	}
	_ = reply.Body.Close()
	return !core.IsOutage(reply.StatusCode)
}
