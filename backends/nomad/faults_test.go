package nomad_test

import (
	"testing"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/faults"
)

const registers = "^PUT /v1/jobs$"

func TestFaults(t *testing.T) {
	t.Parallel()
	conformance.RunFaults(t, newHarness(t), conformance.FaultTraits{
		Claims: "^(PUT|DELETE) ", RunsJob: registers, RerunsJob: registers,
		Usual: map[string]map[faults.Fault]string{
			"Create":  {faults.KillAfter: registers},
			"Destroy": {faults.KillAfter: "^DELETE"},
		},
	})
}
