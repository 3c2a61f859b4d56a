package marathon_test

import (
	"testing"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestConformance(t *testing.T) {
	t.Parallel()
	conformance.Run(t, newHarness(t))
}
