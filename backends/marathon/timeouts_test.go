package marathon

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

// onSimulatedClock runs a test in which time passes only while everything waits, so that no timeout can overtake a slow step.
// A socket would stop that clock, so requests are plain calls, and the workloads must have no ports.
func onSimulatedClock(t *testing.T, faults simulator.Faults, test func(*testing.T, cluster)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := cluster{simulator: simulator.New(running("", faults))}
		defer c.simulator.Close()
		c = c.connected(t, Config{URL: "http://marathon.invalid"})
		c.client.Transport = core.Transport(func(request *http.Request) (*http.Response, error) {
			if err := request.Context().Err(); err != nil {
				return nil, err
			}
			reply := httptest.NewRecorder()
			c.simulator.ServeHTTP(reply, request)
			return reply.Result(), nil
		})
		test(t, c)
	})
}

func portless(image core.Image) workload { return workload{Name: "web", Image: image} }

func TestAStuckDeploymentEndsWithItsCause(t *testing.T) {
	onSimulatedClock(t, simulator.Faults{}, func(t *testing.T, c cluster) {
		good := portless("nginx")
		c.apply(t, nil, core.Record{}, good)
		_, err := c.lifecycle().Update(t.Context(), good, core.Record{}, portless("missing"))
		wantError(t, err, "no such image", "previous version was restored")

		huge := good
		huge.Resources.Memory, huge.Timeouts.Update = 1024*core.GiB, 2*time.Second
		_, err = c.lifecycle().Update(t.Context(), good, core.Record{}, huge)
		wantError(t, err, "timed out after 2s", "InsufficientMemory", "previous version was restored")
	})
}

func TestAPodWithoutRoomIsRolledBackAtItsTimeout(t *testing.T) {
	onSimulatedClock(t, simulator.Faults{}, func(t *testing.T, c cluster) {
		l, good := c.documents(), core.Document{Source: plainPod}
		last, err := l.Create(t.Context(), good)
		check(t, err)
		huge := core.Document{Source: strings.Replace(plainPod, `"mem"`, `"cpus": 99, "mem"`, 1)}
		huge.Timeouts.Update = 2 * time.Second
		last, err = l.Update(t.Context(), last.Document, last.Record, huge)
		wantError(t, err, "timed out after 2s", "InsufficientCpus", "previous version was restored")

		last, err = l.Refresh(t.Context(), last.Document, last.Record)
		check(t, err)
		plan, err := l.Plan(t.Context(), last.Document, last.Record, good, nil)
		if check(t, err); len(plan.Changes) > 0 {
			t.Errorf("the next plan has %v", plan.Changes)
		}
	})
}

func TestALockThatStaysIsNamedAndNotForced(t *testing.T) {
	onSimulatedClock(t, simulator.Faults{LockLinger: time.Hour}, func(t *testing.T, c cluster) {
		first, second := portless("nginx:1"), portless("nginx:2")
		c.apply(t, nil, core.Record{}, first)
		second.Timeouts.Update = time.Second
		_, err := c.lifecycle().Update(t.Context(), first, core.Record{}, second)
		if wantError(t, err, "locked by deployment"); !regexp.MustCompile(`[0-9a-f-]{36}`).MatchString(err.Error()) || strings.Contains(c.stored(t, first.ID()), "nginx:2") {
			t.Errorf("the lock was forced, or has no ID in: %v", err)
		}
	})
}
