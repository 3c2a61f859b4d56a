package docker

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"terraform-provider-workload/core"
)

// Containers runs each workload as one container.
type Containers struct{ *Engine }

// inspect looks up a name or an ID, and returns a reply whose parts are all there.
func (c Containers) inspect(ctx context.Context, reference string) (container.InspectResponse, error) {
	held, err := c.API.ContainerInspect(ctx, reference)
	if err == nil && (held.ContainerJSONBase == nil || held.Config == nil || held.HostConfig == nil || held.State == nil) {
		err = errors.New("the reply does not describe a container")
	}
	if held.NetworkSettings == nil {
		held.NetworkSettings = &container.NetworkSettings{}
	}
	if err == nil && fromPodman(held) {
		asDockerWouldSay(held)
	}
	return held, c.Classify(err)
}

// find looks up a name only: the engine would take "db" as the start of another container's ID.
func (c Containers) find(ctx context.Context, name string) (container.InspectResponse, error) {
	held, err := c.inspect(ctx, name)
	if err == nil && nameOf(held) != name {
		err = core.ErrNotFound
	}
	return held, err
}

func nameOf(held container.InspectResponse) string { return strings.TrimPrefix(held.Name, "/") }

// Read implements core.Backend.
func (c Containers) Read(ctx context.Context, id core.ID) (*core.Observed, error) {
	held, err := c.find(ctx, id.Joined(separator))
	if errors.Is(err, core.ErrNotFound) {
		held, err = c.heir(ctx, id.Joined(separator))
	}
	if err != nil {
		return nil, err
	}
	return c.observe(ctx, held)
}

func (c Containers) observe(ctx context.Context, held container.InspectResponse) (*core.Observed, error) {
	image, err := c.imageConfig(ctx, held.Image)
	if err != nil {
		return nil, err
	}
	daemon, err := c.Info(ctx)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.nameShared(ctx, held.HostConfig), c.identifyNetworks(ctx, held)); err != nil {
		return nil, err
	}
	observed := observeContainer(held, c.Host)
	observeInheritance(observed, held, image, daemon)
	observed.Workload.Files, err = c.files(ctx, held)
	return observed, err
}

// nameShared turns "container:ID", as the engine stores a shared namespace, back into "container:NAME".
// An ID that is gone stays, and so shows as drift: the container has to join its successor.
func (c Containers) nameShared(ctx context.Context, host *container.HostConfig) error {
	const prefix = "container:"
	for _, mode := range []*string{(*string)(&host.NetworkMode), (*string)(&host.PidMode), (*string)(&host.IpcMode)} {
		if id, shared := strings.CutPrefix(*mode, prefix); shared {
			if other, err := c.inspect(ctx, id); err == nil {
				*mode = prefix + nameOf(other)
			} else if !errors.Is(err, core.ErrNotFound) {
				return err
			}
		}
	}
	return nil
}

// Resolve implements core.Backend for a container's ID.
func (c Containers) Resolve(ctx context.Context, reference string) (core.ID, error) {
	if !objectID.MatchString(reference) {
		return core.ID{}, core.ErrNotFound
	}
	held, err := c.inspect(ctx, reference)
	if err != nil {
		return core.ID{}, err
	}
	return idOf(nameOf(held), held.Config.Labels[namespaceLabel]), nil
}

// objectID is an ID as Docker prints it. A shorter word is a name, even if an ID starts with it.
var objectID = regexp.MustCompile(`^[a-z0-9]{12,64}$`)

// Namespaces implements core.Backend.
func (c Containers) Namespaces(ctx context.Context, name string) ([]string, error) {
	listed, err := c.API.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("name", regexp.QuoteMeta(name)+"$"))})
	var names []string
	for _, summary := range listed {
		names = append(names, summary.Names...)
	}
	return namespacesOf(name, names), c.Classify(err)
}

// Create implements core.Backend.
func (c Containers) Create(ctx context.Context, w core.Workload) (core.Deployment, error) {
	if _, err := c.heir(ctx, w.ID().Joined(separator)); !errors.Is(err, core.ErrNotFound) {
		return nil, cmp.Or(err, core.ErrExists)
	}
	if err := c.checkVolumes(ctx, w.Mounts); err != nil {
		return nil, err
	}
	id, err := c.create(ctx, w.ID().Joined(separator), w, containerSpec{}.with(w, core.Everything()))
	if id == "" {
		return nil, err
	}
	run := c.watch(id, w)
	if err == nil {
		err = c.launch(ctx, id, w)
	}
	return run, err
}

// Update implements core.Backend.
func (c Containers) Update(ctx context.Context, w core.Workload, changes core.Changes) (core.Deployment, error) {
	if err := c.requireSharedAPI(ctx, w); err != nil {
		return nil, err
	}
	name := w.ID().Joined(separator)
	abandoned, err := c.settleSwap(ctx, name)
	if err != nil {
		return nil, err
	}
	held, err := c.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if abandoned && w.Replicas.Value > 0 && !w.Mode.IsJob() && !held.State.Running && c.start(ctx, held.ID) == nil {
		// The killed swap had stopped it, and this update may fail too. One that no longer starts is replaced all the same.
		if held, err = c.inspect(ctx, held.ID); err != nil {
			return nil, err
		}
	}
	if changes.Effect() >= core.Restart {
		return c.swap(ctx, held, w, changes)
	}
	return c.adjust(ctx, held, w, changes)
}

// Delete implements core.Backend.
func (c Containers) Delete(ctx context.Context, w core.Workload) error {
	name := w.ID().Joined(separator)
	if _, err := c.settleSwap(ctx, name); err != nil {
		return err
	}
	held, err := c.find(ctx, name)
	if err != nil {
		return err
	}
	return c.discard(ctx, held, w)
}
