package engine

import (
	"io"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-workload/core"
)

var idempotentWrites = regexp.MustCompile(`/(containers/[^/]+/(update|archive)|images/create)$`)

// isIdempotent includes every delete, as the callers take a miss for success. A stop is
// left out: it is silent for the whole grace period, and a second signal could cut that short.
func isIdempotent(request *http.Request) bool {
	return request.Method == http.MethodDelete || idempotentWrites.MatchString(request.URL.Path)
}

// isFromEngine tells the engine's own replies from a proxy's. The engine answers 503 for good, as when it is no Swarm manager.
func isFromEngine(reply *http.Response) bool {
	return reply.Header.Get("Api-Version") != "" || strings.HasPrefix(reply.Header.Get("Server"), "Libpod")
}

// patient waits out outages, and turns what is left of a proxy's answers into errors.
func (e *Connection) patient(next http.RoundTripper) http.RoundTripper {
	return proxyPages{core.PatientTransport{Next: next, Contact: &e.Contact, Idempotent: isIdempotent, Final: isFromEngine}, e.address}
}

// proxyPages keeps the client from taking a proxy's 404 for a missing object, or its 502 for the engine's refusal.
type proxyPages struct {
	next    http.RoundTripper
	address core.Address
}

func (p proxyPages) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := p.next.RoundTrip(request)
	if err != nil || isFromEngine(reply) {
		return reply, err
	}
	// A proxy may drop the engine's headers, and a socket proxy may hide only the ping.
	page := reply.StatusCode == http.StatusNotFound && !strings.Contains(reply.Header.Get("Content-Type"), "json") && !strings.HasSuffix(request.URL.Path, "/_ping")
	if !page && !core.IsOutage(reply.StatusCode) {
		return reply, nil
	}
	defer func() { _ = reply.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(reply.Body, int64(core.KiB))) // The status says enough.
	return nil, explained{p.address.Refused(reply.StatusCode, string(text))}
}
