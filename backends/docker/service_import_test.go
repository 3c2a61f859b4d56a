package docker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/internal/clitest"
)

const servicesWithExtraHosts = `
locals {
  services = {
    cli = { image = split("@", %[2]q)[0], mode = "replicated", replicas = 2, ports = [80], mounts = { "/cache" = "%[1]s-cache" }, hosts = { db = "10.0.0.9", peer = "fd00::1" } }
    api = { image = %[2]q, mode = "global", replicas = null, ports = [], mounts = {}, hosts = { db = "10.0.0.9,fd00::9", sql = "10.0.0.9", store = "10.0.0.9" } }
  }
}

import {
  for_each = local.services
  to       = workload_docker_service.all[each.key]
  id       = "%[1]s-${each.key}"
}

resource "workload_docker_service" "all" {
  for_each = local.services
  name     = "%[1]s-${each.key}"
  image    = each.value.image
  mode     = each.value.mode == "global" ? "global" : null
  replicas = each.value.replicas
  env      = { DSN = "user=app" }
  hosts    = each.value.hosts

  dynamic "mount" {
    for_each = each.value.mounts
    content {
      source = mount.value
      target = mount.key
    }
  }
  dynamic "port" {
    for_each = each.value.ports
    content {
      container = port.value
      mode      = "host"
    }
  }
  network { name = %[3]q }
  resources { memory = "64MiB" }
  restart {
    condition = "on-failure"
    attempts  = 3
  }
}
`

func TestServicesWithExtraHostsImportAndPlanEmpty(t *testing.T) {
	f := newService(t)
	network := f.swarmObject("network", "-net")
	f.docker("service", "create", "--quiet", "--detach", "--name", f.name+"-cli", "--replicas", "2", "--network", network,
		"--host", "db:10.0.0.9", "--host", "peer:fd00::1", "--env", "DSN=user=app", "--mount", "source="+f.name+"-cache,target=/cache",
		"--publish", "target=80,mode=host", "--limit-memory", "64m", "--restart-condition", "on-failure", "--restart-max-attempts", "3", f.image("web:1"))
	pinned := f.docker("service", "inspect", "--format", "{{.Spec.TaskTemplate.ContainerSpec.Image}}", f.name+"-cli")
	f.expectMentions(pinned, "@sha256:")
	_, err := f.engine.client.ServiceCreate(t.Context(), swarm.ServiceSpec{
		Annotations: swarm.Annotations{Name: f.name + "-api"}, Mode: swarm.ServiceMode{Global: &swarm.GlobalService{}},
		TaskTemplate: swarm.TaskSpec{
			ContainerSpec: &swarm.ContainerSpec{Image: pinned, Env: []string{"DSN=user=app"}, Hosts: []string{"10.0.0.9 db\tsql  store", "fd00:0::9 db", "odd:10.0.0.1", ""}},
			Networks:      []swarm.NetworkAttachmentConfig{{Target: network}},
			Resources:     &swarm.ResourceRequirements{Limits: &swarm.Limit{MemoryBytes: 64 << 20}},
			RestartPolicy: &swarm.RestartPolicy{Condition: swarm.RestartPolicyConditionOnFailure, MaxAttempts: new(uint64(3))},
		},
	}, swarm.ServiceCreateOptions{})
	if err != nil {
		t.Fatal(err)
	}

	f.Write(fmt.Sprintf(servicesWithExtraHosts, f.name, pinned, network))
	plan, held := f.Plan(), f.docker("service", "inspect", "--format", "{{json .Spec}}", f.name+"-cli", f.name+"-api")
	if !plan.Change(`workload_docker_service.all["cli"]`).Actions.NoOp() {
		t.Errorf("the import changes the service:\n%s", plan.Text)
	}
	// An import cannot know that the configuration spells out the digest, which is recorded once.
	f.expect("what changes", fmt.Sprint(plan.Change(`workload_docker_service.all["api"]`).Attributes()), "[image]")
	plan.Apply()
	f.ExpectEmptyPlan()
	f.expect("the services", f.docker("service", "inspect", "--format", "{{json .Spec}}", f.name+"-cli", f.name+"-api"), held)
}

const stackFile = `
version: "3.8"
services:
  web:
    image: %s
    labels: { side: container }
    volumes: ["cache:/cache"]
    secrets: [token]
    configs: [{ source: site, target: /etc/site.conf }]
    deploy:
      labels: { side: service }
      update_config: { parallelism: 2 }
      placement: { constraints: ["node.role == manager"] }
volumes: { cache: {} }
secrets: { token: { file: ./stack.yml } }
configs: { site: { file: ./stack.yml } }
`

