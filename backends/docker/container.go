package docker

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"terraform-provider-workload/core"
)

// namespaceLabel says which part of a container's name is its namespace.
const namespaceLabel = core.ReservedLabelPrefix + "namespace"

// Containers runs each workload as one container.
type Containers struct{ *Engine }

// inspect looks up a name or an ID, and returns a reply whose parts are all there.
func (c Containers) inspect(ctx context.Context, reference string) (container.InspectResponse, error) {
	held, err := c.client.ContainerInspect(ctx, reference)
	if err == nil && (held.ContainerJSONBase == nil || held.Config == nil || held.HostConfig == nil || held.State == nil) {
		err = errors.New("the reply does not describe a container")
	}
	if held.NetworkSettings == nil {
		held.NetworkSettings = &container.NetworkSettings{}
	}
	return held, c.classify(err)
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
	if err != nil {
		return nil, err
	}
	image, err := c.imageConfig(ctx, held.Image)
	if err != nil {
		return nil, err
	}
	return observeContainer(held, image, c.host), nil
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
	listed, err := c.client.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("name", regexp.QuoteMeta(name)+"$"))})
	var names []string
	for _, summary := range listed {
		names = append(names, summary.Names...)
	}
	return namespacesOf(name, names), c.classify(err)
}

// Create implements core.Backend.
func (c Containers) Create(ctx context.Context, w core.Workload) (core.Deployment, error) {
	id, err := c.create(ctx, w.ID().Joined(separator), w, containerSpec{}.with(w, core.Everything()))
	if err != nil {
		return nil, err
	}
	return c.watch(id, w.Replicas.Value), c.setRunning(ctx, id, w.Replicas.Value)
}

// create pulls the image if the policy asks for it, and creates a container without starting it.
func (c Containers) create(ctx context.Context, name string, w core.Workload, spec containerSpec) (string, error) {
	attempt := func() (container.CreateResponse, error) {
		ctx, cancel := core.Uninterrupted(ctx)
		defer cancel()
		return c.client.ContainerCreate(ctx, &spec.config, &spec.host, spec.firstNetwork(), nil, name)
	}
	if w.Pull == core.PullAlways {
		if err := c.pull(ctx, w.Image); err != nil {
			return "", err
		}
	}
	created, err := attempt()
	if errdefs.IsNotFound(err) && strings.Contains(strings.ToLower(err.Error()), "no such image") {
		if w.Pull == core.PullNever {
			return "", fmt.Errorf(`the engine does not have the image %s, and pull is "never". Load the image, or allow the pull`, w.Image)
		}
		if err := c.pull(ctx, w.Image); err != nil {
			return "", err
		}
		created, err = attempt()
	}
	return created.ID, c.classifyCreate(err)
}

func (c Containers) setRunning(ctx context.Context, id string, replicas int) error {
	if replicas == 0 {
		return nil
	}
	return c.start(ctx, id)
}

func (c Containers) start(ctx context.Context, id string) error {
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	if err := c.client.ContainerStart(ctx, id, container.StartOptions{}); err != nil {
		return fmt.Errorf("it could not be started: %w", c.classify(err))
	}
	return nil
}

// stop gives the container its own grace period.
func (c Containers) stop(ctx context.Context, id string) error {
	return c.classify(c.client.ContainerStop(ctx, id, container.StopOptions{}))
}

// remove stops a container and removes it, but not its volumes.
func (c Containers) remove(ctx context.Context, id string) error {
	err := c.stop(ctx, id)
	if err == nil {
		err = c.classify(c.client.ContainerRemove(ctx, id, container.RemoveOptions{Force: true}))
	}
	if errors.Is(err, core.ErrNotFound) {
		return nil
	}
	return err
}

// Update implements core.Backend.
func (c Containers) Update(ctx context.Context, w core.Workload, changes core.Changes) (core.Deployment, error) {
	held, err := c.find(ctx, w.ID().Joined(separator))
	if err != nil {
		return nil, err
	}
	if err := c.removeLeftovers(ctx, nameOf(held)); err != nil {
		return nil, err
	}
	if changes.Effect() >= core.Restart {
		return c.swap(ctx, held, w, changes)
	}
	return c.adjust(ctx, held, w, changes)
}

// Delete implements core.Backend.
func (c Containers) Delete(ctx context.Context, id core.ID) error {
	name := id.Joined(separator)
	if err := c.removeLeftovers(ctx, name); err != nil {
		return err
	}
	held, err := c.find(ctx, name)
	if err != nil {
		return err
	}
	return c.remove(ctx, held.ID)
}
