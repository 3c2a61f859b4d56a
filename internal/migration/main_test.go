// Package migration_test moves workloads between kinds, through the real CLIs.
package migration_test

import (
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }
