package core

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Address is where a backend is, and which setting said so. Every error from a backend names it.
type Address struct {
	// Service is what answers there: "Docker", "Nomad".
	Service string
	// Value holds no password.
	Value string
	// Source completes "from ...": "DOCKER_HOST".
	Source string

	credentials secrets
}

// Hiding returns an address whose refusals leave the credentials out, as a proxy's error page may quote the request.
func (a Address) Hiding(credentials ...string) Address {
	// A shorter one would match ordinary words and numbers.
	const shortest = 6
	a.credentials = secretTexts(slices.DeleteFunc(slices.Concat(a.credentials, credentials), func(text string) bool { return len(text) < shortest }))
	return a
}

// BasicAuth returns the forms that a password takes in a request, for Hiding.
func BasicAuth(user *url.Userinfo) []string {
	password, set := user.Password()
	if !set || password == "" {
		return nil
	}
	return []string{password, base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))}
}

// ParseAddress checks a backend's URL.
func ParseAddress(service, text, source string, schemes ...string) (*url.URL, Address, error) {
	redacted, _ := RedactURL(text)
	address := Address{Service: service, Value: redacted, Source: source}
	// The parser's own error would quote the password.
	location, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, location.Scheme) || location.Host == "" && location.Scheme != "unix" {
		return nil, address, fmt.Errorf("cannot use %s: it must be a URL that starts with %s", address, ListChoices(schemes, func(s string) string { return s + "://" }))
	}
	return location, address, nil
}

// IsLoopback reports whether a host is this machine, by its address or by a name that is reserved for it.
func IsLoopback(host string) bool {
	return net.ParseIP(host).IsLoopback() || strings.HasSuffix("."+host, ".localhost")
}

var urlPassword = regexp.MustCompile(`^((?:[a-zA-Z]+://)?[^:/@]*:)(?:[^/].*|/[^/].*)@`)

// RedactURL hides the password in an address, even in one that does not parse.
func RedactURL(address string) (redacted string, hadPassword bool) {
	redacted = urlPassword.ReplaceAllString(address, "${1}xxxxx@")
	return redacted, redacted != address
}

func (a Address) String() string {
	return fmt.Sprintf("%s at %s (from %s)", a.Service, a.Value, a.Source)
}

// Unreachable reports that the address gave no answer.
func (a Address) Unreachable(cause error) error {
	return Classify(ErrUnreachable, fmt.Errorf("cannot reach %s: %w\n\nStart it, or correct the address", a, cause))
}

// Denied reports that the address refused the credentials.
func (a Address) Denied(cause error) error {
	return Classify(ErrDenied, fmt.Errorf("%s denied access: %w\n\nCheck the credentials and what they permit", a, cause))
}

// Answered reports any other failure, naming who answered.
func (a Address) Answered(cause error) error { return fmt.Errorf("%s answered: %w", a, cause) }

// Failed classifies an HTTP exchange that brought no usable reply.
func (a Address) Failed(cause error) error {
	if reply, ok := errors.AsType[UnusableReply](cause); ok {
		return a.Answered(reply)
	}
	_, network := errors.AsType[net.Error](cause)
	if network || errors.Is(cause, io.ErrUnexpectedEOF) || errors.Is(cause, context.DeadlineExceeded) {
		return a.Unreachable(cause)
	}
	return a.Answered(cause)
}

// Refused classifies an HTTP error that the backend has no special meaning for.
func (a Address) Refused(status int, text string) error {
	const maxText = 2000
	cause := fmt.Errorf("%d %s: %.*s", status, http.StatusText(status), maxText, a.credentials.redact(strings.TrimSpace(text)))
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return a.Denied(cause)
	case IsOutage(status):
		return a.Unreachable(cause)
	}
	return a.Answered(cause)
}
