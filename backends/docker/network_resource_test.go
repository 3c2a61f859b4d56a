package docker_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/docker/docker/client"
)

func TestEveryNetworkSettingArrivesAndLeaves(t *testing.T) {
	f := newObjectFixture(t, "network")
	held := func() string {
		return f.docker("network", "inspect", f.name, "--format", `{{.Driver}} {{.Internal}} {{.Attachable}} {{.EnableIPv6}} {{.Labels}} {{index .Options "com.docker.network.driver.mtu"}} {{.IPAM.Options}}`)
	}
	full := func(label, subnet6 string) {
		f.declare(hclResource("network", "it", `name = "NAME"`, "internal = true", "attachable = true", "ipv6 = true",
			`labels = { a = "`+label+`" }`, `options = { "com.docker.network.driver.mtu" = 1400 }`, `ipam_options = { b = "c" }`,
			subBlock("ipam", assign("subnet", subnet6)),
			subBlock("ipam", `subnet = "10.211.1.0/24"`, `ip_range = "10.211.1.128/25"`, `gateway = "10.211.1.254"`, `aux_addresses = { nas = "10.211.1.5" }`)))
	}
	full("1", "1adf:8a37:824f:47d1::2:0/112")
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("network", held(), "bridge true true true map[a:1] 1400 map[b:c]")
	f.expectAllMentioned(f.docker("network", "inspect", f.name), "10.211.1.128/25", "10.211.1.254", "10.211.1.5", "1adf:8a37:824f:47d1:")
	f.expect("id", f.State(f.address()).ID, f.name)
	f.expect("engine_id", f.stored(f.address(), "engine_id"), f.docker("network", "inspect", f.name, "--format", "{{.Id}}"))
	f.expect("gateways", f.stored(f.address(), "gateways"), "[10.211.1.254 1adf:8a37:824f:47d1::2:1]")

	full("1", "1ADF:8A37:824F:47D1:0:0:2:0/112")
	f.ExpectEmptyPlan()
	full("2", "1adf:8a37:824f:47d1::3:0/112")
	f.Apply()
	f.expect("changed network", held(), "bridge true true true map[a:2] 1400 map[b:c]")

	f.declare(hclResource("network", "it", `name = "NAME"`))
	f.Apply()
	f.expect("bare network", held(), "bridge false false false map[]  map[]")

	// Spelling out what the engine picked keeps the network.
	id, subnet := f.stored(f.address(), "engine_id"), strings.Trim(f.stored(f.address(), "subnets"), "[]")
	f.declare(hclResource("network", "it", `name = "NAME"`, `driver = "bridge"`, subBlock("ipam", assign("subnet", subnet))))
	f.Apply()
	f.expect("engine_id after spelling out", f.stored(f.address(), "engine_id"), id)
}

func TestANetworkIsNeverTakenOverAndItsDriftShows(t *testing.T) {
	f := newObjectFixture(t, "network")
	const subnet = "10.211.2.0/24"
	f.declare(hclResource("network", "it", `name = "NAME"`, subBlock("ipam", assign("subnet", subnet))))
	f.docker("network", "create", f.name)
	f.expectAllMentioned(f.ApplyFails(), "already exists", `to = workload_docker_network.NAME id = "NAME"`)
	f.docker("network", "rm", f.name)
	f.Apply()

	// The gateway that an engine fills in is not drift, and a label is.
	f.docker("network", "rm", f.name)
	f.docker("network", "create", "--subnet", subnet, "--gateway", "10.211.2.1", "--label", "by=hand", f.name)
	f.expect("drift", strings.Join(f.Plan().Change(f.address()).Attributes(), " "), "labels")
	f.docker("network", "rm", f.name)
	f.expectMentions(f.Apply(), "1 added, 0 changed, 0 destroyed")

	// Engines before 25 let a client make a second network of the same name.
	own := f.stored(f.address(), "engine_id")
	reply, err := f.engine.client.HTTPClient().Post("http://"+client.DummyHost+"/networks/create", "application/json", strings.NewReader(`{"Name": "`+f.name+`"}`))
	if err != nil {
		t.Fatal(err)
	}
	reply.Body.Close()
	f.Destroy()
	left := f.listed("network ls --no-trunc", "{{.Name}} {{.ID}}")
	if duplicated := reply.StatusCode == http.StatusCreated; strings.Contains(strings.Join(left, " "), own) || duplicated != (len(left) == 1) {
		t.Errorf("destroy left %v, after a second create answered %s; its own network was %s", left, reply.Status, own)
	}
}

