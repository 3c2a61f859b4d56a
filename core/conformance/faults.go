package conformance

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/faults"
)

// FaultTraits is what the fault suite needs beside a [Harness]. Requests are patterns for "METHOD /path".
type FaultTraits struct {
	// Claims is the request that takes a name.
	Claims string
	// RunsJob is the request that runs a job for the first time, and RerunsJob for any other. They are empty where there are no jobs.
	RunsJob, RerunsJob string
	// HasFiles is set where a file block takes writes of its own.
	HasFiles bool
	// Usual gives the signals of an ordinary run, by scenario.
	Usual map[string]map[faults.Fault]string
	// Belongings, if set, tells what the backend keeps for a workload beside it.
	Belongings func(context.Context, ID) (Belongings, error)
}

// Belongings are the things that a fault could leave behind, or lose.
type Belongings struct {
	// Unused lists what was made for the workload, and is no part of it now.
	Unused []string
	// Volumes lists those that it mounts.
	Volumes []string
}

// faulty is a fixture that reaches its backend through a fault proxy.
type faulty struct {
	*fixture
	FaultTraits
	proxy *faults.Proxy
	// volumes are those of the first version.
	volumes []string
}

func newFaulty(t *testing.T, harness Harness, traits FaultTraits) *faulty {
	f := &faulty{fixture: newFixture(t, harness, ""), FaultTraits: traits, proxy: faults.NewProxy(t)}
	f.connect(quote(f.traits.Connection.Scheme + "://" + f.proxy.Before(f.traits.Connection.Address)))
	return f
}

// RunFaults holds a backend to docs/faults.md.
func RunFaults(t *testing.T, harness Harness, traits FaultTraits) {
	type usual = map[faults.Fault]string
	scenario := func(name string, network usual, only []faults.Fault, story func(*faulty) faults.Story) faults.Scenario {
		maps.Copy(network, traits.Usual[name])
		return faults.Scenario{Name: name, Usual: network, Only: only, Start: func(t *testing.T) faults.Story { return story(newFaulty(t, harness, traits)) }}
	}
	lossy := []faults.Fault{faults.LostReply, faults.BadGateway}
	scenarios := []faults.Scenario{
		scenario("Create", usual{faults.LostReply: ""}, nil, func(f *faulty) faults.Story { return f.resource().Create() }),
		scenario("Update", usual{faults.BadGateway: "", faults.Away: ""}, nil, (*faulty).update),
		scenario("Destroy", usual{faults.Busy: ""}, nil, func(f *faulty) faults.Story { return f.resource().Destroy() }),
		scenario("AbandonedUpdate", usual{}, []faults.Fault{faults.KillAfter}, func(f *faulty) faults.Story { return f.resource().AbandonedUpdate() }),
	}
	if traits.RunsJob != "" {
		scenarios = append(scenarios, scenario("Job", usual{}, lossy, (*faulty).job), scenario("JobAgain", usual{faults.LostReply: ""}, lossy, (*faulty).jobAgain))
	}
	faults.Run(t, scenarios...)

	for name, run := range map[string]func(*faulty){"Race": (*faulty).race, "Refusals": (*faulty).refusals} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(newFaulty(t, harness, traits))
		})
	}
}

// version has an image with a volume, so that a container's swap stops the old one first.
func (f *faulty) version(number int) body {
	text := quote(fmt.Sprint(number))
	b := f.running("data:1").with(body{"env": "{ VERSION = " + text + " }", "rollout.min_healthy_time": `"1s"`, "stop.timeout": `"1s"`})
	if f.HasFiles {
		b = b.with(body{"file.path": `"/plain"`, "file.content": text, "file#2.path": `"/secret"`, "file#2.secret_content": quote(fmt.Sprint("secret-", number))})
	}
	return b
}

func (f *faulty) resource() faults.Resource {
	return faults.Resource{
		Folder: f.Folder, Proxy: f.proxy, Expect: f.expectVersion,
		Write: func(number int) {
			if f.volumes == nil && number > 1 {
				f.volumes = f.belongings().Volumes
			}
			f.write(f.version(number))
		},
	}
}

func (f *faulty) belongings() (found Belongings) {
	if f.Belongings != nil {
		var err error
		found, err = f.Belongings(f.t.Context(), f.id)
		f.must(err)
	}
	return found
}

// expectVersion is patient with instances, as an orchestrator finishes a killed apply's work by itself.
func (f *faulty) expectVersion(number int) {
	f.t.Helper()
	if number == faults.Gone {
		clitest.Eventually(f.t, func() error {
			if held := f.inspect(); held != nil {
				return fmt.Errorf("the backend still holds %+v", held)
			}
			return nil
		})
	} else {
		expect(f.fixture, "version", f.awaitInstances(1).Env["VERSION"], fmt.Sprint(number))
	}
	found := f.belongings()
	expect(f.fixture, "leftovers", found.Unused, nil)
	if f.volumes != nil {
		expect(f.fixture, "volumes", found.Volumes, f.volumes)
	}
}

func (f *faulty) update() faults.Story {
	story := f.resource().Update()
	story.Interrupted = func() { f.awaitInstances(1) }
	return story
}

func (f *faulty) writeJob(run int) {
	f.write(body{"mode": `"job"`, "shell": `"true"`, "triggers": fmt.Sprintf(`{ run = "%d" }`, run)})
}

func (f *faulty) job() faults.Story {
	return faults.Story{Folder: f.Folder, Proxy: f.proxy, Once: f.RunsJob, Arrange: func() { f.writeJob(1) }, Check: func() { f.held() }}
}

func (f *faulty) jobAgain() faults.Story {
	story := f.job()
	story.Arrange()
	f.Apply()
	story.Once, story.Arrange = f.RerunsJob, func() { f.writeJob(2) }
	return story
}

// race is for a name that has been used before, as Nomad keeps a destroyed job that a create must first clear away.
func (f *faulty) race() {
	f.write(f.version(1))
	f.Apply()
	f.Destroy()
	winner := *f
	winner.fixture = f.elsewhere()
	winner.write(f.version(2))
	claims := regexp.MustCompile(f.Claims)
	faults.Race(f.t, f.proxy, func(e *faults.Exchange) bool { return claims.MatchString(e.String()) }, f.Folder, winner.Folder, f.address())
	f.expectVersion(2)
}

func (f *faulty) refusals() {
	before := f.deploy(f.version(1))
	faults.ExpectStateSurvivesRefusals(f.t, f.Folder, f.proxy, f.address())
	if !slices.Equal(f.held().Instances, before.Instances) {
		f.t.Errorf("the instances were %v, and are %v", before.Instances, f.held().Instances)
	}
}
