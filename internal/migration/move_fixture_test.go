package migration_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"terraform-provider-workload/internal/clitest"
)

const missingPath = "/missing"

// mover is a folder with one workload, which tests move from kind to kind.
type mover struct {
	*clitest.Folder
	*orchestrators
	t    *testing.T
	name string
}

func newMover(t *testing.T, cli clitest.CLI) *mover {
	t.Parallel()
	return openMover(t, cli)
}

func openMover(t *testing.T, cli clitest.CLI) *mover {
	m := &mover{clitest.New(t, cli), connect(t), t, clitest.UniqueName("move-")}
	m.Setenv("DOCKER_HOST", clitest.DockerHost(t))
	m.Setenv("NOMAD_ADDR", clitest.NomadAddress(t))
	m.Setenv("MARATHON_URL", m.marathon.URL)
	m.removeAtEnd(m.name)
	return m
}

func (m *mover) removeAtEnd(name string) {
	m.t.Cleanup(func() {
		for _, k := range []kind{onDocker, onSwarm, onNomad} {
			if err := m.remove(k, name); err != nil {
				m.t.Errorf("removing %s %s: %v", k, name, err)
			}
		}
	})
}

func (m *mover) must(err error) { m.t.Helper(); clitest.Must(m.t, err) }

// web is what a test varies of its workload.
type web struct {
	name, image string
	// hostPort is an expression.
	hostPort string
	// broken fails its health check.
	broken bool
	more   string
}

// write configures the workload as the last of the kinds, with a moved block from each to the next.
func (m *mover) write(w web, kinds ...kind) {
	k := kinds[len(kinds)-1]
	mode, check := "", "http = \"/\"\nretries = 60"
	if k == onSwarm {
		mode = `mode = "host"`
	}
	if w.broken {
		check = fmt.Sprintf("http = %q\nretries = 1\nstart_period = \"0s\"", missingPath)
	}
	config := fmt.Sprintf(`resource %q "web" {
  name  = %q
  image = "%s/lab/%s"
  port {
    name      = "http"
    container = 80
    host      = %s
    %s
  }
  health {
    interval = "1s"
    %s
  }
  %s
}
`, k, cmp.Or(w.name, m.name), clitest.Registry(m.t), cmp.Or(w.image, "web:1"), cmp.Or(w.hostPort, "null"), mode, check, w.more)
	for i, to := range kinds[1:] {
		config += movedBlock(kinds[i], to)
	}
	m.Write(config)
}

func movedBlock(from, to kind) string {
	return fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}\n", from.address(), to.address())
}

// start applies the workload as a kind, and returns what the backend then holds.
func (m *mover) start(w web, k kind) *held {
	m.t.Helper()
	m.write(w, k)
	m.Apply()
	return m.held(k)
}

// failMove tries a move to a target that never gets healthy, and returns the errors.
func (m *mover) failMove(from, to kind) string {
	m.t.Helper()
	m.write(web{broken: true}, from, to)
	return m.ApplyFails()
}

func (m *mover) held(k kind) *held { m.t.Helper(); return m.heldAs(k, m.name) }

func (m *mover) heldAs(k kind, name string) *held {
	m.t.Helper()
	found, err := m.inspect(k, name)
	m.must(err)
	return found
}

// expectOnly fails the test unless exactly these backends hold the workload.
func (m *mover) expectOnly(kinds ...kind) {
	m.t.Helper()
	for _, k := range allKinds {
		if found, want := m.held(k) != nil, slices.Contains(kinds, k); found != want {
			m.t.Fatalf("a %s exists: %t, want %t", k, found, want)
		}
	}
}

func (m *mover) expectUntouched(k kind, before *held) {
	m.t.Helper()
	if now := m.held(k); now == nil || now.Version != before.Version || now.Replicas != before.Replicas {
		m.t.Fatalf("the %s was %+v, and is now %+v", k, before, now)
	}
}

func (m *mover) expectMentions(text string, parts ...string) {
	m.t.Helper()
	clitest.ExpectMentions(m.t, text, parts...)
}

// expectArrived fails the test unless the workload is on k alone, answers there, and has nothing left to do.
func (m *mover) expectArrived(k kind) {
	m.t.Helper()
	m.expectOnly(k)
	m.must(m.answersAt(m.State(k.address()).Endpoints["http"]))
	m.ExpectEmptyPlan()
}

var pageClient = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

func (m *mover) answersAt(endpoints []string) error {
	if len(endpoints) == 0 {
		return errors.New("there are no endpoints")
	}
	for _, endpoint := range endpoints {
		response, err := pageClient.Get("http://" + endpoint)
		if err != nil {
			return err
		}
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answered %s", endpoint, response.Status)
		}
	}
	return nil
}

// watchHandover is a client of the source. Its function returns an error unless the source
// answered, and the target was healthy at the moment that it first did not.
func (m *mover) watchHandover(source []string, target kind) (verdict func() error) {
	m.must(m.answersAt(source))
	result, applied := make(chan error, 1), make(chan struct{})
	go func() {
		for last := false; m.answersAt(source) == nil; {
			if last {
				result <- errors.New("the source still answers after the move")
				return
			}
			select {
			case <-applied:
				last = true
			case <-m.t.Context().Done():
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
		successor, err := m.inspect(target, m.name)
		if err == nil && (successor == nil || !successor.Healthy) {
			err = fmt.Errorf("the source stopped answering while the %s was %+v", target, successor)
		}
		result <- err
	}()
	return func() error { close(applied); return <-result }
}

func (m *mover) reservePort() string { return fmt.Sprint(clitest.ReservePort(m.t)) }

func (m *mover) checkHealthy(k kind) error {
	if found := m.held(k); found == nil || !found.Healthy {
		return fmt.Errorf("the %s is %+v", k, found)
	}
	return nil
}
