package conformance

// Rule 2: meaning decides, spelling doesn't.
func spellingCases() []testCase {
	return []testCase{
		{name: "NullEmptyAndDefaultAreOneValue", run: emptyValuesAreRespellings},
		{name: "UnitsTagsAndPortOrderAreSpelling", run: unitsAreRespellings},
	}
}

func emptyValuesAreRespellings(f *fixture) {
	base := body{"port.container": "80", "health.http": `"/"`}
	f.expectNoWrites(base,
		base.with(body{"entrypoint": "[]", "command": "[]", "env": "{}", "labels": "{}", verbatim: "resources {}\nrestart {}\nrollout {}\ntimeouts {}"}),
		base.with(body{
			"entrypoint": "null", "env": "{ LEFT_OUT = null }", "pull": `"missing"`, "wait": "true",
			"port.name": `"80"`, "port.host": "0", "port.protocol": `"tcp"`, "port.publish": "true",
			"health.port": "80", "health.interval": `"5s"`, "health.timeout": `"3s"`, "health.retries": "3", "health.start_period": `"10s"`,
			"rollout.order": `"start-first"`, "rollout.min_healthy_time": `"1s"`, "rollout.rollback": "true",
		}),
	)
}

func unitsAreRespellings(f *fixture) {
	base := httpPort.with(quickCheck, f.running("web"), body{
		"port#2.container": `"8000-8001"`, "health.port": `"http"`, "health.timeout": `"60s"`,
		"resources.memory": `"512m"`, "resources.cpus": "0.5", "restart.delay": `"120s"`,
	})
	respelt := base.with(f.running("web:latest"), body{
		"port#2.container": "8000", "port#3.container": "8001", "health.port": "80", "health.timeout": `"1m"`, "health.interval": `"1000ms"`,
		"resources.memory": "536870912", "resources.cpus": `"0.50"`, "restart.delay": `"2m"`,
	})
	again := base.with(body{"resources.memory": `"512MiB"`})
	if !f.traits.OrderedPorts {
		again = again.with(body{"port.name": "null", "port.container": `"8000-8001"`, "port#2.name": `"http"`, "port#2.container": "80"})
	}
	f.expectNoWrites(base, respelt, again)
}

// expectNoWrites deploys the first body, goes through the others, and comes back to it,
// all without a write to the backend.
func (f *fixture) expectNoWrites(first body, others ...body) {
	proxy := f.connectThroughProxy()
	before := f.deploy(first)
	created := f.state()
	proxy.take()
	for _, spelling := range append(others, first) {
		f.write(spelling)
		plan, change := f.planTo(noOp, update)
		if !change.Known("revision") || !change.Known("endpoints") {
			f.t.Errorf("the plan announces a restart:\n%s", plan.Text)
		}
		plan.Apply()
		f.ExpectEmptyPlan()
		f.expectOnlyReads(proxy)
		f.expectUntouched(before)
		expect(f, "revision", f.state().Revision, created.Revision)
	}
}
