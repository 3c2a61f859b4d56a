// Package clitest drives the real Terraform or OpenTofu CLI, and through it the
// real provider binary. A package that uses it calls [Main] from its TestMain.
package clitest

import (
	"os"
	"testing"
	"time"
)

// CLI is the name of a program that runs configurations.
type CLI string

// The CLIs that the provider supports.
const (
	Terraform CLI = "terraform"
	OpenTofu  CLI = "tofu"
)

func (c CLI) path(t testing.TB) string {
	t.Helper()
	return fromLab(t, map[CLI]string{Terraform: "LAB_TERRAFORM", OpenTofu: "LAB_TOFU"}[c])
}

// DockerHost returns the address of the lab's engine, which is a Swarm manager.
func DockerHost(t testing.TB) string { t.Helper(); return fromLab(t, "LAB_DOCKER_HOST") }

// NomadAddress returns the URL of the lab's Nomad agent.
func NomadAddress(t testing.TB) string { t.Helper(); return fromLab(t, "LAB_NOMAD_ADDR") }

// SpareNomadAddress returns the URL of the lab's second agent, for a test that would disturb the others on the first.
func SpareNomadAddress(t testing.TB) string { t.Helper(); return fromLab(t, "LAB_NOMAD_SPARE_ADDR") }

// Registry returns the host and port of the lab's image registry.
func Registry(t testing.TB) string { t.Helper(); return fromLab(t, "LAB_REGISTRY") }

// fromLab has no fallback, so that a test never reaches a developer's own engine or cluster.
func fromLab(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not set, and CI must run every test", variable)
	} else if value == "" {
		t.Skipf("%s is not set; `make test` runs this test in the lab", variable)
	}
	return value
}

// Eventually polls check until it returns nil, and otherwise fails the test with its last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	const patience = 90 * time.Second
	start := time.Now()
	for err := check(); err != nil; err = check() {
		if time.Since(start) > patience {
			t.Fatalf("after %s: %v", patience, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// AwaitNomadLogs is a shell command for a task that has printed something and is about to exit. Nomad stops
// collecting when a container ends, and on a busy machine it may not have begun. Elsewhere it does nothing.
const AwaitNomadLogs = "while [ -d /alloc/logs ] && ! grep -qs . /alloc/logs/*.stdout.0; do sleep 0.1; done"
