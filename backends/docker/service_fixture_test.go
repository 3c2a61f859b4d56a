package docker_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

// swarmObject makes a network, secret or config whose name starts with the fixture's.
func (f *fixture) swarmObject(kind, suffix string) string {
	f.t.Helper()
	name := f.name + suffix
	if kind == "network" {
		f.docker(kind, "create", "--driver", "overlay", name)
	} else {
		f.WriteFile(name, "data of "+suffix)
		f.docker(kind, "create", name, f.Path(name))
	}
	f.t.Cleanup(f.removeSwarmLeftovers(f.name))
	return name
}

// removeSwarmLeftovers returns a cleanup for all services, and what they use, whose names start with prefix.
func (f *fixture) removeSwarmLeftovers(prefix string) func() {
	return func() {
		ctx, engine := context.Background(), f.engine.client
		for _, kind := range []struct {
			name   string
			remove func(context.Context, string) error
		}{
			{"service", engine.ServiceRemove}, {"secret", engine.SecretRemove}, {"config", engine.ConfigRemove}, {"network", engine.NetworkRemove},
			{"volume", func(ctx context.Context, name string) error { return engine.VolumeRemove(ctx, name, false) }},
		} {
			for name := range strings.FieldsSeq(f.docker(kind.name, "ls", "--quiet", "--filter", "name="+prefix)) {
				// A network or volume is in use until the last task has gone.
				clitest.Eventually(f.t, func() error { return unlessNotFound(kind.remove(ctx, name)) })
			}
		}
	}
}

func (f *fixture) service() swarm.Service {
	f.t.Helper()
	service, err := serviceHarness{f.engine}.service(f.t.Context(), conformance.ID{Name: f.name})
	if err != nil {
		f.t.Fatal(err)
	}
	return service
}

// tasksIn returns the service's tasks that are in a state, by slot.
func (f *fixture) tasksIn(state swarm.TaskState) []swarm.Task {
	f.t.Helper()
	tasks, err := f.engine.client.TaskList(f.t.Context(), swarm.TaskListOptions{Filters: filters.NewArgs(filters.Arg("service", f.service().ID))})
	if err != nil {
		f.t.Fatal(err)
	}
	slices.SortFunc(tasks, func(a, b swarm.Task) int { return a.Slot - b.Slot })
	return slices.DeleteFunc(tasks, func(task swarm.Task) bool { return task.Status.State != state })
}

// awaitTasks returns the IDs of the tasks in a state, once there are that many.
func (f *fixture) awaitTasks(state swarm.TaskState, count int) string {
	f.t.Helper()
	var ids []string
	clitest.Eventually(f.t, func() error {
		ids = nil
		for _, task := range f.tasksIn(state) {
			ids = append(ids, task.ID)
		}
		if len(ids) != count {
			return fmt.Errorf("%d tasks are %s, want %d", len(ids), state, count)
		}
		return nil
	})
	return strings.Join(ids, " ")
}

// inTasks runs a script in each running task, and joins what they print with "|".
func (f *fixture) inTasks(script string) string {
	f.t.Helper()
	var outputs []string
	for _, task := range f.tasksIn(swarm.TaskStateRunning) {
		outputs = append(outputs, f.docker("exec", task.Status.ContainerStatus.ContainerID, "sh", "-c", script))
	}
	return strings.Join(outputs, "|")
}

// fileObjects lists the names of the configs or secrets that start with the service's.
func (f *fixture) fileObjects(kind string) []string {
	f.t.Helper()
	return strings.Fields(f.docker(kind, "ls", "--format", "{{.Name}}", "--filter", "name="+f.name))
}

func (f *fixture) expectFileObjects(when string, configs, secrets int) {
	f.t.Helper()
	f.expect("configs and secrets "+when, fmt.Sprint(len(f.fileObjects("config")), len(f.fileObjects("secret"))), fmt.Sprint(configs, secrets))
}

// quickRollout spares a test the waits that it is not about.
const quickRollout = "rollout { min_healthy_time = \"0s\" }\nstop { timeout = \"0s\" }"
