package core

import (
	"cmp"
	"fmt"
	"strings"
)

// ExitReason words an instance's exit alike for every backend.
func ExitReason(code int, outOfMemory bool) string {
	if outOfMemory {
		return fmt.Sprintf("it ran out of memory and was killed (exit code %d); raise resources.memory", code)
	}
	return fmt.Sprintf("it exited with code %d", code)
}

// StartFailure words an instance that never ran.
func StartFailure(cause string) string { return "it could not be started: " + cause }

// CheckFailure words the failure of one of a workload's checks.
func CheckFailure(checks []HealthCheck, output string) string {
	probes := make([]string, len(checks))
	for i, check := range checks {
		probes[i] = check.Probe()
	}
	return fmt.Sprintf("its health check (%s) failed: %s\n\nIf it only starts slowly, raise health.start_period",
		cmp.Or(strings.Join(probes, ", or "), "set outside this configuration"), output)
}
