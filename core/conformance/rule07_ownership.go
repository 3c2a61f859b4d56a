package conformance

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-workload/internal/clitest"
)

// Rule 7: nothing is lost or taken over.
func ownershipCases() []testCase {
	return []testCase{
		{name: "CreateRefusesANameThatExists", run: createRefusesExistingName},
		{name: "PlanNeverWrites", run: planNeverWrites},
		{name: "ErrorPageOfAProxyNeverDropsState", run: errorPageNeverDropsState},
		{name: "UnreachableBackendIsNamedWithItsSource", run: unreachableBackendIsNamed},
		{name: "BackendsNotInUseAreNeverContacted", run: unusedBackendsAreLeftAlone},
		{name: "SettingsOutsideTheModelSurviveAnUpdate", run: unmodelledSettingsSurvive},
	}
}

func createRefusesExistingName(f *fixture) {
	foreign := f.createForeign()
	f.write(f.running("web:2"))
	errors := f.ApplyFails()
	f.expectMentions(errors, "already exists", "create_before_destroy")
	expect(f, "state", f.State(f.address()), nil)
	f.expectStillRunning(foreign)

	printed := regexp.MustCompile(`import \{ to = ` + f.traits.ResourceType + `\.\S+ (id = "[^"]+") \}`).FindStringSubmatch(errors)
	if printed == nil {
		f.t.Fatalf("want an import block in:\n%s", errors)
	}
	f.writeImport(printed[1])
	if plan, change := f.planTo(update); change.Importing == nil {
		f.t.Errorf("the printed block imports nothing:\n%s", plan.Text)
	}
}

// expectStillRunning allows for the version, which a backend may move as it finishes another tool's deployment.
func (f *fixture) expectStillRunning(before *Held) {
	f.t.Helper()
	held := f.held()
	held.Version = before.Version
	expect(f, "the workload, which should be as it was", held, before)
}

func planNeverWrites(f *fixture) {
	proxy := f.connectThroughProxy()
	f.deploy(body{"replicas": "1"})
	f.must(f.harness.Stop(f.t.Context(), f.id))
	stopped := f.awaitInstances(0)
	proxy.take()

	f.write(body{"replicas": "1"}, f.running("web:2"))
	f.planChangeOf("image", "replicas")
	f.Run("plan", "-destroy")
	f.Apply("-refresh-only")
	f.expectOnlyReads(proxy)
	f.expectStillRunning(stopped)
}

// expectFailureKeepsState returns the errors of an apply that must fail and leave the state as it is.
func (f *fixture) expectFailureKeepsState(options ...string) string {
	f.t.Helper()
	before := f.state()
	errors := f.ApplyFails(options...)
	expect(f, "state", f.state(), before)
	return errors
}

func errorPageNeverDropsState(f *fixture) {
	proxy := f.connectThroughProxy()
	before := f.deploy()
	for _, status := range []int{http.StatusNotFound, http.StatusForbidden} {
		proxy.refuse(status)
		f.expectMentions(f.expectFailureKeepsState("-refresh-only"), proxy.server.Listener.Addr().String())
		// Without a refresh, it is the delete that gets the page.
		f.expectFailureKeepsState("-destroy", "-refresh=false")
	}
	proxy.refuse(0)
	f.ExpectEmptyPlan()
	f.expectUntouched(before)
}

func unreachableBackendIsNamed(f *fixture) {
	connection, nowhere := f.traits.Connection, f.unusedAddress()
	_, hostAndPort, _ := strings.Cut(nowhere, "://")

	f.connect(quote(nowhere))
	f.write()
	f.expectMentions(f.ApplyFails(), hostAndPort, connection.Block+"."+connection.Attribute)
	expect(f, "state", f.State(f.address()), nil)

	f.connect(quote(connection.Address))
	f.Apply()
	f.connectByEnvironment(nowhere)
	f.expectMentions(f.expectFailureKeepsState(), hostAndPort, connection.Variable)
}

func unusedBackendsAreLeftAlone(f *fixture) {
	others := f.newProxy()
	others.refuse(http.StatusTeapot)
	for variable, scheme := range map[string]string{"DOCKER_HOST": "tcp", "NOMAD_ADDR": "http", "MARATHON_URL": "http"} {
		f.Setenv(variable, fmt.Sprintf("%s://%s", scheme, others.server.Listener.Addr()))
	}
	f.connectByEnvironment(f.traits.Connection.Address)
	f.deploy()
	f.Destroy()
	f.expectGone()
	expect(f, "requests to other backends", describe(others.take()), nil)
}

func unmodelledSettingsSurvive(f *fixture) {
	foreign := f.createForeign()
	f.adopt(f.importID())
	f.WriteFile(clitest.GeneratedFile, strings.Replace(f.ReadFile(clitest.GeneratedFile), f.image("web:1"), f.image("web:2"), 1))
	f.planChangeOf("image").Apply()

	held := f.held()
	expect(f, "image", held.Image, f.image("web:2"))
	expect(f, "the setting outside the model", held.Unmodelled, foreign.Unmodelled)
	expect(f, "env", held.Env["OWNER"], foreign.Env["OWNER"])
	f.expectAnswers("80", f.page("2"))
	f.ExpectEmptyPlan()
}
