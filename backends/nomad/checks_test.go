package nomad_test

import (
	"errors"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

func TestATaskThatIsBeingRestartedIsNotHealthy(t *testing.T) {
	f := newFixture(t, "t%s")
	// Its first run passes the check only once it has been told to stop, for long enough that Nomad calls it healthy.
	f.configure(`shell = "test -e /alloc/ran && exec httpd -f -p 80 -h /www; trap 'httpd -p 80 -h /www' TERM; touch /alloc/ran; while :; do sleep 1; done"`,
		"port { container = 80 }", "health {\nhttp = \"/\"\ninterval = \"1s\"\nstart_period = \"4m\"\n}", "stop {\nsignal = \"SIGTERM\"\ntimeout = \"8s\"\n}")
	apply := f.StartApply()
	var allocation *api.Allocation
	clitest.Eventually(t, func() error {
		listed, _, err := f.client.Jobs().Allocations(f.id.Name, false, reading(t.Context(), f.id))
		if err != nil || len(listed) == 0 || listed[0].ClientStatus != api.AllocClientStatusRunning {
			return errors.Join(err, errors.New("nothing runs yet"))
		}
		allocation = &api.Allocation{ID: listed[0].ID}
		_, _, err = f.client.AllocFS().Stat(allocation, "alloc/ran", reading(t.Context(), f.id))
		return err
	})
	restarted := make(chan error, 1)
	go func() { restarted <- f.client.Allocations().Restart(allocation, "", reading(t.Context(), f.id)) }()

	if ok, output := apply.Wait(); !ok {
		t.Fatal(output)
	}
	held, _, err := f.client.Allocations().Info(allocation.ID, reading(t.Context(), f.id))
	f.must(err)
	if task := held.TaskStates[f.id.Name]; task.Restarts != 1 || task.State != "running" {
		t.Errorf("apply returned with the task %s after %d restarts", task.State, task.Restarts)
	}
	f.must(<-restarted)
}
