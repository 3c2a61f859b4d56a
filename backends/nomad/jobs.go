package nomad

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"
	"golang.org/x/sync/errgroup"

	"terraform-provider-workload/core"
)

// fetch returns a job both typed and whole, with whatever is newer than the client library.
func (j *Jobs) fetch(ctx context.Context, id core.ID) (*api.Job, core.Tree, error) {
	var text json.RawMessage
	if _, err := j.client.Raw().Query(jobPath(id), &text, query(ctx, id.Namespace)); err != nil {
		return nil, nil, j.classify(err)
	}
	var job api.Job
	tree, err := decodeTree(text)
	if err != nil || json.Unmarshal(text, &job) != nil || !isWhole(&job) {
		return nil, nil, j.address.Answered(errors.New("the reply does not describe a job"))
	}
	return &job, tree, nil
}

func (j *Jobs) find(ctx context.Context, id core.ID) (*api.Job, error) {
	job, _, err := j.fetch(ctx, id)
	return job, err
}

// For implements core.Scoped.
func (j *Jobs) For(written core.Workload) core.Backend {
	return j.inRegion(settingsOf(written).Region)
}

// Read implements core.Backend.
func (j *Jobs) Read(ctx context.Context, id core.ID) (*core.Observed, error) {
	return j.read(ctx, id, j.listeners)
}

func (j *Jobs) read(ctx context.Context, id core.ID, listeners core.ReadFunc[[]core.Listener]) (*core.Observed, error) {
	job, err := j.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if wasDestroyed(job) {
		return nil, core.Classify(core.ErrNotFound, errors.New("the job has been destroyed"))
	}
	observed := j.observe(job)
	observed.Workload.Settings.(*Settings).Region = j.region
	if observed.Completed, err = j.hasRun(ctx, id, job); err == nil {
		observed.RolloutFailed, err = j.rolloutFailed(ctx, id, job)
	}
	// A job that has run is not stopped, whatever has been done to it since.
	observed.Stopped = observed.Stopped && !observed.Completed
	if err == nil && len(core.PublishedPorts(observed.Workload.Ports)) > 0 {
		observed.Listeners, err = listeners(ctx, id)
	}
	return observed, err
}

// listeners reads each running allocation, as a job's list of them leaves the ports out.
func (j *Jobs) listeners(ctx context.Context, id core.ID) ([]core.Listener, error) {
	stubs, _, err := j.listAllocations(ctx, id)
	if err != nil {
		return nil, err
	}
	stubs = slices.DeleteFunc(stubs, func(stub *api.AllocationListStub) bool { return !isRunning(stub) })
	found := make([][]core.Listener, len(stubs))
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(4) // Ten resources at a time then stay under the server's 100 connections.
	for i, stub := range stubs {
		reads.Go(func() error {
			allocation, _, err := get[api.Allocation](j, "/v1/allocation/"+stub.ID, query(ctx, id.Namespace))
			if err == nil {
				found[i] = listenersOf(allocation.AllocatedResources)
			}
			return err
		})
	}
	err = reads.Wait()
	return slices.Concat(found...), err
}

// Resolve implements core.Backend for a job's own ID, when that holds an "@".
func (j *Jobs) Resolve(ctx context.Context, reference string) (core.ID, error) {
	if !strings.Contains(reference, "@") || unreadableID.MatchString(reference) {
		return core.ID{}, core.ErrNotFound
	}
	id := core.ID{Name: reference, Namespace: api.DefaultNamespace}
	_, err := j.find(ctx, id)
	return id, err
}

// Namespaces implements core.Backend.
func (j *Jobs) Namespaces(ctx context.Context, name string) (namespaces []string, err error) {
	options := query(ctx, api.AllNamespacesNamespace)
	options.Prefix, options.Params = name, map[string]string{"meta": "true"}
	listed, _, err := get[[]*api.JobListStub](j, "/v1/jobs", options)
	for _, job := range listed {
		if job.ID == name && (!job.Stop || job.Meta[destroyedLabel] == "") {
			namespaces = append(namespaces, job.Namespace)
		}
	}
	return namespaces, err
}

// Create implements core.Backend.
func (j *Jobs) Create(ctx context.Context, w core.Workload) (core.Deployment, error) {
	if err := j.purgeDestroyed(ctx, w.ID()); err != nil {
		return nil, err
	}
	job := newJob(w.ID())
	j.write(job, w, core.Everything())
	return j.register(ctx, w.ID(), registration{job: job})
}

// Update implements core.Backend.
func (j *Jobs) Update(ctx context.Context, w core.Workload, changes core.Changes) (core.Deployment, error) {
	previous, err := j.find(ctx, w.ID())
	if err != nil {
		return nil, err
	}
	job, err := core.Clone(previous)
	if err != nil {
		return nil, err
	}
	j.write(job, w, changes)
	if core.ValueOf(previous.Stop) && !core.ValueOf(job.Stop) {
		if err := j.resumeScaling(ctx, w.ID(), job.TaskGroups[0]); err != nil {
			return nil, err
		}
	}
	return j.register(ctx, w.ID(), registration{job: job, replaces: previous})
}

// resumeScaling enables a scaling policy that only the job's stop has disabled.
func (j *Jobs) resumeScaling(ctx context.Context, id core.ID, group *api.TaskGroup) error {
	if group.Scaling == nil {
		return nil
	}
	history, _, err := get[api.JobVersionsResponse](j, jobPath(id)+"/versions", query(ctx, id.Namespace))
	// The newest version comes first.
	if at := slices.IndexFunc(history.Versions, func(job *api.Job) bool { return isWhole(job) && !core.ValueOf(job.Stop) }); at >= 0 {
		group.Scaling.Enabled = new(core.ValueOf(core.ValueOf(history.Versions[at].TaskGroups[0].Scaling).Enabled))
	}
	return err
}

// Delete implements core.Backend.
func (j *Jobs) Delete(ctx context.Context, w core.Workload) error {
	return j.stop(ctx, w.ID(), settingsOf(w).PurgeOnDestroy)
}
