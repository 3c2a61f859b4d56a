package adopt_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/swarm"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/adopt"
	"terraform-provider-workload/internal/clitest"
)

// labEngine makes objects through Docker's own API, and removes them in the end.
type labEngine struct {
	t     testing.TB
	api   *client.Client
	image string
}

func newLabEngine(t testing.TB) labEngine {
	api, err := client.NewClientWithOpts(client.WithHost(clitest.DockerHost(t)), client.WithAPIVersionNegotiation())
	clitest.Must(t, err)
	e := labEngine{t, api, clitest.Registry(t) + "/lab/web:1"}
	progress, err := api.ImagePull(t.Context(), e.image, image.PullOptions{})
	clitest.Must(t, err)
	defer progress.Close()
	_, err = io.Copy(io.Discard, progress)
	clitest.Must(t, err)
	return e
}

// made removes an object as soon as its users have gone.
func (e labEngine) made(err error, remove func(context.Context, string) error, id string) {
	e.t.Helper()
	clitest.Must(e.t, err)
	e.t.Cleanup(func() { clitest.Eventually(e.t, func() error { return remove(context.Background(), id) }) })
}

func (e labEngine) network(name, driver string) {
	_, err := e.api.NetworkCreate(e.t.Context(), name, network.CreateOptions{Driver: driver, Labels: map[string]string{"tier": "front"}})
	e.made(err, e.api.NetworkRemove, name)
}

func (e labEngine) container(name string, config container.Config, host container.HostConfig) {
	config.Image = e.image
	_, err := e.api.ContainerCreate(e.t.Context(), &config, &host, nil, nil, name)
	e.made(err, func(ctx context.Context, id string) error {
		return e.api.ContainerRemove(ctx, id, container.RemoveOptions{Force: true})
	}, name)
}

func TestContainers(t *testing.T) {
	t.Parallel()
	e, id := newLabEngine(t), clitest.UniqueName("adopt")
	e.network(id, "bridge")
	_, err := e.api.VolumeCreate(t.Context(), volume.CreateOptions{Name: id})
	e.made(err, func(ctx context.Context, id string) error { return e.api.VolumeRemove(ctx, id, false) }, id)
	e.container(id+"-web", container.Config{
		Env:    []string{"MODE=${a} %{b}", "DB_PASSWORD=" + password, "DATABASE=postgres://app:" + password + "@db/shop"},
		Labels: map[string]string{"app": id, "role": "web"},
	}, container.HostConfig{NetworkMode: container.NetworkMode(id), Binds: []string{id + ":/data"}, Resources: container.Resources{Memory: 64 << 20}})
	clitest.Must(t, e.api.ContainerStart(t.Context(), id+"-web", container.StartOptions{}))
	e.container(id+"-side", container.Config{Cmd: []string{"serve", "--token", password, "--url=http://a:$" + password + "@b"}, Labels: map[string]string{"app": id}},
		container.HostConfig{NetworkMode: container.NetworkMode("container:" + id + "-web")})
	e.container(id+"-unreadable", container.Config{}, container.HostConfig{})
	e.container(id+"-passing", container.Config{}, container.HostConfig{AutoRemove: true})
	engine := readOnly(t, "DOCKER_HOST", clitest.DockerHost(t))

	got := engine.adopt(1, "--from", "docker", "--name", id+"-*")
	clitest.ExpectMentions(t, got.notes, id+`-unreadable" is left out`, "not for you", id+`-passing" is left out`, "AutoRemove", "left out 2 objects")
	clitest.ExpectMentions(t, got.config, "name = workload_docker_network."+id+".name", "source = workload_docker_volume."+id+".name",
		"depends_on = [workload_docker_container."+id+"_web]")
	if strings.Contains(got.notes, id+"_web") {
		t.Errorf("credentials in env are no reason for an update:\n%s", got.notes)
	}
	engine.expectImports(got, "workload_docker_container."+id+"_web", "workload_docker_container."+id+"_side", "workload_docker_network."+id, "workload_docker_volume."+id)

	got = engine.workload(0, "adopt", "--from", "docker", "--label", "app="+id, "--label", "role")
	clitest.ExpectMentions(t, got.notes, "1 workload and 2 supporting objects", "TF_VAR_"+id+"_web_db_password")

	printed := engine.expectQuery(fmt.Sprintf("name = %q", id+"-*"), map[string]int{"workload_docker_container": 1})
	clitest.ExpectMentions(t, printed, id+`-unreadable" is left out`, id+`-side" is left out`, "include_credentials")
}

