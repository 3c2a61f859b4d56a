package nomad

import (
	"testing"

	"github.com/hashicorp/nomad/api"
)

// The events are those of a real agent that was killed and started again.
func TestASetupThatARestartingServerRefusedIsLeftToBeRescheduled(t *testing.T) {
	const refused = `failed to setup alloc: pre-run hook "group_services" failed: rpc error: Permission denied`
	for _, c := range []struct {
		message            string
		rescheduled, final bool
	}{
		{refused, true, false},
		{refused, false, true},
		{`failed to setup alloc: pre-run hook "network" failed: no such plugin`, true, true},
	} {
		task := &api.Task{Name: "web"}
		group := &api.TaskGroup{Tasks: []*api.Task{task}, ReschedulePolicy: &api.ReschedulePolicy{Unlimited: &c.rescheduled}}
		allocation := &api.AllocationListStub{TaskStates: map[string]*api.TaskState{"web": {Failed: true, Events: []*api.TaskEvent{
			{Type: api.TaskStarted, Time: 1},
			{Type: api.TaskSetupFailure, Time: 2, DisplayMessage: c.message, FailsTask: true},
			{Type: api.TaskTerminated, Time: 3, ExitCode: 137},
		}}}}
		failures := (&rollout{job: &api.Job{}}).failures(allocation, group, task)
		if len(failures) == 0 || failures[0].Final != c.final || !c.final && len(failures) > 1 {
			t.Errorf("%+v gave %+v", c, failures)
		}
	}
}
