package nomad

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// translator converts between workloads and jobs. The workload is the first task of the first group.
type translator struct{ mhzPerCPU int64 }

var notInLabel = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// labelFor turns a job's ID into a name that a group, a task and a service may all have.
func labelFor(jobID string) string {
	return cmp.Or(strings.Trim(fmt.Sprintf("%.63s", notInLabel.ReplaceAllString(jobID, "-")), "-"), "workload")
}

func newJob(id core.ID) *api.Job {
	task := &api.Task{Name: labelFor(id.Name), Driver: "docker", Config: map[string]any{}}
	return &api.Job{
		ID: new(id.Name), Namespace: new(id.Namespace), Type: new(api.JobTypeService),
		TaskGroups: []*api.TaskGroup{{Name: new(task.Name), Tasks: []*api.Task{task}}},
	}
}

// write writes the changed fields onto a job.
func (t translator) write(job *api.Job, w core.Workload, changes core.Changes) {
	group := job.TaskGroups[0]
	task := group.Tasks[0]
	config := driverConfig(task.Config)
	// The provider's notes are on the group, which leaves the job's meta to the user.
	notes := map[string]string{}
	maps.Copy(notes, group.Meta)
	revives := hasGivenUp(job) && changes.Has(core.FieldReplicas)

	if changes.Has(core.FieldImage) {
		config["image"] = string(w.Image)
	}
	if changes.Has(core.FieldPull) {
		config.set("force_pull", true, w.Pull == core.PullAlways)
	}
	if changes.HasProcess() {
		config.writeProcess(w)
	}
	if changes.Has(core.FieldEnv) {
		task.Env = w.Env
	}
	if changes.Has(core.FieldLabels) {
		job.Meta = w.Labels
	}
	if changes.Has(core.FieldReplicas) {
		job.Stop = new(false)
		group.Count = new(w.Replicas.Or(core.ValueOf(cmp.Or(group.Count, new(1)))))
	}
	if changes.Has(core.FieldPort, core.FieldHealth) {
		writeNetwork(job, w, changes)
	}
	if changes.Has(core.FieldPort) {
		core.NotePorts(notes, w.Ports)
	}
	if changes.Has(core.FieldResources) {
		t.writeResources(task, w.Resources, changes)
	}
	if changes.Has(core.FieldRestart) {
		writeRestart(group, w.Restart)
	}
	if changes.Has(core.FieldRollout) {
		writeUpdate(core.Ensure(&group.Update), w.Rollout, changes)
	}
	// Nomad starts new allocations for none of these by itself.
	if job.Version != nil && changes.Has(core.FieldRevision, core.FieldRestart) {
		notes[core.AttemptLabel] = rand.Text()
	}
	if revives {
		notes[revivedLabel] = rand.Text()
	}
	if len(notes) > 0 || len(group.Meta) > 0 {
		group.Meta = notes
	}
}

func (t translator) writeResources(task *api.Task, resources core.Resources, changes core.Changes) {
	held := core.Ensure(&task.Resources)
	if changes.Has(core.FieldCPUs) {
		held.CPU, held.Cores = new(int(resources.CPUs.In(t.mhzPerCPU))), nil
	}
	limit, oversubscribed := int(resources.Memory/core.MiB), resources.MemoryReserved < resources.Memory
	held.MemoryMB, held.MemoryMaxMB = new(int(resources.MemoryReserved/core.MiB)), nil
	if oversubscribed {
		held.MemoryMaxMB = new(limit)
	}
	// A cluster without memory oversubscription ignores memory_max, and would kill the task at its reservation.
	driverConfig(task.Config).set("memory_hard_limit", limit, oversubscribed)
}

func (t translator) observe(job *api.Job) *core.Observed {
	group := job.TaskGroups[0]
	task := group.Tasks[0]
	config, resources := driverConfig(task.Config), core.ValueOf(task.Resources)
	reserved := core.ValueOf(resources.MemoryMB)
	o := &core.Observed{
		Workload: core.Workload{
			Name: core.ValueOf(job.ID), Namespace: core.ValueOf(job.Namespace),
			Image: core.Image(config.text("image")), Pull: core.PullMissing,
			Env: task.Env, Labels: job.Meta,
			Replicas: core.Some(core.ValueOf(group.Count)),
			Ports:    core.BoundPorts(bindingsOf(modelledPorts(group)), core.NotedPorts(group.Meta)),
			Health:   healthOf(modelledChecks(group)),
			Resources: core.Resources{
				CPUs:           core.CPUsIn(int64(core.ValueOf(resources.CPU)), t.mhzPerCPU),
				Memory:         core.Size(max(reserved, core.ValueOf(resources.MemoryMaxMB), config.number("memory_hard_limit"))) * core.MiB,
				MemoryReserved: core.Size(reserved) * core.MiB,
			},
			Restart: restartOf(group),
			Rollout: rolloutOf(core.ValueOf(group.Update)),
		},
		Stopped:     core.ValueOf(job.Stop) || hasGivenUp(job),
		Exclusive:   isExclusive(group),
		Unsupported: unsupported(job),
		Revision:    revisionOf(job),
	}
	if config["force_pull"] == true {
		o.Workload.Pull = core.PullAlways
	}
	config.readProcess(&o.Workload)
	return o
}

// revivedLabel differs each time that a job is started after its allocations had all failed for good.
const revivedLabel = core.ReservedLabelPrefix + "revived"

func hasGivenUp(job *api.Job) bool {
	return core.ValueOf(job.Status) == "dead" && !core.ValueOf(job.Stop) && core.ValueOf(job.TaskGroups[0].Count) > 0
}

// revisionOf leaves out what Nomad updates in place, and what changes only while nothing runs.
func revisionOf(job *api.Job) string {
	group := job.TaskGroups[0]
	task := *group.Tasks[0]
	task.Services, task.RestartPolicy, task.Constraints = nil, nil, nil
	notes := map[string]string{}
	maps.Copy(notes, group.Meta)
	delete(notes, revivedLabel)
	return core.Revision(job.CreateIndex, job.Meta, notes, group.Networks, group.Volumes, task)
}

func isExclusive(group *api.TaskGroup) bool {
	task := group.Tasks[0]
	config := driverConfig(task.Config)
	return slices.ContainsFunc(task.VolumeMounts, func(m *api.VolumeMount) bool { return !core.ValueOf(m.ReadOnly) }) ||
		slices.ContainsFunc(config.texts("volumes"), func(volume string) bool { return !strings.HasSuffix(volume, ":ro") }) ||
		config["mount"] != nil || config["mounts"] != nil || config.text("network_mode") == "host" ||
		core.ValueOf(core.ValueOf(group.EphemeralDisk).Sticky)
}

func unsupported(job *api.Job) (settings []string) {
	group := job.TaskGroups[0]
	if kind := core.ValueOf(job.Type); kind != api.JobTypeService {
		settings = append(settings, "its type is "+kind+", not service")
	}
	if len(job.TaskGroups) > 1 || len(group.Tasks) > 1 {
		settings = append(settings, "it has more than one group or task")
	}
	if driver := group.Tasks[0].Driver; driver != "docker" {
		settings = append(settings, "its driver is "+driver+", not docker")
	}
	return settings
}
