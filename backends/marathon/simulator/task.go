package simulator

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

type taskState string

const (
	taskStaging taskState = "TASK_STAGING"
	taskRunning taskState = "TASK_RUNNING"
	taskKilling taskState = "TASK_KILLING"
	taskGone    taskState = "TASK_GONE"

	// No live task is in one of these two.
	taskFailed taskState = "TASK_FAILED"
	taskKilled taskState = "TASK_KILLED"
)

const (
	ticksToCrash = 2
	ticksToStop  = 3
)

type task struct {
	instanceID string
	app        *appVersion
	agent      agent
	ports      *hostPorts
	outcome    Outcome

	state               taskState
	ticksInState        int
	stagedAt, startedAt time.Time
	// health has one entry per health check of the app.
	health []healthResult
}

type taskFailure struct {
	AppID     string    `json:"appId"`
	Host      string    `json:"host"`
	Message   string    `json:"message"`
	State     taskState `json:"state"`
	TaskID    string    `json:"taskId"`
	Timestamp timestamp `json:"timestamp"`
	Version   timestamp `json:"version"`
	SlaveID   string    `json:"slaveId"`
	// stagedAt shows only in the history of a pod.
	stagedAt timestamp
}

func newTask(version *appVersion, on agent, ports *hostPorts, now time.Time) *task {
	return &task{
		instanceID: strings.ReplaceAll(version.ID[1:], "/", "_") + ".instance-" + newUUID(),
		app:        version,
		agent:      on,
		ports:      ports,
		state:      taskStaging,
		stagedAt:   now,
		health:     make([]healthResult, len(version.HealthChecks)),
	}
}

func (t *task) id() string { return t.instanceID + "._app.1" }

func (t *task) isActive() bool { return t.state == taskStaging || t.state == taskRunning }

// isReady reports whether a deployment counts the task as started.
func (t *task) isReady() bool {
	return t.state == taskRunning && !slices.ContainsFunc(t.health, func(h healthResult) bool { return !h.Alive })
}

func (t *task) enter(state taskState) {
	t.state, t.ticksInState = state, 0
	if state == taskGone {
		t.ports.release()
	}
}

func killAll(tasks []*task) {
	for _, t := range filter(tasks, (*task).isActive) {
		t.enter(taskKilling)
	}
}

// advance moves the task on by one tick. It returns a failure only for an
// active task, whose app therefore still exists.
func (t *task) advance(now time.Time) *taskFailure {
	t.ticksInState++
	switch t.state {
	case taskStaging:
		return t.start(now)
	case taskRunning:
		return t.run(now)
	default:
		if t.ticksInState >= ticksToStop {
			t.enter(taskGone)
		}
		return nil
	}
}

func (t *task) start(now time.Time) *taskFailure {
	if t.outcome.LaunchError != "" {
		t.enter(taskGone)
		return t.failure(taskFailed, t.outcome.LaunchError, now)
	}
	t.enter(taskRunning)
	t.startedAt = now
	t.ports.serve(fmt.Sprintf("This task is simulated; no container is running.\napp: %s\nimage: %s\n", t.app.ID, t.app.docker().Image))
	return nil
}

func (t *task) run(now time.Time) *taskFailure {
	if t.outcome.ExitCode == 0 {
		return t.checkHealth(now)
	}
	if t.ticksInState < ticksToCrash {
		return nil
	}
	t.enter(taskGone)
	return t.failure(taskFailed, fmt.Sprintf("Container exited with status %d", t.outcome.ExitCode), now)
}

func (t *task) failure(state taskState, message string, now time.Time) *taskFailure {
	return &taskFailure{
		AppID: t.app.ID, Host: agentHost, Message: message, State: state,
		TaskID: t.id(), Timestamp: timestampOf(now), Version: t.app.Version, SlaveID: t.agent.id(), stagedAt: timestampOf(t.stagedAt),
	}
}

func (a *appSpec) launch() Launch {
	launch := Launch{
		AppID: a.ID,
		Image: a.docker().Image,
		Cmd:   orZero(a.Cmd),
		Args:  slices.Clone(a.Args),
		Env:   map[string]string{},
	}
	for name, value := range a.Env {
		if value.Secret == "" {
			launch.Env[name] = value.text
		}
	}
	for _, check := range a.probedChecks() {
		if check.isHTTP() {
			launch.HealthPaths = append(launch.HealthPaths, "/"+strings.TrimPrefix(orZero(check.Path), "/"))
		}
		if check.Command != nil {
			launch.HealthCommands = append(launch.HealthCommands, check.Command.Value)
		}
	}
	return launch
}
