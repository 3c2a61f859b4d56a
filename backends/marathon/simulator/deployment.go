package simulator

import (
	"math"
	"slices"
	"time"
)

type action string

const (
	actionStart   action = "StartApplication"
	actionScale   action = "ScaleApplication"
	actionRestart action = "RestartApplication"
	actionStop    action = "StopApplication"
)

// deployment takes one app from before to after. Either is nil where the app
// does not exist.
type deployment struct {
	id            string
	version       timestamp
	appID         string
	before, after *appVersion
	steps         []action
	// step counts from 1. It is 0 until the scheduler takes the deployment up;
	// until then the deployment holds its lock but is not listed.
	step int
	// notBefore is when the scheduler may take it up.
	notBefore time.Time
}

type deploymentRef struct {
	ID string `json:"id"`
}

func (c *cluster) newDeployment(appID string) *deployment {
	return &deployment{id: newUUID(), version: c.newVersion(), appID: appID, before: c.current(appID), notBefore: time.Now().Add(c.faults.ListingDelay)}
}

func (d *deployment) planConfigChange(spec appSpec, steps ...action) {
	d.after = &appVersion{spec, d.version, versionInfo{LastScalingAt: d.version, LastConfigChangeAt: d.version}}
	d.steps = steps
}

func (d *deployment) planScaling(spec appSpec, step action) {
	d.planConfigChange(spec, step)
	d.after.VersionInfo.LastConfigChangeAt = d.before.VersionInfo.LastConfigChangeAt
}

func replaceAction(spec *appSpec) action {
	if spec.Instances == 0 {
		return actionScale
	}
	return actionRestart
}

func (d *deployment) isListed() bool { return d.step > 0 }

// progress is what one look at an app's tasks calls for.
type progress struct {
	kill   []*task
	launch int
	done   bool
}

func (d *deployment) progress(tasks []*task) progress {
	if !d.isListed() {
		return progress{done: true}
	}
	switch d.steps[d.step-1] {
	case actionScale:
		return scale(d.after, tasks)
	case actionRestart:
		return replace(d.after, tasks)
	case actionStop:
		return progress{done: len(tasks) == 0}
	default:
		return progress{done: true}
	}
}

// scale brings the number of tasks to the app's instances, whatever their versions.
func scale(target *appVersion, tasks []*task) progress {
	active := inKillOrder(target, filter(tasks, (*task).isActive))
	surplus := len(active) - target.Instances
	return progress{
		kill:   active[:max(0, surplus)],
		launch: max(0, -surplus),
		done:   len(tasks) == target.Instances && count(tasks, (*task).isReady) == target.Instances,
	}
}

// replace swaps older tasks for the target's, within its upgrade strategy.
func replace(target *appVersion, tasks []*task) progress {
	isNew := func(t *task) bool { return t.app.Version == target.Version }
	minReady, maxTasks := upgradeBounds(&target.appSpec)

	var kill []*task
	spare := count(tasks, (*task).isReady) - minReady
	for _, old := range inKillOrder(target, filter(tasks, func(t *task) bool { return !isNew(t) })) {
		if old.isReady() {
			if spare <= 0 {
				continue
			}
			spare--
		}
		kill = append(kill, old)
	}

	fresh := filter(tasks, isNew)
	return progress{
		kill:   kill,
		launch: max(0, min(target.Instances-count(fresh, (*task).isActive), maxTasks-len(tasks))),
		done:   len(fresh) == len(tasks) && count(fresh, (*task).isReady) == target.Instances,
	}
}

func upgradeBounds(spec *appSpec) (minReady, maxTasks int) {
	instances := float64(spec.Instances)
	minReady = int(math.Ceil(instances * spec.UpgradeStrategy.MinimumHealthCapacity))
	maxTasks = int(instances * (1 + spec.UpgradeStrategy.MaximumOverCapacity))
	switch {
	case maxTasks > minReady:
		return minReady, maxTasks
	case spec.isResident():
		// A new task needs an old one's volume, so room is made by stopping one.
		return minReady - 1, maxTasks
	default:
		return minReady, maxTasks + 1
	}
}

// inKillOrder puts tasks that have not started first, then follows killSelection.
func inKillOrder(target *appVersion, oldestFirst []*task) []*task {
	tasks := slices.Clone(oldestFirst)
	if target.KillSelection == "YOUNGEST_FIRST" {
		slices.Reverse(tasks)
	}
	return append(
		filter(tasks, func(t *task) bool { return t.state == taskStaging }),
		filter(tasks, func(t *task) bool { return t.state != taskStaging })...)
}
