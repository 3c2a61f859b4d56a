package conformance

import (
	"fmt"

	"terraform-provider-workload/internal/clitest"
)

// Rule 4: unknown values are ordinary.
func unknownCases() []testCase {
	return []testCase{
		{name: "UnknownValuesAndBlockCountsApplyAtOnce", run: unknownValuesApply},
		{name: "UnknownNameAppliesAtOnce", run: unknownNameApplies},
		{name: "UnknownAddressNeverFallsBack", run: unknownAddressNeverFallsBack},
	}
}

// late is unknown in the first plan after each call of setLate, even if its value stays the same.
const late = "terraform_data.late.output"

func (f *fixture) setLate(expression string) {
	f.WriteFile("late.tf", fmt.Sprintf("resource \"terraform_data\" \"late\" {\n  input = %s\n  triggers_replace = %q\n}\n", expression, clitest.UniqueName("conf-")))
}

func unknownValuesApply(f *fixture) {
	mode := `mode = "host"`
	if listed(f.traits.Lacks, "port.mode") {
		mode = ""
	}
	f.write(body{
		"image": late + ".image", "replicas": late + ".replicas", "labels": late + ".labels", "resources.memory": late + ".memory",
		"env": "{ KNOWN = \"now\", LATE = " + late + ".word }", "command": `["/bin/sh", "-c", ` + late + ".script]",
		verbatim: fmt.Sprintf(`
  dynamic "port" {
    for_each = %[1]s.ports
    content {
      container = port.value
      %[2]s
    }
  }
  dynamic "health" {
    for_each = %[1]s.paths
    content {
      http     = health.value
      port     = 80
      interval = "1s"
      retries  = 120
    }
  }`, late, mode),
	})
	// Whatever reads a random host port is planned twice as well.
	f.WriteFile("reader.tf", fmt.Sprintf("resource \"terraform_data\" \"reader\" {\n  input = %s.endpoints[\"80\"][0]\n}\n", f.address()))
	apply := func(version, ports string) *Held {
		f.setLate(fmt.Sprintf(`{ image = %q, replicas = 1, labels = { version = %[2]q }, memory = "64m", word = "late %[2]s", script = %q, ports = %s, paths = ["/"] }`,
			f.image("web:"+version), version, serve, ports))
		plan, change := f.planTo(create, update)
		expect(f, "image is known", change.Known("image"), false)
		plan.Apply()
		f.expectAnswers("80", f.page(version))
		f.ExpectEmptyPlan()
		held := f.awaitInstances(1)
		expect(f, "env", held.Env["LATE"], "late "+version)
		expect(f, "label", held.Labels["version"], version)
		expect(f, "memory", held.Resources.Memory, 64*mebibyte)
		return held
	}

	first := apply("1", "[80, 81]")
	expect(f, "ports", f.bindings(first.Ports), []string{"0:80", "0:81"})
	expect(f, "the workload, once the unknowns turn out to be the same", apply("1", "[80, 81]"), first)
	expect(f, "ports", f.bindings(apply("2", "[82, 80, 83]").Ports), []string{"0:80", "0:82", "0:83"})
}

func unknownNameApplies(f *fixture) {
	f = f.inNamespace()
	f.setLate(fmt.Sprintf("{ name = %q, namespace = %q }", f.id.Name, f.id.Namespace))
	held := f.deploy(body{"name": late + ".name", "namespace": late + ".namespace"})
	expect(f, "running instances", len(held.Instances), 1)
	expect(f, "id", f.state().ID, f.importID())
	f.ExpectEmptyPlan()
}

func unknownAddressNeverFallsBack(f *fixture) {
	fallback := f.newProxy()
	f.Setenv(f.traits.Connection.Variable, fallback.address)
	f.connect(late)
	f.setLate(quote(f.traits.Connection.Address))
	before := f.deploy()

	// This time there is a workload to refresh, and no address to do it at.
	f.setLate(quote(f.traits.Connection.Address))
	plan, _ := f.planTo(noOp)
	plan.Apply()
	f.expectUntouched(before)
	expect(f, "requests to the default address", describe(fallback.take()), nil)

	// The default is indeed where an unset address leads.
	f.connect("null")
	f.ExpectEmptyPlan()
	f.expectOnlyReads(fallback)
}
