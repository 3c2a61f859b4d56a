package conformance

import (
	"errors"
	"fmt"

	"terraform-provider-workload/internal/clitest"
)

// Rule 6: a failed update restores the old version.
func restoreCases() []testCase {
	return []testCase{
		{name: "CrashingUpdateIsUndone", run: crashingUpdateIsUndone},
		{name: "UpdateOnAFixedPortIsUndone", run: fixedPortUpdateIsUndone, handsOverPort: true},
		{name: "UpdateThatTimesOutIsUndone", run: slowUpdateIsUndone},
		{name: "UpdateWithoutRollbackIsPlannedAgain", run: updateWithoutRollbackIsPlannedAgain},
		{name: "InterruptedCreateIsKeptTrackOf", run: interruptedCreateIsTainted},
		{name: "InterruptedUpdateIsUndone", run: interruptedUpdateIsUndone},
		{name: "NewNameIsAReplacement", run: newNameIsAReplacement},
	}
}

// awaitPage refreshes as it waits, for an instance that may be on another port than the last apply saw.
func (f *fixture) awaitPage(version string) {
	f.t.Helper()
	clitest.Eventually(f.t, func() error {
		f.Apply("-refresh-only")
		return f.answers("http", f.page(version))
	})
}

// expectRestored checks that version 1 is back, and that the configuration's change is still to come.
func (f *fixture) expectRestored(old *Held) {
	f.t.Helper()
	f.awaitPage("1")
	held := f.awaitInstances(1)
	expect(f, "image", held.Image, old.Image)
	expect(f, "process", held.Process, old.Process)
	expect(f, "health check", held.Health, old.Health)
	_, change := f.planTo(update)
	f.expectMentions(fmt.Sprint(change.Attributes()), "image")
}

func crashingUpdateIsUndone(f *fixture) {
	old := f.deploy(httpPort)
	f.write(httpPort, f.running("web:2"), crashing)
	f.expectCrashReport(f.ApplyFails())
	f.expectRestored(old)

	f.deploy(httpPort, f.running("web:2"))
	f.expectAnswers("http", f.page("2"))
	f.ExpectEmptyPlan()
}

// fixedPortUpdateIsUndone has the old instance stopped before the new one can fail.
func fixedPortUpdateIsUndone(f *fixture) {
	base := httpPort.with(body{"port.host": fmt.Sprint(clitest.ReservePort(f.t)), "restart.delay": `"1s"`})
	old := f.deploy(base)
	for _, broken := range []body{f.running("web:2").with(crashing), f.running("absent:1")} {
		f.write(base, broken)
		f.ApplyFails()
		f.expectRestored(old)
	}
	f.write(base)
	f.ExpectEmptyPlan()
}

func slowUpdateIsUndone(f *fixture) {
	old := f.deploy(httpPort)
	f.write(neverHealthy, f.running("web:2"), body{"timeouts.update": `"5s"`})
	f.expectMatch(f.ApplyFails(), `timed out after 5s.*timeouts\.update`)
	f.expectRestored(old)
}

func updateWithoutRollbackIsPlannedAgain(f *fixture) {
	base := httpPort.with(body{"rollout.rollback": "false"})
	f.deploy(base)
	f.write(base, f.running("web:2"), crashing)
	report := f.ApplyFails()
	f.expectCrashReport(report)
	if image := f.held().Image; image != f.image("web:2") {
		f.t.Fatalf("the backend holds %s, not the new version, after:\n%s", image, report)
	}

	// The backend now holds what the configuration says, but it has never run.
	_, change := f.planTo(update)
	expect(f, "revision is known", change.Known("revision"), false)
	f.expectCrashReport(f.ApplyFails())

	// Swarm may replace the crashing task twice over, and stops one of the two only once the update is complete.
	f.deploy(base, f.running("web:2"))
	f.awaitPage("2")

	// Without a refresh, state does not show what the failed update left, and going back must undo it all the same.
	f.write(base, f.running("absent:1"))
	f.ApplyFails()
	f.write(base, f.running("web:2"))
	f.Apply("-refresh=false")
	expect(f, "image", f.held().Image, f.image("web:2"))
	f.ExpectEmptyPlan()
}

// interrupt presses Ctrl-C once an instance runs that did not before.
func (f *fixture) interrupt(before *Held) {
	f.t.Helper()
	f.expectMatch(f.InterruptApply(func() error {
		if held := f.inspect(); held == nil || survivors(before, held) == len(held.Instances) {
			return errors.New("no new instance is running")
		}
		return nil
	}), "interrupted")
}

func interruptedCreateIsTainted(f *fixture) {
	f.write(neverHealthy)
	f.interrupt(&Held{})
	expect(f, "tainted", f.state().Tainted, true)
	f.expectReplacement()
}

func interruptedUpdateIsUndone(f *fixture) {
	old := f.deploy(httpPort)
	f.write(neverHealthy, f.running("web:2"))
	f.interrupt(old)
	f.expectRestored(old)
}

func newNameIsAReplacement(f *fixture) {
	f.deploy()
	renamed := f.about(ID{Name: clitest.UniqueName("conf-")})
	renamed.write()
	plan, _ := f.planTo(replace)
	plan.Apply()
	f.expectGone()
	expect(f, "running instances", len(renamed.held().Instances), 1)
	f.ExpectEmptyPlan()
}
