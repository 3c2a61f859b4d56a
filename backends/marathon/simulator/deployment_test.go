package simulator_test

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/backends/marathon/simulator"
)

const healthCheck = `"healthChecks":[{"portIndex":0}]`

func TestTaskGoesFromStagingToHealthy(t *testing.T) {
	launches := make(chan simulator.Launch, 1)
	proceed := make(chan struct{}, 1)
	defer close(proceed)
	m := startWith(t, simulator.Options{Tick: fastTick, Outcome: func(l simulator.Launch) simulator.Outcome {
		launches <- l
		<-proceed
		return simulator.Outcome{}
	}})
	created := m.create(`"args":["-v"],"env":{"A":"1"},"container":{"docker":{"image":"nginx:1"}},` +
		`"healthChecks":[{"path":"/up"},{"protocol":"COMMAND","command":{"value":"true"}}]`)

	want := simulator.Launch{AppID: "/a", Image: "nginx:1", Args: []string{"-v"}, Env: map[string]string{"A": "1"},
		HealthPaths: []string{"/up"}, HealthCommands: []string{"true"}}
	if diff := cmp.Diff(want, <-launches); diff != "" {
		t.Errorf("launch (-want +got)\n%s", diff)
	}
	m.app().has(values{"tasksStaged": `1`, "tasks.0.state": `"TASK_STAGING"`, "tasks.0.startedAt": ""})
	m.get("/v2/deployments").has(values{"0": `{"id":"` + created.deploymentID() + `","version":` + created.json("version") + `,
		"affectedApps":["/a"],"affectedPods":[],"currentStep":2,"totalSteps":2,
		"steps":[{"actions":[{"action":"StartApplication","app":"/a"}]},{"actions":[{"action":"ScaleApplication","app":"/a"}]}],
		"currentActions":[{"action":"ScaleApplication","app":"/a","readinessCheckResults":[]}]}`})

	proceed <- struct{}{}
	m.settle("").has(values{"tasksHealthy": `1`, "tasks.0.healthCheckResults.1.alive": `true`})
}

func TestRunningTaskAnswersUntilItStops(t *testing.T) {
	for name, stop := range map[string]func(marathon){
		"delete": func(m marathon) { m.expect(http.StatusOK, "DELETE /v2/apps/a", "") },
		"close":  marathon.Close,
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, fastTick)
			app := m.deploy(bridge + `"container":{"docker":{"image":"nginx:1"},"portMappings":[{"containerPort":80},{"protocol":"udp"}]}`)
			app.has(values{"tasks.0.ports.#": `2`, "container.portMappings.0.hostPort": `0`})
			url := "http://" + net.JoinHostPort(app.text("tasks.0.host"), app.json("tasks.0.ports.0"))

			page, err := exchange(t, http.MethodGet, url, "")
			for _, word := range []string{"/a", "nginx:1", "simulated"} {
				if !strings.Contains(page.body, word) {
					t.Errorf("page %q lacks %q (error %v)", page.body, word, err)
				}
			}
			stop(m)
			m.eventually("the port to close", func() bool {
				again, _ := exchange(t, http.MethodGet, url, "")
				return again.body != page.body
			})
		})
	}
}

func TestScalingKeepsTasks(t *testing.T) {
	m := start(t, fastTick)
	first := m.deploy(`"cmd":"sleep 60"`).under("tasks.0").body
	for _, instances := range []string{"4", "1"} {
		m.expect(http.StatusOK, "PUT /v2/apps/a", `{"instances":`+instances+`}`)
		m.settle("").has(values{"tasks.#": instances, "tasks.0": first})
	}
}

func TestRestartReplacesEveryTask(t *testing.T) {
	m := start(t, fastTick)
	m.deploy(cmd + `"instances":3,` + healthCheck)
	restarted := m.expect(http.StatusOK, "POST /v2/apps/a/restart", "")
	m.settle(restarted.text("version")).has(values{"tasksHealthy": `3`})
}

// New tasks that never become healthy stop a restart at the limits of its strategy.
func TestRollingRestartFollowsUpgradeStrategy(t *testing.T) {
	for _, tc := range []struct {
		minimum, over    float64
		oldKept, started int
	}{
		{1, 1, 4, 4},
		{1, 0.5, 4, 2},
		{1, 0, 4, 1},
		{0.5, 0, 2, 2},
		{0.6, 0.25, 3, 2},
		{0, 0, 0, 4},
	} {
		t.Run(fmt.Sprint(tc.minimum, " ", tc.over), func(t *testing.T) {
			m := start(t, fastTick)
			m.deploy(fmt.Sprintf(cmd+healthCheck+`,"instances":4,"upgradeStrategy":{"minimumHealthCapacity":%g,"maximumOverCapacity":%g}`, tc.minimum, tc.over))
			m.expect(http.StatusOK, "PUT /v2/apps/a", `{"cmd":"sick"}`)
			m.await("/v2/apps/a", values{
				"app.tasksHealthy": strconv.Itoa(tc.oldKept), "app.tasksUnhealthy": strconv.Itoa(tc.started),
				"app.tasks.#": strconv.Itoa(tc.oldKept + tc.started),
			})
			m.get("/v2/deployments").has(values{"0.currentActions.0.action": `"RestartApplication"`})

			fixed := m.expect(http.StatusOK, merge, `{"cmd":"sleep 1"}`)
			m.settle(fixed.text("version")).has(values{"tasksHealthy": `4`})
		})
	}
}

