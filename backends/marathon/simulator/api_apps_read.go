package simulator

import (
	"path"
	"slices"
	"strings"
)

type appView struct {
	appVersion
	TasksStaged     int             `json:"tasksStaged"`
	TasksRunning    int             `json:"tasksRunning"`
	TasksHealthy    int             `json:"tasksHealthy"`
	TasksUnhealthy  int             `json:"tasksUnhealthy"`
	Deployments     []deploymentRef `json:"deployments"`
	Tasks           []taskView      `json:"tasks,omitzero"`
	LastTaskFailure *taskFailure    `json:"lastTaskFailure,omitempty"`
}

type taskView struct {
	ID                 string         `json:"id"`
	AppID              string         `json:"appId"`
	Host               string         `json:"host"`
	SlaveID            string         `json:"slaveId"`
	Role               string         `json:"role"`
	Ports              []int          `json:"ports"`
	IPAddresses        []taskAddress  `json:"ipAddresses,omitempty"`
	State              taskState      `json:"state"`
	Version            timestamp      `json:"version,omitempty"`
	StagedAt           timestamp      `json:"stagedAt,omitempty"`
	StartedAt          timestamp      `json:"startedAt,omitempty"`
	HealthCheckResults []healthResult `json:"healthCheckResults,omitempty"`
}

type taskAddress struct {
	IPAddress string `json:"ipAddress"`
	Protocol  string `json:"protocol"`
}

func (c *cluster) listApps(r request) (response, error) {
	query := r.URL.Query()
	selector, err := parseLabelSelector(query.Get("label"))
	if err != nil {
		return response{}, err
	}
	views := []any{}
	for _, a := range c.sortedApps() {
		spec := a.current
		if spec.isPod() || !containsFold(spec.ID, query.Get("id")) || !containsFold(orZero(spec.Cmd), query.Get("cmd")) || !selector.matches(spec.Labels) {
			continue
		}
		view := c.viewOf(a)
		// apps.failures is the old name for both embeds together.
		if !r.embeds("apps.tasks") && !r.embeds("apps.failures") {
			view.Tasks = nil
		}
		if !r.embeds("apps.lastTaskFailure") && !r.embeds("apps.failures") {
			view.LastTaskFailure = nil
		}
		views = append(views, c.shown(view))
	}
	return found(map[string][]any{"apps": views})
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// getAppOrVersions tells its routes apart by the segments that no ID may end in.
func (c *cluster) getAppOrVersions(r request) (response, error) {
	parent, last := path.Dir(r.appID), path.Base(r.appID)
	switch {
	case last == "versions":
		return c.listVersions(parent)
	case path.Base(parent) == "versions" && c.current(r.appID) == nil:
		return c.getVersion(path.Dir(parent), last)
	case last == "tasks":
		return c.listTasks(parent)
	default:
		return c.getApp(r.appID)
	}
}

func (c *cluster) getApp(id string) (response, error) {
	a, err := c.find(id)
	if err != nil {
		return response{}, err
	}
	return found(object{"app": c.shown(c.viewOf(a))})
}

func (c *cluster) listTasks(id string) (response, error) {
	a, err := c.find(id)
	if err != nil {
		return response{}, err
	}
	return found(map[string][]taskView{"tasks": c.viewOf(a).Tasks})
}

func (c *cluster) listVersions(id string) (response, error) {
	a, err := c.find(id)
	if err != nil {
		return response{}, err
	}
	var versions []timestamp
	for _, stored := range slices.Backward(a.history) {
		versions = append(versions, stored.Version)
	}
	return found(map[string][]timestamp{"versions": versions})
}

func (c *cluster) getVersion(id, version string) (response, error) {
	a, err := c.find(id)
	if err != nil {
		return response{}, err
	}
	stored, err := a.version(version)
	if err != nil {
		return response{}, err
	}
	return found(stored)
}

func (c *cluster) viewOf(a *app) appView {
	view := appView{appVersion: *a.current, Deployments: []deploymentRef{}, Tasks: []taskView{}, LastTaskFailure: a.lastFailure}
	if d := c.deploymentOf(view.ID); d != nil && d.isListed() {
		view.Deployments = append(view.Deployments, deploymentRef{d.id})
	}
	for _, t := range c.tasksOf(view.ID) {
		view.Tasks = append(view.Tasks, t.view())
		view.tally(t)
	}
	for _, t := range a.parked {
		view.Tasks = append(view.Tasks, t.parkedView(c.release))
	}
	return view
}

func (v *appView) tally(t *task) {
	switch t.state {
	case taskStaging:
		v.TasksStaged++
	case taskRunning:
		v.TasksRunning++
	}
	switch {
	case t.state != taskRunning || len(t.reportedHealth()) == 0:
	case t.isReady():
		v.TasksHealthy++
	default:
		v.TasksUnhealthy++
	}
}

// parkedView has no version, times or ports. Older releases call it reserved, which Mesos has no word for, and so report it as staging.
func (t *task) parkedView(r release) taskView {
	view := taskView{ID: t.id(), AppID: t.app.ID, Host: agentHost, SlaveID: t.agent.id(), Role: t.app.Role, Ports: []int{}, State: taskKilled}
	if r < latestRelease {
		view.State = taskStaging
	}
	return view
}

func (t *task) view() taskView {
	view := taskView{
		ID: t.id(), AppID: t.app.ID, Host: agentHost, SlaveID: t.agent.id(), Role: t.app.Role,
		Ports: t.ports.numbers, State: t.state, Version: t.app.Version,
		StagedAt: timestampOf(t.stagedAt), HealthCheckResults: t.reportedHealth(),
	}
	if !t.startedAt.IsZero() {
		view.StartedAt = timestampOf(t.startedAt)
		view.IPAddresses = []taskAddress{{IPAddress: agentHost, Protocol: "IPv4"}}
	}
	return view
}
