package docker_test

import (
	"net/http"
	"strings"
	"testing"

	"terraform-provider-workload/internal/faults"
)

// The answers here are those of a real engine: see TestEngineRestartFaults.

func engineRefuses(message string) func(*faults.Exchange) {
	header := http.Header{"Api-Version": {"1.41"}, "Content-Type": {"application/json"}}
	return faults.Says(http.StatusServiceUnavailable, header, `{"message":"`+message+`"}`)
}

var (
	killedByShutdown = faults.Rewrites(`"Status":"running","Running":true,.*?"ExitCode":0`, `"Status":"exited","Running":false,"ExitCode":137`)
	noSwarmManager   = engineRefuses(`This node is not a swarm manager. Use \"docker swarm init\" or \"docker swarm join\" to connect this node to swarm and try again.`)
)

func (f *fixture) proxied() *faults.Proxy {
	proxy := faults.NewProxy(f.t)
	f.Setenv("DOCKER_HOST", "tcp://"+proxy.Before(f.engine.host))
	return proxy
}

func (f *fixture) applyThrough(proxy *faults.Proxy, restart *faults.Restart, version string) {
	f.t.Helper()
	f.configure(f.image("web:1"), `env = { VERSION = "`+version+`" }`, `rollout { order = "stop-first" }`)
	proxy.Handle(restart.Handle)
	f.Apply()
	proxy.Heal()
	if !restart.Over() {
		f.t.Error("the apply ended before the engine was back")
	}
	f.expect("the versions that run", f.running(), version)
}

func TestAContainerThatAStoppingEngineHasKilledIsWaitedFor(t *testing.T) {
	f := newContainer(t)
	proxy := f.proxied()
	for _, version := range []string{"created", "swapped"} {
		f.applyThrough(proxy, &faults.Restart{After: "/start$", At: "/containers/.*/json$", Stopping: killedByShutdown}, version)
	}
	f.ExpectEmptyPlan()
}

func TestAnOldContainerThatComesBackInMidSwapIsStoppedAgain(t *testing.T) {
	f := newContainer(t)
	const always = `restart { condition = "always" }`
	f.WriteFile("gates/old", "")
	f.gated("old", always)
	f.Apply()
	f.gated("new", always)
	apply := f.StartApply()
	f.awaitAlone("new")
	// That is what an engine does as it starts.
	f.docker("start", f.name)
	f.awaitAlone("new")
	f.WriteFile("gates/new", "")
	if ok, failure := apply.Wait(); !ok {
		t.Fatal(failure)
	}
}

func TestAManagerThatRestartsIsWaitedFor(t *testing.T) {
	f := newService(t)
	proxy := f.proxied()
	for _, version := range []string{"created", "updated"} {
		f.applyThrough(proxy, &faults.Restart{After: "^POST .*/services/", Stopping: noSwarmManager, Starting: []func(*faults.Exchange){
			engineRefuses("This node is not a swarm manager. Manager is being prepared or has trouble connecting to the cluster."),
		}}, version)
	}
	f.ExpectEmptyPlan()
}

func TestAnEngineThatIsNoManagerIsNotWaitedFor(t *testing.T) {
	f := newService(t)
	refusals := make(chan struct{}, 1000)
	f.proxied().Handle(func(e *faults.Exchange) {
		if strings.Contains(e.String(), "/services/") {
			refusals <- struct{}{}
			noSwarmManager(e)
		} else {
			e.Pass()
		}
	})
	f.configure(f.image("web:1"))
	f.expectMentions(f.ApplyFails(), `not a swarm manager. Use "docker swarm init"`)
	if len(refusals) != 2 {
		t.Errorf("it asked %d times, want once and once more on a new connection", len(refusals))
	}
}
