package docker

import (
	"context"
	"errors"
	"slices"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// Services runs each workload as a Swarm service.
type Services struct{ *Engine }

func (s Services) inspect(ctx context.Context, reference string) (swarm.Service, error) {
	held, _, err := s.API.ServiceInspectWithRaw(ctx, reference, swarm.ServiceInspectOptions{})
	return held, s.Classify(err)
}

// find looks up a name only: Swarm would also take it as the start of an ID, or in another letter case.
func (s Services) find(ctx context.Context, id core.ID) (swarm.Service, error) {
	held, err := s.inspect(ctx, id.Joined(separator))
	if err == nil && held.ID == "" {
		err = s.Classify(errors.New("the reply does not describe a service"))
	} else if err == nil && held.Spec.Name != id.Joined(separator) {
		err = core.ErrNotFound
	}
	return held, err
}

func (s Services) findWithTasks(ctx context.Context, id core.ID) (swarm.Service, []swarm.Task, error) {
	held, err := s.find(ctx, id)
	if err != nil {
		return held, nil, err
	}
	tasks, err := s.tasks(ctx, held.ID)
	return held, tasks, err
}

func (s Services) tasks(ctx context.Context, id string) ([]swarm.Task, error) {
	return s.listTasks(ctx, filters.NewArgs(filters.Arg("service", id)))
}

// listTasks leaves out the tasks that Swarm has told a lost node to stop, which it lists as running for two days.
func (s Services) listTasks(ctx context.Context, filter filters.Args) ([]swarm.Task, error) {
	tasks, err := s.API.TaskList(ctx, swarm.TaskListOptions{Filters: filter})
	if err != nil || !slices.ContainsFunc(tasks, isStopping) {
		return tasks, s.Classify(err)
	}
	nodes, err := s.API.NodeList(ctx, swarm.NodeListOptions{})
	up := nodeHosts(nodes, s.Host)
	return slices.DeleteFunc(tasks, func(task swarm.Task) bool {
		_, reachable := up[task.NodeID]
		return isStopping(task) && !reachable
	}), s.Classify(err)
}

// Read implements core.Backend.
func (s Services) Read(ctx context.Context, id core.ID) (*core.Observed, error) {
	held, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	observed := observeService(held.Spec)
	observed.Revision = serviceRevision(held.ID, held.Spec)
	if err := s.nameNetworks(ctx, observed); err != nil {
		return nil, err
	}
	if observed.Workload.Files, err = s.readFiles(ctx, held.Spec); err != nil {
		return nil, err
	}
	publishes, isJob := len(core.PublishedPorts(observed.Workload.Ports)) > 0, observed.Workload.Mode.IsJob()
	if !publishes && !isJob && !mayGiveUp(held.Spec) && !isPaused(held) {
		return observed, nil
	}
	tasks, err := s.tasks(ctx, held.ID)
	if err != nil {
		return nil, err
	}
	observed.Stopped, observed.Completed = isStopped(held.Spec, tasks), isJob && hasCompleted(held, tasks)
	observed.RolloutFailed = isStranded(held, tasks)
	if !publishes {
		return observed, nil
	}
	nodes, err := s.API.NodeList(ctx, swarm.NodeListOptions{})
	if err != nil {
		return nil, s.Classify(err)
	}
	observed.Listeners = serviceListeners(held, tasks, nodeHosts(nodes, s.Host))
	return observed, nil
}

// Resolve implements core.Backend for a service's ID.
func (s Services) Resolve(ctx context.Context, reference string) (core.ID, error) {
	if !objectID.MatchString(reference) {
		return core.ID{}, core.ErrNotFound
	}
	held, err := s.inspect(ctx, reference)
	return serviceID(held.Spec), err
}

// Namespaces implements core.Backend.
func (s Services) Namespaces(ctx context.Context, name string) ([]string, error) {
	listed, err := s.API.ServiceList(ctx, swarm.ServiceListOptions{})
	var names []string
	for _, service := range listed {
		names = append(names, service.Spec.Name)
	}
	return namespacesOf(name, names), s.Classify(err)
}

// Create implements core.Backend.
func (s Services) Create(ctx context.Context, w core.Workload) (core.Deployment, error) {
	// The engine would say so too, but only after an image was pulled and files were stored.
	if _, err := s.find(ctx, w.ID()); err == nil {
		return nil, core.ErrExists
	} else if !errors.Is(err, core.ErrNotFound) {
		return nil, err
	}
	auth, err := s.RegistryAuth(w.Image)
	if err != nil {
		return nil, err
	}
	spec := newServiceSpec(w.ID())
	made, err := s.prepare(ctx, &spec, w, core.Everything())
	if err != nil {
		return nil, err
	}

	var id string
	spec.Labels = withWriteMark(spec.Labels)
	err = s.WriteOnce(ctx, func(ctx context.Context) error {
		created, err := s.API.ServiceCreate(ctx, spec, swarm.ServiceCreateOptions{EncodedRegistryAuth: auth})
		id = created.ID
		return s.ClassifyCreate(err)
	}, func(ctx context.Context) (bool, error) {
		held, err := s.find(ctx, w.ID())
		id = held.ID
		return sameWrite(held.Spec.Labels, spec.Labels), err
	})
	if err != nil {
		// A rival that got the name has taken these files for leftovers of its own, which Swarm then complains of first.
		if rival, unknown := s.find(ctx, w.ID()); unknown == nil && !sameWrite(rival.Spec.Labels, spec.Labels) {
			err = core.ErrExists
		}
		return nil, errors.Join(err, s.removeObjects(ctx, made))
	}
	return &serviceRollout{services: s, id: id, made: made}, nil
}

// prepare writes the changes onto a spec, and returns the configs and secrets that it made for it.
func (s Services) prepare(ctx context.Context, spec *swarm.ServiceSpec, w core.Workload, changes core.Changes) (made []mountedObject, err error) {
	if err := s.requireServiceAPI(ctx, w); err != nil {
		return nil, err
	}
	var volumes []string
	if changes.Has(core.FieldImage, core.FieldMount) {
		volumes, err = s.imageVolumes(ctx, w.Image)
	} else if changes.Effect() >= core.Restart {
		volumes, err = s.runningImageVolumes(ctx, *spec)
	}
	if err != nil {
		return nil, err
	}
	writeService(spec, w, changes, volumes)
	if made, err = s.writeObjects(ctx, spec, w, changes); err != nil {
		return nil, errors.Join(err, s.removeObjects(ctx, made))
	}
	return made, nil
}

// Update implements core.Backend.
func (s Services) Update(ctx context.Context, w core.Workload, changes core.Changes) (core.Deployment, error) {
	held, tasks, err := s.findWithTasks(ctx, w.ID())
	if err != nil {
		return nil, err
	}
	if held.Spec.TaskTemplate.ContainerSpec == nil {
		return nil, errors.New("it no longer runs containers. Replace it with -replace")
	}
	// With no credentials in the request, Swarm keeps those that the service has.
	auth, err := s.RegistryAuth(w.Image)
	if err != nil {
		return nil, err
	}
	rollout := s.follow(held, tasks)
	if rollout.before, err = core.Clone(held.Spec); err != nil {
		return nil, err
	}
	made, err := s.prepare(ctx, &held.Spec, w, changes)
	if err != nil {
		return nil, err
	}
	if changes.Effect() >= core.Restart {
		forceNewTasks(&held)
	} else if changes.Has(core.FieldReplicas) && isStopped(rollout.before, tasks) {
		forceStart(&held)
	}
	if err := s.write(ctx, held, swarm.ServiceUpdateOptions{EncodedRegistryAuth: auth}); err != nil {
		return nil, errors.Join(err, s.removeObjects(ctx, made))
	}
	rollout.made = made
	rollout.wrote(held.Spec)
	return rollout, nil
}

// write is guarded by the service's version. A rollback whose answer was lost ends as a conflict, after which Undo finds it done.
func (s Services) write(ctx context.Context, service swarm.Service, options swarm.ServiceUpdateOptions) error {
	service.Spec.Labels = withWriteMark(service.Spec.Labels)
	return s.WriteOnce(ctx, func(ctx context.Context) error {
		_, err := s.API.ServiceUpdate(ctx, service.ID, service.Version, service.Spec, options)
		return s.Classify(err)
	}, func(ctx context.Context) (bool, error) {
		now, err := s.inspect(ctx, service.ID)
		// Swarm may have rolled it back already.
		return sameWrite(now.Spec.Labels, service.Spec.Labels) || sameWrite(core.ValueOf(now.PreviousSpec).Labels, service.Spec.Labels), err
	})
}
