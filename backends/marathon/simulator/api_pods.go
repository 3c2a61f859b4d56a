package simulator

import (
	"net/http"
	"slices"
	"strings"
)

// Pods are stored, locked and deployed among the apps, as one kind may not have the other's ID.

type podView struct {
	*podSpec
	Version timestamp `json:"version"`
}

func (v *appVersion) podView() podView { return podView{v.pod, v.Version} }

func (v *appVersion) isPod() bool { return v != nil && v.pod != nil }

func (c *cluster) findPod(id string) (*app, error) {
	if !c.current(id).isPod() {
		return nil, refuse(http.StatusNotFound, "Pod '%s' does not exist", id)
	}
	return c.apps[id], nil
}

func (c *cluster) listPods(request) (response, error) {
	views := []podView{}
	for _, a := range c.sortedApps() {
		if a.current.isPod() {
			views = append(views, a.current.podView())
		}
	}
	return found(views)
}

func (c *cluster) getPod(r request) (response, error) {
	id, wantsStatus := strings.CutSuffix(r.appID, "::status")
	a, err := c.findPod(id)
	switch {
	case err != nil && wantsStatus:
		return response{}, err
	case err != nil:
		return response{}, refuse(http.StatusNotFound, `{"message": "pod with %s does not exist"}`, id)
	case wantsStatus:
		return found(c.podStatus(a))
	}
	return found(a.current.podView())
}

func (c *cluster) podStatus(a *app) object {
	status, instances := "STABLE", []object{}
	for _, t := range c.tasksOf(a.current.ID) {
		state := "DEGRADED"
		if t.state == taskStaging {
			state = "STAGING"
		} else if t.isReady() {
			state = "STABLE"
		}
		instances = append(instances, object{
			"id": t.instanceID, "status": state, "agentHostname": agentHost,
			"specReference": "/v2/pods" + t.app.ID + "::versions/" + string(t.app.Version),
		})
	}
	if count(c.tasksOf(a.current.ID), (*task).isReady) < a.current.Instances {
		status = "DEGRADED"
	}
	view := object{"id": a.current.ID, "spec": a.current.podView(), "status": status, "instances": instances}
	// An older release forgets a failed instance at once, and has a history, if at all, only of those that it still knows.
	if last := a.lastFailure; last != nil && c.release == latestRelease {
		view["terminationHistory"] = []object{{
			"instanceID": strings.TrimSuffix(last.TaskID, "._app.1"), "startedAt": last.stagedAt, "terminatedAt": last.Timestamp, "message": last.Message,
			"containers": []object{{"containerId": last.TaskID, "lastKnownState": last.State}},
		}}
	}
	return view
}

// writePod serves a POST, which only creates, and a PUT, which always replaces.
func (c *cluster) writePod(r request) (response, error) {
	doc, err := r.document()
	if err != nil {
		return response{}, err
	}
	pod, err := decode[podSpec](doc)
	if err != nil {
		return response{}, err
	}
	c.nameNetworks(pod.Networks)
	pod.normalize(c.release)
	if err := pod.validate(); err != nil {
		return response{}, err
	}
	status := http.StatusCreated
	switch {
	case r.Method == http.MethodPost && c.current(pod.ID).isPod():
		return response{}, refuse(http.StatusConflict, "A pod with id [%s] already exists.", pod.ID)
	case r.Method == http.MethodPut && pod.ID != r.appID:
		return response{}, refuse(http.StatusBadRequest, "'%s' does not match definition's id ('%s')", r.appID, pod.ID)
	case r.Method == http.MethodPut:
		status = http.StatusOK
	}
	d, err := c.save(pod.scheduled(), r.flag("force", false))
	if err != nil {
		return response{}, err
	}
	return response{status: status, body: podView{&pod, d.version}, deploymentID: d.id}, nil
}

func (c *cluster) deletePod(r request) (response, error) {
	if _, err := c.findPod(r.appID); err != nil {
		return response{}, err
	}
	d, err := c.remove(r.appID, r.flag("force", false))
	return response{status: http.StatusAccepted, deploymentID: d.id}, err
}

// asPodDeployment words a deployment for a pod.
func (v deploymentView) asPodDeployment() deploymentView {
	v.AffectedApps, v.AffectedPods = v.AffectedPods, v.AffectedApps
	for _, step := range slices.Concat(v.Steps, []stepView{{v.CurrentActions}}) {
		for i, a := range step.Actions {
			step.Actions[i].Action = action(strings.Replace(string(a.Action), "Application", "Pod", 1))
			step.Actions[i].App, step.Actions[i].Pod = "", a.App
		}
	}
	return v
}
