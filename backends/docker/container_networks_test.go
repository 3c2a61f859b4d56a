package docker_test

import (
	"fmt"
	"testing"
)

func TestNetworksChangeOnTheRunningContainer(t *testing.T) {
	f := newContainer(t)
	namespace := f.name
	f.name += "_db"
	first, second, internal := f.network("-1"), f.network("-2"), f.network("-3", "--internal")
	join := func(networks string) {
		f.Write(fmt.Sprintf("resource %q \"it\" {\nname = \"db\"\nnamespace = %q\nimage = %q\nport { container = 80 }\n%s\n}", f.resourceType, namespace, f.image("web:1"), networks))
	}
	block := func(name, rest string) string { return fmt.Sprintf("network {\nname = %q\n%s\n}\n", name, rest) }
	const networks = "{{range $name, $_ := .NetworkSettings.Networks}}{{$name}} {{end}}"
	join("")
	f.Apply()
	instance := f.inspect(started)

	for _, step := range []struct{ blocks, want, resolves string }{
		{block(first, "") + block(f.docker("network", "inspect", "--format", "{{.ID}}", second), ""), first + " " + second, "db"},
		{block(second, `aliases = ["cache"]`), second, "cache"},
		// Nothing is published on an internal network, which is no drift.
		{block(internal, ""), internal, "db"},
	} {
		join(step.blocks)
		f.Apply()
		f.ExpectEmptyPlan()
		f.expect("networks", f.inspect(networks), step.want)
		f.expect("the page by name", f.inside(fetch(step.resolves)), "web 1")
	}

	join(block(first, "") + block("missing-"+f.name, ""))
	f.expectMentions(f.ApplyFails(), "could not join the network missing-")
	f.expect("networks after a failure", f.inspect(networks), internal)

	f.docker("network", "connect", first, f.name)
	join(block(internal, ""))
	f.Apply()
	f.expect("networks after drift", f.inspect(networks), internal)
	f.expect("the instance", f.inspect(started), instance)
}

func TestAContainerFollowsTheOneWhoseNetworkItShares(t *testing.T) {
	f := newContainer(t)
	configure := func(tag string) {
		f.Write(fmt.Sprintf(`
			resource "workload_docker_container" "vpn" {
				name  = "%[1]s-vpn"
				image = %[2]q
			}
			resource "workload_docker_container" "it" {
				name     = %[1]q
				image    = %[2]q
				command  = ["sleep", "600"]
				triggers = { vpn = workload_docker_container.vpn.revision }
				network { name = "container:${workload_docker_container.vpn.name}" }
			}`, f.name, f.image("web:"+tag)))
	}
	for _, tag := range []string{"1", "2"} {
		configure(tag)
		f.Apply()
		f.ExpectEmptyPlan()
		f.expect("the page on localhost", f.inside(fetch("127.0.0.1")), "web "+tag)
	}
}

func TestAContainerSurvivesWhatHappensToItsNetwork(t *testing.T) {
	f := newContainer(t)
	network := f.network("-net")
	join := func(name string) string { return fmt.Sprintf("network {\nname = %q\naliases = [\"db\"]\n}", name) }
	// It is healthy only if it answers to its name, which during a swap the old container still has.
	check := fmt.Sprintf("health {\ncommand = [\"wget\", \"-qO-\", \"http://%s\"]\ninterval = \"500ms\"\ntimeout = \"1m\"\nstart_period = \"10m\"\n}\nrollout { order = \"stop-first\" }", f.name)
	f.configure(f.image("web:1"), join(f.docker("network", "inspect", "--format", "{{.ID}}", network)), check, "replicas = 0")
	f.Apply()
	f.ExpectEmptyPlan()

	f.configure(f.image("web:2"), join(network), check)
	f.Apply()
	f.ExpectEmptyPlan()

	f.docker("stop", f.name)
	f.docker("network", "rm", network)
	f.docker("network", "create", network)
	f.Apply()
	f.expect("the page by its alias", f.inside("wget -qO- http://db"), "web 2")
}

func TestAPortListensOnBothFamiliesUnlessToldOtherwise(t *testing.T) {
	f := newContainer(t)
	f.configure(f.image("web:1"), "port { container = 80 }",
		"port {\ncontainer = 81\nhost_ip = \"::\"\n}", "port {\ncontainer = 81\nhost_ip = \"0.0.0.0\"\n}")
	f.Apply()
	f.ExpectEmptyPlan()
	for _, port := range []string{"80", "81"} {
		addresses := f.docker("port", f.name, port)
		f.expectMentions(addresses, "0.0.0.0")
		f.expectMentions(addresses, "::")
	}
}
