package migration_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/swarm"
	docker "github.com/docker/docker/client"
	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/internal/clitest"
)

// kind is a workload resource's type.
type kind string

const (
	onDocker   kind = "workload_docker_container"
	onSwarm    kind = "workload_docker_service"
	onNomad    kind = "workload_nomad_job"
	onMarathon kind = "workload_marathon_app"
)

var allKinds = []kind{onDocker, onSwarm, onNomad, onMarathon}

func (k kind) address() string { return string(k) + ".web" }

// orchestrators reaches the four backends through their own APIs.
type orchestrators struct {
	docker   *docker.Client
	nomad    *api.Client
	marathon *httptest.Server
	// refuseDeletes makes Marathon deny them.
	refuseDeletes atomic.Bool
}

func connect(t *testing.T) *orchestrators {
	engine, dockerErr := docker.NewClientWithOpts(docker.WithHost(clitest.DockerHost(t)), docker.WithAPIVersionNegotiation())
	nomad, nomadErr := api.NewClient(&api.Config{Address: clitest.NomadAddress(t)})
	if err := errors.Join(dockerErr, nomadErr); err != nil {
		t.Fatal(err)
	}
	o := &orchestrators{docker: engine, nomad: nomad}
	marathon := simulator.New(simulator.Options{Outcome: func(launch simulator.Launch) simulator.Outcome {
		return simulator.Outcome{Unhealthy: slices.Contains(launch.HealthPaths, missingPath)}
	}})
	o.marathon = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete && o.refuseDeletes.Load() {
			http.Error(w, `{"message": "not now"}`, http.StatusForbidden)
			return
		}
		marathon.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { o.marathon.Close(); marathon.Close(); nomad.Close(); engine.Close() })
	return o
}

// held is a workload as its backend has it.
type held struct {
	// Version changes when it is written to, or made anew.
	Version  string
	Replicas int
	Env      map[string]string
	// Healthy is set once every instance has passed its check.
	Healthy bool
}

// inspect returns nil for a workload that is not there. On Docker, name includes the namespace.
func (o *orchestrators) inspect(k kind, name string) (*held, error) {
	return map[kind]func(string) (*held, error){onDocker: o.container, onSwarm: o.service, onNomad: o.job, onMarathon: o.app}[k](name)
}

func envOf(assignments []string) map[string]string {
	env := map[string]string{}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	return env
}

func unlessMissing(err error) error {
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

func (o *orchestrators) container(name string) (*held, error) {
	c, err := o.docker.ContainerInspect(context.Background(), name)
	if err != nil {
		return nil, unlessMissing(err)
	}
	found := &held{Version: c.ID + c.State.StartedAt, Env: envOf(c.Config.Env), Healthy: c.State.Health != nil && c.State.Health.Status == container.Healthy}
	if c.State.Running {
		found.Replicas = 1
	}
	return found, nil
}

func (o *orchestrators) service(name string) (*held, error) {
	s, _, err := o.docker.ServiceInspectWithRaw(context.Background(), name, swarm.ServiceInspectOptions{})
	if err != nil {
		return nil, unlessMissing(err)
	}
	found := &held{Version: fmt.Sprint(s.ID, s.Spec.TaskTemplate.ForceUpdate), Replicas: int(*s.Spec.Mode.Replicated.Replicas), Env: envOf(s.Spec.TaskTemplate.ContainerSpec.Env)}
	tasks, err := o.docker.TaskList(context.Background(), swarm.TaskListOptions{})
	// A task with a check runs only once it has passed.
	tasks = slices.DeleteFunc(tasks, func(task swarm.Task) bool {
		return task.ServiceID != s.ID || task.Status.State != swarm.TaskStateRunning
	})
	found.Healthy = len(tasks) == found.Replicas
	return found, err
}

func (o *orchestrators) job(name string) (*held, error) {
	job, _, err := o.nomad.Jobs().Info(name, nil)
	if refusal, ok := errors.AsType[api.UnexpectedResponseError](err); ok && refusal.StatusCode() == http.StatusNotFound || err == nil && *job.Stop {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	group := job.TaskGroups[0]
	deployment, _, err := o.nomad.Jobs().LatestDeployment(name, nil)
	healthy := deployment != nil && deployment.JobCreateIndex == *job.CreateIndex && deployment.Status == api.DeploymentStatusSuccessful
	return &held{fmt.Sprint(*job.JobModifyIndex), *group.Count, group.Tasks[0].Env, healthy}, err
}

func (o *orchestrators) callMarathon(method, name, content string) (status int, reply []byte, err error) {
	request, err := http.NewRequest(method, o.marathon.URL+"/v2/apps/"+name+"?force=true", strings.NewReader(content))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := o.marathon.Client().Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices && response.StatusCode != http.StatusNotFound {
		err = fmt.Errorf("%s %s: %s: %s", method, name, response.Status, reply)
	}
	return response.StatusCode, reply, err
}

func (o *orchestrators) app(name string) (*held, error) {
	status, text, err := o.callMarathon(http.MethodGet, name, "")
	if err != nil || status == http.StatusNotFound {
		return nil, err
	}
	var reply struct {
		App struct {
			Version                 string
			Instances, TasksHealthy int
			Env                     map[string]string
		}
	}
	err = json.Unmarshal(text, &reply)
	return &held{reply.App.Version, reply.App.Instances, reply.App.Env, reply.App.TasksHealthy == reply.App.Instances}, err
}

// remove deletes a workload behind Terraform's back, if it is there.
func (o *orchestrators) remove(k kind, name string) (err error) {
	switch k {
	case onDocker:
		err = o.docker.ContainerRemove(context.Background(), name, container.RemoveOptions{Force: true, RemoveVolumes: true})
	case onSwarm:
		err = o.docker.ServiceRemove(context.Background(), name)
	case onNomad:
		_, _, err = o.nomad.Jobs().Deregister(name, true, nil)
	case onMarathon:
		_, _, err = o.callMarathon(http.MethodDelete, name, "")
	}
	return unlessMissing(err)
}
