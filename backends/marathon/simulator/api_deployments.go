package simulator

import (
	"net/http"
	"slices"
)

type deploymentView struct {
	ID             string       `json:"id"`
	Version        timestamp    `json:"version"`
	AffectedApps   []string     `json:"affectedApps"`
	AffectedPods   []string     `json:"affectedPods"`
	Steps          []stepView   `json:"steps"`
	CurrentActions []actionView `json:"currentActions"`
	CurrentStep    int          `json:"currentStep"`
	TotalSteps     int          `json:"totalSteps"`
}

type stepView struct {
	Actions []actionView `json:"actions"`
}

type actionView struct {
	Action action `json:"action"`
	App    string `json:"app,omitempty"`
	Pod    string `json:"pod,omitempty"`
	// ReadinessCheckResults is present, and always empty, in a current action.
	ReadinessCheckResults []struct{} `json:"readinessCheckResults,omitzero"`
}

type deploymentResult struct {
	Version      timestamp `json:"version"`
	DeploymentID string    `json:"deploymentId"`
}

// started is the answer to a write, given what the write returned.
func started(d *deployment, err error) (response, error) {
	if err != nil {
		return response{}, err
	}
	return response{status: http.StatusOK, body: deploymentResult{d.version, d.id}, deploymentID: d.id}, nil
}

func (c *cluster) listDeployments(request) (response, error) {
	views := []deploymentView{}
	for _, d := range filter(c.deployments, (*deployment).isListed) {
		view := deploymentView{
			ID: d.id, Version: d.version,
			AffectedApps: []string{d.appID}, AffectedPods: []string{},
			CurrentActions: []actionView{{Action: d.steps[d.step-1], App: d.appID, ReadinessCheckResults: []struct{}{}}},
			CurrentStep:    d.step, TotalSteps: len(d.steps),
		}
		for _, step := range d.steps {
			view.Steps = append(view.Steps, stepView{[]actionView{{Action: step, App: d.appID}}})
		}
		if d.before.isPod() || d.after.isPod() {
			view = view.asPodDeployment()
		}
		views = append(views, view)
	}
	if c.faults.OldSteps {
		return found(withOldSteps(views))
	}
	return found(views)
}

// deleteDeployment rolls a deployment back or, with force, only cancels it.
func (c *cluster) deleteDeployment(r request) (response, error) {
	id := r.PathValue("plan")
	i := slices.IndexFunc(c.deployments, func(d *deployment) bool { return d.id == id })
	if i < 0 {
		return response{}, refuse(http.StatusNotFound, "DeploymentPlan %s does not exist", id)
	}
	switch d := c.deployments[i]; {
	case r.flag("force", false):
		c.endDeployment(d)
		return response{status: http.StatusAccepted}, nil
	case d.before == nil:
		return started(c.remove(d.appID, true))
	default:
		rollback, err := c.save(d.before.appSpec, true)
		if err == nil {
			c.endDeployment(d) // Going back from a restart changes nothing, so save has not cancelled it.
		}
		return started(rollback, err)
	}
}
