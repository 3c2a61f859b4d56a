package nomad

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// registered is an object that Nomad keeps under a name of the whole cluster: a namespace, a node pool or an
// ACL policy. Their one write both creates and replaces, and has no guard, so each write here reads first.
type registered struct {
	jobs *Jobs
	// collection is the path that the name follows.
	collection, name string
}

func (r registered) path() string { return r.collection + url.PathEscape(r.name) }

func (r registered) read(ctx context.Context, into any) error {
	_, err := r.jobs.client.Raw().Query(r.path(), into, query(ctx, ""))
	return r.jobs.classifyMiss(err)
}

// classifyMiss knows Nomad's word that a supporting object does not exist from a proxy's 404 page.
func (j *Jobs) classifyMiss(err error) error {
	if reply, answered := errors.AsType[api.UnexpectedResponseError](err); answered && reply.StatusCode() == http.StatusNotFound {
		switch text := strings.TrimSpace(reply.Body()); strings.ToLower(text) {
		case "namespace not found", "node pool not found", "acl policy not found", "variable not found":
			return core.Classify(core.ErrNotFound, errors.New(text))
		}
	}
	return j.classify(err)
}

func (r registered) create(ctx context.Context, members core.Tree) error {
	if err := r.read(ctx, new(json.RawMessage)); err == nil {
		return core.ErrExists
	} else if !errors.Is(err, core.ErrNotFound) {
		return err
	}
	members["Name"] = r.name
	return r.put(ctx, members)
}

// update keeps the members that the model does not have, such as those of Nomad Enterprise.
func (r registered) update(ctx context.Context, members core.Tree) error {
	var text json.RawMessage
	if err := r.read(ctx, &text); err != nil {
		return err
	}
	held, err := decodeTree(text)
	if err != nil {
		return err
	}
	maps.Copy(held, members)
	return r.put(ctx, held)
}

func (r registered) put(ctx context.Context, object core.Tree) error {
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	_, err := r.jobs.client.Raw().Write(r.path(), object, nil, write(ctx, ""))
	return r.jobs.classify(err)
}

// remove reads first, as Nomad answers the delete of a missing object with a 500.
func (r registered) remove(ctx context.Context) error {
	if err := r.read(ctx, new(json.RawMessage)); err != nil {
		return err
	}
	return r.jobs.contact.WriteOnce(ctx, func(ctx context.Context) error {
		_, err := r.jobs.client.Raw().Delete(r.path(), nil, write(ctx, ""))
		return r.jobs.classify(err)
	}, func(ctx context.Context) (bool, error) {
		err := r.read(ctx, new(json.RawMessage))
		return errors.Is(err, core.ErrNotFound), err
	})
}

// liveEffects is for an object whose listed fields are all updated in place.
func liveEffects(fields ...core.Field) map[core.Field]core.Effect {
	effects := map[core.Field]core.Effect{}
	for _, field := range fields {
		effects[field] = core.Live
	}
	return effects
}

// checkDescription applies Nomad's limit, which is the same for every object.
func checkDescription(description string) (problems core.Problems) {
	const maxLength = 256
	if len(description) > maxLength {
		problems.Add("description", "It has %d bytes, and Nomad takes %d. Shorten it.", len(description), maxLength)
	}
	return problems
}
