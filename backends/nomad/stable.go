package nomad

import (
	"context"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// stablePatience is how long a write waits for a deployment that is about to succeed.
const stablePatience = 30 * time.Second

// awaitStable holds back a write while the job's deployment is about to succeed. Nomad marks a version as stable
// by storing it again as the current job, which undoes a write that landed after the scheduler had decided on that.
func (j *Jobs) awaitStable(ctx context.Context, id core.ID, job *api.Job) error {
	start := time.Now()
	return core.Poll(ctx, func() (bool, error) {
		deployment, err := j.unstableDeployment(ctx, id, job)
		return !isAboutToSucceed(deployment) || time.Since(start) > stablePatience, err
	})
}

func isAboutToSucceed(deployment api.Deployment) bool {
	healthy, wanted := 0, 0
	for _, state := range deployment.TaskGroups {
		healthy, wanted = healthy+core.ValueOf(state).HealthyAllocs, wanted+core.ValueOf(state).DesiredTotal
	}
	return deployment.Status == api.DeploymentStatusRunning && healthy >= max(wanted, 1) && !awaitsPromotion(&deployment)
}

// unstableDeployment returns the deployment of the job's version. It is empty if there is none, or the version is stable.
func (j *Jobs) unstableDeployment(ctx context.Context, id core.ID, job *api.Job) (api.Deployment, error) {
	// A deployment that succeeds marks its version as stable, which spares most plans the request.
	if core.ValueOf(job.Stable) || core.ValueOf(job.Stop) || runsToCompletion(job) {
		return api.Deployment{}, nil
	}
	latest, _, err := get[*api.Deployment](j, jobPath(id)+"/deployment", query(ctx, id.Namespace))
	if err != nil || latest == nil || latest.JobCreateIndex != core.ValueOf(job.CreateIndex) || latest.JobVersion != core.ValueOf(job.Version) {
		return api.Deployment{}, err
	}
	return *latest, nil
}
