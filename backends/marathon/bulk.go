package marathon

import (
	"context"
	"encoding/json"
	"net/url"
	"path"

	"terraform-provider-workload/core"
)

var (
	_ core.BulkReader[*core.Observed]       = (*Apps)(nil)
	_ core.BulkReader[*core.StoredDocument] = Definitions{}
)

// findInBulk downloads a group's apps, and returns a find that asks the server only for the others.
func (a *Apps) findInBulk(ctx context.Context, namespace string) (core.ReadFunc[heldApp], error) {
	var reply struct{ Apps []json.RawMessage }
	// These are the embeds that a single app always has. The id is a substring, so other groups may come too.
	query := url.Values{"id": {path.Join("/", namespace)}, "embed": {"apps.tasks", "apps.lastTaskFailure"}}
	if err := a.get(ctx, "/v2/apps", query, &reply); err != nil {
		return nil, err
	}
	texts := map[string]json.RawMessage{}
	for _, text := range reply.Apps {
		var listed reference
		if json.Unmarshal(text, &listed) == nil {
			texts[listed.ID] = text
		}
	}
	return func(ctx context.Context, id core.ID) (held heldApp, err error) {
		if json.Unmarshal(texts[appID(id)], &held) != nil {
			return a.find(ctx, id)
		}
		held.server, err = a.server(ctx)
		return held, err
	}, nil
}

// ReadInBulk implements core.BulkReader.
func (a *Apps) ReadInBulk(ctx context.Context, namespace string) (core.ReadFunc[*core.Observed], error) {
	find, err := a.findInBulk(ctx, namespace)
	return func(ctx context.Context, id core.ID) (*core.Observed, error) { return readApp(ctx, id, find) }, err
}

// List implements core.Lister.
func (d Definitions) List(ctx context.Context) ([]core.Listed, error) { return d.Apps.List(ctx) }

// ReadInBulk implements core.BulkReader.
func (d Definitions) ReadInBulk(ctx context.Context, namespace string) (core.ReadFunc[*core.StoredDocument], error) {
	find, err := d.Apps.findInBulk(ctx, namespace)
	return func(ctx context.Context, id core.ID) (*core.StoredDocument, error) { return d.read(ctx, id, find) }, err
}
