package marathon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core/conformance"
)

const (
	mebibyte = 1 << 20
	// registry is never contacted, as the simulator pulls nothing.
	registry = "registry.invalid"
)

var (
	labImage    = regexp.MustCompile(`/lab/(web(:[12]|:latest)?|data:[12]|bare:1)$`)
	exitCommand = regexp.MustCompile(`\bexit (\d+)$`)
)

// asOnARealEngine gives a task the fate that its container would have in the lab.
func asOnARealEngine(launch simulator.Launch) (outcome simulator.Outcome) {
	if !labImage.MatchString(launch.Image) {
		outcome.LaunchError = "Failed to launch container: Failed to run 'docker pull " + launch.Image + "': manifest unknown"
	}
	if exit := exitCommand.FindStringSubmatch(launch.Cmd); exit != nil {
		outcome.ExitCode, _ = strconv.Atoi(exit[1])
	}
	outcome.Unhealthy = slices.Contains(launch.HealthPaths, conformance.MissingPath)
	return outcome
}

// harness speaks plain JSON, as Go's Marathon client predates the port mappings of 1.5.
type harness struct {
	simulator *simulator.Server
	server    *httptest.Server
}

func newHarness(t *testing.T) harness {
	marathon := simulator.New(simulator.Options{Username: conformance.Username, Password: conformance.Secret, Outcome: asOnARealEngine})
	server := httptest.NewServer(marathon)
	t.Cleanup(func() { server.Close(); marathon.Close() })
	return harness{marathon, server}
}

func (h harness) Traits() conformance.Traits {
	return conformance.Traits{
		ResourceType: "workload_marathon_app", Registry: registry,
		Connection: conformance.Connection{
			Address: h.server.URL, Block: "marathon", Attribute: "url", Variable: "MARATHON_URL", Scheme: "http",
			Credentials: map[string]string{"username": conformance.Username, "password": conformance.Secret},
		},
		Lacks:          []string{"port.host_ip", "port.mode", "resources.cpus_reserved", "resources.memory_reserved", "restart.attempts", "restart.window"},
		Unstored:       []string{"rollout.min_healthy_time", "rollout.rollback"},
		NoRoom:         "memory",
		StopsByScaling: true, OrderedPorts: true, RolloutIsAShare: true, AlwaysRestarts: true, Simulated: true,
	}
}

type object = map[string]any

var errNoApp = errors.New("no such app")

func appPath(id conformance.ID) string { return path.Join("/", id.Namespace, id.Name) }

// call forces its writes, as an operator would while a deployment holds the lock.
func (h harness) call(ctx context.Context, method string, id conformance.ID, content object) ([]byte, error) {
	text, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, h.server.URL+"/v2/apps"+appPath(id)+"?force=true", bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth(conformance.Username, conformance.Secret)
	response, err := h.server.Client().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode == http.StatusNotFound:
		return nil, errNoApp
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, fmt.Errorf("%s %s: %s: %s", method, appPath(id), response.Status, reply)
	}
	return reply, err
}

// put changes the given fields, and creates the app if need be.
func (h harness) put(ctx context.Context, id conformance.ID, fields object) error {
	_, err := h.call(ctx, http.MethodPut, id, fields)
	return err
}

func (h harness) Inspect(ctx context.Context, id conformance.ID) (*conformance.Held, error) {
	text, err := h.call(ctx, http.MethodGet, id, nil)
	if errors.Is(err, errNoApp) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var reply struct{ App storedApp }
	if err := json.Unmarshal(text, &reply); err != nil {
		return nil, err
	}
	held := reply.App.held()
	held.Version = fmt.Sprint(h.simulator.Writes(appPath(id)))
	return held, nil
}

// A group comes into being with its first app, and the simulator ends with the test.
func (harness) CreateNamespace(context.Context, string) error { return nil }
func (harness) DeleteNamespace(context.Context, string) error { return nil }

func (h harness) Create(ctx context.Context, name string, foreign conformance.Foreign) error {
	return h.put(ctx, conformance.ID{Name: name}, object{
		"executor": foreign.Unmodelled, "env": foreign.Env, "networks": []object{{"mode": "container/bridge"}},
		"container": object{
			"type":         "DOCKER",
			"docker":       object{"image": foreign.Image},
			"portMappings": []object{{"containerPort": 80, "hostPort": 0}},
		},
	})
}

func (h harness) Edit(ctx context.Context, id conformance.ID, edit conformance.Edit) error {
	held, err := h.Inspect(ctx, id)
	if err != nil {
		return err
	}
	env, labels := conformance.Merged(held.Env, edit.Env), conformance.Merged(held.Labels, edit.Labels)
	return h.put(ctx, id, object{"env": env, "labels": labels, "mem": edit.Memory / mebibyte})
}

func (h harness) Scale(ctx context.Context, id conformance.ID, replicas int) error {
	return h.put(ctx, id, object{"instances": replicas})
}

func (h harness) Stop(ctx context.Context, id conformance.ID) error { return h.Scale(ctx, id, 0) }

func (h harness) Delete(ctx context.Context, id conformance.ID) error {
	if _, err := h.call(ctx, http.MethodDelete, id, nil); !errors.Is(err, errNoApp) {
		return err
	}
	return nil
}
