package nomad_test

import (
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

var spareAgent sync.Mutex

// Secluded implements conformance.Secluder. While two allocations have one port, the scheduler passes over their node.
// It then plans canaries for another job's update in place, never places them, and never ends that deployment.
func (h harness) Secluded(t testing.TB) conformance.Harness {
	client, err := api.NewClient(&api.Config{Address: clitest.SpareNomadAddress(t)})
	clitest.Must(t, err)
	spareAgent.Lock()
	t.Cleanup(func() { client.Close(); spareAgent.Unlock() })
	h.client = client
	return h
}

func TestConformance(t *testing.T) {
	t.Parallel()
	conformance.Run(t, newHarness(t))
}
