package migration_test

import (
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestTheMoveExamplesRun(t *testing.T) {
	t.Parallel()
	for example, source := range map[string]kind{"marathon-to-nomad": onMarathon, "swarm-to-nomad": onSwarm, "container-to-nomad": onDocker} {
		t.Run(example, func(t *testing.T) {
			m := newMover(t, clitest.Terraform)
			m.Setenv("TF_VAR_name", m.name)
			m.Setenv("TF_VAR_image", clitest.Registry(t)+"/lab/web:1")
			m.applyExample(example, "before")
			m.expectOnly(source)
			m.applyExample(example, "after")
			m.expectArrived(onNomad)
			if job := m.held(onNomad); job.Replicas != 2 || job.Env["MODE"] != "prod" {
				t.Errorf("the job is %+v", job)
			}
		})
	}
}

func (m *mover) applyExample(example, stage string) {
	for _, name := range []string{"main.tf", "variables.tf", "versions.tf"} {
		text, err := os.ReadFile(filepath.Join("../../examples/migration", example, stage, name))
		m.must(err)
		m.WriteFile(name, string(text))
	}
	m.Apply()
}
