package docker_test

import (
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestDataSourcesReadWhatOthersManageButNoSecrets(t *testing.T) {
	f := newObjectFixture(t, "container")
	f.docker("network", "create", "--subnet", "10.211.4.0/24", f.name)
	f.docker("service", "create", "--detach", "--name", f.name, "--replicas", "0", "--limit-memory", "64m", f.image("web:1"))
	f.declare(
		hclResource("container", "it", `name = "web"`, `namespace = "NAME"`, `image = "LAB/web:1"`, `env = { A = "plain" }`,
			`secret_env_wo = { B = "hidden-word" }`, "secret_env_wo_version = 1", subBlock("port", `name = "http"`, "container = 80"),
			subBlock("file", `path = "/key"`, `secret_content_wo = "hidden-word"`, "secret_content_wo_version = 1")),
		subBlock(`data "workload_docker_container" "c"`, `name = "web"`, `namespace = "NAME"`, "depends_on = [workload_docker_container.it]"),
		subBlock(`data "workload_docker_service" "s"`, `name = "NAME"`),
		subBlock(`data "workload_docker_network" "n"`, `name = "NAME"`),
		subBlock("locals", "c = data.workload_docker_container.c", "s = data.workload_docker_service.s", "n = data.workload_docker_network.n"),
		subBlock(`output "seen"`, `value = join(" ", [local.c.id, jsonencode(local.c.env), local.c.port[0].container,
			local.c.endpoints == workload_docker_container.it.endpoints, local.s.replicas, local.s.resources.memory, local.n.driver, local.n.internal, local.n.subnets[0]])`))
	f.Apply()
	f.expect("values", f.Run("output", "-raw", "seen"), "web@"+f.name+` {"A":"plain"} 80 true 0 64MiB bridge false 10.211.4.0/24`)
	if strings.Contains(f.ReadFile(clitest.StateFile), "hidden-word") {
		t.Error("the data source put a secret in state")
	}

	f.declare(subBlock(`data "workload_docker_container" "c"`, `name = "NAME"`), subBlock(`data "workload_docker_network" "n"`, `name = "NAME-missing"`))
	f.expectAllMentioned(f.RunFails("plan"), `There is no container "NAME"`, `There is no Docker network "NAME-missing"`)
}

func TestTheImageDataSourceNeedsOnlyTheRegistry(t *testing.T) {
	f := newObjectFixture(t, "image")
	f.Setenv("DOCKER_HOST", "unix:///nonexistent")
	registry, username, password := clitest.PrivateRegistry(t)
	name := registry + "/lab/web:2"
	f.declare(subBlock(`data "workload_image" "it"`, assign("name", name)), subBlock(`data "workload_image" "missing"`, `name = "LAB/web:missing"`))
	f.expectAllMentioned(f.RunFails("plan"), "denied access", "docker login", "has no such image")

	f.connect(subBlock("registry", assign("address", registry), assign("username", username), assign("password", password)))
	f.declare(subBlock(`data "workload_image" "it"`, assign("name", name)))
	f.Apply()
	distributed, err := f.engine.client.DistributionInspect(t.Context(), f.image("web:2"), "")
	if err != nil {
		t.Fatal(err)
	}
	f.expect("reference", f.stored("workload_image.it", "reference"), name+"@"+distributed.Descriptor.Digest.String())
}
