package nomad

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"time"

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
	return &api.Job{ID: new(id.Name), Namespace: new(id.Namespace), TaskGroups: []*api.TaskGroup{{Tasks: []*api.Task{{}}}}}
}

var jobTypes = map[core.Mode]string{
	core.Replicated: api.JobTypeService, core.Global: api.JobTypeSystem, core.Job: api.JobTypeBatch, core.GlobalJob: api.JobTypeSysbatch,
}

// killAtOnce stands for a stop timeout of 0, which the server would take for its default.
const killAtOnce = time.Nanosecond

// write writes the changed fields onto a job.
func (t translator) write(job *api.Job, w core.Workload, changes core.Changes) {
	settings, group := settingsOf(w), job.TaskGroups[0]
	writeNotes(job, w, changes)
	if changes.Has(core.FieldMode) {
		job.Type = new(jobTypes[w.Mode])
	}
	if changes.Has(core.FieldLabels) {
		job.Meta = w.Labels
	}
	if changes.Has(core.FieldReplicas) {
		job.Stop = new(false)
		if group.Count = new(w.Replicas.Or(core.ValueOf(cmp.Or(group.Count, new(1))))); w.Mode.IsGlobal() {
			group.Count = new(1)
		}
	}
	if changes.Has(fieldGroup) {
		group.Name = new(settings.Group)
	}
	if changes.Has(core.FieldMount, fieldCSI) {
		writeVolumes(group, w.Mounts, settings.CSI)
	}
	if changes.Has(fieldSchedule) {
		writeSchedule(job, settings.Schedule)
	}
	// Which ports are mapped depends on the driver and its network, which may be about to change.
	ports := portsOf(group)
	t.writeTask(group.Tasks[0], w, changes)
	writeNetwork(job, ports, w, changes)
	writePlacement(job, w, changes)
	if changes.Has(core.FieldRestart) {
		writeRestart(job, w.Restart)
	}
	if !w.Mode.IsJob() && changes.Has(core.FieldRollout, core.FieldStop, fieldCanaries, fieldManualPromotion) {
		if w.Mode.IsGlobal() {
			writeStagger(core.Ensure(&job.Update), core.ValueOf(group.Update), w.Rollout)
		}
		writeUpdate(core.Ensure(&group.Update), w)
	}
}

// writeNotes keeps the provider's notes on the group, which leaves the job's meta to the user.
func writeNotes(job *api.Job, w core.Workload, changes core.Changes) {
	group, notes := job.TaskGroups[0], map[string]string{}
	maps.Copy(notes, group.Meta)
	if changes.Has(core.FieldPort) {
		core.NotePorts(notes, w.Ports)
	}
	if changes.Has(core.FieldEnv) {
		core.NoteSecrets(notes, w)
	}
	core.NoteSecretMark(notes, w)
	// Nomad starts new allocations for none of these by itself.
	if job.Version != nil && changes.Has(core.FieldRevision, core.FieldTriggers, core.FieldRestart, core.FieldStop) {
		notes[core.AttemptLabel] = rand.Text()
	}
	if hasGivenUp(job) && changes.Has(core.FieldReplicas) {
		notes[revivedLabel] = rand.Text()
	}
	if len(notes) > 0 || len(group.Meta) > 0 {
		group.Meta = notes
	}
}

func (t translator) writeTask(task *api.Task, w core.Workload, changes core.Changes) {
	settings := settingsOf(w)
	if changes.Has(fieldDriver) {
		// No key of one driver's config is sure to suit another.
		task.Driver, task.Config, changes = settings.Driver, map[string]any{}, core.Everything()
	}
	if task.Config == nil {
		task.Config = map[string]any{}
	}
	driverConfig(task.Config).writeDriver(w, changes)
	if changes.Has(fieldTask) {
		task.Name = settings.Task
	}
	if changes.Has(core.FieldEnv) {
		task.Env = w.Env
	}
	if changes.Has(core.FieldUser) {
		task.User = w.User
	}
	if changes.Has(core.FieldStop) {
		task.KillSignal, task.KillTimeout = string(w.Stop.Signal), new(max(w.Stop.Timeout.Value, killAtOnce))
	}
	if changes.Has(core.FieldResources) {
		t.writeResources(task, w.Resources, changes)
	}
	if changes.Has(fieldTemplate) {
		writeTemplates(task, settings.Templates)
	}
	if changes.Has(core.FieldFile) {
		writeFiles(task, w.Files)
	}
	if changes.Has(fieldArtifact) {
		writeArtifacts(task, settings.Artifacts)
	}
	if changes.Has(fieldVault) {
		writeVault(task, settings.Vault)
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
	driverConfig(task.Config).set("memory_hard_limit", limit, oversubscribed && task.Driver == dockerDriver)
}
