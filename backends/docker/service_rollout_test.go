package docker_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

// neverHealthy keeps a rollout under way until it is interrupted.
const neverHealthy = "health {\ncommand = [\"false\"]\nstart_period = \"1h\"\n}"

// duringRollout interrupts an update that cannot end, once another tool has edited the service.
func (f *fixture) duringRollout(edit func(*swarm.ServiceSpec)) string {
	f.configure(f.image("web:1"), quickRollout)
	f.Apply()
	f.configure(f.image("web:2"), quickRollout, neverHealthy)
	return f.InterruptApply(func() error {
		if len(f.tasksIn(swarm.TaskStateStarting)) == 0 {
			return errors.New("no new task is starting")
		}
		return serviceHarness{f.engine}.update(context.Background(), conformance.ID{Name: f.name}, edit)
	})
}

func TestAnUndoKeepsACountThatChangedDuringTheRollout(t *testing.T) {
	f := newService(t)
	output := f.duringRollout(func(spec *swarm.ServiceSpec) { spec.Mode.Replicated.Replicas = new(uint64(2)) })
	f.expectMentions(output, "being restored")
	f.expect("the service", f.inspect("{{.Spec.TaskTemplate.ContainerSpec.Image}} {{.Spec.Mode.Replicated.Replicas}}"), f.image("web:1")+" 2")
	f.awaitTasks(swarm.TaskStateRunning, 2)
}

func setAnothersEnv(spec *swarm.ServiceSpec) {
	spec.TaskTemplate.ContainerSpec.Env = []string{"BY=another"}
}

func TestAnUndoLeavesSomeoneElsesVersion(t *testing.T) {
	f := newService(t)
	output := f.duringRollout(setAnothersEnv)
	f.expectMentions(output, "someone else has changed")
	f.expect("env", f.inspect("{{.Spec.TaskTemplate.ContainerSpec.Env}}"), "[BY=another]")
}

func TestAnUndoLeavesAVersionThatCameRightAfterTheWrite(t *testing.T) {
	f := newService(t)
	f.configure(f.image("web:1"), quickRollout)
	f.Apply()
	var written, edited atomic.Bool
	f.Setenv("DOCKER_HOST", newEngineProxy(f, func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/update") {
			written.Store(true)
		} else if written.Load() && !edited.Load() {
			if err := (serviceHarness{f.engine}).update(t.Context(), conformance.ID{Name: f.name}, setAnothersEnv); err != nil {
				t.Error(err)
			}
			edited.Store(true)
		}
		return false
	}).host)
	f.configure(f.image("web:2"), quickRollout, neverHealthy)
	f.expectMentions(f.InterruptApply(func() error {
		if !edited.Load() {
			return errors.New("the service has not been edited")
		}
		return nil
	}), "someone else has changed")
	f.expect("env", f.inspect("{{.Spec.TaskTemplate.ContainerSpec.Env}}"), "[BY=another]")
}

func TestAServiceThatSwarmGaveUpOnIsStarted(t *testing.T) {
	for name, test := range map[string]struct {
		line         string
		sameRevision bool
	}{"replicated": {"replicas = 1", true}, "unset count": {"", true}, "global": {`mode = "global"`, false}} {
		t.Run(name, func(t *testing.T) {
			f := newService(t)
			f.configure(f.image("web:1"), test.line, `restart { condition = "never" }`, quickRollout)
			f.Apply()
			revision := f.State(f.address()).Revision
			f.docker("kill", f.tasksIn(swarm.TaskStateRunning)[0].Status.ContainerStatus.ContainerID)
			clitest.Eventually(t, func() error {
				if failed := f.tasksIn(swarm.TaskStateFailed); len(failed) == 0 || failed[0].DesiredState != swarm.TaskStateShutdown {
					return errors.New("the slot is not yet given up")
				}
				return nil
			})
			f.Apply()
			f.expect("the page", f.inTasks("cat /www/index.html"), "web 1")
			f.Apply("-refresh-only")
			f.expect("the revision stays", fmt.Sprint(f.State(f.address()).Revision == revision), fmt.Sprint(test.sameRevision))
			f.ExpectEmptyPlan()
		})
	}
}

func TestAGlobalServiceIsAwaitedAndNeedsANode(t *testing.T) {
	f := newService(t)
	const global = "mode = \"global\"\nnetwork { name = \"host\" }\ncommand = [\"sleep\", \"600\"]\n" + quickRollout
	f.configure(f.image("web:1"), global)
	f.Apply()
	f.expect("the page", f.inTasks("cat /www/index.html"), "web 1")

	// The wait for room runs its course, as a short timeout could end before the write.
	f.configure(f.image("web:1"), global, "constraint {\nattribute = \"node.labels.none\"\nvalue = \"x\"\n}")
	output := f.ApplyFails()
	f.expectMentions(output, `no active node meets the constraints ["node.labels.none==x"]`)
	f.expectMentions(output, "The previous version was restored")
	f.expect("the page after the rollback", f.inTasks("cat /www/index.html"), "web 1")

	f.configure(f.image("web:1"))
	if plan := f.Plan(); !plan.Change(f.address()).Actions.Replace() {
		t.Errorf("a change of mode is no replacement:\n%s", plan.Text)
	}
}

