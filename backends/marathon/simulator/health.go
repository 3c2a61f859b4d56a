package simulator

import (
	"fmt"
	"time"
)

// healthResult is the record of one check on one task. Marathon sends null for
// what has not happened yet.
type healthResult struct {
	Alive               bool       `json:"alive"`
	ConsecutiveFailures int        `json:"consecutiveFailures"`
	FirstSuccess        *timestamp `json:"firstSuccess"`
	LastSuccess         *timestamp `json:"lastSuccess"`
	LastFailure         *timestamp `json:"lastFailure"`
	LastFailureCause    *string    `json:"lastFailureCause"`
	InstanceID          string     `json:"instanceId"`

	reported  bool
	nextProbe time.Time
}

// checkHealth runs the probes that are due and kills the task once a check has
// failed too often. The first probe waits for no interval or delay, so that a
// healthy app deploys within a few ticks.
func (t *task) checkHealth(now time.Time) *taskFailure {
	for i, check := range t.app.HealthChecks {
		result := &t.health[i]
		if now.Before(result.nextProbe) {
			continue
		}
		t.probe(check, result, now)
		if limit := check.MaxConsecutiveFailures; limit > 0 && result.ConsecutiveFailures >= limit {
			t.enter(taskKilling)
			return t.failure(taskKilled, "Task was killed since health check failed. Reason: "+*result.LastFailureCause, now)
		}
	}
	return nil
}

func (t *task) probe(check healthCheck, result *healthResult, now time.Time) {
	result.InstanceID, result.reported = t.instanceID, true
	result.nextProbe = now.Add(seconds(check.IntervalSeconds))
	graceEnd := t.startedAt.Add(seconds(check.GracePeriodSeconds))
	switch {
	case !t.outcome.Unhealthy:
		result.Alive, result.LastSuccess = true, new(timestampOf(now))
		if result.FirstSuccess == nil {
			result.FirstSuccess = result.LastSuccess
		}
	case now.Before(graceEnd):
		// The failure does not count. Marathon shows a blank result for its own
		// checks, and hears nothing of those that Mesos runs.
		result.reported, result.nextProbe = check.runByMarathon(), graceEnd
	default:
		result.ConsecutiveFailures++
		result.LastFailure = new(timestampOf(now))
		result.LastFailureCause = new(fmt.Sprintf("%s health check failed", check.Protocol))
	}
}

func (t *task) reportedHealth() []healthResult {
	return filter(t.health, func(h healthResult) bool { return h.reported })
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
