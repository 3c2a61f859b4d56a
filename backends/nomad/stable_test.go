package nomad_test

import (
	"errors"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
)

// Nomad ends a deployment a second after its last allocation is healthy, which is too soon for the CLI.
func TestAWriteWaitsForADeploymentThatIsAboutToSucceed(t *testing.T) {
	for name, write := range map[string]func(*testing.T, *nomad.Jobs, core.Workload) error{
		"update": func(t *testing.T, jobs *nomad.Jobs, w core.Workload) error {
			w.Labels = map[string]string{"changed": "yes"}
			_, err := jobs.Update(t.Context(), w, core.Changes{{Field: core.FieldLabels}})
			return err
		},
		"delete": func(t *testing.T, jobs *nomad.Jobs, w core.Workload) error { return jobs.Delete(t.Context(), w) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newJobspecFixture(t, "finishing-%s")
			jobs, err := nomad.Connect(nomad.Config{Address: clitest.NomadAddress(t)})
			f.must(err)
			f.run(api.JobSubmission{Source: f.spell(service("", ""))})
			live, err := jobs.Read(t.Context(), core.ID{Name: f.id.Name, Namespace: api.DefaultNamespace})
			f.must(err)
			var first *api.Deployment
			clitest.Eventually(t, func() error {
				if first, _, err = f.client.Jobs().LatestDeployment(f.id.Name, nil); first == nil || first.TaskGroups["g"].HealthyAllocs == 0 {
					return errors.Join(errors.New("no allocation is healthy"), err)
				}
				return nil
			})
			f.must(write(t, jobs, live.Workload))
			first, _, err = f.client.Deployments().Info(first.ID, nil)
			f.must(err)
			wantSame(t, "the first deployment", first.Status, api.DeploymentStatusSuccessful)
			wantSame(t, "the write is in force", *f.job().Version > 0, true)
		})
	}
}
