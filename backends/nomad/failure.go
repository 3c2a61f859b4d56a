package nomad

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// failures reads a task's events. An allocation that was updated in place also has events from before the write.
func (r *rollout) failures(allocation *api.AllocationListStub, task api.TaskState) (failures []core.Failure) {
	inPlace := allocation.CreateIndex < core.ValueOf(r.job.JobModifyIndex)
	told := false // Set while an exit is one that Nomad asked for.
	for _, event := range task.Events {
		failure := core.Failure{ID: allocation.ID + "/" + strconv.FormatInt(event.Time, 10)}
		switch event.Type {
		case api.TaskStarted:
			told = false
		case api.TaskKilling, api.TaskRestartSignal:
			told = true
			if reason := event.Details["restart_reason"]; strings.HasPrefix(reason, "healthcheck:") {
				failure.Reason, failure.Final = core.CheckFailure(healthOf(modelledChecks(r.group())), cmp.Or(r.checkOutput, reason)), true
			}
		case api.TaskDriverFailure, api.TaskSetupFailure, api.TaskFailedValidation, api.TaskArtifactDownloadFailed:
			failure.Reason, failure.Final = core.StartFailure(event.DisplayMessage), true
		case api.TaskTerminated:
			if !told {
				failure.Reason = core.ExitReason(event.ExitCode, event.Details["oom_killed"] == "true")
				failure.Final = task.Failed && restartOf(r.group()).Condition != core.RestartAlways
			}
		}
		if failure.Reason != "" && (!inPlace || event.Time > core.ValueOf(r.job.SubmitTime)) {
			failures = append(failures, failure)
		}
	}
	return failures
}

func checkOutput(result api.AllocCheckStatus) string {
	if result.StatusCode != 0 {
		return "HTTP status " + strconv.Itoa(result.StatusCode)
	}
	return result.Output
}

// unplaced returns the scheduler's reasons for as long as an evaluation is blocked. The newest evaluation comes first.
func unplaced(evaluations []*api.Evaluation) string {
	if !slices.ContainsFunc(evaluations, func(e *api.Evaluation) bool { return e.Status == api.EvalStatusBlocked }) {
		return ""
	}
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
	return "the evaluation is blocked"
}

// Logs goes through the agent: the library's own call would first dial the allocation's node.
func (r *rollout) Logs(ctx context.Context) string {
	const tailBytes = 4096
	if r.lastFailed == nil {
		return ""
	}
	var logs strings.Builder
	for _, stream := range []string{"stdout", "stderr"} {
		options := query(ctx, r.id.Namespace)
		options.Params = map[string]string{"task": r.group().Tasks[0].Name, "type": stream, "origin": "end", "offset": strconv.Itoa(tailBytes), "plain": "true"}
		if body, err := r.jobs.client.Raw().Response("/v1/client/fs/logs/"+r.lastFailed.ID, options); err == nil {
			_, _ = io.Copy(&logs, io.LimitReader(body, 2*tailBytes)) // Whatever arrived is still worth showing.
			_ = body.Close()
		}
	}
	return logs.String()
}