func TestASwarmJobRunsOnceForEachWrite(t *testing.T) {
	for mode, test := range map[string]struct {
		lines string
		tasks int
	}{"job": {"replicas = 2\nswarm { max_concurrent = 1 }", 2}, "global-job": {"", 1}} {
		t.Run(mode, func(t *testing.T) {
			f := newService(t)
			t.Cleanup(f.removeSwarmLeftovers(f.name))
			job := fmt.Sprintf("mode = %q\n%s\nmount {\nsource = %q\ntarget = \"/runs\"\n}", mode, test.lines, f.name)
			runs := func() string {
				return f.docker("run", "--rm", "--network", "none", "--volume", f.name+":/runs", f.image("web:1"), "cat", "/runs/log")
			}
			const succeeds = `shell = "printf x >> /runs/log"`
			f.configure(f.image("web:1"), job, succeeds)
			f.Apply()
			f.configure(f.image("web:1"), job, succeeds, `labels = { any = "write" }`)
			f.Apply()
			f.expect("the runs", runs(), strings.Repeat("xx", test.tasks))
			f.ExpectEmptyPlan()

			f.configure(f.image("web:1"), job, `shell = "printf y >> /runs/log; echo no luck; exit 4"`, "restart {\ncondition = \"on-failure\"\nattempts = 1\ndelay = \"0s\"\n}")
			output := f.ApplyFails()
			for _, want := range []string{"code 4", "no luck", "never rolled back"} {
				f.expectMentions(output, want)
			}
			f.expectMentions(runs(), "xyy")

			f.configure(f.image("web:1"), job, `command = ["sleep", "600"]`, "wait = false", `timeouts { delete = "1m" }`, `stop { timeout = "0s" }`)
			f.Apply()
			f.awaitTasks(swarm.TaskStateRunning, 1)
			f.Destroy()
			f.expect("containers after a destroy", f.docker("ps", "--all", "--quiet", "--filter", "name="+f.name), "")
		})
	}
}

func TestAWriteDuringSwarmsOwnRolloutIsRetried(t *testing.T) {
	f := newService(t)
	f.configure(f.image("web:1"), "replicas = 0")
	f.Apply()
	// Between the provider's read and its first write, the version moves.
	var once sync.Once
	socket := strings.TrimPrefix(f.engine.host, "unix://")
	engine := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "engine"
			if strings.HasSuffix(r.In.URL.Path, "/update") {
				once.Do(func() {
					if err := (serviceHarness{f.engine}).Scale(r.In.Context(), conformance.ID{Name: f.name}, 0); err != nil {
						t.Error(err)
					}
				})
			}
		},
		Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		}},
	}
	proxy := httptest.NewServer(engine)
	defer proxy.Close()
	f.Setenv("DOCKER_HOST", "tcp://"+proxy.Listener.Addr().String())
	f.configure(f.image("web:2"), "replicas = 0", serviceFiles("text", "secret"))
	t.Cleanup(f.removeSwarmLeftovers(f.name))
	f.Apply()
	once.Do(func() { t.Error("the version never moved") })
	f.expect("the image", f.service().Spec.TaskTemplate.ContainerSpec.Image, f.image("web:2"))
	f.expectFileObjects("after a retried write", 2, 1)
}

func TestTriggersRestartAServiceThatIsKeptOnDestroy(t *testing.T) {
	f := newService(t)
	tasks := map[string]bool{}
	for _, triggers := range []string{"{ a = 1 }", "{ a = 2 }", "null"} {
		f.configure(f.image("web:1"), quickRollout, "keep_on_destroy = true", "triggers = "+triggers)
		f.Apply()
		tasks[f.awaitTasks(swarm.TaskStateRunning, 1)] = true
	}
	f.expect("different tasks", fmt.Sprint(len(tasks)), "3")
	f.Destroy()
	f.expect("the page after a destroy", f.inTasks("cat /www/index.html"), "web 1")
}

func TestAnUpdateThatSwarmPausedShowsInThePlan(t *testing.T) {
	f := newService(t)
	const unwatched = "wait = false\nreplicas = 2\nstop { timeout = \"0s\" }\nrollout {\nrollback = false\nmin_healthy_time = \"10m\"\n}"
	f.configure(f.image("web:1"), unwatched)
	f.Apply()
	f.awaitTasks(swarm.TaskStateRunning, 2)
	f.configure(f.image("web:1"), unwatched, `command = ["no-such-program"]`)
	f.Apply()
	clitest.Eventually(t, func() error {
		if status := f.service().UpdateStatus; status == nil || status.State != swarm.UpdateStatePaused {
			return fmt.Errorf("the update is %+v", status)
		}
		return nil
	})
	if plan := f.Plan(); plan.Change(f.address()).Actions.NoOp() {
		t.Errorf("the plan hides it:\n%s", plan.Text)
	}
}
