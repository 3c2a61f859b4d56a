// Package marathon runs each workload as a Marathon app, on Marathon 1.5 or later.
package marathon

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"terraform-provider-workload/core"
)

// maxReplyBytes is well above the list of all apps on a large cluster.
const maxReplyBytes = 256 << 20

// Config is the provider's marathon block.
type Config struct {
	URL, Username, Password string
}

// Apps is a connection to one Marathon cluster.
type Apps struct {
	base    *url.URL
	user    *url.Userinfo
	address core.Address
	// Only reads are retried: a write that got no answer may have been applied.
	reads, writes *http.Client
	// supported is set once the server's version is known to be new enough.
	supported atomic.Bool
}

// Connect fills in unset settings from the environment. It sends no request.
func Connect(settings Config) (*Apps, error) {
	text, source := settings.URL, "the provider's marathon.url"
	if text == "" {
		text, source = os.Getenv("MARATHON_URL"), "MARATHON_URL"
	}
	if text == "" {
		return nil, errors.New("no address is known for Marathon. Set url in the provider's marathon block, or MARATHON_URL")
	}
	base, address, err := core.ParseAddress("Marathon", text, source, "http", "https")
	if err != nil {
		return nil, err
	}
	apps := &Apps{base: base, user: base.User, address: address}
	base.User = nil
	if username := cmp.Or(settings.Username, os.Getenv("MARATHON_USERNAME")); username != "" {
		apps.user = url.UserPassword(username, cmp.Or(settings.Password, os.Getenv("MARATHON_PASSWORD")))
	}

	retrying := retryablehttp.NewClient()
	retrying.Logger, retrying.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	retrying.RetryMax, retrying.RetryWaitMin, retrying.RetryWaitMax = 3, 100*time.Millisecond, time.Second
	apps.reads, apps.writes = retrying.StandardClient(), retrying.HTTPClient
	return apps, nil
}

// call sends one request, and decodes the answer into reply unless that is nil.
func (a *Apps) call(ctx context.Context, method, path string, query url.Values, body document, reply any) error {
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return err
		}
	}
	client := a.reads
	if method != http.MethodGet {
		var cancel context.CancelFunc
		ctx, cancel = core.Uninterrupted(ctx)
		defer cancel()
		client = a.writes
	}
	target := a.base.JoinPath(path)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, target.String(), &payload)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	if a.user != nil {
		password, _ := a.user.Password()
		request.SetBasicAuth(a.user.Username(), password)
	}

	response, err := client.Do(request)
	if err != nil {
		return a.address.Failed(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	switch {
	case err != nil:
		return a.address.Failed(err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return a.classify(response.StatusCode, text)
	case reply == nil:
		return nil
	}
	if err := json.Unmarshal(text, reply); err != nil {
		return a.address.Answered(fmt.Errorf("the reply is not Marathon's: %w", err))
	}
	return nil
}

func (a *Apps) get(ctx context.Context, path string, query url.Values, reply any) error {
	return a.call(ctx, http.MethodGet, path, query, nil, reply)
}

// requireSupported refuses servers before 1.5, which would silently ignore an app's networks and ports.
func (a *Apps) requireSupported(ctx context.Context) error {
	if a.supported.Load() {
		return nil
	}
	var info struct{ Version string }
	if err := a.get(ctx, "/v2/info", nil, &info); err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(strings.TrimPrefix(info.Version, "v"), "%d.%d", &major, &minor); err != nil || major < 1 || major == 1 && minor < 5 {
		return fmt.Errorf("%s has the version %q. 1.5 or later is needed, as older ones ignore an app's networks and ports", a.address, info.Version)
	}
	a.supported.Store(true)
	return nil
}
