package conformance

import (
	"fmt"

	"terraform-provider-workload/internal/clitest"
)

// Rule 8: import is complete.
func importCases() []testCase {
	return []testCase{
		{name: "ForeignWorkloadImportsByName", run: foreignWorkloadImports},
		{name: "DataSourceReadsAForeignWorkload", run: dataSourceReadsAForeignWorkload},
		{name: "EveryFormOfReferenceImports", run: everyReferenceImports},
		{name: "MissNamesTheOtherNamespaces", run: missNamesOtherNamespaces},
		{name: "NomadNamespaceIsNeverRead", run: nomadNamespaceIsIgnored},
	}
}

// writeImport writes an import block, given its id or identity argument.
func (f *fixture) writeImport(argument string) {
	f.WriteFile("import.tf", fmt.Sprintf("import {\n  to = %s\n  %s\n}\n", f.address(), argument))
}

func (f *fixture) adopt(id string) { f.t.Helper(); f.adoptBy("id = " + quote(id)) }

// adoptBy imports the workload with generated configuration, which must plan empty.
func (f *fixture) adoptBy(argument string) {
	f.t.Helper()
	f.writeImport(argument)
	plan := f.PlanImport()
	if change := plan.Change(f.address()); change.Importing == nil || !change.Actions.NoOp() {
		f.t.Fatalf("want an import and no change:\n%s\n%s", plan.Text, f.ReadFile(clitest.GeneratedFile))
	}
	plan.Apply()
	expect(f, "id after import", f.state().ID, f.importID())
	f.ExpectEmptyPlan()
}

func foreignWorkloadImports(f *fixture) {
	foreign := f.createForeign()
	proxy := f.connectThroughProxy()
	f.adopt(f.id.Name)
	f.expectOnlyReads(proxy)
	f.expectStillRunning(foreign)
	// The image's own variables are not the configuration's business.
	expect[any](f, "env", f.state().Attributes["env"], map[string]any{"OWNER": foreign.Env["OWNER"]})
	f.expectAnswers("80", f.page("1"))
}

func everyReferenceImports(f *fixture) {
	f = f.inNamespace()
	written := httpPort.with(body{"env": `{ MODE = "prod" }`, "resources.memory": `"64m"`})
	held := f.deploy(written)

	if byIdentity := f.elsewhere(); byIdentity.AtLeast(clitest.ImportByIdentity) {
		byIdentity.adoptBy(fmt.Sprintf("identity = { name = %q, namespace = %q }", f.id.Name, f.id.Namespace))
	}
	if held.NativeID != "" {
		f.elsewhere().adopt(held.NativeID)
	}

	byCommand := f.elsewhere()
	byCommand.write(written)
	byCommand.Run("import", f.address(), f.importID())
	byCommand.ExpectEmptyPlan()
	f.expectUntouched(held)
}

func missNamesOtherNamespaces(f *fixture) {
	namespaced := f.inNamespace()
	namespaced.deploy()
	searcher := f.elsewhere()
	searcher.write()
	for _, wrong := range []string{f.id.Name, f.id.Name + "@" + clitest.UniqueName("conf-")} {
		f.expectMentions(searcher.RunFails("import", f.address(), wrong), namespaced.importID())
	}
	expect(f, "state", searcher.State(f.address()), nil)
}

func nomadNamespaceIsIgnored(f *fixture) {
	namespaced := f.inNamespace()
	f.Setenv("NOMAD_NAMESPACE", namespaced.id.Namespace)
	f.deploy()
	namespaced.expectGone()
	f.ExpectEmptyPlan()

	adopter := f.elsewhere()
	adopter.Setenv("NOMAD_NAMESPACE", namespaced.id.Namespace)
	adopter.adopt(f.id.Name)
	adopter.Destroy()
	f.expectGone()
}
