package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// ended holds the tasks that had ended before the write, and abandoned the slots that Swarm had given up on.
	ended, abandoned map[string]bool

	// made holds the files that this write stored, whose content the core knows.
	made []mountedObject
	// unknownEnv is set when the service has secret variables that the core was not told of.
	unknownEnv bool

	// before is the spec that an update replaced.
	before swarm.ServiceSpec
	// template is a digest of this version's task template, as the engine stored it.
	template string
	// writtenCount is the count that an update wrote, and liveCount the last that anyone gave this version.
	writtenCount, liveCount int

	// failedIn gives the slot of each task that has failed, as Swarm's own history is short.
	failedIn   map[string]string
	lastFailed swarm.Task
}

// follow starts to watch a service as it is now.
func (s Services) follow(held swarm.Service, tasks []swarm.Task) *serviceRollout {
	rollout := &serviceRollout{
		services: s, id: held.ID, generation: held.Spec.TaskTemplate.ForceUpdate,
		ended: map[string]bool{}, abandoned: abandonedSlots(held.Spec, tasks),
	}
	for _, task := range tasks {
		rollout.ended[task.ID] = hasEnded(task)
	}
	return rollout
}

// wrote turns to the spec that an update has just written.
func (r *serviceRollout) wrote(spec swarm.ServiceSpec) {
	r.exchanges, r.generation = spec.TaskTemplate.ForceUpdate != r.generation, spec.TaskTemplate.ForceUpdate
	r.writtenCount, r.liveCount = wantedTasks(spec.Mode), wantedTasks(spec.Mode)
}

// inspect returns the service, and whether it is still this version.
func (r *serviceRollout) inspect(ctx context.Context) (service swarm.Service, own bool, err error) {
	service, err = r.services.inspect(ctx, r.id)
	if err != nil || service.Spec.TaskTemplate.ForceUpdate != r.generation {
		return service, false, err
	}
	// Other tools change the template and leave ForceUpdate alone.
	template := core.Revision(service.Spec.TaskTemplate)
	if previous := core.ValueOf(service.PreviousSpec).TaskTemplate; r.exchanges && previous.ForceUpdate == r.generation {
		// Another write has followed, perhaps before the first look.
		r.template = cmp.Or(r.template, core.Revision(previous))
	}
	r.template = cmp.Or(r.template, template)
	// Swarm's own rollback takes back a change of the count, if that was the last write.
	if !isRollback(core.ValueOf(service.UpdateStatus)) {
		r.liveCount = wantedTasks(service.Spec.Mode)
	}
	return service, template == r.template, nil
}

func (r *serviceRollout) Progress(ctx context.Context) (core.Progress, error) {
	// The service comes first, so that the tasks are no older than the verdict.
	service, _, err := r.inspect(ctx)
	if err != nil {
		return core.Progress{}, err
	}
	tasks, err := r.services.tasks(ctx, r.id)
	if err != nil {
		return core.Progress{}, err
	}
	progress, mode := r.demand(service, tasks), modeOf(service.Spec.Mode)
	progress.Verdict, progress.Status = r.verdict(service)

	// After a rollback the service has another number, and this version's tasks tell why.
	service.Spec.TaskTemplate.ForceUpdate = r.generation
	slices.SortFunc(tasks, func(a, b swarm.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for _, task := range tasks {
		current := isCurrent(service, task)
		switch {
		case current && isServing(task):
			progress.Healthy = append(progress.Healthy, task.ID)
		case current && mode.IsJob() && task.Status.State == swarm.TaskStateComplete:
			progress.Completed++
		case current && hasEnded(task) && !r.ended[task.ID]:
			failure := r.failure(ctx, task)
			failure.Final = r.usesLastAttempt(mode, task) || failure.Final
			progress.Failures = append(progress.Failures, failure)
		case current && task.Status.State == swarm.TaskStatePending && isWanted(task) && task.Status.Err != "":
			progress.Unplaced = task.Status.Err
		case isAlive(task) && !current, isStopping(task):
			progress.Outdated++
		}
	}
	return progress, nil
}

// demand says how many tasks should run.
func (r *serviceRollout) demand(service swarm.Service, tasks []swarm.Task) (progress core.Progress) {
	if !modeOf(service.Spec.Mode).IsGlobal() {
		progress.Wanted = wantedTasks(service.Spec.Mode)
		// Only a new version refills a slot that was given up on, so no other write waits for one.
		for slot := range abandonedSlots(service.Spec, tasks) {
			if r.abandoned[slot] && !r.exchanges {
				progress.Wanted--
			}
		}
		return progress
	}
	// Where no node qualifies Swarm makes no task, which is also how it looks before it has begun.
	if progress.Wanted = globalNodes(service, tasks); progress.Wanted == 0 {
		constraints := core.ValueOf(service.Spec.TaskTemplate.Placement).Constraints
		progress.Wanted, progress.Unplaced = 1, fmt.Sprintf("no active node meets the constraints %q", constraints)
	}
	return progress
}

// usesLastAttempt counts a failed task, and reports whether Swarm will start no other in its slot.
func (r *serviceRollout) usesLastAttempt(mode core.Mode, task swarm.Task) bool {
	if r.failedIn == nil {
		r.failedIn = map[string]string{}
	}
	slot, failures := slotOf(mode, task), 0
	r.failedIn[task.ID] = slot
	for _, other := range r.failedIn {
		if other == slot {
			failures++
		}
	}
	restart := fromSwarmRestartPolicy(core.ValueOf(task.Spec.RestartPolicy))
	// Within a window attempts come back, but a job's wait has no other end.
	return restart.Attempts.Value > 0 && failures > restart.Attempts.Value && (restart.Window == 0 || mode.IsJob())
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
		checks := fromHealthConfig(core.ValueOf(task.Spec.ContainerSpec).Healthcheck)
		failure.Reason, failure.Final = core.CheckFailure(checks, task.Status.Err), true
		// A command, or the image's own check, can print a secret as the task can.
		if (len(checks) == 0 || len(checks[0].Command) > 0) && r.hasUnknownSecret(ctx, task) {
			break
		}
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

func (r *serviceRollout) Keep(ctx context.Context) error {
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	return core.Poll(ctx, func() (bool, error) {
		err := r.services.pruneFiles(ctx, r.id)
		if errors.Is(err, core.ErrConflict) {
			return false, nil
		}
		return true, err
	})
}
