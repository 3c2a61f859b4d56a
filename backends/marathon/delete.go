package marathon

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"terraform-provider-workload/core"
)

// listingDelay is how long after a write its deployment may still be missing from the list.
const listingDelay = 500 * time.Millisecond

// removal is a request to delete an app or a pod.
type removal struct {
	id        core.ID
	lastWrite string
	// allowed is whether volumes may be erased, and consent the attribute that says so.
	allowed bool
	consent core.Field
}

func (a *Apps) deleteApp(ctx context.Context, r removal) error {
	held, err := a.find(ctx, r.id)
	if err != nil {
		return err
	}
	running := slices.ContainsFunc(held.Tasks, func(t task) bool { return t.State == taskRunning })
	query, err := a.permit(ctx, r, held.document.peek("container").children("volumes"), running)
	if err == nil {
		err = a.deploy(ctx, r.id, new(receipt), func() error { return a.call(ctx, http.MethodDelete, appPath(r.id), query, nil, nil) })
	}
	if err != nil {
		return err
	}
	return a.awaitStop(ctx, r.id)
}

func (a *Apps) deletePod(ctx context.Context, r removal) error {
	status, err := a.findPod(ctx, r.id)
	if err != nil {
		return err
	}
	running := slices.ContainsFunc(status.Instances, func(i podInstance) bool { return i.Status == "STABLE" || i.Status == "DEGRADED" })
	query, err := a.permit(ctx, r, status.Spec.children("volumes"), running)
	if err == nil {
		err = a.deployPod(ctx, r.id, func() error { return a.call(ctx, http.MethodDelete, podsPath+appID(r.id), query, nil, nil) })
	}
	if err != nil {
		return err
	}
	return a.awaitStop(ctx, r.id)
}

// permit returns the query for a delete, unless that would erase data without consent. What never came up holds none.
func (a *Apps) permit(ctx context.Context, r removal, volumes []document, running bool) (url.Values, error) {
	lock, err := a.soleLock(ctx, r.id)
	if err != nil {
		return nil, err
	}
	if neverRan := lock.creates() && !running; hasVolumeOf(volumes, "persistent") && !r.allowed && !neverRan {
		return nil, fmt.Errorf("it has a persistent volume, which Marathon would erase with it, so it was left as it is.\n\n"+
			"If the data may go, apply %s = true first (after untaint, if it is tainted), or delete it in Marathon. "+
			"To leave it running and only forget it, apply keep_on_destroy = true", r.consent)
	}
	// Terraform drops the receipt of a failed create when it replaces the tainted resource, so that deployment is known by its steps.
	force := lock.startedBy(r.lastWrite) || r.lastWrite == "" && lock.creates()
	return forcing(force), nil
}

// awaitStop waits for the deployment of a delete. The app is gone at once; its tasks have ended when that has.
func (a *Apps) awaitStop(ctx context.Context, id core.ID) error {
	deleted, seen := time.Now(), false
	return core.Poll(ctx, func() (bool, error) {
		plans, err := a.plansFor(ctx, id)
		seen = seen || len(plans) > 0
		return len(plans) == 0 && (seen || time.Since(deleted) > listingDelay), err
	})
}