const stackBody = `
labels = { side = "service" }
mount {
  source = "STACK_cache"
  target = "/cache"
}
network {
  name    = "STACK_default"
  aliases = []
}
constraint {
  attribute = "node.role"
  value     = "manager"
}
swarm {
  container_labels = { side = "container" }
  secret {
    name   = "STACK_token"
    target = "/run/secrets/token"
  }
  config {
    name   = "STACK_site"
    target = "/etc/site.conf"
  }
}
`

// importGenerated adopts the service with the configuration that Terraform generates.
func (f *fixture) importGenerated() string {
	f.t.Helper()
	f.Write(fmt.Sprintf("import {\nto = %s\nid = %q\n}", f.address(), f.name))
	plan := f.PlanImport()
	if !plan.Change(f.address()).Actions.NoOp() {
		f.t.Errorf("the import changes the service:\n%s", plan.Text)
	}
	plan.Apply()
	f.ExpectEmptyPlan()
	return f.ReadFile(clitest.GeneratedFile)
}

func TestADeployedStackIsAdoptedWithoutARestart(t *testing.T) {
	f := newService(t)
	stack := f.name
	t.Cleanup(f.removeSwarmLeftovers(stack))
	f.WriteFile("stack.yml", fmt.Sprintf(stackFile, f.image("web:1")))
	f.docker("stack", "deploy", "--detach", "--compose-file", f.Path("stack.yml"), stack)
	f.name += "_web"
	task, template := f.awaitTasks(swarm.TaskStateRunning, 1), f.inspect("{{json .Spec.TaskTemplate}}")

	generated := f.importGenerated()
	for _, filledIn := range []string{"com.docker.stack", "@sha256", "linux/", "stop-first", `["web"]`} {
		if strings.Contains(generated, filledIn) {
			t.Errorf("%s is in the generated configuration:\n%s", filledIn, generated)
		}
	}

	// rollback is the default written out, which must still override the one that Swarm filled in.
	f.WriteFile(clitest.GeneratedFile, "")
	body := strings.ReplaceAll(stackBody, "STACK", stack)
	f.configure(f.image("web:1"), body, "rollout {\nparallelism = 2\nrollback = true\n}")
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("the failure action", f.service().Spec.UpdateConfig.FailureAction, "rollback")
	f.expect("the task template", f.inspect("{{json .Spec.TaskTemplate}}"), template)
	f.expect("the task", f.awaitTasks(swarm.TaskStateRunning, 1), task)

	id := f.service().ID
	f.configure(f.image("web:2"), strings.Replace(body, "aliases = []", `aliases = ["www"]`, 1), quickRollout)
	f.Apply()
	f.expect("the service's ID after a change of networks", f.service().ID, id)
	f.expect("what the stack gave, after an update",
		f.inspect(`{{index .Spec.Labels "com.docker.stack.namespace"}} {{with .Spec.TaskTemplate}}{{(index .Networks 0).Aliases}} {{.Placement.Platforms}}{{end}}`), stack+" [www web] []")
}

func TestWhatDockerServiceCreateCanSetImports(t *testing.T) {
	f := newService(t)
	f.docker(append(strings.Fields(`service create --quiet --detach --replicas 0 --network host --init --tty --read-only --user 7:7 --group 9
		--workdir /tmp/ --hostname {{.Node.ID}} --cap-add net_admin --cap-drop ALL --sysctl kernel.shmmax=9 --ulimit nofile=64:128 --limit-pids 50
		--dns 10.0.0.2 --dns-search a.example --dns-option ndots:2 --log-driver json-file --log-opt max-size=1m --stop-signal 3 --stop-grace-period 3s
		--constraint node.role!=worker --placement-pref spread=node.labels.zone --replicas-max-per-node 2 --generic-resource gpu=1 --endpoint-mode dnsrr
		--update-delay 2s --update-failure-action continue --update-max-failure-ratio 0.1 --rollback-parallelism 0 --rollback-max-failure-ratio .0
		--mount type=tmpfs,target=/run,tmpfs-size=1m --mount type=volume,target=/anonymous --mount type=bind,source=/tmp,target=/host,readonly`),
		"--secret", f.swarmObject("secret", "-token"), "--config", f.swarmObject("config", "-site"), "--name", f.name, f.image("web:1"))...)
	generated := strings.Join(strings.Fields(f.importGenerated()), " ")
	for _, want := range []string{`name = "host"`, "max_failure_ratio = 0.1 ", "gpu = 1", `cap_add = ["NET_ADMIN"]`, `name = "` + f.name + `-token"`} {
		f.expectMentions(generated, want)
	}
}
