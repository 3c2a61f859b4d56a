package nomad_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

func TestJobspecWaitsForEveryGroupOfASystemJob(t *testing.T) {
	f := newJobspecFixture(t, "system-%s")
	const group = "group %q {\ntask \"t\" {\ndriver = \"docker\"\nkill_timeout = \"100ms\"\nconfig { image = \"IMAGE\" }\n}\n}\n"
	f.jobspec(fmt.Sprintf("job JOB_ID {\ntype = \"system\"\nQUICK\n"+group+group+"}", "a", "b"))
	f.Write(f.resource())
	f.Apply()
	wantSame(t, "allocations", len(f.running()), 2)
	f.jobspec(fmt.Sprintf("job JOB_ID {\ntype = \"system\"\nQUICK\n"+group+group+"}", "b", "a"))
	f.Apply()
	wantSame(t, "version after reordering the groups", *f.job().Version, 0)
	f.Destroy()
	wantSame(t, "allocations after destroy", len(f.running()), 0)
}

func TestJobspecReturnsOnceManualCanariesAreHealthy(t *testing.T) {
	f := newJobspecFixture(t, "canary-%s")
	f.Write(f.resource())
	for _, mode := range []string{"one", "two"} {
		f.jobspec(strings.Replace(service("", fmt.Sprintf("env { MODE = %q }", mode)), "QUICK", "update {\ncanary = 1\nmin_healthy_time = \"200ms\"\n}", 1))
		f.Apply()
	}
	wantSame(t, "the old allocation and the canary", len(f.running()), 2)
	f.ExpectEmptyPlan()
	f.expectRetryOfAFailedDeployment()
}

func TestJobspecDestroyStopsDispatchedJobs(t *testing.T) {
	f := newJobspecFixture(t, "parent-%s")
	f.jobspec(strings.Replace(idle("type = \"batch\"\nparameterized {}", `kill_timeout = "100ms"`), "count = 0", "", 1))
	f.Write(f.resource())
	f.Apply()
	dispatched, _, err := f.client.Jobs().DispatchOpts(&api.DispatchOptions{JobID: f.id.Name}, nil)
	f.must(err)
	child := jobspecFixture{new(*f.fixture)}
	child.id.Name = dispatched.DispatchedJobID
	clitest.Eventually(t, func() error {
		if len(child.running()) == 0 {
			return fmt.Errorf("%s does not run", child.id.Name)
		}
		return nil
	})
	f.Destroy()
	wantSame(t, "the child's allocations", len(child.running()), 0)
	f.must(f.Delete(t.Context(), child.id))
	f.Apply()
	wantSame(t, "stopped after a second create", *f.job().Stop, false)
}

func TestJobspecRegionWinsOverTheProviders(t *testing.T) {
	f := newJobspecFixture(t, "region-%s")
	agent := startSecuredAgent(t)
	f.Folder = agent.folder(t, agent.tokenFor(t, "write"))
	f.Setenv("NOMAD_REGION", "south")
	f.Write(f.resource("purge_on_destroy = true"))
	for _, priority := range []int{10, 20} {
		f.jobspec(idle(fmt.Sprint("region = \"north\"\npriority = ", priority), "vault {}"))
		f.Apply()
	}
	there := jobspecFixture{new(*f.fixture)}
	there.client = agent.client
	wantSame(t, "region and priority", []any{*there.job().Region, *there.job().Priority}, []any{"north", 20})
	f.ExpectEmptyPlan()
	f.Destroy()
	wantSame(t, "the job exists", there.exists(), false)
}

func TestJobspecWaitEndsOnTimeoutOrInterrupt(t *testing.T) {
	f := newJobspecFixture(t, "unplaced-%s")
	unplaceable := service(`datacenters = ["nowhere"]`, "")
	f.jobspec(unplaceable)
	var output string
	// A timeout that ends before the job is written has not reached the wait.
	for limit := time.Second; !f.exists() && !t.Failed(); limit *= 4 {
		f.Write(f.resource(fmt.Sprintf("timeouts { create = %q }", limit)))
		output = f.ApplyFails()
		clitest.ExpectMentions(t, output, "timeouts.create")
	}
	wantNoMention(t, "a timeout", output, "cannot reach")
	wantSame(t, "tainted", f.State(jobspecAddress).Tainted, true)

	f.jobspec(idle("", ""))
	f.Write(f.resource())
	f.Apply()
	f.jobspec(unplaceable)
	clitest.ExpectMentions(t, f.InterruptApply(func() error {
		if *f.group().Count == 0 {
			return errors.New("the update has not been written")
		}
		return nil
	}), "previous version is being restored")
	wantSame(t, "count", *f.group().Count, 0)
	clitest.ExpectMentions(t, f.Run("plan"), "1 to change")
}
