package nomad

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// failures reads a task's events. An allocation that was updated in place also has events from before the write.
func (r *rollout) failures(allocation *api.AllocationListStub, group *api.TaskGroup, task *api.Task) (failures []core.Failure) {
	state := core.ValueOf(allocation.TaskStates[task.Name])
	inPlace := allocation.CreateIndex < core.ValueOf(r.job.JobModifyIndex)
	told := false // Set while an exit is one that Nomad asked for.
	var started int64
	for _, event := range state.Events {
		failure := core.Failure{ID: allocation.ID + "/" + strconv.FormatInt(event.Time, 10)}
		switch event.Type {
		case api.TaskStarted:
			told, started = false, event.Time
		case api.TaskKilling, api.TaskRestartSignal:
			told = true
			if reason := event.Details["restart_reason"]; strings.HasPrefix(reason, "healthcheck:") {
				failure.Reason = core.CheckFailure(healthOf(group), cmp.Or(r.checkOutput, reason))
				failure.Final = hadItsChance(group, time.Duration(event.Time-started))
			} else if event.FailsTask {
				// That is how a template that cannot be rendered ends its task.
				failure.Reason, failure.Final = core.StartFailure(event.DisplayMessage), true
			}
		case api.TaskDriverFailure, api.TaskSetupFailure, api.TaskFailedValidation, api.TaskArtifactDownloadFailed, taskHookFailed:
			failure.Reason, failure.Final = core.StartFailure(event.DisplayMessage), true
			if metStartingServer(event) && willBeRescheduled(allocation, group) {
				told, failure.Final = true, false
			}
		case api.TaskTerminated:
			if !told && (event.ExitCode != 0 || event.Signal != 0 || !runsToCompletion(r.job) && staysUp(task)) {
				failure.Reason = core.ExitReason(event.ExitCode, event.Details["oom_killed"] == "true")
				failure.Final = state.Failed && !willBeRescheduled(allocation, group)
			}
		}
		if failure.Reason == "" || inPlace && event.Time <= core.ValueOf(r.job.SubmitTime) {
			continue
		}
		if len(r.job.TaskGroups) > 1 || len(group.Tasks) > 1 {
			failure.Reason = fmt.Sprintf("task %q of group %q: %s", task.Name, allocation.TaskGroup, failure.Reason)
		}
		failures = append(failures, failure)
	}
	return failures
}

const taskHookFailed = "Task hook failed"

// metStartingServer recognises a setup that failed for want of a server. One that has only just started also refuses its own nodes.
func metStartingServer(event *api.TaskEvent) bool {
	return event.Type == api.TaskSetupFailure &&
		(strings.Contains(event.DisplayMessage, "rpc error: Permission denied") || inTransition.MatchString(event.DisplayMessage))
}

// hadItsChance reports whether a task ran for most of the time that one of its checks allows. A group's
// checks begin while the image is still being pulled, and so can restart a task that has only just started.
func hadItsChance(group *api.TaskGroup, ran time.Duration) bool {
	return slices.ContainsFunc(servicesOf(group), func(service *api.Service) bool {
		return slices.ContainsFunc(service.Checks, func(check api.ServiceCheck) bool {
			restart := core.ValueOf(check.CheckRestart)
			return restart.Limit > 0 && 2*ran >= core.ValueOf(restart.Grace)+time.Duration(restart.Limit-1)*check.Interval
		})
	})
}

func willBeRescheduled(allocation *api.AllocationListStub, group *api.TaskGroup) bool {
	policy := core.ValueOf(group.ReschedulePolicy)
	return core.ValueOf(policy.Unlimited) || len(core.ValueOf(allocation.RescheduleTracker).Events) < core.ValueOf(policy.Attempts)
}

func checkOutput(result api.AllocCheckStatus) string {
	if result.StatusCode != 0 {
		return "HTTP status " + strconv.Itoa(result.StatusCode)
	}
	return result.Output
}

// unplaced returns the scheduler's latest reasons for placing less than it should. The newest evaluation comes first.
func unplaced(evaluations []*api.Evaluation) string {
	for _, evaluation := range evaluations {
		for _, metric := range evaluation.FailedTGAllocs {
			var reasons []string
			for _, dimension := range slices.Sorted(maps.Keys(metric.DimensionExhausted)) {
				reasons = append(reasons, fmt.Sprintf("%s is exhausted on %d node(s)", dimension, metric.DimensionExhausted[dimension]))
			}
			for _, constraint := range slices.Sorted(maps.Keys(metric.ConstraintFiltered)) {
				reasons = append(reasons, fmt.Sprintf("%q rules out %d node(s)", constraint, metric.ConstraintFiltered[constraint]))
			}
			return cmp.Or(strings.Join(slices.Concat(reasons, metric.QuotaExhausted), "; "), "no node is eligible")
		}
	}
	return "no node is eligible"
}

// Logs goes through the agent: the library's own call would first dial the allocation's node.
func (r *rollout) Logs(ctx context.Context) string {
	const tailBytes = 16 << 10
	if r.failedAllocation == "" {
		return ""
	}
	var logs strings.Builder
	for _, stream := range []string{"stdout", "stderr"} {
		options := query(ctx, r.id.Namespace)
		options.Params = map[string]string{"task": r.failedTask, "type": stream, "origin": "end", "offset": strconv.Itoa(tailBytes), "plain": "true"}
		if body, err := r.jobs.client.Raw().Response("/v1/client/fs/logs/"+r.failedAllocation, options); err == nil {
			tail, _ := io.ReadAll(io.LimitReader(body, 2*tailBytes)) // Whatever arrived is still worth showing.
			_ = body.Close()
			if len(tail) >= tailBytes {
				// The first line may start in the middle of a secret, whose rest would not be recognised.
				_, tail, _ = bytes.Cut(tail, []byte("\n"))
			}
			logs.Write(tail)
		}
	}
	return logs.String()
}
