package docker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// Delete implements core.Backend. It removes the files even of a service that is gone.
func (s Services) Delete(ctx context.Context, w core.Workload) error {
	id := w.ID()
	if err := s.remove(ctx, id); !errors.Is(err, core.ErrNotFound) {
		return err
	}
	return s.removeFiles(ctx, id.Joined(separator))
}

// removeFiles removes those of a service's files that nothing mounts.
func (s Services) removeFiles(ctx context.Context, name string) error {
	objects, err := s.fileObjects(ctx, name)
	if err != nil {
		return err
	}
	return s.removeObjects(ctx, objects)
}

func (s Services) remove(ctx context.Context, id core.ID) error {
	held, tasks, err := s.findWithTasks(ctx, id)
	if err != nil {
		return err
	}
	if modeOf(held.Spec.Mode).IsJob() {
		return s.removeJob(ctx, held, tasks)
	}
	if err := s.removeWithFiles(ctx, held); err != nil {
		return err
	}
	return s.awaitEnd(ctx, tasks)
}

// removeWithFiles removes the files first: once the service is gone, a refresh drops it from state, and nothing would come back for them.
func (s Services) removeWithFiles(ctx context.Context, held swarm.Service) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// Ctrl-C must not leave a service that has lost its files and its nodes.
	ctx, cancel := core.Lingering(ctx)
	defer cancel()
	name, mounted := held.Spec.Name, mountedObjects(held.Spec)
	others := slices.DeleteFunc(slices.Clone(mounted), func(o mountedObject) bool { return isFileObject(name, o.name) })
	mountsFiles := len(others) < len(mounted)
	if mountsFiles {
		setMountedObjects(held.Spec.TaskTemplate.ContainerSpec, others)
		if err := s.ground(ctx, held); err != nil {
			return err
		}
	}
	err := s.removeFiles(ctx, name)
	if err == nil {
		err = unlessGone(s.Classify(s.API.ServiceRemove(ctx, held.ID)))
	}
	if !mountsFiles {
		return err
	} else if err != nil {
		return fmt.Errorf("%w\n\nThe service can start no new task now. Destroy it again, or apply to put it back", err)
	}
	// A rollback may have mounted them again in between.
	return s.removeFiles(ctx, name)
}

// ground writes a service so that its new tasks have no node to start on.
func (s Services) ground(ctx context.Context, held swarm.Service) error {
	core.Ensure(&held.Spec.TaskTemplate.Placement).Constraints = []string{"node.id==none"}
	return s.write(ctx, held, swarm.ServiceUpdateOptions{})
}

// removeJob does what older engines leave undone: they let a removed job's
// tasks run on, and keep their containers, which hold its volumes.
func (s Services) removeJob(ctx context.Context, held swarm.Service, tasks []swarm.Task) error {
	if slices.ContainsFunc(tasks, func(task swarm.Task) bool { return isWanted(task) && !hasEnded(task) }) {
		// A new run ends the last one.
		err := s.ground(ctx, held)
		if err == nil {
			err = s.awaitEnd(ctx, tasks)
		}
		if err == nil {
			held, err = s.inspect(ctx, held.ID)
		}
		if err != nil {
			return err
		}
	}
	if err := s.removeWithFiles(ctx, held); err != nil {
		return err
	}
	own := filters.NewArgs(filters.Arg("label", "com.docker.swarm.service.id="+held.ID))
	return core.Poll(ctx, func() (bool, error) {
		left, err := s.API.ContainerList(ctx, container.ListOptions{All: true, Filters: own})
		for _, ended := range left {
			// A newer engine is removing it too, which is a conflict or a miss.
			err := s.API.ContainerRemove(ctx, ended.ID, container.RemoveOptions{Force: true})
			if err != nil && !errdefs.IsConflict(err) && !errdefs.IsNotFound(err) {
				return false, s.Classify(err)
			}
		}
		return len(left) == 0, s.Classify(err)
	})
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
		left, err := s.listTasks(ctx, ids)
		if err == nil {
			tasks = left
		}
		return false, err
	})
}
