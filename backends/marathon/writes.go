package marathon

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"terraform-provider-workload/core"
)

// receipt is Marathon's answer to a write. Where that was lost, DeploymentID may be empty.
type receipt struct {
	DeploymentID string
	Version      time.Time
}

// forcing is a write's query. It says false too, as a delete is forced by default.
func forcing(force bool) url.Values { return url.Values{"force": {strconv.FormatBool(force)}} }

// latest returns the receipt of the app's last write, which is zero if there is no app.
func (a *Apps) latest(ctx context.Context, id core.ID) (receipt, error) {
	var reply struct {
		App struct {
			Version     time.Time
			Deployments []reference
		}
	}
	if err := a.get(ctx, appPath(id), nil, &reply); err != nil && !errors.Is(err, core.ErrNotFound) {
		return receipt{}, err
	}
	last := receipt{Version: reply.App.Version}
	if len(reply.App.Deployments) == 1 {
		last.DeploymentID = reply.App.Deployments[0].ID
	}
	return last, nil
}

// deploy sends a write that gives the app a new version. If the answer is lost, the app's version tells whether it arrived, and fills written.
func (a *Apps) deploy(ctx context.Context, id core.ID, written *receipt, send func() error) error {
	before, err := a.latest(ctx, id)
	if err != nil {
		return err
	}
	return a.contact.WriteOnce(ctx, func(context.Context) error { return send() }, func(ctx context.Context) (applied bool, err error) {
		*written, err = a.latest(ctx, id)
		return !written.Version.Equal(before.Version), err
	})
}

// post creates an app, or returns core.ErrExists.
func (a *Apps) post(ctx context.Context, id core.ID, definition document) (written receipt, err error) {
	if definition, err = a.shaped(ctx, definition); err == nil {
		err = a.deploy(ctx, id, &written, func() error { return a.call(ctx, http.MethodPost, "/v2/apps", nil, definition, &written) })
	}
	return written, err
}

// replace sends the whole definition, as a partial update would keep what was removed.
func (a *Apps) replace(ctx context.Context, id core.ID, definition document, force bool) (receipt, error) {
	query := forcing(force)
	query.Set("partialUpdate", "false")
	return a.put(ctx, id, definition, query)
}

func (a *Apps) put(ctx context.Context, id core.ID, definition document, query url.Values) (written receipt, err error) {
	if definition, err = a.shaped(ctx, definition); err == nil {
		err = a.deploy(ctx, id, &written, func() error { return a.call(ctx, http.MethodPut, appPath(id), query, definition, &written) })
	}
	return written, err
}
