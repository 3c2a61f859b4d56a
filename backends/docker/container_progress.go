package docker

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/backends/docker/engine"
	"terraform-provider-workload/core"
)

// containerRun follows one container.
type containerRun struct {
	containers Containers
	id         string
	workload   core.Workload
	// completed is the container of a job that has succeeded.
	completed *container.InspectResponse
	// restartsBefore are those from before the write.
	restartsBefore int
	keep           func(context.Context) error
	undo           func(context.Context) (core.Deployment, error)
	// displaced is the ID of a stopped predecessor that a restart of the engine would start again.
	displaced string

	// lastExit is remembered because the engine clears the exit code at each restart.
	lastExit string
	tty      bool
}

func (c Containers) watch(id string, w core.Workload) *containerRun {
	return &containerRun{
		containers: c, id: id, workload: w,
		keep: func(context.Context) error { return nil },
		undo: func(context.Context) (core.Deployment, error) { return nil, errors.New("there is no previous version") },
	}
}

func (r *containerRun) Keep(ctx context.Context) error {
	if err := r.keep(ctx); err != nil || r.completed == nil || !dockerBlock(r.workload).RemoveWhenDone {
		return err
	}
	return r.containers.discard(ctx, *r.completed, r.workload)
}

func (r *containerRun) Undo(ctx context.Context) (core.Deployment, error) { return r.undo(ctx) }

func (r *containerRun) Logs(ctx context.Context) string {
	return tailLogs(ctx, r.containers.API.ContainerLogs, r.id, r.tty)
}

func (r *containerRun) Progress(ctx context.Context) (core.Progress, error) {
	progress := core.Progress{Wanted: r.workload.Replicas.Value}
	if progress.Wanted == 0 {
		return progress, nil
	}
	held, err := r.containers.inspect(ctx, r.id)
	if err == nil && hasGivenUp(held.State) {
		// That may be the work of an engine that is shutting down, and will start it again.
		held, err = r.containers.inspect(engine.Afresh(ctx), r.id)
	}
	if err != nil {
		return progress, err
	}
	if revived, err := r.displaceAgain(ctx); revived || err != nil {
		return progress, err
	}
	r.tty = held.Config.Tty
	state := held.State
	if state.Restarting || !state.Running {
		r.lastExit = exitReason(state)
	}
	for restart := r.restartsBefore; restart < held.RestartCount && r.lastExit != ""; restart++ {
		progress.Failures = append(progress.Failures, core.Failure{ID: strconv.Itoa(restart), Reason: r.lastExit})
	}

	health := container.NoHealthcheck
	if state.Health != nil && state.Health.Status != "" {
		health = state.Health.Status
	}
	switch {
	case state.Restarting:
	case r.workload.Mode.IsJob() && hasSucceeded(state):
		progress.Completed, r.completed = 1, &held
	case !state.Running:
		progress.Failures = append(progress.Failures, core.Failure{Reason: r.lastExit, Final: true})
	case r.workload.Mode.IsJob():
	case health == container.Unhealthy:
		progress.Failures = append(progress.Failures, core.Failure{Reason: checkFailure(held), Final: true})
	case health == container.Starting:
		progress.Status = strings.TrimSpace("the health check has not passed yet. " + lastCheckOutput(state))
	default:
		progress.Healthy = []string{state.StartedAt}
	}
	return progress, nil
}

// displaceAgain stops a predecessor that has come back, and may have taken this container's port, or be writing to its volumes.
func (r *containerRun) displaceAgain(ctx context.Context) (revived bool, err error) {
	if r.displaced == "" {
		return false, nil
	}
	old, err := r.containers.inspect(ctx, r.displaced)
	if err != nil || !isUp(old.State) {
		return false, unlessGone(err)
	}
	if err := r.containers.stopForNow(ctx, r.displaced); err != nil || r.workload.Mode.IsJob() {
		return true, err
	}
	return true, r.containers.setReplicas(ctx, r.id, 1)
}

// hasGivenUp reports whether a container is in a state that ends the wait.
func hasGivenUp(state *container.State) bool {
	return !state.Restarting && (!state.Running || core.ValueOf(state.Health).Status == container.Unhealthy)
}

func exitReason(state *container.State) string {
	reason := core.ExitReason(state.ExitCode, state.OOMKilled)
	if state.Error != "" {
		reason += ": " + state.Error
	}
	return reason
}

func checkFailure(held container.InspectResponse) string {
	output := strings.TrimSpace(lastCheckOutput(whenUnhealthy(held)))
	if strings.Contains(output, "/bin/sh") && strings.Contains(output, "no such file") {
		output = fmt.Sprintf("the image has no shell, which http and tcp checks need on Docker: use health.command (%s)", output)
	}
	return core.CheckFailure(fromHealthConfig(held.Config.Healthcheck), output)
}
