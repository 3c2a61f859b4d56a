package docker

import (
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// serviceRollout follows one version of a service.
type serviceRollout struct {
	services Services
	id       string
	// generation is the ForceUpdate number that this version's tasks carry.
	generation uint64
	// exchanges is set when Swarm runs an update, and so gives a verdict.
	exchanges bool
	// ended holds the tasks that had ended before the write.
	ended map[string]bool

	lastFailed swarm.Task
}

// follow starts to watch a service as it is now.
func (s Services) follow(ctx context.Context, held swarm.Service) (*serviceRollout, error) {
	tasks, err := s.tasks(ctx, held.ID)
	rollout := &serviceRollout{services: s, id: held.ID, generation: held.Spec.TaskTemplate.ForceUpdate, ended: map[string]bool{}}
	for _, task := range tasks {
		rollout.ended[task.ID] = hasFailed(task)
	}
	return rollout, err
}

// isServing is true only once a task's health check has passed.
func isServing(task swarm.Task) bool {
	return task.Status.State == swarm.TaskStateRunning && task.DesiredState == swarm.TaskStateRunning
}

// isAlive reports whether the task may have a running container.
func isAlive(task swarm.Task) bool {
	return task.Status.State == swarm.TaskStateStarting || task.Status.State == swarm.TaskStateRunning
}

func hasFailed(task swarm.Task) bool {
	return slices.Contains([]swarm.TaskState{swarm.TaskStateFailed, swarm.TaskStateRejected, swarm.TaskStateComplete}, task.Status.State)
}

func (r *serviceRollout) Progress(ctx context.Context) (core.Progress, error) {
	// The service comes first, so that the tasks are no older than the verdict.
	service, err := r.services.inspect(ctx, r.id)
	if err != nil {
		return core.Progress{}, err
	}
	tasks, err := r.services.tasks(ctx, r.id)
	if err != nil {
		return core.Progress{}, err
	}
	progress := core.Progress{Wanted: int(core.ValueOf(core.ValueOf(service.Spec.Mode.Replicated).Replicas))}
	progress.Verdict, progress.Status = r.verdict(service)

	slices.SortFunc(tasks, func(a, b swarm.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for _, task := range tasks {
		current := task.Spec.ForceUpdate == r.generation
		switch {
		case current && isServing(task):
			progress.Healthy = append(progress.Healthy, task.ID)
		case current && hasFailed(task) && !r.ended[task.ID]:
			progress.Failures = append(progress.Failures, r.failure(ctx, task))
		case current && task.Status.State == swarm.TaskStatePending && task.DesiredState == swarm.TaskStateRunning && task.Status.Err != "":
			progress.Unplaced = task.Status.Err
		case isAlive(task) && !current, task.Status.State == swarm.TaskStateRunning && task.DesiredState == swarm.TaskStateRemove:
			progress.Outdated++
		}
	}
	return progress, nil
}

func (r *serviceRollout) verdict(service swarm.Service) (core.Verdict, string) {
	status := core.ValueOf(service.UpdateStatus)
	switch {
	case service.Spec.TaskTemplate.ForceUpdate != r.generation && !isRollback(status):
		return core.Failed, "someone else has updated the service since"
	case !r.exchanges || status.State == "":
		// No status is also how an update looks before it begins; the outdated tasks tell.
		return core.NoVerdict, ""
	case status.State == swarm.UpdateStateUpdating:
		return core.Pending, status.Message
	case status.State == swarm.UpdateStateCompleted:
		return core.Succeeded, ""
	}
	return core.Failed, "Swarm gave up: " + status.Message
}

func isRollback(status swarm.UpdateStatus) bool {
	return strings.HasPrefix(string(status.State), "rollback")
}

func (r *serviceRollout) failure(ctx context.Context, task swarm.Task) core.Failure {
	r.lastFailed = task
	failure, ran := core.Failure{ID: task.ID}, core.ValueOf(task.Status.ContainerStatus)
	policy := core.ValueOf(task.Spec.RestartPolicy)
	switch {
	case task.Status.State == swarm.TaskStateRejected || strings.Contains(task.Status.Err, "starting container failed"):
		failure.Reason, failure.Final = core.StartFailure(task.Status.Err), true
	case strings.Contains(task.Status.Err, "unhealthy container"):
		failure.Reason, failure.Final = core.CheckFailure(fromHealthConfig(core.ValueOf(task.Spec.ContainerSpec).Healthcheck), task.Status.Err), true
		// The check's output is kept only on the task's node, which may be this one.
		if held, err := (Containers{r.services.Engine}).inspect(ctx, ran.ContainerID); err == nil {
			failure.Reason = checkFailure(held)
		}
	default:
		failure.Reason = core.ExitReason(ran.ExitCode, false)
		failure.Final = policy.Condition == swarm.RestartPolicyConditionNone ||
			policy.Condition == swarm.RestartPolicyConditionOnFailure && task.Status.State == swarm.TaskStateComplete
	}
	return failure
}

func (r *serviceRollout) Logs(ctx context.Context) string {
	if core.ValueOf(r.lastFailed.Status.ContainerStatus).ContainerID == "" {
		return ""
	}
	return tailLogs(ctx, r.services.client.TaskLogs, r.lastFailed.ID, core.ValueOf(r.lastFailed.Spec.ContainerSpec).TTY)
}

func (*serviceRollout) Keep(context.Context) error { return nil }

// Undo rolls back, unless Swarm has begun to by itself, or the service is by now someone else's version.
func (r *serviceRollout) Undo(ctx context.Context) (core.Deployment, error) {
	held, err := r.services.inspect(ctx, r.id)
	if err != nil {
		return nil, err
	}
	if held.Spec.TaskTemplate.ForceUpdate == r.generation && held.PreviousSpec != nil {
		if err := r.services.write(ctx, held, swarm.ServiceUpdateOptions{Rollback: "previous", RegistryAuthFrom: swarm.RegistryAuthFromPreviousSpec}); err != nil {
			return nil, err
		}
		held.Spec = *held.PreviousSpec
	}
	return r.services.follow(ctx, held)
}
