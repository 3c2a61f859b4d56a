package marathon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"terraform-provider-workload/core"
)

// silencePatience is how long a server has, at first, to answer a read.
const silencePatience = 5 * time.Second

// dialer gives up on a dead server in time to try the others.
var dialer = net.Dialer{Timeout: 10 * time.Second}

// Apps is a connection to one Marathon cluster.
type Apps struct {
	servers         []*url.URL
	address         core.Address
	client          *http.Client
	credentials     credentials
	silencePatience time.Duration

	// preferred is the index of the server to try first.
	preferred atomic.Int32
	contact   core.Contact
	info      atomic.Pointer[serverInfo]
}

// answer is a reply of any status.
type answer struct {
	status int
	header http.Header
	text   []byte
}

// call makes one request, and decodes the answer into reply unless that is nil. A read outlasts an election.
// A write that fails with core.ErrUnreachable may have been applied: see core.Contact.WriteOnce.
func (a *Apps) call(ctx context.Context, method, path string, query url.Values, body document, reply any) error {
	got, err := a.request(ctx, method, path, query, body)
	if err != nil || reply == nil {
		return err
	}
	if err := json.Unmarshal(got.text, reply); err != nil {
		return a.address.Answered(fmt.Errorf("the reply is not Marathon's: %w", err))
	}
	return nil
}

func (a *Apps) get(ctx context.Context, path string, query url.Values, reply any) error {
	return a.call(ctx, http.MethodGet, path, query, nil, reply)
}

// request is call without the decoding.
func (a *Apps) request(ctx context.Context, method, path string, query url.Values, body document) (got answer, err error) {
	if method != http.MethodGet {
		ctx, cancel := core.Uninterrupted(ctx)
		defer cancel()
		return a.askAny(method, func(server *url.URL) (answer, error) { return a.ask(ctx, server, method, path, query, body) })
	}
	err = a.contact.Outlast(ctx, func() (err error) {
		got, err = a.readAny(ctx, path, query)
		return err
	})
	return got, err
}

// readAny passes over a server that accepts and then says nothing, which also steers the writes that follow.
// As the cluster may only be slow, each further round waits twice as long.
func (a *Apps) readAny(ctx context.Context, path string, query url.Values) (got answer, err error) {
	for patience, silent := a.silencePatience, true; silent; patience *= 2 {
		silent = false
		got, err = a.askAny(http.MethodGet, func(server *url.URL) (answer, error) {
			deadline := time.Now().Add(patience)
			bounded, cancel := context.WithDeadline(ctx, deadline)
			defer cancel()
			got, err := a.ask(bounded, server, http.MethodGet, path, query, nil)
			silent = silent || !time.Now().Before(deadline)
			return got, err
		})
		silent = silent && errors.Is(err, core.ErrUnreachable) && ctx.Err() == nil
	}
	return got, err
}

// askAny tries the servers in turn. A write goes on to the next only if no connection was made.
func (a *Apps) askAny(method string, ask func(*url.URL) (answer, error)) (got answer, err error) {
	first := int(a.preferred.Load())
	for tried := range a.servers {
		at := (first + tried) % len(a.servers)
		if got, err = ask(a.servers[at]); !errors.Is(err, core.ErrUnreachable) {
			break
		}
		a.preferred.Store(int32((at + 1) % len(a.servers)))
		if failed, ok := errors.AsType[*net.OpError](err); method != http.MethodGet && (!ok || failed.Op != "dial") {
			break
		}
	}
	return got, err
}

// ask logs in again, once, if its token has expired.
func (a *Apps) ask(ctx context.Context, server *url.URL, method, path string, query url.Values, body document) (got answer, err error) {
	target := *server.JoinPath(path)
	target.User, target.RawQuery = nil, query.Encode()
	var authorization string
	for range 2 {
		if authorization, err = a.authorization(ctx, server, authorization); err != nil {
			return got, err
		}
		if got, err = a.exchange(ctx, method, target, authorization, body); err != nil {
			return got, err
		}
		if got.status != http.StatusUnauthorized || a.credentials.login.UID == "" {
			break
		}
	}
	if got.status < http.StatusMultipleChoices || core.IsOutage(got.status) || got.header.Get("X-Marathon-Leader") != "" || strings.Contains(string(got.text), "leader") {
		a.contact.Heard()
	}
	if got.status >= http.StatusMultipleChoices {
		return got, a.classify(got.status, got.text)
	}
	return got, nil
}

func (a *Apps) exchange(ctx context.Context, method string, target url.URL, authorization string, body document) (answer, error) {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return answer{}, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), &payload)
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	response, err := a.client.Do(request)
	if err != nil {
		return answer{}, a.address.Failed(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}, a.address.Failed(err)
	}
	return answer{response.StatusCode, response.Header, text}, nil
}
