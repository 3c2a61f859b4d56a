package docker_test

import (
	"context"
	"strings"
	"testing"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

const nanoCPUs = 1e9

// engineHarness is what the harnesses for containers and for services share.
type engineHarness struct {
	client         *client.Client
	host, registry string
}

func newEngineHarness(t *testing.T) engineHarness {
	t.Helper()
	host, registry := clitest.DockerHost(t), clitest.Registry(t)
	engine, err := client.NewClientWithOpts(client.WithHost(host), client.WithAPIVersionNegotiation())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	return engineHarness{engine, host, registry}
}

func (h engineHarness) traits(resourceType string) conformance.Traits {
	return conformance.Traits{
		ResourceType: resourceType, Registry: h.registry, ChecksInsideImage: true,
		Connection: conformance.Connection{Address: h.host, Block: "docker", Attribute: "host", Variable: "DOCKER_HOST", Scheme: "tcp"},
	}
}

// A namespace is only a prefix, so there is nothing to create or delete.
func (engineHarness) CreateNamespace(context.Context, string) error { return nil }
func (engineHarness) DeleteNamespace(context.Context, string) error { return nil }

func engineName(id conformance.ID) string { return strings.TrimPrefix(id.Namespace+"_"+id.Name, "_") }

func unlessNotFound(err error) error {
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

func envMap(entries []string) map[string]string {
	env := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// envWith returns the entries with the variables set.
func envWith(entries []string, variables map[string]string) (merged []string) {
	for name, value := range envMap(entries) {
		if _, replaced := variables[name]; !replaced {
			merged = append(merged, name+"="+value)
		}
	}
	for name, value := range variables {
		merged = append(merged, name+"="+value)
	}
	return merged
}

func heldHealth(config *container.HealthConfig) conformance.Health {
	if config == nil {
		return conformance.Health{}
	}
	return conformance.Health{
		Probe:    strings.Join(config.Test, " "),
		Interval: config.Interval, Timeout: config.Timeout, StartPeriod: config.StartPeriod, Retries: config.Retries,
	}
}
