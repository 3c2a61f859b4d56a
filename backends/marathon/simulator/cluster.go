package simulator

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

const maxRunningDeployments = 100

// cluster is all the state. The server's lock guards it.
type cluster struct {
	release release
	faults  Faults
	// defaultNetwork may be empty.
	defaultNetwork string
	// lingering has the last lock of each app, by its ID.
	lingering map[string]lingeringLock

	apps map[string]*app
	// deployments are oldest first. Each one is the lock on its app.
	deployments []*deployment
	// tasks are oldest first. They outlive a deleted app until they stop.
	tasks       []*task
	lastVersion time.Time
}

type app struct {
	current *appVersion
	// history is oldest first and ends with the current version.
	history     []*appVersion
	lastFailure *taskFailure
	backoff     backoff
	// queued is nil unless instances are waiting to be launched.
	queued *queueEntry
	// parked are the ended tasks of a resident app, whose volumes wait for the next launch.
	parked []*task
}

// appVersion is a stored definition. It is never changed.
type appVersion struct {
	appSpec
	Version     timestamp   `json:"version"`
	VersionInfo versionInfo `json:"versionInfo,omitzero"`
}

type versionInfo struct {
	LastScalingAt      timestamp `json:"lastScalingAt"`
	LastConfigChangeAt timestamp `json:"lastConfigChangeAt"`
}

// timestamp has a fixed width, so its text sorts in time order.
type timestamp string

func timestampOf(t time.Time) timestamp {
	return timestamp(t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // Documented never to fail.
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func newCluster(options Options) *cluster {
	return &cluster{release: releaseOf(options.Version), faults: options.Faults, defaultNetwork: options.DefaultNetworkName, lingering: map[string]lingeringLock{}, apps: map[string]*app{}}
}

// newVersion is later than every earlier one, even within one millisecond.
func (c *cluster) newVersion() timestamp {
	version := time.Now().Truncate(time.Millisecond)
	if !version.After(c.lastVersion) {
		version = c.lastVersion.Add(time.Millisecond)
	}
	c.lastVersion = version
	return timestampOf(version)
}

// current returns nil if there is no such app.
func (c *cluster) current(id string) *appVersion {
	if a, ok := c.apps[id]; ok {
		return a.current
	}
	return nil
}

func (c *cluster) find(id string) (*app, error) {
	a, ok := c.apps[id]
	if !ok || a.current.isPod() {
		return nil, unknownApp(id)
	}
	return a, nil
}

func (c *cluster) sortedApps() []*app {
	return slices.SortedFunc(maps.Values(c.apps), func(a, b *app) int { return strings.Compare(a.current.ID, b.current.ID) })
}

func (c *cluster) tasksOf(appID string) []*task {
	return filter(c.tasks, func(t *task) bool { return t.app.ID == appID })
}

// deploymentOf returns nil if the app is not locked.
func (c *cluster) deploymentOf(appID string) *deployment {
	for _, d := range c.deployments {
		if d.appID == appID {
			return d
		}
	}
	return nil
}

func (a *app) version(wanted string) (*appVersion, error) {
	for _, stored := range a.history {
		if string(stored.Version) == wanted {
			return stored, nil
		}
	}
	return nil, refuse(http.StatusNotFound, "App '%s' does not exist in version %s", a.current.ID, wanted)
}

// save creates or changes an app to match spec.
func (c *cluster) save(spec appSpec, force bool) (*deployment, error) {
	spec.fillResidency(c.release)
	spec.forgetIgnoreHTTP1xx(c.release)
	spec, err := c.assignServicePorts(spec)
	if err != nil {
		return nil, err
	}
	c.nameNetworks(spec.Networks)
	if err := c.validate(&spec, force); err != nil {
		return nil, err
	}
	d := c.newDeployment(spec.ID)
	switch {
	case d.before == nil:
		d.planConfigChange(spec, actionStart, actionScale)
	case d.before.needsRestartFor(spec):
		d.planConfigChange(spec, replaceAction(&spec))
	case d.before.Instances != spec.Instances:
		d.planScaling(spec, actionScale)
	default:
		// A plan with no steps takes no lock and cancels nothing. The spec is
		// stored all the same, since executorResources may differ.
		c.apps[spec.ID].current = &appVersion{spec, d.before.Version, d.before.VersionInfo}
		return d, nil
	}
	return d, c.deploy(d, force)
}

func (c *cluster) restart(a *app, force bool) (*deployment, error) {
	d := c.newDeployment(a.current.ID)
	d.planScaling(a.current.appSpec, replaceAction(&a.current.appSpec))
	return d, c.deploy(d, force)
}

func (c *cluster) remove(appID string, force bool) (*deployment, error) {
	d := c.newDeployment(appID)
	d.steps = []action{actionStop}
	return d, c.deploy(d, force)
}

// deploy takes the app's lock and stores the plan's target. The scheduler does
// the rest, after the write has been answered.
func (c *cluster) deploy(d *deployment, force bool) error {
	if len(c.deployments) >= maxRunningDeployments {
		return refuse(http.StatusForbidden, "Max number (%d) of running deployments is achieved. "+
			"Wait for existing deployments to complete or cancel one using force=true parameter.", maxRunningDeployments)
	}
	if lock := c.lingering[d.appID]; !force && time.Now().Before(lock.until) {
		return lockedBy(lock.holder)
	}
	if holder := c.deploymentOf(d.appID); holder != nil {
		if !force {
			return lockedBy(holder)
		}
		c.endDeployment(holder)
	}
	if !c.faults.Unlocked {
		c.deployments = append(c.deployments, d)
	}
	if d.after == nil {
		delete(c.apps, d.appID)
		killAll(c.tasksOf(d.appID))
		return nil
	}
	c.store(d.after)
	return nil
}

func (c *cluster) store(version *appVersion) {
	a, ok := c.apps[version.ID]
	if !ok {
		a = &app{}
		c.apps[version.ID] = a
	}
	a.current, a.history, a.queued = version, append(a.history, version), nil
	if version.VersionInfo.LastConfigChangeAt == version.Version {
		a.backoff = backoff{}
	}
}

func (c *cluster) endDeployment(ended *deployment) {
	c.deployments = filter(c.deployments, func(d *deployment) bool { return d != ended })
}
