package nomad_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/faults"
)

const lastingAgentConfig = listenerConfig + `
client {
  enabled           = true
  network_interface = "lo"
  # Above the ports of the lab's own agent.
  min_dynamic_port = 32100
  max_dynamic_port = 32700
}`

// useOwnAgent points the fixture at a server and node in one, which unlike the lab's keeps its state. Its tasks
// run on the lab's engine. restart stops it with a signal, and returns once the next one has a leader.
func (f *fixture) useOwnAgent() (restart func(os.Signal)) {
	port := clitest.ReservePort(f.t)
	f.WriteFile("agent.hcl", fmt.Sprintf(lastingAgentConfig, port, clitest.ReservePort(f.t), clitest.ReservePort(f.t)))
	own, err := api.NewClient(&api.Config{Address: fmt.Sprintf("http://127.0.0.1:%d", port)})
	f.must(err)
	var agent *exec.Cmd
	var log bytes.Buffer
	start := func() {
		agent = exec.Command("nomad", "agent", "-config", "../../lab/nomad.hcl", "-config", f.Path("agent.hcl"), "-data-dir", f.Path("data"))
		agent.Stdout, agent.Stderr = &log, &log
		f.must(agent.Start())
		clitest.Eventually(f.t, func() error { _, _, err := own.Jobs().List(nil); return err })
	}
	stop := func(signal os.Signal) {
		f.must(agent.Process.Signal(signal))
		_ = agent.Wait() // A signal is no clean exit.
	}
	lab := f.client
	f.t.Cleanup(func() {
		stop(syscall.SIGKILL)
		if f.client = lab; f.t.Failed() {
			f.t.Log(&log)
		}
	})
	f.client = own
	f.Setenv("NOMAD_ADDR", own.Address())
	start()
	// Tasks outlive their agent, and hold mounts in its folder until they are collected.
	f.t.Cleanup(func() {
		_, _, err := own.Jobs().Deregister(f.id.Name, true, nil)
		f.must(err)
		clitest.Eventually(f.t, func() error {
			left, err := os.ReadDir(f.Path("data/alloc"))
			if len(left) > 0 {
				return errors.Join(fmt.Errorf("%d allocations are left", len(left)), own.System().GarbageCollect())
			}
			return err
		})
	})
	return func(signal os.Signal) { stop(signal); start() }
}

func (f *fixture) runsAlone(version int) error {
	if running := f.allocationsOf(f.id.Name, "running"); len(running) != 1 || running[0].JobVersion != uint64(version) {
		return fmt.Errorf("version %d is not the one that runs", version)
	}
	return nil
}

func TestAgentRestartFaults(t *testing.T) {
	if !faults.Everything() {
		t.Skip("a real restart is slow; WORKLOAD_FAULTS=all runs it")
	}
	f := newFixture(t, "t%s")
	restart := f.useOwnAgent()
	f.WriteFile("gates/.keep", "")
	for version, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGTERM, syscall.SIGKILL} {
		// A version is healthy only once the test has made a file of its number. So no wait can end early.
		f.configure(fmt.Sprintf(`command = ["httpd", "-f", "-p", "80", "-h", "/gates"]
			env = { VERSION = "%[1]d" }
			port { container = 80 }
			mount {
			  type   = "bind"
			  source = %[2]q
			  target = "/gates"
			}
			health {
			  http         = "/%[1]d"
			  interval     = "1s"
			  timeout      = "1s"
			  start_period = "4m"
			}
			stop { timeout = "1s" }`, version, f.Path("gates")))
		apply := f.StartApply()
		clitest.Eventually(t, func() error { return f.runsAlone(version) })
		restart(signal)
		f.WriteFile(fmt.Sprint("gates/", version), "")
		if ok, failure := apply.Wait(); !ok {
			t.Fatalf("version %d, %v: %s", version, signal, failure)
		}
		f.must(f.runsAlone(version))
		f.ExpectEmptyPlan()
	}
}

// The refusals are a real agent's. They strike the read that follows the write, and then the wait.
func TestAnAgentThatRestartsIsWaitedFor(t *testing.T) {
	f := newFixture(t, "t%s")
	proxy := faults.NewProxy(t)
	f.Setenv("NOMAD_ADDR", "http://"+proxy.Before(clitest.NomadAddress(t)))
	notReady := faults.Says(http.StatusInternalServerError, nil, "Not ready to serve consistent reads")
	leaderless := faults.Says(http.StatusInternalServerError, nil, "No cluster leader")
	for version, at := range []string{"^GET ", "/allocations$"} {
		restart := &faults.Restart{After: registers, At: at, Stopping: notReady, Starting: []func(*faults.Exchange){leaderless, leaderless, notReady}}
		f.configure(fmt.Sprintf(`env = { VERSION = "%d" }`, version))
		proxy.Handle(restart.Handle)
		f.Apply()
		proxy.Heal()
		if !restart.Over() {
			t.Error("the apply ended before the agent was back")
		}
		f.must(f.runsAlone(version))
	}
	f.ExpectEmptyPlan()
}
