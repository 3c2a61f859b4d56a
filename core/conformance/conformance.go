// Package conformance holds every backend to the ten rules, through the real
// CLI and provider binary. A backend's tests implement [Harness] and call [Run],
// and their TestMain calls [clitest.Main].
package conformance

import (
	"slices"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// The credentials that a backend must accept, if it takes any. Secret is a password or a token, and Nomad wants that to be a UUID.
const (
	Username = "deployer"
	Secret   = "5ec2e7ed-0000-4000-8000-c0ffeec0ffee"
)

// MissingPath is the path that cases use for a health check that fails.
const MissingPath = "/missing"

type testCase struct {
	name string
	run  func(*fixture)
	// omit is true where the situation cannot arise on the backend.
	omit bool
	// handsOverPort is true where an update may keep a fixed host port: see [Secluder].
	handsOverPort bool
	// cli defaults to Terraform.
	cli clitest.CLI
}

// Run runs every case that applies to the backend, in parallel.
func Run(t *testing.T, harness Harness) {
	traits := harness.Traits()
	for _, rule := range []struct {
		name  string
		cases []testCase
	}{
		{"Lifecycle", lifecycleCases()},
		{"BadInput", badInputCases()},
		{"Rule1", secondPlanCases()},
		{"Rule2", spellingCases()},
		{"Rule3", slices.Concat(changeCases(), driftCases(traits))},
		{"Rule4", unknownCases()},
		{"Rule5", failureCases(traits)},
		{"Rule6", restoreCases()},
		{"Rule7", ownershipCases()},
		{"Rule8", importCases()},
		{"Rule9", secretCases(traits)},
		{"Rule10", textCases()},
		{"Model", modelCases(t)},
	} {
		for _, c := range rule.cases {
			if c.omit {
				continue
			}
			t.Run(rule.name+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				harness := harness
				if secluder, ok := harness.(Secluder); ok && c.handsOverPort {
					harness = secluder.Secluded(t)
				}
				c.run(newFixture(t, harness, c.cli))
			})
		}
	}
}
