package engine

import (
	"bytes"
	"cmp"
	"io"
	"net/http"

	"github.com/docker/docker/api/types/registry"

	"terraform-provider-workload/core"
)

// withoutEchoedLogins takes a request's registry logins out of its error reply, as a proxy's error page may quote the headers.
func withoutEchoedLogins(next http.RoundTripper) http.RoundTripper {
	return core.Transport(func(request *http.Request) (*http.Response, error) {
		// A shorter header is an empty login.
		const shortest = 8
		logins := cmp.Or(request.Header.Get(registry.AuthHeader), request.Header.Get("X-Registry-Config"))
		reply, err := next.RoundTrip(request)
		if err != nil || reply.StatusCode < http.StatusBadRequest || len(logins) <= shortest {
			return reply, err
		}
		text, _ := io.ReadAll(reply.Body) // The status counts even if the text broke off.
		_ = reply.Body.Close()
		reply.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(text, []byte(logins), []byte("(sensitive)"))))
		return reply, nil
	})
}
