package nomad

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// An agent takes 100 connections from one address, idle ones included. These limits leave
// room for a second provider block, and for other requests beside the blocking queries.
const (
	maxConnections = 40
	maxWatchers    = 24
)

func newHTTPClient(location *url.URL, settings *api.TLSConfig, contact *core.Contact) (*http.Client, error) {
	transport := cleanhttp.DefaultPooledTransport()
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost = maxConnections, maxConnections
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	// An agent on this machine would spend more on compressing its replies than on making them.
	transport.DisableCompression = location.Scheme == "unix" || core.IsLoopback(location.Hostname())
	if location.Scheme == "unix" {
		transport.Proxy = nil
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, "unix", location.Path)
		}
	}
	patient := core.PatientTransport{Next: transitionsAsOutages(transport), Contact: contact, Idempotent: isIdempotent}
	// The library finds the TLS settings only in an unwrapped transport.
	return &http.Client{Transport: core.GuardReplies(patient)}, api.ConfigureTLS(&http.Client{Transport: transport}, settings)
}

// idempotentPuts only ask, or replace a whole object that has no version.
var idempotentPuts = regexp.MustCompile(`/v1/(jobs/parse|job/.+/plan|(namespace|node/pool|acl/policy)/[^/]+)$`)

// idempotentDeletes succeed when the object is already gone.
var idempotentDeletes = regexp.MustCompile(`/v1/(job|var)/`)

func isIdempotent(request *http.Request) bool {
	if request.Method == http.MethodDelete {
		return idempotentDeletes.MatchString(request.URL.Path)
	}
	return idempotentPuts.MatchString(request.URL.Path)
}

// inTransition is what a server says, with a 500, while it starts, stops or holds an election, and what an agent says that has lost its server.
var inTransition = regexp.MustCompile(`No cluster leader|Not ready to serve consistent reads|leadership lost|node is not the leader|raft is already shutdown|` +
	`^no servers|rpc error: .*(EOF|connection refused|connection reset|broken pipe|session shutdown|stream closed)`)

// transitionsAsOutages gives those answers the status of an outage, so that they are waited out like any other.
func transitionsAsOutages(next http.RoundTripper) core.Transport {
	return func(request *http.Request) (*http.Response, error) {
		reply, err := next.RoundTrip(request)
		// These go on to a node, which may be gone for good.
		toNode := strings.Contains(request.URL.Path, "/v1/client/")
		if err == nil && reply.StatusCode == http.StatusInternalServerError && !toNode && inTransition.MatchString(core.Peek(reply)) {
			reply.StatusCode = http.StatusServiceUnavailable
		}
		return reply, err
	}
}
