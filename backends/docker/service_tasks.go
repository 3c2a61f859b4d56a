package docker

import (
	"slices"
	"strconv"
	"strings"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// isServing is true only once a task's health check has passed.
func isServing(task swarm.Task) bool {
	return task.Status.State == swarm.TaskStateRunning && task.DesiredState == swarm.TaskStateRunning
}

// isAlive reports whether the task may have a running container.
func isAlive(task swarm.Task) bool {
	return task.Status.State == swarm.TaskStateStarting || task.Status.State == swarm.TaskStateRunning
}

// hasEnded reports whether the task ended by itself.
func hasEnded(task swarm.Task) bool {
	return slices.Contains([]swarm.TaskState{swarm.TaskStateFailed, swarm.TaskStateRejected, swarm.TaskStateComplete}, task.Status.State)
}

// isWanted reports whether Swarm still counts on the task. It makes a successor in the very step in which it stops doing so.
func isWanted(task swarm.Task) bool {
	return slices.Contains([]swarm.TaskState{swarm.TaskStateReady, swarm.TaskStateRunning, swarm.TaskStateComplete}, task.DesiredState)
}

func isStopping(task swarm.Task) bool { return isAlive(task) && !isWanted(task) }

// slotOf names the place that a task and its successors fill.
func slotOf(mode core.Mode, task swarm.Task) string {
	if mode.IsGlobal() {
		return task.NodeID
	}
	return strconv.Itoa(task.Slot)
}

func modeOf(mode swarm.ServiceMode) core.Mode {
	switch {
	case mode.Global != nil:
		return core.Global
	case mode.GlobalJob != nil:
		return core.GlobalJob
	case mode.ReplicatedJob != nil:
		return core.Job
	}
	return core.Replicated
}

// wantedTasks returns a replicated service's or job's count.
func wantedTasks(mode swarm.ServiceMode) int {
	if mode.ReplicatedJob != nil {
		return int(core.ValueOf(mode.ReplicatedJob.TotalCompletions))
	}
	return int(core.ValueOf(core.ValueOf(mode.Replicated).Replicas))
}

// mayGiveUp reports whether Swarm ever leaves one of a long-running service's slots empty.
func mayGiveUp(spec swarm.ServiceSpec) bool {
	restart := fromSwarmRestartPolicy(core.ValueOf(spec.TaskTemplate.RestartPolicy))
	return !modeOf(spec.Mode).IsJob() && (restart.Condition != core.RestartAlways || restart.Attempts.Value > 0)
}

// isStopped reports whether all of a service's tasks have ended for good.
func isStopped(spec swarm.ServiceSpec, tasks []swarm.Task) bool {
	return mayGiveUp(spec) && (spec.Mode.Global != nil || wantedTasks(spec.Mode) > 0) && !slices.ContainsFunc(tasks, isWanted) &&
		slices.ContainsFunc(tasks, func(task swarm.Task) bool { return task.DesiredState == swarm.TaskStateShutdown })
}

// abandonedSlots returns the slots that Swarm has given up on.
func abandonedSlots(spec swarm.ServiceSpec, tasks []swarm.Task) map[string]bool {
	slots, mode := map[string]bool{}, modeOf(spec.Mode)
	for _, task := range tasks {
		if mayGiveUp(spec) && hasEnded(task) && task.DesiredState == swarm.TaskStateShutdown {
			slots[slotOf(mode, task)] = true
		}
	}
	for _, task := range tasks {
		if isWanted(task) {
			delete(slots, slotOf(mode, task))
		}
	}
	return slots
}

// isCurrent reports whether the task belongs to the service's present version, or to a job's present run.
func isCurrent(service swarm.Service, task swarm.Task) bool {
	return task.Spec.ForceUpdate == service.Spec.TaskTemplate.ForceUpdate &&
		core.ValueOf(task.JobIteration) == core.ValueOf(service.JobStatus).JobIteration
}

func isRollingOut(service swarm.Service, tasks []swarm.Task) bool {
	state := core.ValueOf(service.UpdateStatus).State
	return state == swarm.UpdateStateUpdating || state == swarm.UpdateStatePaused ||
		slices.ContainsFunc(tasks, func(task swarm.Task) bool { return isWanted(task) && !isCurrent(service, task) })
}

func isPaused(service swarm.Service) bool {
	state := core.ValueOf(service.UpdateStatus).State
	return state == swarm.UpdateStatePaused || state == swarm.UpdateStateRollbackPaused
}

// isStranded reports whether Swarm has given up on an update that has not come right by itself since.
func isStranded(service swarm.Service, tasks []swarm.Task) bool {
	return isPaused(service) && slices.ContainsFunc(tasks, func(task swarm.Task) bool {
		return isWanted(task) && (!isCurrent(service, task) || !isServing(task))
	})
}

// globalNodes counts the nodes that a global service or job is to run on. Swarm
// also gives a task to each node of the wrong platform, where it waits for ever.
func globalNodes(service swarm.Service, tasks []swarm.Task) int {
	nodes := map[string]bool{}
	for _, task := range tasks {
		counts := isWanted(task) || service.JobStatus != nil && isCurrent(service, task)
		if counts && !strings.Contains(task.Status.Err, "unsupported platform") {
			nodes[task.NodeID] = true
		}
	}
	return len(nodes)
}

// hasCompleted reports whether every task of a job's present run has exited with 0.
func hasCompleted(service swarm.Service, tasks []swarm.Task) bool {
	wanted, completed := wantedTasks(service.Spec.Mode), 0
	if service.Spec.Mode.GlobalJob != nil {
		wanted = globalNodes(service, tasks)
	}
	for _, task := range tasks {
		if isCurrent(service, task) && task.Status.State == swarm.TaskStateComplete {
			completed++
		}
	}
	return completed > 0 && completed >= wanted
}
