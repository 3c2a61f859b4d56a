package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Rule 3, first half: every real change arrives, removal included.
func changeCases() []testCase {
	arrives := func(name string, plan func(*fixture) tour) testCase {
		return testCase{name: "SetChangeAndRemove" + name, run: func(f *fixture) { f.follow(plan(f)) }}
	}
	return []testCase{
		arrives("Process", processTour),
		arrives("Env", mapTour("env", func(h *Held) *map[string]string { return &h.Env })),
		arrives("Labels", mapTour("labels", func(h *Held) *map[string]string { return &h.Labels })),
		arrives("Pull", pullTour),
		arrives("Port", portTour),
		arrives("Health", healthTour),
		arrives("Resources", resourcesTour),
		arrives("Restart", restartTour),
		arrives("Rollout", rolloutTour),
		{name: "SetChangeAndRemoveReplicas", run: replicasArrive},
		{name: "PortIsRenamedAndUnpublished", run: portIsRenamedAndUnpublished},
		{name: "WaitAndTimeoutsWriteNothing", run: waitAndTimeoutsWriteNothing},
		{name: "ImageVariableIsOverriddenAndGivenBack", run: imageVariableIsOverridden},
	}
}

// change applies a body as an update. The plan must have kept the revision
// known exactly if no instance restarts, and the next one must be empty.
func (f *fixture) change(parts ...body) (after *Held, restarted bool) {
	f.t.Helper()
	before, revision := f.held(), f.state().Revision
	f.write(parts...)
	plan, change := f.planTo(update)
	plan.Apply()
	after = f.awaitInstances(f.held().Replicas)

	kept := survivors(before, after)
	restarted = kept < min(len(before.Instances), len(after.Instances))
	switch {
	case restarted && kept > 0:
		f.t.Errorf("only some instances restarted, from %v to %v, after:\n%s", before.Instances, after.Instances, plan.Text)
	case change.Known("revision") == restarted:
		f.t.Errorf("instances restarted: %t, after:\n%s", restarted, plan.Text)
	case (f.state().Revision != revision) != restarted:
		f.t.Errorf("instances restarted: %t, and revision went from %q to %q", restarted, revision, f.state().Revision)
	}
	f.ExpectEmptyPlan()
	return after, restarted
}

// definition returns what the configuration decides: no identities, and none of the provider's notes.
func definition(held *Held) *Held {
	d := *held
	d.NativeID, d.Version, d.Instances, d.Labels = "", "", nil, maps.Clone(d.Labels)
	maps.DeleteFunc(d.Labels, func(key, _ string) bool { return strings.HasPrefix(key, "terraform.workload.") })
	return &d
}

// probeAs drops the other text from a probe that holds the wanted one.
func probeAs(got, want *Held) string {
	if want.Health.Probe != "" && strings.Contains(got.Health.Probe, want.Health.Probe) {
		return want.Health.Probe
	}
	return got.Health.Probe
}

// taking returns a step's body, and the mark that it leaves on this backend.
func (f *fixture) taking(step []setting) (body, func(*Held)) {
	b := body{}
	for _, s := range step {
		b[s.key] = s.expression
	}
	return b, func(want *Held) {
		for _, s := range step {
			if !listed(f.traits.Lacks, s.key) && !listed(f.traits.Unstored, s.key) {
				s.mark(want)
			}
		}
	}
}

func (f *fixture) follow(tour tour) {
	original := definition(f.deploy(tour.base))
	for i, step := range tour.steps {
		b, mark := f.taking(step)
		want := *original
		mark(&want)
		held, restarted := f.change(tour.base, b)
		if restarted && listed(f.traits.InPlace, tour.part) {
			f.t.Errorf("step %d restarted instances, which a change of %s need not", i+1, tour.part)
		}
		got := definition(held)
		got.Health.Probe = probeAs(got, &want)
		expect(f, fmt.Sprintf("%s after step %d", tour.part, i+1), tour.view(got), tour.view(&want))
	}
	held, _ := f.change(tour.base)
	expect(f, "the definition after the removal", definition(held), original)
}

// atMost returns the count nearest to replicas that the backend can run.
func (f *fixture) atMost(replicas int) int {
	if f.traits.SingleInstance {
		return min(replicas, 1)
	}
	return replicas
}

func replicasArrive(f *fixture) {
	expect(f, "running instances", f.deploy(body{"replicas": "0"}).Instances, nil)
	f.ExpectEmptyPlan()
	for _, replicas := range slices.Compact([]int{1, 0, 1, f.atMost(2)}) {
		held, restarted := f.change(body{"replicas": fmt.Sprint(replicas)})
		expect(f, "running instances", len(held.Instances), replicas)
		expect(f, "restarted", restarted, false)
	}
	before := f.held()
	f.change()
	f.expectUntouched(before)
}

func portIsRenamedAndUnpublished(f *fixture) {
	names := func() []string { return slices.Sorted(maps.Keys(f.state().Endpoints)) }
	f.deploy(httpPort)

	_, restarted := f.change(httpPort, body{"port.name": `"www"`})
	if restarted && listed(f.traits.InPlace, "port.name") {
		f.t.Error("a new name restarted instances")
	}
	expect(f, "names in endpoints", names(), []string{"www"})
	f.expectAnswers("www", f.page("1"))

	held, _ := f.change(httpPort, body{"port.publish": "false"})
	expect(f, "published ports", held.Ports, nil)
	expect(f, "names in endpoints", names(), nil)
}

func waitAndTimeoutsWriteNothing(f *fixture) {
	f.expectNoWrites(body{},
		body{"wait": "false", "timeouts.create": `"1m"`, "timeouts.update": `"2m"`, "timeouts.delete": `"3m"`},
		body{"wait": "true", "timeouts.update": `"4m"`},
	)
}

func imageVariableIsOverridden(f *fixture) {
	base := httpPort.with(body{"shell": quote(`echo "[$FROM_IMAGE]" >/tmp/index.html; exec httpd -f -p 80 -h /tmp`)})
	expectSeen := func(value string) {
		f.t.Helper()
		if !f.traits.Simulated {
			f.expectAnswers("http", "["+value+"]")
		}
	}
	original := f.deploy(base)
	expectSeen("1")

	held, _ := f.change(base, body{"env": `{ FROM_IMAGE = "mine" }`})
	expect(f, "the variable", held.Env["FROM_IMAGE"], "mine")
	expectSeen("mine")

	held, _ = f.change(base)
	expect(f, "env", held.Env, original.Env)
	expectSeen("1")

	// The old image's value must not have become the workload's own.
	f.change(base, f.running("web:2"))
	expectSeen("2")
}