func TestServices(t *testing.T) {
	t.Parallel()
	e, id := newLabEngine(t), clitest.UniqueName("adopt")
	e.network(id, "overlay")
	secret, err := e.api.SecretCreate(t.Context(), swarm.SecretSpec{Annotations: swarm.Annotations{Name: id}, Data: []byte(password)})
	e.made(err, e.api.SecretRemove, id)
	config, err := e.api.ConfigCreate(t.Context(), swarm.ConfigSpec{Annotations: swarm.Annotations{Name: id}, Data: []byte("root: ${HOME}\n  password: " + password + "\n")})
	e.made(err, e.api.ConfigRemove, id)
	file := swarm.SecretReferenceFileTarget{Name: "site", UID: "0", GID: "0", Mode: 0o444}
	service := func(name string, replicas uint64, task swarm.TaskSpec) {
		task.ContainerSpec.Image, task.ContainerSpec.Labels = e.image, map[string]string{"app": id}
		_, err := e.api.ServiceCreate(t.Context(), swarm.ServiceSpec{
			Annotations:  swarm.Annotations{Name: id + "_" + name, Labels: map[string]string{"com.docker.stack.namespace": id}},
			TaskTemplate: task, Mode: swarm.ServiceMode{Replicated: &swarm.ReplicatedService{Replicas: &replicas}},
		}, swarm.ServiceCreateOptions{})
		e.made(err, e.api.ServiceRemove, id+"_"+name)
	}
	service("web", 1, swarm.TaskSpec{ContainerSpec: &swarm.ContainerSpec{Env: []string{"API_KEY=" + password}}})
	service("idle", 0, swarm.TaskSpec{Networks: []swarm.NetworkAttachmentConfig{{Target: id}}, ContainerSpec: &swarm.ContainerSpec{
		Env:     []string{"PEER=http://a:" + password + "@{{.Node.Hostname}}"},
		Mounts:  []mount.Mount{{Type: mount.TypeVolume, Source: id + "-elsewhere", Target: "/data"}},
		Secrets: []*swarm.SecretReference{{SecretID: secret.ID, SecretName: id, File: &file}},
		Configs: []*swarm.ConfigReference{{ConfigID: config.ID, ConfigName: id, File: (*swarm.ConfigReferenceFileTarget)(&file)}},
	}})
	engine := readOnly(t, "DOCKER_HOST", clitest.DockerHost(t))

	got := engine.adopt(0, "--from", "swarm", "--namespace", id)
	clitest.ExpectMentions(t, got.config, "name = workload_docker_secret."+id+".name", "name = workload_docker_config."+id+".name", `source = "`+id+`-elsewhere"`)
	engine.expectImports(got, "workload_docker_service."+id+"_web", "workload_docker_service."+id+"_idle",
		"workload_docker_network."+id, "workload_docker_secret."+id, "workload_docker_config."+id)
	engine.expectQuery(fmt.Sprintf("namespace = %q", id)+withCredentials, map[string]int{"workload_docker_service": 2})

	e.awaitContainer(id + "_web")
	clitest.ExpectMentions(t, engine.workload(1, "adopt", "--from", "docker", "--label", "app="+id).notes, "found nothing")
}

func (e labEngine) awaitContainer(prefix string) {
	clitest.Eventually(e.t, func() error {
		all, err := e.api.ContainerList(e.t.Context(), container.ListOptions{})
		for _, each := range all {
			if len(each.Names) > 0 && strings.HasPrefix(each.Names[0], "/"+prefix) {
				return nil
			}
		}
		return fmt.Errorf("no container of %s runs (%w)", prefix, err)
	})
}

func BenchmarkAdopt200Containers(b *testing.B) {
	const containers = 200
	e, id := newLabEngine(b), clitest.UniqueName("adopt")
	e.network(id, "bridge")
	for i := range containers {
		e.container(fmt.Sprint(id, "-", i), container.Config{Env: []string{"MODE=prod", "TOKEN=" + password}}, container.HostConfig{NetworkMode: container.NetworkMode(id)})
	}
	b.Setenv("DOCKER_HOST", clitest.DockerHost(b))
	for b.Loop() {
		source, err := adopt.Connect("docker")
		clitest.Must(b, err)
		result, err := source.Adopt(b.Context(), core.Filter{Names: []string{id + "-*"}})
		clitest.Must(b, err)
		if got := strings.Count(string(result.File.Bytes()), `resource "workload_docker_container"`); got != containers {
			b.Fatalf("adopted %d containers: %v", got, result.LeftOut)
		}
		clitest.Must(b, source.Close())
	}
}
