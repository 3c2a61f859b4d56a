package docker_test

import (
	"testing"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestContainerConformance(t *testing.T) {
	t.Parallel()
	conformance.Run(t, containerHarness{newEngineHarness(t)})
}

func TestServiceConformance(t *testing.T) {
	t.Parallel()
	conformance.Run(t, serviceHarness{newEngineHarness(t)})
}
