package docker

import (
	"context"
	"errors"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// stackLabel holds the namespace, so that `docker stack ls` shows it as a stack.
const stackLabel = "com.docker.stack.namespace"

// Services runs each workload as a Swarm service.
type Services struct{ *Engine }

func (s Services) inspect(ctx context.Context, reference string) (swarm.Service, error) {
	held, _, err := s.client.ServiceInspectWithRaw(ctx, reference, swarm.ServiceInspectOptions{})
	return held, s.classify(err)
}

// find looks up a name only: Swarm would also take it as the start of an ID, or in another letter case.
func (s Services) find(ctx context.Context, id core.ID) (swarm.Service, error) {
	held, err := s.inspect(ctx, id.Joined(separator))
	if err == nil && held.ID == "" {
		err = s.classify(errors.New("the reply does not describe a service"))
	} else if err == nil && held.Spec.Name != id.Joined(separator) {
		err = core.ErrNotFound
	}
	return held, err
}

func (s Services) tasks(ctx context.Context, serviceID string) ([]swarm.Task, error) {
	tasks, err := s.client.TaskList(ctx, swarm.TaskListOptions{Filters: filters.NewArgs(filters.Arg("service", serviceID))})
	return tasks, s.classify(err)
}

// Read implements core.Backend.
func (s Services) Read(ctx context.Context, id core.ID) (*core.Observed, error) {
	held, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	observed := observeService(held.Spec)
	if len(core.PublishedPorts(observed.Workload.Ports)) == 0 {
		return observed, nil
	}
	tasks, err := s.tasks(ctx, held.ID)
	if err != nil {
		return nil, err
	}
	nodes, err := s.client.NodeList(ctx, swarm.NodeListOptions{})
	if err != nil {
		return nil, s.classify(err)
	}
	observed.Listeners = serviceListeners(held, tasks, nodeHosts(nodes, s.host))
	return observed, nil
}

// Resolve implements core.Backend for a service's ID.
func (s Services) Resolve(ctx context.Context, reference string) (core.ID, error) {
	if !objectID.MatchString(reference) {
		return core.ID{}, core.ErrNotFound
	}
	held, err := s.inspect(ctx, reference)
	return idOf(held.Spec.Name, held.Spec.Labels[stackLabel]), err
}

// Namespaces implements core.Backend.
func (s Services) Namespaces(ctx context.Context, name string) ([]string, error) {
	listed, err := s.client.ServiceList(ctx, swarm.ServiceListOptions{})
	var names []string
	for _, service := range listed {
		names = append(names, service.Spec.Name)
	}
	return namespacesOf(name, names), s.classify(err)
}

// Create implements core.Backend.
func (s Services) Create(ctx context.Context, w core.Workload) (core.Deployment, error) {
	auth, err := s.registryAuth(w.Image)
	if err != nil {
		return nil, err
	}
	spec := newServiceSpec(w.ID())
	writeService(&spec, w, core.Everything())

	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	created, err := s.client.ServiceCreate(ctx, spec, swarm.ServiceCreateOptions{EncodedRegistryAuth: auth})
	if err != nil {
		return nil, s.classifyCreate(err)
	}
	return &serviceRollout{services: s, id: created.ID}, nil
}

// Update implements core.Backend.
func (s Services) Update(ctx context.Context, w core.Workload, changes core.Changes) (core.Deployment, error) {
	held, err := s.find(ctx, w.ID())
	if err != nil {
		return nil, err
	}
	// With no credentials in the request, Swarm keeps those that the service has.
	auth, err := s.registryAuth(w.Image)
	if err != nil {
		return nil, err
	}
	rollout, err := s.follow(ctx, held)
	if err != nil {
		return nil, err
	}
	writeService(&held.Spec, w, changes)
	if changes.Effect() >= core.Restart {
		// A number that no earlier task has tells this version's tasks from all others.
		held.Spec.TaskTemplate.ForceUpdate = max(held.Version.Index, held.Spec.TaskTemplate.ForceUpdate+1)
		rollout.generation, rollout.exchanges = held.Spec.TaskTemplate.ForceUpdate, true
	}
	if err := s.write(ctx, held, swarm.ServiceUpdateOptions{EncodedRegistryAuth: auth}); err != nil {
		return nil, err
	}
	return rollout, nil
}

func (s Services) write(ctx context.Context, service swarm.Service, options swarm.ServiceUpdateOptions) error {
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	_, err := s.client.ServiceUpdate(ctx, service.ID, service.Version, service.Spec, options)
	return s.classify(err)
}

// Delete implements core.Backend.
func (s Services) Delete(ctx context.Context, id core.ID) error {
	held, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	tasks, err := s.tasks(ctx, held.ID)
	if err != nil {
		return err
	}
	if err := s.client.ServiceRemove(ctx, held.ID); err != nil {
		return s.classify(err)
	}
	return s.awaitEnd(ctx, tasks)
}

// awaitEnd follows tasks by their own IDs, as a removed service is no longer a valid filter.
func (s Services) awaitEnd(ctx context.Context, tasks []swarm.Task) error {
	return core.Poll(ctx, func() (bool, error) {
		ids := filters.NewArgs()
		for _, task := range tasks {
			if isAlive(task) {
				ids.Add("id", task.ID)
			}
		}
		if ids.Len() == 0 {
			return true, nil
		}
		left, err := s.client.TaskList(ctx, swarm.TaskListOptions{Filters: ids})
		if err == nil {
			tasks = left
		}
		return false, s.classify(err)
	})
}
