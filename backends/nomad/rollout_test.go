package nomad

import (
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

func TestAPromotionIsAwaitedOnlyWhileSomethingIsLeftToExchange(t *testing.T) {
	r := &rollout{job: &api.Job{TaskGroups: []*api.TaskGroup{{Name: new("web"), Update: &api.UpdateStrategy{Canary: new(1), AutoPromote: new(true)}}}}}
	deployment := &api.Deployment{Status: api.DeploymentStatusRunning, TaskGroups: map[string]*api.DeploymentState{"web": {DesiredCanaries: 1, DesiredTotal: 1}}}
	for name, c := range map[string]struct {
		progress core.Progress
		want     core.Verdict
	}{
		"updated in place after all":  {core.Progress{Wanted: 1, Healthy: []string{"old"}}, core.Succeeded},
		"a canary beside the old one": {core.Progress{Wanted: 1, Healthy: []string{"canary"}, Outdated: 1}, core.Pending},
		"not yet healthy":             {core.Progress{Wanted: 1}, core.Pending},
	} {
		if r.judge(snapshot{}, deployment, &c.progress); c.progress.Verdict != c.want {
			t.Errorf("%s: the verdict is %d, want %d", name, c.progress.Verdict, c.want)
		}
	}

	deployment.TaskGroups["web"].Promoted = true
	healthy := core.Progress{Wanted: 1, Healthy: []string{"new"}}
	if r.judge(snapshot{}, deployment, &healthy); healthy.Verdict != core.Pending {
		t.Error("an ordinary deployment ended before Nomad's own verdict")
	}
}
