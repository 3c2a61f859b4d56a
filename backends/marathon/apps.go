package marathon

import (
	"context"
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"terraform-provider-workload/core"
)

func appID(id core.ID) string { return path.Join("/", id.Namespace, id.Name) }

func idOf(appID string) core.ID {
	group, name := path.Split(path.Join("/", appID))
	return core.ID{Name: name, Namespace: strings.Trim(group, "/")}
}

func appPath(id core.ID) string { return "/v2/apps" + appID(id) }

func (a *Apps) find(ctx context.Context, id core.ID) (heldApp, error) {
	var reply struct{ App heldApp }
	err := a.get(ctx, appPath(id), nil, &reply)
	if err == nil && reply.App.ID == "" {
		err = a.address.Answered(errors.New("the reply does not describe an app"))
	}
	if err == nil {
		reply.App.server, err = a.server(ctx)
	}
	return reply.App, err
}

// Read implements core.Backend.
func (a *Apps) Read(ctx context.Context, id core.ID) (*core.Observed, error) {
	return readApp(ctx, id, a.find)
}

func readApp(ctx context.Context, id core.ID, find core.ReadFunc[heldApp]) (*core.Observed, error) {
	held, err := find(ctx, id)
	if err != nil {
		return nil, err
	}
	return observe(held), nil
}

var appIDPattern = regexp.MustCompile(`^/?` + segment + `(/` + segment + `)*/?$`)

// Resolve implements core.Backend for an app's ID, such as /shop/web.
func (*Apps) Resolve(_ context.Context, reference string) (core.ID, error) {
	if !appIDPattern.MatchString(reference) {
		return core.ID{}, core.ErrNotFound
	}
	return idOf(reference), nil
}

// Namespaces implements core.Backend.
func (a *Apps) Namespaces(ctx context.Context, name string) (namespaces []string, err error) {
	var reply struct{ Apps []reference }
	err = a.get(ctx, "/v2/apps", url.Values{"id": {name}}, &reply)
	for _, listed := range reply.Apps {
		if id := idOf(listed.ID); id.Name == name {
			namespaces = append(namespaces, id.Namespace)
		}
	}
	return namespaces, err
}

// Create implements core.Backend.
func (a *Apps) Create(ctx context.Context, w core.Workload) (core.Deployment, error) {
	definition := newApp(w.ID())
	write(definition, w, core.Everything())
	written, err := a.post(ctx, w.ID(), definition.document)
	if err != nil {
		return nil, err
	}
	return &deployment{apps: a, id: w.ID(), receipt: written}, nil
}

// Update implements core.Backend.
func (a *Apps) Update(ctx context.Context, w core.Workload, changes core.Changes) (core.Deployment, error) {
	held, err := a.find(ctx, w.ID())
	if err != nil {
		return nil, err
	}
	if !held.server.atLeast(6) {
		held.document.set("residency", held.residency)
	}
	previous, err := core.Clone(held.document)
	if err != nil {
		return nil, err
	}
	write(held, w, changes)
	force, err := a.mayForce(ctx, w.ID(), w.LastWrite, changes.Effect() < core.Restart)
	if err != nil {
		return nil, err
	}
	var written receipt
	if !held.server.atLeast(5) && changes.Has(core.FieldReplicas) && changes.Effect() < core.Restart {
		// The port definitions that 1.4 keeps beside mappings are not sent back, and that must not restart a scaled app.
		written, err = a.put(ctx, w.ID(), document{"instances": held.document["instances"]}, forcing(force))
	} else {
		written, err = a.replace(ctx, w.ID(), held.document, force)
	}
	if err != nil {
		return nil, err
	}
	return &deployment{apps: a, id: w.ID(), receipt: written, previous: previous}, nil
}

// Delete implements core.Backend.
func (a *Apps) Delete(ctx context.Context, w core.Workload) error {
	return a.deleteApp(ctx, removal{id: w.ID(), lastWrite: w.LastWrite, allowed: settingsOf(w).AllowVolumeLoss, consent: fieldAllowVolumeLoss})
}
