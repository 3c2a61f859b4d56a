package simulator

import "time"

func (s *Server) runScheduler(stop <-chan struct{}) {
	defer close(s.schedulerStopped)
	ticker := time.NewTicker(s.options.Tick)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			s.tick()
		}
	}
}

func (s *Server) tick() {
	s.mu.Lock()
	launched := s.cluster.advance(time.Now())
	s.mu.Unlock()

	// The caller's function may block or call back, so it runs unlocked. Only
	// this goroutine touches a task's outcome.
	for _, t := range launched {
		t.outcome = s.options.Outcome(t.app.launch())
	}
}

// advance moves every task and deployment on by one tick, and returns the
// tasks that it launched.
func (c *cluster) advance(now time.Time) []*task {
	for _, t := range c.tasks {
		if failure := t.advance(now); failure != nil {
			c.apps[t.app.ID].recordFailure(t, failure, now)
		}
		if a := c.apps[t.app.ID]; a != nil && t.state == taskGone && t.app.isResident() {
			a.parked = append(a.parked, t)
		}
	}
	c.tasks = filter(c.tasks, func(t *task) bool { return t.state != taskGone })

	for _, d := range c.deployments {
		c.advanceDeployment(d, now)
	}

	var launched []*task
	for _, a := range c.sortedApps() {
		next := c.progressOf(a)
		killAll(next.kill)
		launched = append(launched, c.launch(a, next.launch, now)...)
	}
	return launched
}

func (c *cluster) advanceDeployment(d *deployment, now time.Time) {
	switch {
	case now.Before(d.notBefore), !d.progress(c.tasksOf(d.appID)).done:
	case d.step < len(d.steps):
		d.step++
	default:
		c.endDeployment(d)
		c.lingering[d.appID] = lingeringLock{d, now.Add(c.faults.LockLinger)}
	}
}

// progressOf keeps an app at its instance count when no deployment has it.
func (c *cluster) progressOf(a *app) progress {
	tasks := c.tasksOf(a.current.ID)
	if d := c.deploymentOf(a.current.ID); d != nil {
		return d.progress(tasks)
	}
	return scale(a.current, tasks)
}

func (a *app) recordFailure(t *task, failure *taskFailure, now time.Time) {
	a.lastFailure = failure
	// A kill for failed health checks causes no delay, and nor does a failure
	// of an earlier configuration.
	if failure.State == taskFailed && t.app.Version >= a.current.VersionInfo.LastConfigChangeAt {
		a.backoff.extend(&a.current.appSpec, now)
	}
}
