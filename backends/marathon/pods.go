package marathon

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

const podsPath = "/v2/pods"

// podStatus holds the parts of a pod's status that are read.
type podStatus struct {
	Spec               document
	Instances          []podInstance
	TerminationHistory []struct {
		InstanceID, Message     string
		StartedAt, TerminatedAt string
		Containers              []struct{ ContainerID, LastKnownState string }
	}
}

type podInstance struct {
	ID, Status, Message string
	// SpecReference ends in the version that the instance runs.
	SpecReference string
}

func (i podInstance) version() time.Time { return parseVersion(path.Base(i.SpecReference)) }

func (s podStatus) version() time.Time { return parseVersion(textIn(s.Spec["version"])) }

func (a *Apps) findPod(ctx context.Context, id core.ID) (status podStatus, err error) {
	err = a.get(ctx, podsPath+appID(id)+"::status", nil, &status)
	if err == nil && !status.Spec.isPod() {
		err = a.address.Answered(errors.New("the reply does not describe a pod"))
	}
	return status, err
}

// deployPod sends a write that gives the pod a new version, or removes it. If the answer is lost, the version tells whether it arrived.
func (a *Apps) deployPod(ctx context.Context, id core.ID, send func() error) error {
	version := func(ctx context.Context) (time.Time, error) {
		status, err := a.findPod(ctx, id)
		if errors.Is(err, core.ErrNotFound) {
			err = nil
		}
		return status.version(), err
	}
	before, err := version(ctx)
	if err != nil {
		return err
	}
	return a.contact.WriteOnce(ctx, func(context.Context) error { return send() }, func(ctx context.Context) (bool, error) {
		after, err := version(ctx)
		return !after.Equal(before), err
	})
}

// writePod creates a pod if live is nil, and otherwise replaces it.
func (a *Apps) writePod(ctx context.Context, id core.ID, definition, live document, force bool) (core.Deployment, error) {
	method, target := http.MethodPut, podsPath+appID(id)
	if live == nil {
		method, target = http.MethodPost, podsPath
	}
	scales := sameButCount(definition, live)
	keepForeign(definition, live)
	var reply struct{ Version string }
	err := a.deployPod(ctx, id, func() error {
		return a.call(ctx, method, target, forcing(force), definition, &reply)
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := core.Uninterrupted(ctx)
	defer cancel()
	status, err := a.findPod(ctx, id)
	written := &podDeployment{deployment: deployment{apps: a, id: id, native: true}, spec: status.Spec, watched: map[string]bool{}}
	if written.Version = parseVersion(cmp.Or(reply.Version, textIn(status.Spec["version"]))); !scales {
		written.configured = written.Version
	}
	return written, err
}

// podDeployment follows one write of a pod. It has no previous version, so only the core can undo it.
type podDeployment struct {
	deployment
	spec document
	// configured is the oldest version that instances may run. It is zero after scaling, as a pod does not tell it.
	configured time.Time
	// watched are the wanted instances that have been seen alive and have no known failure, and wanted is the count at the last look.
	watched map[string]bool
	wanted  int
}

func (d *podDeployment) Progress(ctx context.Context) (core.Progress, error) {
	plans, err := d.apps.plansFor(ctx, d.id)
	if err != nil {
		return core.Progress{}, err
	}
	status, err := d.apps.findPod(ctx, d.id)
	if err != nil {
		return core.Progress{}, err
	}
	progress := core.Progress{Wanted: int(numberIn(status.Spec.counter()["instances"]))}
	if !sameButCount(status.Spec, d.spec) {
		progress.Verdict, progress.Status = core.Failed, "someone else has changed the pod, or rolled it back, since"
	} else if len(plans) > 0 {
		progress.Verdict, progress.Status = core.Pending, "its deployment is running"
	}

	var launched []string
	for _, instance := range status.Instances {
		switch {
		case instance.Status == "TERMINAL", instance.Status == "PENDING":
			// A resident pod keeps these for its reservations. They run nothing.
			continue
		case instance.version().Before(d.configured):
			progress.Outdated++
			continue
		case instance.Status == "STABLE":
			progress.Healthy = append(progress.Healthy, instance.ID)
		case instance.Status == "DEGRADED":
			progress.Status = strings.TrimSpace("a container is not healthy yet. " + instance.Message)
		}
		launched = append(launched, instance.ID)
	}
	progress.Outdated += max(0, len(launched)-progress.Wanted)
	progress.Failures = append(d.vanished(status, launched, progress.Wanted), d.failures(status)...)
	if len(launched) < progress.Wanted {
		progress.Unplaced, err = d.declinedOffers(ctx)
	}
	return progress, err
}

// vanished returns a failure for each watched instance that has gone since the last look. That is all the
// trace that a crash leaves on older servers, which forget an instance as it ends.
func (d *podDeployment) vanished(s podStatus, launched []string, wanted int) (failures []core.Failure) {
	// While it is scaled down, any instance may be the one to go.
	if wanted < d.wanted || len(launched) > wanted {
		clear(d.watched)
	} else {
		for _, id := range launched {
			d.watched[id] = true
		}
	}
	d.wanted = wanted
	for _, ended := range s.TerminationHistory {
		delete(d.watched, ended.InstanceID)
	}
	for id := range d.watched {
		if !slices.ContainsFunc(s.Instances, func(i podInstance) bool { return i.ID == id }) {
			delete(d.watched, id)
			failures = append(failures, core.Failure{ID: id, Reason: "an instance ended, and Marathon does not say why. Its output is in the Mesos sandbox of instance " + id})
		}
	}
	return failures
}

func (d *podDeployment) failures(s podStatus) (failures []core.Failure) {
	for _, ended := range s.TerminationHistory {
		failure := taskFailure{TaskID: ended.InstanceID, Message: ended.Message}
		for _, container := range ended.Containers {
			failure.TaskID, failure.State = container.ContainerID, container.LastKnownState
		}
		// The history names no version. An old instance started before the write, or is still listed with its own.
		isOld := func(i podInstance) bool { return i.ID == ended.InstanceID && i.version().Before(d.configured) }
		outdated := parseVersion(ended.StartedAt).Before(d.configured) || slices.ContainsFunc(s.Instances, isOld)
		if !outdated && !parseVersion(ended.TerminatedAt).Before(d.Version) {
			failures = append(failures, d.failureOf(failure, app{}))
		}
	}
	return failures
}
