package nomad

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// Jobspecs runs any job, and keeps it an untyped document so that nothing newer than the client library is lost.
type Jobspecs struct{ *Jobs }

// In implements core.DocumentBackend.
func (j Jobspecs) In(region string) core.DocumentBackend { return Jobspecs{j.inRegion(region)} }

// Read implements core.DocumentBackend.
func (j Jobspecs) Read(ctx context.Context, id core.ID) (*core.StoredDocument, error) {
	job, tree, err := j.fetch(ctx, id)
	if err != nil {
		return nil, err
	} else if wasDestroyed(job) {
		return nil, core.ErrNotFound
	}
	stored := &core.StoredDocument{ID: id, Region: core.ValueOf(job.Region), Tree: tree, Generation: fmt.Sprint(core.ValueOf(job.CreateIndex), attemptOf(job))}
	stored.GaveUp = hasGivenUp(job)
	if stored.Completed, err = j.hasRun(ctx, id, job); err == nil {
		stored.RolloutFailed, err = j.rolloutFailed(ctx, id, job)
	}
	return stored, err
}

func attemptOf(job *api.Job) string { return groupNote(job, core.AttemptLabel) }

// groupNote returns what noteOnGroups recorded.
func groupNote(job *api.Job, label string) string {
	for _, group := range job.TaskGroups {
		if note := group.Meta[label]; note != "" {
			return note
		}
	}
	return ""
}

// Write implements core.DocumentBackend.
func (j Jobspecs) Write(ctx context.Context, w core.DocumentWrite) (core.Deployment, error) {
	submission, secrets := submissionOf(w.Source), strings.Join(w.Source.SecretNames, " ")
	if w.Previous == nil {
		if err := j.purgeDestroyed(ctx, w.ID); err != nil {
			return nil, err
		}
		noteOnGroups(w.Tree, secretVariablesLabel, secrets)
		return j.submit(ctx, w.ID, w.Tree, submission, nil)
	}
	live, err := core.DecodeAs[*api.Job](w.Previous.Tree)
	if err != nil {
		return nil, err
	}
	attempt := attemptOf(live)
	if revives := core.ValueOf(live.Stop) && w.Tree["Stop"] != true; w.Restart || w.Previous.GaveUp || revives {
		attempt = rand.Text()
	}
	if !w.RestartsAnyway {
		secrets = groupNote(live, secretVariablesLabel)
	}
	noteOnGroups(w.Tree, core.AttemptLabel, attempt)
	noteOnGroups(w.Tree, secretVariablesLabel, secrets)
	return j.submit(ctx, w.ID, w.Tree, submission, live)
}

// Restore implements core.DocumentBackend.
func (j Jobspecs) Restore(ctx context.Context, earlier, current *core.StoredDocument) (core.Deployment, error) {
	live, err := core.DecodeAs[*api.Job](current.Tree)
	if err != nil {
		return nil, err
	}
	restored, err := core.DecodeAs[api.Job](earlier.Tree)
	if err != nil {
		return nil, err
	}
	submission, _ := j.submission(ctx, earlier.ID, core.ValueOf(restored.Version)) // The job matters more than its source.
	return j.submit(ctx, earlier.ID, earlier.Tree, submission, live)
}

func groupsOf(job core.Tree) (groups []core.Tree) {
	list, _ := job["TaskGroups"].([]any)
	for _, element := range list {
		if group, isObject := element.(core.Tree); isObject {
			groups = append(groups, group)
		}
	}
	return groups
}

// noteOnGroups uses each group's meta, a change of which takes new allocations.
func noteOnGroups(job core.Tree, label, note string) {
	if note == "" {
		return
	}
	for _, group := range groupsOf(job) {
		meta, _ := group["Meta"].(core.Tree)
		noted := core.Tree{}
		maps.Copy(noted, meta)
		noted[label], group["Meta"] = note, noted
	}
}

// keepScaledCounts works group by group, which Nomad's own PreserveCounts cannot.
func keepScaledCounts(job core.Tree, live *api.Job) error {
	for _, group := range groupsOf(job) {
		wanted, err := core.DecodeAs[api.TaskGroup](group)
		if err != nil {
			return err
		}
		if held, scaling := live.LookupTaskGroup(core.ValueOf(wanted.Name)), core.ValueOf(wanted.Scaling); held != nil && core.ValueOf(scaling.Enabled) {
			group["Count"] = min(max(int64(core.ValueOf(held.Count)), core.ValueOf(scaling.Min)), core.ValueOf(scaling.Max))
		}
	}
	return nil
}

// submit registers a jobspec's job in the place of live, which is nil for a new one.
func (j Jobspecs) submit(ctx context.Context, id core.ID, job core.Tree, submission *api.JobSubmission, live *api.Job) (core.Deployment, error) {
	if err := keepScaledCounts(job, core.Ensure(&live)); err != nil {
		return nil, err
	}
	return j.register(ctx, id, registration{job: job, source: submission, replaces: live})
}

// Delete implements core.DocumentBackend.
func (j Jobspecs) Delete(ctx context.Context, last core.Document, id core.ID) error {
	return j.stop(ctx, id, last.PurgeOnDestroy)
}

// Preview implements core.DocumentBackend with a dry run of the scheduler. That needs the right to submit,
// and a namespace and a node pool that may not be made until apply, so most refusals say nothing of the job.
func (j Jobspecs) Preview(ctx context.Context, parsed *core.ParsedDocument) core.DocumentPreview {
	job, _ := core.Clone(parsed.Tree) // It was decoded from JSON.
	if live, _, err := j.fetch(ctx, parsed.ID); err == nil {
		_ = keepScaledCounts(job, live) // It was encoded from the same types.
	}
	plan, err := j.dryRun(ctx, parsed.ID, job)
	if reply, answered := errors.AsType[api.UnexpectedResponseError](err); answered && findsFault(reply.Body()) {
		return core.DocumentPreview{Refusal: "Nomad would refuse it: " + strings.TrimSpace(reply.Body())}
	}
	var warnings []string
	for _, group := range slices.Sorted(maps.Keys(plan.FailedTGAllocs)) {
		blocked := &api.Evaluation{Status: api.EvalStatusBlocked, FailedTGAllocs: map[string]*api.AllocationMetric{group: plan.FailedTGAllocs[group]}}
		warnings = append(warnings, fmt.Sprintf("As the cluster is now, the group %q cannot be placed: %s.", group, unplaced([]*api.Evaluation{blocked})))
	}
	if plan.Warnings != "" {
		warnings = append(warnings, "Nomad warns: "+strings.TrimSpace(plan.Warnings))
	}
	return core.DocumentPreview{Warnings: warnings}
}

// findsFault reports whether a reply lists a validation error other than a missing namespace or node pool.
func findsFault(reply string) bool {
	_, list, _ := strings.Cut(reply, "occurred:")
	return slices.ContainsFunc(strings.Split(list, "\t* ")[1:], func(fault string) bool {
		return !strings.Contains(fault, "nonexistent") && !strings.Contains(fault, "occurred:")
	})
}
