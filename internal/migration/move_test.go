package migration_test

import (
	"net/http"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// Together the tours take each of the twelve directions once.
func TestAWorkloadMovesInEveryDirectionWithoutAGap(t *testing.T) {
	t.Parallel()
	for cli, tour := range map[clitest.CLI][]kind{
		clitest.Terraform: {onMarathon, onNomad, onSwarm, onMarathon, onDocker, onNomad, onMarathon},
		clitest.OpenTofu:  {onMarathon, onSwarm, onNomad, onDocker, onSwarm, onDocker, onMarathon},
	} {
		t.Run(string(cli), func(t *testing.T) {
			m := newMover(t, cli)
			w := web{more: `
  wait                  = false
  secret_env            = { STORED = "stored-secret" }
  secret_env_wo         = { PASSED = "passed-secret" }
  secret_env_wo_version = "1"`}
			m.start(web{more: strings.Replace(w.more, "false", "true", 1)}, tour[0])
			_, _, err := m.callMarathon(http.MethodPut, m.name, `{"instances": 2}`)
			m.must(err)
			clitest.Eventually(t, func() error { return m.checkHealthy(onMarathon) })

			replicas := 2
			for i, to := range tour[1:] {
				from := tour[i]
				t.Logf("%s to %s", from, to)
				verdict := m.watchHandover(m.State(from.address()).Endpoints["http"], to)
				m.write(w, from, to)
				m.expectMentions(m.Apply(), "will be updated in-place", string(from)+":"+m.name, "waits until it is healthy", "0 added, 1 changed, 0 destroyed")
				m.must(verdict())
				m.expectArrived(to)
				if to == onDocker {
					replicas = 1
				}
				if now := m.held(to); now.Replicas != replicas || now.Env["STORED"] != "stored-secret" || now.Env["PASSED"] != "passed-secret" {
					t.Fatalf("the %s is %+v, want %d replicas and both secrets", to, now, replicas)
				}
			}
			if strings.Contains(m.Transcript(), "-secret") {
				t.Error("the CLI showed a secret")
			}
		})
	}
}

func TestAMoveCanRenameAndTakeUnknownValues(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	m.start(web{}, onDocker)
	m.WriteFile("later.tf", `resource "terraform_data" "later" { input = { group = "shop/eu", count = 3 } }`)
	m.write(web{name: "renamed", more: "namespace = terraform_data.later.output.group\nreplicas = terraform_data.later.output.count"}, onDocker, onMarathon)
	plan := m.Plan()
	if change := plan.Change(onMarathon.address()); !change.Actions.Update() || change.Known("endpoints") || change.Known("revision") {
		t.Errorf("want an update to new instances:\n%s", plan.Text)
	}
	plan.Apply()
	m.expectOnly()
	if app, id := m.heldAs(onMarathon, "shop/eu/renamed"), m.State(onMarathon.address()).ID; app == nil || app.Replicas != 3 || id != "renamed@shop/eu" {
		t.Errorf("the app is %+v, with the ID %s", app, id)
	}
	m.ExpectEmptyPlan()
}

func TestASourceThatIsKeptOnDestroyRunsOn(t *testing.T) {
	m := newMover(t, clitest.OpenTofu)
	source := m.start(web{more: "keep_on_destroy = true"}, onMarathon)
	m.write(web{}, onMarathon, onDocker)
	m.expectMentions(m.Apply(), "keep_on_destroy leaves running")
	m.expectOnly(onMarathon, onDocker)
	m.Destroy()
	m.expectOnly(onMarathon)
	m.expectUntouched(onMarathon, source)
}

func TestASourceThatHasVanishedIsNotNeeded(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	m.start(web{}, onDocker)
	m.must(m.remove(onDocker, m.name))
	m.write(web{}, onDocker, onMarathon)
	m.expectMentions(m.Apply(), "was not found")
	m.expectArrived(onMarathon)
}
