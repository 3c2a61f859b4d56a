package docker

import (
	"context"
	"slices"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

func (r *serviceRollout) Logs(ctx context.Context) string {
	task := r.lastFailed
	switch {
	case core.ValueOf(task.Status.ContainerStatus).ContainerID == "":
		return ""
	case r.hasUnknownSecret(ctx, task):
		return "(left out, as they may hold a secret that this apply cannot recognise; `docker service logs --raw " + task.ID + "` shows them)"
	}
	return tailLogs(ctx, r.services.API.TaskLogs, task.ID, core.ValueOf(task.Spec.ContainerSpec).TTY)
}

// hasUnknownSecret reports whether a task can print a secret that the core does not hold, and so cannot redact.
func (r *serviceRollout) hasUnknownSecret(ctx context.Context, task swarm.Task) bool {
	return r.unknownEnv || slices.ContainsFunc(mountedObjects(swarm.ServiceSpec{TaskTemplate: task.Spec}), func(object mountedObject) bool {
		if object.secret {
			return !slices.ContainsFunc(r.made, func(made mountedObject) bool { return made.id == object.id })
		}
		config, _, err := r.services.API.ConfigInspectWithRaw(ctx, object.id)
		return err != nil || config.Spec.Labels[writeOnlyLabel] != ""
	})
}
