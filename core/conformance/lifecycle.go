package conformance

import "terraform-provider-workload/internal/clitest"

func lifecycleCases() []testCase {
	return []testCase{
		{name: "OneBodyFromCreateToDestroyWithTerraform", run: fromCreateToDestroy, cli: clitest.Terraform},
		{name: "OneBodyFromCreateToDestroyWithOpenTofu", run: fromCreateToDestroy, cli: clitest.OpenTofu},
	}
}

func fromCreateToDestroy(f *fixture) {
	f = f.inNamespace()
	web := httpPort.with(quickCheck, body{"env": `{ MODE = "prod" }`, "resources.cpus": "0.25", "resources.memory": `"128MiB"`})

	first := f.deploy(web)
	// With a health check, the page must be there as soon as apply returns.
	f.must(f.answers("http", f.page("1")))
	created := f.state()
	expect(f, "id", created.ID, f.importID())
	expect(f, "env", first.Env["MODE"], "prod")
	f.ExpectEmptyPlan()

	f.write(web, f.running("web:2"))
	plan, change := f.planTo(update)
	expect(f, "revision is known", change.Known("revision"), false)
	plan.Apply()
	f.must(f.answers("http", f.page("2")))
	second := f.awaitInstances(1)
	expect(f, "image", second.Image, f.image("web:2"))
	expect(f, "instances of the old version", survivors(first, second), 0)
	if f.state().Revision == created.Revision {
		f.t.Errorf("revision is still %q after a restart", created.Revision)
	}
	f.ExpectEmptyPlan()

	adopter := f.elsewhere()
	adopter.adopt(f.importID())
	f.must(adopter.answers("http", f.page("2")))
	expect(f, "revision after import", adopter.state().Revision, f.state().Revision)
	expect(f, "instances after import", f.held().Instances, second.Instances)

	adopter.Destroy()
	f.expectGone()
	// The first folder still has it in its state.
	f.Destroy()
	expect(f, "state after destroy", f.State(f.address()), nil)
}
