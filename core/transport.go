package core

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// UnusableReply is an answer that a transport has turned down. The server was reached, and asking again will not help.
type UnusableReply struct{ error }

// Transport is a function that serves as an http.RoundTripper.
type Transport func(*http.Request) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

// GuardReplies is LimitReplies for an orchestrator, which has no need of redirects. Following
// one would take tokens and bodies to another host, or turn a write into a read that succeeds.
func GuardReplies(next http.RoundTripper) http.RoundTripper {
	return LimitReplies(Transport(func(request *http.Request) (*http.Response, error) {
		reply, err := next.RoundTrip(request)
		if err != nil || reply.StatusCode/100 != 3 || reply.StatusCode == http.StatusNotModified {
			return reply, err
		}
		_ = reply.Body.Close()
		elsewhere := "another place"
		if target, err := reply.Location(); err == nil {
			// A login page's query may hold a token.
			elsewhere = target.Scheme + "://" + target.Host + target.EscapedPath()
		}
		return nil, UnusableReply{fmt.Errorf("%d %s: redirects are not followed. If it is at %s, correct the address",
			reply.StatusCode, http.StatusText(reply.StatusCode), elsewhere)}
	}))
}

var errReplyTooLarge = UnusableReply{fmt.Errorf("the reply is larger than %s. Check that the address is right", MaxReplySize)}

// LimitReplies fails the reading of a reply that goes beyond MaxReplySize.
func LimitReplies(next http.RoundTripper) http.RoundTripper {
	return Transport(func(request *http.Request) (*http.Response, error) {
		// Left to itself, the standard transport asks for gzip and unpacks it beneath the limit.
		if request.Header.Get("Accept-Encoding") != "" {
			request = request.Clone(request.Context())
			request.Header.Del("Accept-Encoding")
		}
		reply, err := next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		if err := unpack(reply); err != nil {
			return nil, errors.Join(err, reply.Body.Close())
		}
		reply.Body = &limitedReply{reply.Body, MaxReplySize}
		return reply, nil
	})
}

// unpack undoes a gzip that was not asked for, which a client library would do beyond the limit's reach.
func unpack(reply *http.Response) error {
	if reply.Header.Get("Content-Encoding") != "gzip" {
		return nil
	}
	reply.Header.Del("Content-Encoding")
	unpacked, err := gzip.NewReader(reply.Body)
	if errors.Is(err, io.EOF) {
		return nil // Nomad calls even an empty body gzip.
	} else if err != nil {
		return err
	}
	reply.Body, reply.ContentLength = struct {
		io.Reader
		io.Closer
	}{unpacked, reply.Body}, -1
	return nil
}

type limitedReply struct {
	io.ReadCloser
	left Size
}

func (r *limitedReply) Read(into []byte) (int, error) {
	if r.left < 0 {
		return 0, errReplyTooLarge
	}
	count, err := r.ReadCloser.Read(into)
	if r.left -= Size(count); r.left < 0 {
		return 0, errReplyTooLarge
	}
	return count, err
}
