package nomad

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// An agent takes 100 connections from one address, idle ones included. These limits leave
// room for a second provider block, and for other requests beside the blocking queries.
const (
	maxConnections = 40
	maxWatchers    = 24
)

func newHTTPClient(location *url.URL, settings *api.TLSConfig) (*http.Client, error) {
	retrying := retryablehttp.NewClient()
	retrying.Logger, retrying.CheckRetry, retrying.ErrorHandler = nil, wasTurnedAway, retryablehttp.PassthroughErrorHandler
	retrying.RetryWaitMin, retrying.RetryWaitMax, retrying.RetryMax = 50*time.Millisecond, 2*time.Second, 8

	transport := retrying.HTTPClient.Transport.(*http.Transport)
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost = maxConnections, maxConnections
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	if location.Scheme == "unix" {
		transport.Proxy = nil
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, "unix", location.Path)
		}
	}
	err := api.ConfigureTLS(retrying.HTTPClient, settings)
	// Only now: the library finds the TLS settings in an unwrapped transport.
	retrying.HTTPClient.Transport = core.GuardReplies(transport)
	return retrying.StandardClient(), err
}

// wasTurnedAway recognises the connection limit. The agent answers 429 and hangs up without
// reading the request, so the answer can be lost. Only a read is safe to repeat then.
func wasTurnedAway(ctx context.Context, reply *http.Response, err error) (bool, error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Op == "Get" && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)), nil
	}
	return err == nil && reply.StatusCode == http.StatusTooManyRequests, nil
}
