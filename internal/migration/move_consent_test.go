package migration_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestDataMovesOnlyOnConsent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		from, to kind
		source   web
	}{
		"a mount":           {onMarathon, onDocker, web{more: "mount {\nsource = \"/srv/data\"\ntarget = \"/data\"\n}"}},
		"an image's volume": {onDocker, onMarathon, web{image: "data:1", more: "docker { remove_volumes = true }"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMover(t, clitest.Terraform)
			m.start(c.source, c.from)
			m.write(web{}, c.from, c.to)
			m.expectMentions(m.RunFails("plan"), "copies no data", "move { without_data = true }")
			m.write(web{more: "move { without_data = true }"}, c.from, c.to)
			m.Apply()
			m.expectArrived(c.to)
		})
	}
}

func TestAJobMovesOnlyOnConsent(t *testing.T) {
	m := newMover(t, clitest.OpenTofu)
	job := func(k kind, more string) string {
		return fmt.Sprintf("resource %q \"web\" {\nname = %q\nimage = \"%s/lab/web:1\"\nmode = \"job\"\ncommand = [\"true\"]\n%s\n}\n", k, m.name, clitest.Registry(t), more)
	}
	m.Write(job(onDocker, ""))
	m.Apply()
	m.Write(job(onNomad, "") + movedBlock(onDocker, onNomad))
	m.expectMentions(m.RunFails("plan"), "move { rerun_job = true }")
	m.Write(job(onNomad, "move { rerun_job = true }") + movedBlock(onDocker, onNomad))
	m.Apply()
	m.expectOnly(onNomad)
	summary, _, err := m.nomad.Jobs().Summary(m.name, nil)
	m.must(err)
	if runs := summary.Summary[m.name].Complete; runs != 1 {
		t.Errorf("the job has completed %d times on Nomad: %+v", runs, summary.Summary)
	}
	m.ExpectEmptyPlan()
}

func TestAHostPortThatBothWantNeverStopsTheSource(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	port := m.reservePort()
	source := m.start(web{hostPort: port}, onMarathon)
	m.write(web{hostPort: port}, onMarathon, onDocker)
	m.expectMentions(m.RunFails("plan"), "holds the host port "+port, "move { same_host_ports = true }")

	// The consent is for different hosts, which these are not.
	m.write(web{hostPort: port, more: "move { same_host_ports = true }"}, onMarathon, onDocker)
	m.expectMentions(m.ApplyFails(), "It holds the host port "+port)
	m.expectUntouched(onMarathon, source)
	m.must(m.answersAt([]string{"127.0.0.1:" + port}))

	// The way out that the refusal names.
	for _, hostPort := range []string{"", port} {
		m.write(web{hostPort: hostPort}, onMarathon, onDocker)
		m.Apply()
	}
	m.expectOnly(onDocker)
	m.must(m.answersAt([]string{"127.0.0.1:" + port}))
}

func TestAHostPortInMarathonsOwnBlockClashesToo(t *testing.T) {
	m := newMover(t, clitest.OpenTofu)
	port := m.reservePort()
	m.start(web{more: "marathon {\nport { host = " + port + " }\n}"}, onMarathon)
	m.write(web{hostPort: port}, onMarathon, onDocker)
	m.expectMentions(m.RunFails("plan"), "holds the host port "+port)
}

func TestSecretsFromBeforeAnImportAreNotDropped(t *testing.T) {
	m := newMover(t, clitest.Terraform)
	secret := web{more: `secret_env = { TOKEN = "stored-secret" }`}
	m.start(secret, onMarathon)
	m.Run("state", "rm", onMarathon.address())
	m.Run("import", onMarathon.address(), m.name)
	m.write(web{}, onMarathon, onDocker)
	m.expectMentions(m.RunFails("plan"), "secret variables from before its import")
	m.write(secret, onMarathon, onDocker)
	m.expectMentions(m.Run("plan"), "1 to change")
}

func TestAPersistentVolumeNeedsItsOwnConsent(t *testing.T) {
	m := newMover(t, clitest.OpenTofu)
	m.start(web{more: `
  mount {
    type   = "persistent"
    source = "data"
    target = "/data"
  }
  marathon {
    persistent_volume {
      name = "data"
      size = "10MiB"
    }
  }`}, onMarathon)
	m.write(web{more: "move { without_data = true }"}, onMarathon, onDocker)
	m.expectMentions(m.RunFails("plan"), "would erase its data", "marathon.allow_volume_loss = true")
}

func TestAStoppedSourceGivesUpItsHostPort(t *testing.T) {
	m := newMover(t, clitest.OpenTofu)
	port := m.reservePort()
	m.start(web{hostPort: port}, onMarathon)
	m.write(web{hostPort: port, more: "move { same_host_ports = true }"}, onMarathon, onDocker)
	m.ApplyFails()
	_, _, err := m.callMarathon(http.MethodPut, m.name, `{"instances": 0}`)
	m.must(err)
	clitest.Eventually(t, func() error {
		if m.answersAt([]string{"127.0.0.1:" + port}) == nil {
			return errors.New("the source still answers")
		}
		return nil
	})
	m.write(web{hostPort: port}, onMarathon, onDocker)
	m.Apply()
	m.expectArrived(onDocker)
}

func TestATakeoverIsAppliedBeforeAMove(t *testing.T) {
	t.Parallel()
	const body = "\"web\" {\nname = \"${var.name}-web\"\nimage = \"${var.registry}/lab/web:1\"\n}\n"
	f := fromKreuzwerker(t, clitest.Terraform, "4.2.0", `resource "docker_container" `+body)
	f.Write(`resource "workload_docker_service" ` + body + movedBlock("docker_container", onDocker) + movedBlock(onDocker, onSwarm))
	f.expectMentions(f.RunFails("plan"), "still being taken over")
}
