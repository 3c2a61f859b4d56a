package nomad

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// destroyedLabel, in a job's meta, holds the number of the version that a destroy left.
// Whatever anyone does to the job afterwards makes a new version, and so voids it.
const destroyedLabel = core.ReservedLabelPrefix + "destroyed"

// A create that is about to purge a destroyed job adds claimSeparator and a random value to the label.
// A claim that nothing has come of after claimPatience is that of an apply which was killed.
const (
	claimSeparator = " claimed "
	claimPatience  = 10 * time.Second
)

// wasDestroyed tells a job that the provider has destroyed, and that counts as gone, from one that someone has stopped.
func wasDestroyed(job *api.Job) bool {
	version, _, _ := strings.Cut(job.Meta[destroyedLabel], claimSeparator)
	return core.ValueOf(job.Stop) && version == strconv.FormatUint(core.ValueOf(job.Version), 10)
}

// stop stops a job and its children, and waits until their allocations have ended. Then it purges
// them, or else marks the job as destroyed. A purge forgets allocations that still run, so it comes last.
func (j *Jobs) stop(ctx context.Context, id core.ID, purge bool) error {
	job, err := j.find(ctx, id)
	if err == nil {
		err = j.awaitStable(ctx, id, job)
	}
	if err != nil {
		return err
	}
	// The parent stops first, so that it launches no more children.
	if err := j.deregister(ctx, id, false); err != nil {
		return err
	}
	children, err := j.children(ctx, id, job)
	if err != nil {
		return err
	}
	family := []core.ID{id}
	for _, child := range children {
		family = append(family, core.ID{Name: child.ID, Namespace: id.Namespace})
		if child.Status != statusDead {
			err = errors.Join(err, j.deregister(ctx, family[len(family)-1], false))
		}
	}
	for _, member := range slices.Backward(family) {
		if err == nil {
			err = j.awaitEnd(ctx, member)
		}
		if err == nil && purge {
			err = j.purge(ctx, member)
		}
	}
	if err != nil || purge {
		return err
	}
	if err := j.markDestroyed(ctx, id); err != nil {
		return fmt.Errorf("the job has stopped, but marking it as destroyed failed: %w", err)
	}
	// The mark is evaluated too, and until then the job keeps its namespace from being deleted.
	return j.awaitEnd(ctx, id)
}

const statusDead = "dead"

func (j *Jobs) deregister(ctx context.Context, id core.ID, purge bool) error {
	_, _, err := j.client.Jobs().DeregisterOpts(id.Name, &api.DeregisterOptions{Purge: purge}, write(ctx, id.Namespace))
	return j.classify(err)
}

// purge waits for its own evaluation. Handled late, that would apply to the next job of
// the same name, and start an allocation of a scheduled job's parent that nothing ever stops.
func (j *Jobs) purge(ctx context.Context, id core.ID) error {
	if err := j.deregister(ctx, id, true); err != nil {
		return err
	}
	return j.awaitEnd(ctx, id)
}

func (j *Jobs) children(ctx context.Context, id core.ID, job *api.Job) ([]*api.JobListStub, error) {
	if !launchesChildren(job) {
		return nil, nil
	}
	options := query(ctx, id.Namespace)
	options.Prefix = id.Name + "/"
	listed, _, err := get[[]*api.JobListStub](j, "/v1/jobs", options)
	// A job that is both parameterized and periodic has grandchildren, which are listed after their parents.
	family := map[string]bool{id.Name: true}
	return slices.DeleteFunc(listed, func(stub *api.JobListStub) bool {
		family[stub.ID] = family[stub.ParentID]
		return !family[stub.ID]
	}), err
}

func (j *Jobs) awaitEnd(ctx context.Context, id core.ID) error {
	var next listing
	return core.PollOnChange(ctx, func() (bool, error) {
		now, err := j.snapshot(ctx, id)
		if next = now.ofAllocations; now.isScheduling() {
			next = now.ofEvaluations
		}
		return !now.isScheduling() && !slices.ContainsFunc(now.allocations, isAlive), err
	}, func() { j.awaitChange(ctx, id, next, time.Second) })
}

// markDestroyed marks a job that has stopped.
func (j *Jobs) markDestroyed(ctx context.Context, id core.ID) error {
	job, tree, err := j.fetch(ctx, id)
	if err != nil {
		return err
	}
	return j.noteDestroyed(ctx, id, job, tree, "")
}

// noteDestroyed writes the whole document back, as it may have fields that are newer than the client library.
func (j *Jobs) noteDestroyed(ctx context.Context, id core.ID, job *api.Job, tree core.Tree, claim string) error {
	meta := map[string]string{}
	maps.Copy(meta, job.Meta)
	meta[destroyedLabel], tree["Meta"] = strconv.FormatUint(core.ValueOf(job.Version)+1, 10)+claim, meta
	dropIdentityConstraints(tree)
	return j.put(ctx, id, tree, nil, core.ValueOf(job.JobModifyIndex))
}

// purgeDestroyed makes way for a create, if the name is held by a job that the provider has destroyed. Registering over it
// would fail for another type of job, and would let auto_revert bring the destroyed job back.
func (j *Jobs) purgeDestroyed(ctx context.Context, id core.ID) error {
	job, tree, err := j.fetch(ctx, id)
	if errors.Is(err, core.ErrNotFound) {
		return nil
	} else if err != nil || !wasDestroyed(job) {
		return err
	}
	if strings.Contains(job.Meta[destroyedLabel], claimSeparator) {
		if err := j.outwaitClaim(ctx, id, job); err != nil {
			return err
		}
	}
	// A purge has no guard, and would take the job that a rival has just created. A claim has one, so only one apply gets
	// past it. A job that the server no longer accepts cannot be written, and must not keep its name for that.
	if err := j.noteDestroyed(ctx, id, job, tree, claimSeparator+rand.Text()); errors.Is(err, core.ErrConflict) {
		return err
	}
	ctx, cancel := core.Lingering(ctx)
	defer cancel()
	return j.purge(ctx, id)
}

// outwaitClaim returns ErrConflict, on which the create starts over, if whoever has claimed the job goes on.
func (j *Jobs) outwaitClaim(ctx context.Context, id core.ID, claimed *api.Job) error {
	start := time.Now()
	return core.Poll(ctx, func() (bool, error) {
		now, err := j.find(ctx, id)
		if errors.Is(err, core.ErrNotFound) || err == nil && core.ValueOf(now.JobModifyIndex) != core.ValueOf(claimed.JobModifyIndex) {
			err = core.Classify(core.ErrConflict, errors.New("another apply is creating a job of this name"))
		}
		return time.Since(start) > claimPatience, err
	})
}
