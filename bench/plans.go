package main

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"terraform-provider-workload/backends/marathon/simulator"
)

// planFromAfar puts the same proxy before the backend both times, so that only the latency differs.
func (b *bench) planFromAfar(what string, f folder, backend api, variable, scheme string) {
	near, far := backend.behind(0), backend.behind(latency)
	defer near.Close()
	defer far.Close()
	through := func(proxy *httptest.Server) folder {
		return f.with(variable, scheme+"://"+proxy.Listener.Addr().String())
	}
	took := interleave(min(b.runs, 3), through(far).plan, through(near).plan)
	b.within(fmt.Sprintf("No-change plan, %s, %d ms away", what, latency.Milliseconds()), took[0], "no latency", took[1], 1.5)
}

// planLikeContainers adds the two rows that each other kind of workload has.
func (b *bench) planLikeContainers(what string, f folder, address, variable string) {
	containers := b.folder(ours, "containers", fleet).applied()
	took := interleave(min(b.runs, 3), f.plan, containers.plan)
	b.within("No-change plan, "+what, took[0], "200 containers", took[1], 1.25)
	b.planFromAfar(what, f, apiAt(address), variable, "http")
}

// await follows an apply that did not wait, which lets a fleet start side by side. It leaves the endpoints in the state.
func (f folder) await(isRunning func(name string) bool) {
	deadline := time.Now().Add(5 * time.Minute)
	for i := range fleet {
		for name := fmt.Sprintf("%s-%d", f.name(), i); !isRunning(name); time.Sleep(200 * time.Millisecond) {
			if time.Now().After(deadline) {
				log.Fatalf("%s did not start", name)
			}
		}
	}
	f.apply()
}

// marathon is a simulator that lives as long as one benchmark.
type marathon struct {
	*httptest.Server
	cluster *simulator.Server
}

func startMarathon() marathon {
	// At the usual pace, the scheduler's rounds over thousands of apps would take a core. Unlocked lifts the limit of 100 deployments.
	cluster := simulator.New(simulator.Options{Tick: 250 * time.Millisecond, Faults: simulator.Faults{Unlocked: true}})
	return marathon{httptest.NewServer(cluster), cluster}
}

func (m marathon) stop() {
	m.Close()
	m.cluster.Close()
}

// on returns a folder without the state of any earlier simulator.
func (b *bench) on(m marathon, config string, size int) folder {
	f := b.folder(ours, config, size).with("MARATHON_URL", m.URL)
	check(os.RemoveAll(filepath.Join(f.dir, "terraform.tfstate")))
	return f
}

func (b *bench) planMarathon() {
	for _, kind := range []struct{ what, config string }{{"200 Marathon apps", "marathon_apps"}, {"200 apps in Marathon's JSON", "marathon_json"}} {
		m := startMarathon()
		f := b.on(m, kind.config, fleet).applied()
		f.await(func(name string) bool {
			return apiAt(m.URL).call(http.MethodGet, "/v2/apps/"+name, nil)["app"].(object)["tasksRunning"] == 1.0
		})
		b.planLikeContainers(kind.what, f, m.URL, "MARATHON_URL")
		m.stop()
	}
}