func TestNetworksAndVolumesInUseNameTheirUsers(t *testing.T) {
	f := newObjectFixture(t, "network")
	f.declare(hclResource("network", "it", `name = "NAME"`), hclResource("volume", "it", `name = "NAME"`),
		hclResource("network", "overlay", `name = "NAME-overlay"`, `driver = "overlay"`), hclResource("secret", "it", `name = "NAME"`, `data = "hunter2"`))
	f.Apply()
	f.docker("create", "--name", f.name+"-stopped", "--network", f.name, "--volume", f.name+":/data", f.image("web:1"))
	f.docker("service", "create", "--detach", "--replicas", "0", "--name", f.name+"-service", "--network", f.name+"-overlay", "--secret", f.name, f.image("web:1"))
	output := f.ApplyFails("-destroy")
	f.expectAllMentioned(output, `network "NAME" It is in use by: - container NAME-stopped (created)`, `volume "NAME" It is in use by: - container NAME-stopped`,
		`network "NAME-overlay" It is in use by: - service NAME-service`, `secret "NAME" It is in use by: - service NAME-service`)
}

func TestAStackGoesWithItsOverlayNetworkAndVolumeInOneRun(t *testing.T) {
	f := newObjectFixture(t, "network")
	f.declare(hclResource("network", "it", `name = "NAME"`, `driver = "overlay"`, "attachable = true"), hclResource("volume", "it", `name = "NAME"`),
		hclResource("service", "it", `name = "NAME"`, `image = "LAB/web:1"`, subBlock("network", "name = workload_docker_network.it.id"),
			subBlock("mount", "source = workload_docker_volume.it.id", `target = "/data"`)))
	f.Apply()
	f.expect("subnet", f.stored(f.address(), "subnets"), "["+f.docker("network", "inspect", f.name, "--format", "{{(index .IPAM.Config 0).Subnet}}")+"]")
	f.ExpectEmptyPlan()
	f.Destroy()
	f.expectNoneLeft("network")
	f.expectNoneLeft("volume")
}

func TestNetworksAndVolumesOfTheDockerCLIImport(t *testing.T) {
	f := newObjectFixture(t, "network")
	id := f.docker("network", "create", f.name)
	f.docker("network", "create", "--driver", "overlay", "--attachable", "--opt", "com.docker.network.driver.mtu=1400", f.name+"-overlay")
	f.docker("network", "create", "--subnet", "10.211.3.0/24", "--gateway", "10.211.3.9", "--label", "a=${b}", f.name+"-own")
	f.docker("volume", "create", "--label", "c=d", "--opt", "type=tmpfs", "--opt", "device=tmpfs", f.name)
	generated := f.adopt(hclImport("network", "it", id[:12]), hclImport("network", "overlay", "NAME-overlay"), hclImport("network", "own", "NAME-own"),
		subBlock("import", "to = workload_docker_volume.it", `identity = { name = "NAME" }`))
	f.expectAllMentioned(generated, `name = "NAME"`, `driver = "overlay"`, `gateway = "10.211.3.9"`, `a = "$${b}"`, `device = "tmpfs"`, `c = "d"`)
	if strings.Contains(generated, "vxlanid") || strings.Count(generated, "ipam {") != 1 {
		t.Errorf("what the engine picked is in the configuration: %s", generated)
	}
	f.declare(hclImport("volume", "missing", "NAME-missing"), hclResource("volume", "missing", `name = "NAME-missing"`))
	f.expectAllMentioned(f.RunFails("plan"), `There is no Docker volume "NAME-missing"`)
}

func TestNetworksThatTheEngineRefusesLeaveNothing(t *testing.T) {
	f := newObjectFixture(t, "network")
	f.docker("network", "create", "--subnet", "10.211.5.0/24", f.name)
	f.declare(hclResource("network", "overlap", `name = "NAME-overlap"`, subBlock("ipam", `subnet = "10.211.5.0/25"`)),
		hclResource("network", "mesh", `name = "NAME-mesh"`, `driver = "overlay"`, "ingress = true"))
	f.expectAllMentioned(f.ApplyFails(), "overlaps that of another network", "ingress network", "is already present")
	f.expect("networks", strings.Join(f.listed("network ls", "{{.Name}}"), " "), f.name)
}
