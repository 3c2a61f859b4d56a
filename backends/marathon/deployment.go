package marathon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"terraform-provider-workload/core"
)

const taskRunning = "TASK_RUNNING"

// deployment follows one write. Marathon gives no verdict: a deployment that
// fails stays listed for ever, and one that is not listed may not have begun.
type deployment struct {
	apps *Apps
	id   core.ID
	receipt
	previous document
	// native is set for a definition in JSON, whose user knows none of the shared attributes.
	native bool
}

func (d *deployment) Progress(ctx context.Context) (core.Progress, error) {
	held, err := d.apps.find(ctx, d.id)
	if err != nil {
		return core.Progress{}, err
	}
	progress := core.Progress{Wanted: held.Instances}
	configured := held.VersionInfo.LastConfigChangeAt
	if configured.After(d.Version) {
		progress.Verdict, progress.Status = core.Failed, "someone else has changed the app, or rolled it back, since"
	} else if len(held.Deployments) > 0 {
		progress.Verdict, progress.Status = core.Pending, "deployment "+held.Deployments[0].ID+" is running"
	}

	launched := 0
	for _, task := range held.Tasks {
		if task.Version.IsZero() {
			// It runs nothing: it holds a stopped instance's persistent volume, or has been given up as unreachable.
			continue
		}
		if task.Version.Before(configured) {
			progress.Outdated++
			continue
		}
		launched++
		if cause, passing := task.checks(len(held.HealthChecks)); task.State == taskRunning && passing {
			progress.Healthy = append(progress.Healthy, task.ID)
		} else if task.State == taskRunning {
			progress.Status = strings.TrimSpace("a health check has not passed yet. " + cause)
		}
	}
	// Tasks beyond the count are on their way out, and would still show in the endpoints.
	progress.Outdated += max(0, launched-held.Instances)
	if last := held.LastTaskFailure; last != nil && !last.Timestamp.Before(d.Version) && !last.Version.Before(configured) {
		progress.Failures = []core.Failure{d.failureOf(*last, held.app)}
	}
	if launched < held.Instances {
		progress.Unplaced, err = d.declinedOffers(ctx)
	}
	return progress, err
}

func (t task) checks(count int) (cause string, passing bool) {
	for _, result := range t.HealthCheckResults {
		if !result.Alive {
			return result.LastFailureCause, false
		}
	}
	// Several Mesos checks report as one result.
	return "", count == 0 || len(t.HealthCheckResults) > 0
}

var exitStatus = regexp.MustCompile(`exited with status (\d+)`)

func (d *deployment) failureOf(last taskFailure, held app) core.Failure {
	failure := core.Failure{ID: last.TaskID, Reason: last.State + ": " + last.Message}
	switch exit := exitStatus.FindStringSubmatch(last.Message); {
	case strings.Contains(last.Message, "health check") && d.native:
		failure.Reason, failure.Final = last.Message+"\n\nIf it only starts slowly, raise the check's gracePeriodSeconds", true
	case strings.Contains(last.Message, "health check"):
		failure.Reason, failure.Final = modelledChecks(held).failure(last.Message), true
	case strings.Contains(last.Message, "Failed to launch container"), last.State == "TASK_ERROR":
		failure.Reason, failure.Final = core.StartFailure(last.Message), true
	case exit != nil:
		code, _ := strconv.Atoi(exit[1])
		failure.Reason = core.ExitReason(code, false) + ". Its output is in the Mesos sandbox of task " + last.TaskID
	}
	return failure
}

// declinedOffers says why no offer fits, when the app is waiting for one and not backing off.
func (d *deployment) declinedOffers(ctx context.Context) (string, error) {
	var reply struct {
		Queue []struct {
			App, Pod               reference
			Delay                  struct{ Overdue bool }
			ProcessedOffersSummary struct {
				RejectSummaryLastOffers []struct {
					Reason              string
					Declined, Processed int
				}
			}
		}
	}
	err := d.apps.get(ctx, "/v2/queue", nil, &reply)
	var reasons []string
	for _, item := range reply.Queue {
		for _, summary := range item.ProcessedOffersSummary.RejectSummaryLastOffers {
			if (item.App.ID == appID(d.id) || item.Pod.ID == appID(d.id)) && item.Delay.Overdue && summary.Declined > 0 {
				reasons = append(reasons, fmt.Sprintf("%s in %d of %d offers", summary.Reason, summary.Declined, summary.Processed))
			}
		}
	}
	return strings.Join(reasons, "; "), err
}

// Logs has nothing to give: Mesos keeps them, and Marathon has no call for them.
func (*deployment) Logs(context.Context) string { return "" }

func (*deployment) Keep(context.Context) error { return nil }

// Undo rolls the deployment back or, if that has ended, writes the previous definition again.
func (d *deployment) Undo(ctx context.Context) (core.Deployment, error) {
	if d.previous == nil {
		return nil, errors.New("there is no previous version")
	}
	restored := &deployment{apps: d.apps, id: d.id}
	err := core.ErrNotFound
	if d.DeploymentID != "" {
		err = d.apps.deploy(ctx, d.id, &restored.receipt, func() error {
			return d.apps.call(ctx, http.MethodDelete, "/v2/deployments/"+d.DeploymentID, nil, nil, &restored.receipt)
		})
	}
	if !errors.Is(err, core.ErrNotFound) {
		return restored, err
	}
	held, err := d.apps.find(ctx, d.id)
	if err != nil {
		return nil, err
	}
	if held.VersionInfo.LastConfigChangeAt.After(d.Version) {
		return nil, core.ErrSuperseded
	}
	if held.Version.After(d.Version) {
		d.previous["instances"] = held.Instances
	}
	restored.receipt, err = d.apps.replace(ctx, d.id, d.previous, false)
	return restored, err
}
