package engine

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	dockercontext "github.com/docker/cli/cli/context/docker"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
)

// idleConnections covers a raised -parallelism too. Go's default keeps two.
const idleConnections = 64

// newClient builds the docker CLI's client, adjusted for many requests at once.
func (e *Connection) newClient(endpoint dockercontext.Endpoint) (*client.Client, error) {
	options, err := endpoint.ClientOpts()
	if err != nil {
		return nil, err
	}
	var httpClient *http.Client
	var transport *http.Transport
	adjust := func(c *client.Client) error {
		httpClient = c.HTTPClient()
		transport = httpClient.Transport.(*http.Transport)
		transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
		if e.ssh != nil {
			transport.DialContext, transport.Proxy, transport.MaxConnsPerHost = e.ssh.dial, nil, maxSSHConnections
		}
		e.tls = transport.TLSClientConfig
		return client.WithHTTPClient(httpClient)(c)
	}
	engineClient, err := client.NewClientWithOpts(append(options, adjust)...)
	if err != nil {
		return nil, err
	}
	// Only now: the client finds its dialer and TLS settings in an unwrapped transport.
	httpClient.Transport = versionFloor{withoutEchoedLogins(core.GuardReplies(e.patient(newRestartFilter(transport, e.address)))), e.address}
	return engineClient, nil
}

// oldestAPI is that of Docker 19.03. Settings that are newer call requireAPI.
const oldestAPI = "1.40"

var versionInPath = regexp.MustCompile(`^/v(\d+\.\d+)/`)

// versionFloor stops every request to an engine that would ignore ordinary settings.
type versionFloor struct {
	next    http.RoundTripper
	address core.Address
}

func (f versionFloor) RoundTrip(request *http.Request) (*http.Response, error) {
	match := versionInPath.FindStringSubmatch(request.URL.Path)
	if match == nil || !versions.LessThan(match[1], oldestAPI) {
		return f.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, explained{fmt.Errorf("this provider needs Docker API %s (Docker 19.03), but the connection to %s uses API %s\n\n%s",
		oldestAPI, f.address, match[1], versionRemedy("Upgrade the engine"))}
}

// explained is a failure whose text is complete, and which the client's own wording must not bury.
type explained struct{ error }

func (e explained) Unwrap() error { return e.error }

var (
	versionRefused = regexp.MustCompile(`client version \S+ is too (old|new)`)
	plainToTLS     = regexp.MustCompile(`^Error response from daemon: Client sent an HTTP request to an HTTPS server`)
)

// connectionFault words a failure that the connection's settings cause, and returns nil for any other.
func (e *Connection) connectionFault(err error) error {
	if known, ok := errors.AsType[explained](err); ok {
		return known.error
	}
	if reply, ok := errors.AsType[core.UnusableReply](err); ok {
		return e.address.Answered(reply)
	}
	const whereTLS = "the provider's docker.tls block, or DOCKER_TLS_VERIFY and DOCKER_CERT_PATH"
	fault := func(kind, cause error, remedy string) error {
		return core.Classify(kind, fmt.Errorf("cannot connect to %s: %s\n\n%s", e.address, strings.TrimSpace(Message(cause)), remedy))
	}
	untrusted, _ := errors.AsType[*tls.CertificateVerificationError](err)
	exchange, _ := errors.AsType[*url.Error](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case versionRefused.MatchString(err.Error()):
		return e.address.Answered(fmt.Errorf("%s\n\n%s", Message(err), versionRemedy("Upgrade this provider")))
	case plainToTLS.MatchString(err.Error()):
		return fault(core.ErrDenied, err, "The engine expects TLS. Set "+whereTLS)
	case untrusted != nil:
		return fault(core.ErrDenied, untrusted, "Give the CA that signed the engine's certificate in "+whereTLS+", and use a host name that the certificate has")
	case e.tls == nil || exchange == nil || !client.IsErrConnectionFailed(err) || network != nil && network.Op == "dial":
		return nil
	case errors.Is(err, http.ErrSchemeMismatch):
		return fault(core.ErrDenied, exchange.Err, "That port does not speak TLS. Correct it, or remove "+whereTLS)
	}
	// In TLS 1.3 a refused client certificate can look like any dropped connection.
	return fault(core.ErrUnreachable, exchange.Err, "If the engine is running, it wants a client certificate from a CA that it trusts. Give one in "+whereTLS)
}
