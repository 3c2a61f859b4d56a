package conformance

import (
	"slices"

	"terraform-provider-workload/internal/clitest"
)

// Rule 3, second half: all real drift shows, field by field.
func driftCases(traits Traits) []testCase {
	return []testCase{
		{name: "EditedWorkloadIsRepaired", run: editIsRepaired},
		{name: "ScaledWorkloadIsRepaired", run: scalingIsRepaired, omit: traits.SingleInstance},
		{name: "StoppedWorkloadIsStarted", run: stopIsRepaired},
		{name: "DeletedWorkloadIsCreatedAgain", run: deletionIsRepaired},
		{name: "IgnoredChangesSurviveAnUpdate", run: ignoredChangesSurvive},
		{name: "IgnoredChangesSurviveAnUpdateWithOpenTofu", run: ignoredChangesSurvive, cli: clitest.OpenTofu, omit: !traits.Simulated},
		{name: "UnsetReplicasAreLeftToAScaler", run: unsetReplicasAreLeftAlone, omit: traits.SingleInstance},
	}
}

// planChangeOf makes a plan, which must update exactly these attributes and blocks.
func (f *fixture) planChangeOf(attributes ...string) *clitest.Plan {
	f.t.Helper()
	plan, change := f.planTo(update)
	expect(f, "attributes in the plan", change.Attributes(), slices.Sorted(slices.Values(attributes)))
	return plan
}

// scale retries, as a backend may refuse while it finishes its own record of a deployment.
func (f *fixture) scale(replicas int) *Held {
	f.t.Helper()
	clitest.Eventually(f.t, func() error { return f.harness.Scale(f.t.Context(), f.id, replicas) })
	return f.awaitInstances(replicas)
}

func editIsRepaired(f *fixture) {
	before := f.deploy(body{"env": `{ MODE = "prod", OTHER = "same" }`, "labels": `{ tier = "web" }`, "resources.memory": `"64m"`, "resources.cpus": "0.25"})
	f.must(f.harness.Edit(f.t.Context(), f.id, Edit{
		Env: map[string]string{"MODE": "debug", "ADDED": "by hand"}, Labels: map[string]string{"tier": "edited"}, Memory: 96 * mebibyte,
	}))
	f.await("the edited instance alone", func(h *Held) bool { return len(h.Instances) == 1 && survivors(before, h) == 0 })

	plan := f.planChangeOf("env", "labels", "resources")
	f.expectMentions(plan.Text, `"debug" -> "prod"`, `"by hand" -> null`, `"edited" -> "web"`, `-> "64m"`)
	plan.Apply()
	after := f.held()
	expect(f, "env", after.Env, before.Env)
	expect(f, "label", after.Labels["tier"], "web")
	expect(f, "resources", after.Resources, before.Resources)
	f.ExpectEmptyPlan()
}

func scalingIsRepaired(f *fixture) {
	f.deploy(body{"replicas": "2"})
	scaled := f.scale(1)
	f.planChangeOf("replicas").Apply()
	after := f.held()
	expect(f, "running instances", len(after.Instances), 2)
	expect(f, "instances that were left alone", survivors(scaled, after), 1)
	f.ExpectEmptyPlan()
}

func stopIsRepaired(f *fixture) {
	b := httpPort
	if f.traits.StopsByScaling {
		// Unset, a count of 0 would be a scaler's choice.
		b = b.with(body{"replicas": "1"})
	}
	f.deploy(b)
	f.must(f.harness.Stop(f.t.Context(), f.id))
	f.awaitInstances(0)

	f.planChangeOf("replicas").Apply()
	expect(f, "running instances", len(f.held().Instances), 1)
	f.expectAnswers("http", f.page("1"))
	f.ExpectEmptyPlan()
}

func deletionIsRepaired(f *fixture) {
	f.deploy()
	clitest.Eventually(f.t, func() error { return f.harness.Delete(f.t.Context(), f.id) })
	plan, _ := f.planTo(create)
	plan.Apply()
	expect(f, "running instances", len(f.held().Instances), 1)
	f.ExpectEmptyPlan()
}

func unsetReplicasAreLeftAlone(f *fixture) {
	f.deploy(httpPort)
	f.scale(3)
	f.ExpectEmptyPlan()

	// The scaler acts again between plan and apply, so the count in the plan would be stale.
	f.write(httpPort, f.running("web:2"))
	plan := f.planChangeOf("image")
	f.scale(2)
	plan.Apply()
	expect(f, "replicas", f.held().Replicas, 2)
	expect(f, "addresses", len(f.state().Endpoints["http"]), 2)
	f.expectAnswers("http", f.page("2"))
	f.ExpectEmptyPlan()
}

func ignoredChangesSurvive(f *fixture) {
	ignoring := body{"env": `{ MODE = "prod", OTHER = "first" }`, "resources.memory": `"64m"`, verbatim: `lifecycle { ignore_changes = [env["MODE"], resources] }`}
	before := f.deploy(ignoring)
	f.must(f.harness.Edit(f.t.Context(), f.id, Edit{Env: map[string]string{"MODE": "debug"}, Memory: 96 * mebibyte}))
	f.await("the edited instance alone", func(h *Held) bool { return len(h.Instances) == 1 && survivors(before, h) == 0 })

	held := f.deploy(ignoring, body{"env": `{ MODE = "prod", OTHER = "second" }`, "resources.memory": `"80m"`})
	expect(f, "env", held.Env["MODE"]+" "+held.Env["OTHER"], "debug second")
	expect(f, "memory", held.Resources.Memory, 96*mebibyte)
	f.ExpectEmptyPlan()
}
