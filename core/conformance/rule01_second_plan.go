package conformance

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-workload/internal/clitest"
)

// Rule 1: the second plan is empty.
func secondPlanCases() []testCase {
	return []testCase{
		{name: "MinimalBodyPlansEmpty", run: minimalBodyPlansEmpty},
		{name: "FullBodyPlansEmpty", run: fullBodyPlansEmpty},
		{name: "PortsOfEveryKindPlanEmpty", run: portsPlanEmpty},
		{name: "CheckOnAnUnpublishedPortPlansEmpty", run: unpublishedCheckPlansEmpty},
	}
}

func minimalBodyPlansEmpty(f *fixture) {
	held := f.deploy()
	expect(f, "running instances", len(held.Instances), 1)
	expect(f, "published ports", held.Ports, nil)
	f.ExpectEmptyPlan()

	// What the image and the backend filled in must not seep into the state either.
	created := f.state()
	f.Apply("-refresh-only")
	expect(f, "state after a refresh", f.state(), created)
}

func fullBodyPlansEmpty(f *fixture) {
	f = f.inNamespace()
	f.deploy(httpPort, body{
		"pull": `"always"`, "entrypoint": `["/bin/sh", "-c"]`, "command": "[" + quote(serve) + "]",
		"env": `{ MODE = "prod", EMPTY = "", FROM_IMAGE = "1" }`, "labels": `{ tier = "web", "lab.version" = "1" }`,
		"replicas": "1", "wait": "true",
		"port.host": fmt.Sprint(clitest.ReservePort(f.t)), "port.host_ip": `"127.0.0.1"`, "port.protocol": `"tcp"`, "port.publish": "true",
		"health.http": `"/index.html"`, "health.port": `"http"`, "health.interval": `"1500ms"`, "health.timeout": `"4s"`,
		"health.retries": "50", "health.start_period": `"1m"`,
		"resources.cpus": "0.3", "resources.memory": `"100m"`, "resources.cpus_reserved": "0.01", "resources.memory_reserved": `"20m"`,
		"restart.condition": `"always"`, "restart.delay": `"2s"`, "restart.window": `"90s"`,
		"rollout.parallelism": "2", "rollout.order": `"stop-first"`, "rollout.min_healthy_time": `"500ms"`, "rollout.rollback": "false",
		"timeouts.create": `"2m"`, "timeouts.update": `"2m"`, "timeouts.delete": `"2m"`,
	})
	f.expectAnswers("http", f.page("1"))
	f.ExpectEmptyPlan()
	f.elsewhere().adopt(f.importID())
}

func portsPlanEmpty(f *fixture) {
	fixed := clitest.ReservePort(f.t)
	held := f.deploy(body{
		"port#1.container": `"8000-8002"`,
		"port#2.container": "53", "port#2.protocol": `"udp"`,
		"port#3.container": "53",
		"port#4.container": "9000", "port#4.name": `"private"`, "port#4.publish": "false",
		"port#5.container": "80", "port#5.host": fmt.Sprint(fixed),
	})
	want := []Port{{Container: 53, Protocol: "udp"}, {Container: 53}, {Container: 80, Host: fixed}, {Container: 8000}, {Container: 8001}, {Container: 8002}}
	expect(f, "published ports", f.bindings(held.Ports), f.bindings(want))

	endpoints := f.state().Endpoints
	expect(f, "names in endpoints", slices.Sorted(maps.Keys(endpoints)), []string{"53", "53/udp", "80", "8000", "8001", "8002"})
	for name, addresses := range endpoints {
		expect(f, "addresses of "+name, len(addresses), 1)
	}
	f.expectMatch(fmt.Sprint(endpoints["80"]), fmt.Sprintf(`:%d\]$`, fixed))
	f.expectAnswers("80", f.page("1"))
	f.ExpectEmptyPlan()
	f.elsewhere().adopt(f.importID())
}

func unpublishedCheckPlansEmpty(f *fixture) {
	held := f.deploy(quickCheck, body{"health.port": "80"})
	f.expectMentions(held.Health.Probe, "http")
	expect(f, "published ports", held.Ports, nil)
	expect(f, "endpoints", f.state().Endpoints, nil)
	f.ExpectEmptyPlan()
	f.elsewhere().adopt(f.importID())
}

// bindings writes ports as sorted HOST:CONTAINER, with "/udp" where the backend tells the protocols apart.
func (f *fixture) bindings(ports []Port) (bindings []string) {
	for _, port := range ports {
		binding := fmt.Sprintf("%d:%d", port.Host, port.Container)
		if port.Protocol == "udp" && !listed(f.traits.Unstored, "port.protocol") {
			binding += "/udp"
		}
		bindings = append(bindings, binding)
	}
	slices.Sort(bindings)
	return slices.Compact(bindings)
}