func TestFailingTasksStallTheDeployment(t *testing.T) {
	for name, tc := range map[string]struct{ sent, state, message string }{
		"launch error": {`"cmd":"unpullable"`, "TASK_FAILED", "Failed to pull image"},
		"crash":        {`"cmd":"crash",` + healthCheck, "TASK_FAILED", "Container exited with status 3"},
		"health check": {`"cmd":"sick","healthChecks":[{"gracePeriodSeconds":0,"intervalSeconds":0}]`,
			"TASK_KILLED", "Task was killed since health check failed. Reason: HTTP health check failed"},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, fastTick)
			created := m.create(tc.sent + `,"backoffSeconds":0`)
			failed := m.await("/v2/apps/a", values{
				"app.lastTaskFailure.state": strconv.Quote(tc.state), "app.lastTaskFailure.message": strconv.Quote(tc.message),
				"app.lastTaskFailure.version": created.json("version"),
			}).text("app.lastTaskFailure.taskId")
			m.eventually("another task to fail", func() bool { return m.app().text("lastTaskFailure.taskId") != failed })
			m.app().has(values{"deployments.0.id": strconv.Quote(created.deploymentID())})
		})
	}
}

func TestCrashWithoutHealthChecksStillDeploys(t *testing.T) {
	m := start(t, fastTick)
	m.create(`"cmd":"crash","backoffSeconds":300`)
	m.await("/v2/apps/a", values{"app.lastTaskFailure.state": `"TASK_FAILED"`, "app.deployments": `[]`, "app.tasks": `[]`})
}

func TestBackoff(t *testing.T) {
	var broken atomic.Bool
	broken.Store(true)
	m := startWith(t, simulator.Options{Tick: fastTick, Outcome: func(simulator.Launch) simulator.Outcome {
		if broken.Swap(false) {
			return simulator.Outcome{LaunchError: "no"}
		}
		return simulator.Outcome{}
	}})
	m.create(cmd + `"backoffSeconds":300`)
	m.await("/v2/queue", values{"queue.0.app.id": `"/a"`, "queue.0.count": `1`, "queue.0.delay.overdue": `false`})

	m.expect(http.StatusNoContent, "DELETE /v2/queue/a/delay", "")
	m.settle("").has(values{"lastTaskFailure.message": `"no"`})
	m.expect(http.StatusNotFound, "DELETE /v2/queue/a/delay", "")
}

func TestNoFittingOffer(t *testing.T) {
	// A port that is certainly taken: that of a server of our own.
	takenPort := strings.TrimPrefix(start(t, frozenTick).url, "http://127.0.0.1:")
	for _, tc := range []struct {
		reason, sent string
		filter       int
	}{
		{"InsufficientCpus", `"cpus":9`, 4},
		{"InsufficientCpus", `"cpus":5,"instances":4`, 4},
		{"InsufficientMemory", `"mem":20000`, 5},
		{"InsufficientPorts", `"requirePorts":true,"ports":[` + takenPort + `]`, 8},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			m := start(t, fastTick)
			m.create(cmd + tc.sent)
			step := fmt.Sprint("queue.0.processedOffersSummary.rejectSummaryLastOffers.", tc.filter)
			m.await("/v2/queue?embed=lastUnusedOffers", values{
				step:            `{"reason":"` + tc.reason + `","declined":3,"processed":3}`,
				"queue.0.count": `1`, "queue.0.delay.overdue": `true`, "queue.0.lastUnusedOffers.0.reason": `["` + tc.reason + `"]`,
			})
			m.get("/v2/deployments").has(values{"#": `1`})
		})
	}
}

func TestDeletingADeployment(t *testing.T) {
	stall := func(t *testing.T) (marathon, string) {
		m := start(t, fastTick)
		m.deploy(`"cmd":"sleep 60"`)
		id := m.expect(http.StatusOK, "PUT /v2/apps/a", `{"cmd":"unpullable"}`).deploymentID()
		m.await("/v2/deployments", values{"0.id": strconv.Quote(id)})
		return m, "DELETE /v2/deployments/" + id
	}
	t.Run("rolls back", func(t *testing.T) {
		m, request := stall(t)
		rollback := m.expect(http.StatusOK, request, "")
		m.settle(rollback.text("version")).has(values{"cmd": `"sleep 60"`})
		m.expect(http.StatusNotFound, request, "")
	})
	t.Run("only cancels when forced", func(t *testing.T) {
		m, request := stall(t)
		m.expect(http.StatusAccepted, request+"?force=true", "")
		m.app().has(values{"cmd": `"unpullable"`, "deployments": `[]`})
	})
	t.Run("deletes an app that it was creating", func(t *testing.T) {
		m := start(t, fastTick)
		m.expect(http.StatusOK, "DELETE /v2/deployments/"+m.create(`"cmd":"unpullable"`).deploymentID(), "")
		m.expect(http.StatusNotFound, "GET /v2/apps/a", "")
		m.eventually("the ID to be free", func() bool {
			return m.send("PUT /v2/apps/a", `{"cmd":"sleep 60"}`).status == http.StatusCreated
		})
		m.app().has(values{"lastTaskFailure": ""})
	})
}
