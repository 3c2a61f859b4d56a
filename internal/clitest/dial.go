package clitest

import (
	"context"
	"net"
	"net/url"
)

// DialTo returns a transport's DialContext that reaches one backend, at a socket or a host, whatever a request names.
func DialTo(backend *url.URL) func(ctx context.Context, _, _ string) (net.Conn, error) {
	return func(ctx context.Context, _, _ string) (net.Conn, error) {
		if backend.Scheme == "unix" {
			return new(net.Dialer).DialContext(ctx, "unix", backend.Path)
		}
		return new(net.Dialer).DialContext(ctx, "tcp", backend.Host)
	}
}
