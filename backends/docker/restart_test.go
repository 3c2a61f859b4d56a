package docker_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/faults"
)

// gated is a version that is healthy only once the test has made a file of its name. So no wait can end early.
func (f *fixture) gated(version string, lines ...string) {
	f.WriteFile("gates/.keep", "")
	f.configure(f.image("web:1"), append(lines, fmt.Sprintf(`env = { VERSION = %[1]q }
		mount {
		  type   = "bind"
		  source = %[2]q
		  target = "/gates"
		}
		health {
		  command      = ["test", "-e", "/gates/%[1]s"]
		  interval     = "500ms"
		  start_period = "10m"
		}
		stop { timeout = "1s" }`, version, f.Path("gates")))...)
}

// running lists the version of each of the workload's containers that runs.
func (f *fixture) running() (versions string) {
	for id := range strings.FieldsSeq(f.docker("ps", "--quiet", "--filter", "name="+f.name)) {
		for variable := range strings.FieldsSeq(f.docker("inspect", "--format", `{{join .Config.Env " "}}`, id)) {
			if version, found := strings.CutPrefix(variable, "VERSION="); found {
				versions += version
			}
		}
	}
	return versions
}

func (f *fixture) awaitAlone(version string) {
	f.t.Helper()
	clitest.Eventually(f.t, func() error {
		if running := f.running(); running != version {
			return fmt.Errorf("%q runs, want %q", running, version)
		}
		return nil
	})
}

// applyAcross restarts the engine while an apply waits for a version, and returns how the apply ended.
func (f *fixture) applyAcross(restart func(), version string, lines ...string) (ok bool, failure string) {
	f.gated(version, lines...)
	// It ignores SIGTERM, and so keeps the stopping engine answering for a while.
	slow := f.docker("run", "--detach", "--stop-timeout", "4", "--stop-signal", "TERM", "--network", "none", f.image("web:1"), "sleep", "1000")
	apply := f.StartApply()
	f.awaitAlone(version)
	restart()
	f.WriteFile("gates/"+version, "")
	ok, failure = apply.Wait()
	f.docker("rm", "--force", slow)
	return ok, failure
}

func TestEngineRestartFaults(t *testing.T) {
	if !faults.Everything() {
		t.Skip("a real restart is slow; WORKLOAD_FAULTS=all runs it")
	}
	survives := func(f *fixture, restart func(), version string, lines ...string) {
		f.t.Helper()
		if ok, failure := f.applyAcross(restart, version, lines...); !ok {
			f.t.Fatalf("version %s: %s", version, failure)
		}
		f.expect("the versions that run", f.running(), version)
		f.ExpectEmptyPlan()
	}
	t.Run("Container", func(t *testing.T) {
		f := newContainer(t)
		restart := f.useOwnEngine()
		survives(f, restart, "created")
		survives(f, restart, "swapped")

		// This one does not come back with the engine, so the old one must.
		ok, failure := f.applyAcross(restart, "lost", `restart { condition = "never" }`)
		f.expect("success", fmt.Sprint(ok), "false")
		f.expectMentions(failure, "The previous version was restored")
		f.expect("the versions that run", f.running(), "swapped")

		// The engine starts the stopped container too, and the two race for the port.
		const pinned = "restart { condition = \"always\" }\nport {\ncontainer = 80\nhost = 8080\n}"
		f.gated("swapped", pinned)
		f.Apply()
		survives(f, restart, "raced", pinned)
	})
	t.Run("Service", func(t *testing.T) {
		f := newService(t)
		restart := f.useOwnEngine()
		f.docker("swarm", "init", "--advertise-addr", "127.0.0.1")
		survives(f, restart, "created")
		survives(f, restart, "updated")
	})
}
