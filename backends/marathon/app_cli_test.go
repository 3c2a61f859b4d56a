package marathon

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
)

func (c cluster) folder(t *testing.T, cli clitest.CLI) *clitest.Folder {
	folder := clitest.New(t, cli)
	folder.Setenv("MARATHON_URL", c.url)
	return folder
}

func TestABridgeAppNeedsNoDummyPort(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		cli := clitest.Terraform
		if version == "1.5" {
			cli = clitest.OpenTofu
		}
		c := startCluster(t, simulator.Options{Version: version})
		folder := c.folder(t, cli)
		folder.Write(`
resource "workload_marathon_app" "registry" {
  name   = "registry"
  image  = "registry:2"
  pull   = "always"
  labels = { team = "ops" }
  port { container = 5000 }
  health { http = "/" }
  constraint {
    attribute = "hostname"
    operator  = "matches"
    value     = "node-.*"
  }
  marathon {
    upgrade {
      minimum_health_capacity = 1
      maximum_over_capacity   = 0
    }
  }
}`)
		folder.Apply()
		folder.ExpectEmptyPlan()
		stored := c.stored(t, core.ID{Name: "registry"})
		for _, want := range []string{
			`"portMappings":[{"containerPort":5000,"hostPort":0,"labels":{},"name":"5000","protocol":"tcp","servicePort":10000}]`,
			`"mode":"container/bridge"`, `["hostname","LIKE","node-.*"]`, `"forcePullImage":true`, `"portIndex":0`, `"team":"ops"`,
			`"maximumOverCapacity":0,"minimumHealthCapacity":1`,
		} {
			if !strings.Contains(stored, want) {
				t.Errorf("want %s in %s", want, stored)
			}
		}
		state := folder.State("workload_marathon_app.registry")
		if got := fmt.Sprint(state.Attributes["service_ports"]); got != "map[5000:10000]" {
			t.Errorf("the service ports are %s", got)
		}
		if endpoints := state.Endpoints; len(endpoints["5000"]) != 1 || c.simulator.Writes("registry") != 1 {
			t.Errorf("endpoints %v after %d writes", endpoints, c.simulator.Writes("registry"))
		}
	})
}

func TestRefusalsPointAtTheirAttributeAndVolumeLossNeedsConsent(t *testing.T) {
	t.Parallel()
	c := startCluster(t, simulator.Options{})
	folder := c.folder(t, clitest.Terraform)
	write := func(size, more string) {
		folder.Write(fmt.Sprintf(`
resource "workload_marathon_app" "db" {
  name  = "db"
  shell = "sleep 600"
  rollout { min_healthy_time = "0s" }
  marathon {
    %s
    port { name = "sql" }
    persistent_volume {
      name = "data"
      size = %q
    }
  }
}`, more, size))
	}
	expect := func(output string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(output, part) {
				t.Errorf("want %q in: %s", part, output)
			}
		}
	}
	write("10MiB", `role = "nobody"`)
	expect(folder.ApplyFails(), "422", "marathon.role (/role)", `role = "nobody"`)
	write("10MiB", "")
	folder.Apply()
	expect(folder.ApplyFails("-destroy"), "which Marathon would erase")
	write("20MiB", "allow_volume_loss = true")
	expect(folder.RunFails("plan"), "erases the volume", "first apply marathon.allow_volume_loss = true")
	write("10MiB", "allow_volume_loss = true")
	folder.Apply()
	write("20MiB", "allow_volume_loss = true")
	expect(folder.Apply(), "must be replaced")
	expect(c.stored(t, core.ID{Name: "db"}), `"size":20`)
}

func TestTheExampleAppliesAndPlansEmpty(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile("../../examples/resources/workload_marathon_app/resource.tf")
	check(t, err)
	folder := startCluster(t, simulator.Options{}).folder(t, clitest.OpenTofu)
	folder.Write(string(example))
	folder.Apply()
	folder.ExpectEmptyPlan()
}

func TestTheMarathonBlockMayBeUnknownAtPlan(t *testing.T) {
	t.Parallel()
	folder := startCluster(t, simulator.Options{}).folder(t, clitest.Terraform)
	folder.Write(`
resource "terraform_data" "later" { input = { ports = ["a", "b"], secret = "s", share = 0 } }
locals { later = terraform_data.later.output }
resource "workload_marathon_app" "web" {
  name  = "web"
  shell = "sleep 600"
  rollout { min_healthy_time = "0s" }
  marathon {
    secrets          = { (local.later.secret) = "path" }
    env_from_secrets = { A = "s" }
    service_ports    = { a = 10500 }
    dynamic "port" {
      for_each = local.later.ports
      content { name = port.value }
    }
    readiness_check { port = "b" }
    health_check {
      protocol   = "TCP"
      port_index = 1
    }
    upgrade {
      minimum_health_capacity = 1
      maximum_over_capacity   = local.later.share
    }
  }
}`)
	folder.Apply()
	folder.ExpectEmptyPlan()
	if endpoints := folder.State("workload_marathon_app.web").Endpoints; len(endpoints["a"]) != 1 || len(endpoints["b"]) != 1 {
		t.Errorf("got %v", endpoints)
	}
}

func TestAnUpdateThatClashesWithIgnoredValuesFailsThePlan(t *testing.T) {
	t.Parallel()
	folder := startCluster(t, simulator.Options{}).folder(t, clitest.Terraform)
	declare := func(attribute string) {
		folder.Write("resource \"workload_marathon_app\" \"web\" {\nname = \"web\"\nshell = \"sleep 600\"\nwait = false\n" +
			attribute + " = { TOKEN = \"t\" }\nlifecycle { ignore_changes = [env] }\n}")
	}
	declare("env")
	folder.Apply()
	for _, attribute := range []string{"secret_env", "secret_env_wo_version = 1\nsecret_env_wo"} {
		declare(attribute)
		clitest.ExpectMentions(t, folder.RunFails("plan"), "TOKEN is set twice", "the values that ignore_changes keeps")
	}
}
