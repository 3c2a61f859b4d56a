package nomad

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"regexp"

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
	if location.Scheme == "unix" {
		transport.Proxy = nil
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, "unix", location.Path)
		}
	}
	patient := core.PatientTransport{Next: transport, Contact: contact, Idempotent: isIdempotent}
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
