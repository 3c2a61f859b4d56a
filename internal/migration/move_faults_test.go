package migration_test

import (
	"testing"

	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/faults"
)

// Each kind is the source of one move and the target of another.
func TestMoveFaults(t *testing.T) {
	t.Parallel()
	scenario := func(name string, from, to kind, usual map[faults.Fault]string) faults.Scenario {
		return faults.Scenario{
			Name: name, Usual: usual, Only: append([]faults.Fault{faults.LostReply, faults.Busy}, faults.Signals...),
			Start: func(t *testing.T) faults.Story { return moveStory(t, from, to) },
		}
	}
	faults.Run(t,
		scenario("ContainerToNomad", onDocker, onNomad, nil),
		scenario("NomadToSwarm", onNomad, onSwarm, nil),
		scenario("SwarmToMarathon", onSwarm, onMarathon, nil),
		scenario("MarathonToContainer", onMarathon, onDocker, map[faults.Fault]string{faults.KillAfter: "^DELETE /v2/apps", faults.KillBefore: "/start$"}))
}

func moveStory(t *testing.T, from, to kind) faults.Story {
	m, proxy := openMover(t, clitest.Terraform), faults.NewProxy(t)
	m.Setenv("DOCKER_HOST", "tcp://"+proxy.Before(clitest.DockerHost(t)))
	m.Setenv("NOMAD_ADDR", "http://"+proxy.Before(clitest.NomadAddress(t)))
	m.Setenv("MARATHON_URL", "http://"+proxy.Before(m.marathon.URL))
	return faults.Story{
		Folder: m.Folder, Proxy: proxy,
		Arrange: func() {
			if m.State(to.address()) != nil {
				m.Destroy()
			}
			m.start(web{}, from)
			m.write(web{}, from, to)
		},
		Interrupted: func() {
			if m.checkHealthy(from) != nil {
				m.must(m.checkHealthy(to))
			}
		},
		Check: func() {
			m.expectOnly(to)
			m.must(m.answersAt(m.State(to.address()).Endpoints["http"]))
		},
	}
}
