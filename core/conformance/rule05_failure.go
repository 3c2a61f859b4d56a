package conformance

import "regexp"

// Rule 5: success means running.
func failureCases(traits Traits) []testCase {
	return []testCase{
		{name: "CrashGivesExitCodeAndLogThenIsReplaced", run: crashIsExplainedAndReplaced},
		{name: "ExitWithinMinHealthyTimeFails", run: lateExitFails, omit: traits.Simulated},
		{name: "MissingImageIsNamed", run: missingImageIsNamed},
		{name: "FailingCheckIsNamed", run: failingCheckIsNamed},
		{name: "ImageWithNoToolForTheCheckIsExplained", run: missingToolIsExplained, omit: !traits.ChecksInsideImage},
		{name: "LackOfRoomEndsTheWait", run: lackOfRoomEndsTheWait, omit: traits.SingleInstance},
		{name: "LackOfRoomIsExplainedAtTheTimeout", run: lackOfRoomTimesOut, omit: traits.SingleInstance},
		{name: "TimeoutNamesItsSetting", run: timeoutNamesItsSetting},
		{name: "WaitFalseReturnsBeforeHealth", run: waitFalseReturnsEarly},
	}
}

// createFails returns the errors of a create that must fail, and lose track of nothing.
func (f *fixture) createFails(parts ...body) string {
	f.t.Helper()
	f.write(parts...)
	errors := f.ApplyFails()
	if f.inspect() == nil {
		expect(f, "state, with nothing created", f.State(f.address()), nil)
	} else {
		expect(f, "tainted", f.state().Tainted, true)
	}
	return errors
}

func (f *fixture) expectCrashReport(errors string) {
	f.t.Helper()
	f.expectMatch(errors, `(exit|status|code)\D{0,20}\b17\b`)
	if !f.traits.Simulated {
		f.expectMentions(errors, "last words 42")
	}
}

// expectReplacement checks that a failed create is replaced by a body that works.
func (f *fixture) expectReplacement() {
	f.t.Helper()
	f.write(httpPort)
	plan, _ := f.planTo(replace)
	plan.Apply()
	f.expectAnswers("http", f.page("1"))
	f.ExpectEmptyPlan()
}

func crashIsExplainedAndReplaced(f *fixture) {
	f.expectCrashReport(f.createFails(crashing))
	f.expectReplacement()
}

func lateExitFails(f *fixture) {
	f.expectCrashReport(f.createFails(crashing, body{"shell": quote("sleep 3; " + crash)}))
}

func missingImageIsNamed(f *fixture) {
	f.expectMentions(f.createFails(f.running("absent:1"), body{"restart.delay": `"1s"`}), "lab/absent")
	f.Destroy()
	f.expectGone()
}

// failingCheck ends with its first probe, which therefore must have the time to say why.
var failingCheck = httpPort.with(quickCheck, body{"health.retries": "1", "health.timeout": `"1m"`, "restart.delay": `"1s"`})

func failingCheckIsNamed(f *fixture) {
	errors := f.createFails(failingCheck, body{"health.http": quote(MissingPath)})
	f.expectMatch(errors, "health|check")
	f.expectMatch(errors, regexp.QuoteMeta(MissingPath)+`|\b404\b`)
}

func missingToolIsExplained(f *fixture) {
	f.expectMentions(f.createFails(failingCheck, f.running("bare:1")), "wget", "curl")
}

var tooLarge = body{"resources.memory": `"900GiB"`, "resources.memory_reserved": `"900GiB"`}

func lackOfRoomEndsTheWait(f *fixture) {
	f.expectMatch(f.createFails(tooLarge), f.traits.NoRoom)
	f.Destroy()
	f.expectGone()
}

// lackOfRoomTimesOut needs the write and the scheduler's answer to fit into its timeout.
func lackOfRoomTimesOut(f *fixture) {
	f.expectMatch(f.createFails(tooLarge, body{"timeouts.create": `"40s"`}), "timed out after 40s.*("+f.traits.NoRoom+")")
}

func timeoutNamesItsSetting(f *fixture) {
	errors := f.createFails(neverHealthy, body{"timeouts.create": `"5s"`})
	f.expectMatch(errors, `timed out after 5s.*timeouts\.create`)
}

func waitFalseReturnsEarly(f *fixture) {
	f.deploy(neverHealthy, body{"wait": "false"})
	expect(f, "tainted", f.state().Tainted, false)
	f.ExpectEmptyPlan()

	// The deployment that never ends must not stand in the way of its own fix.
	f.deploy(httpPort)
	f.expectAnswers("http", f.page("1"))
	f.Destroy()
	f.expectGone()
}
