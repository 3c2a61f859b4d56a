package nomad

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

func (t translator) observe(job *api.Job) *core.Observed {
	group := job.TaskGroups[0]
	task := group.Tasks[0]
	config, resources := driverConfig(task.Config), core.ValueOf(task.Resources)
	reserved := core.ValueOf(resources.MemoryMB)
	settings := &Settings{
		Group: core.ValueOf(group.Name), Task: task.Name, Driver: task.Driver, Schedule: scheduleOf(job.Periodic),
		Services: declaredServices(group), Templates: templatesOf(task), Artifacts: artifactsOf(task), Vault: vaultOf(task.Vault),
	}
	settings.CSI, _ = csiOf(group)
	inherited := &Settings{}
	o := &core.Observed{
		Workload: core.Workload{
			Name: core.ValueOf(job.ID), Namespace: core.ValueOf(job.Namespace), Mode: core.KeyOf(jobTypes, core.ValueOf(job.Type), ""),
			User: task.User, Env: task.Env, Labels: core.UserLabels(job.Meta),
			Health: healthOf(group), Mounts: mountsOf(group), Files: filesOf(task),
			Resources: core.Resources{
				CPUs:           core.CPUsIn(int64(core.ValueOf(resources.CPU)), t.mhzPerCPU),
				Memory:         core.Size(max(reserved, core.ValueOf(resources.MemoryMaxMB), config.number("memory_hard_limit"))) * core.MiB,
				MemoryReserved: core.Size(reserved) * core.MiB,
			},
			Restart:  restartOf(job),
			Stop:     core.Stop{Signal: core.Signal(task.KillSignal), Timeout: core.Some(core.ValueOf(task.KillTimeout).Truncate(time.Millisecond))},
			Settings: settings,
		},
		Inherited:   core.Workload{Settings: inherited},
		SecretNames: core.NotedSecrets(group.Meta),
		SecretMark:  core.NotedSecretMark(group.Meta),
		MoveMark:    core.NotedMove(job.Meta),
		HoldsData:   hasHiddenStorage(group),
		Stopped:     core.ValueOf(job.Stop) || hasGivenUp(job) || runsOnEveryNode(job) && core.ValueOf(group.Count) == 0,
		Exclusive:   isExclusive(group),
		Unsupported: unsupported(job),
		Revision:    revisionOf(job),
	}
	w := &o.Workload
	config.readDriver(w, settings)
	readNetwork(group, w, settings)
	readPlacement(job, w, settings)
	if !runsOnEveryNode(job) {
		w.Replicas = core.Some(core.ValueOf(group.Count))
	}
	if !runsToCompletion(job) {
		readUpdate(core.ValueOf(group.Update), w, settings)
	}

	if group.Scaling != nil {
		// So an import leaves the count to the autoscaler.
		o.Inherited.Replicas = w.Replicas
	}
	if settings.Canaries == w.Rollout.Parallelism.Value {
		inherited.Canaries = settings.Canaries
	}
	if settings.NetworkMode == bridgeMode && settings.usesDocker() && slices.ContainsFunc(healthChecks(group), func(c api.ServiceCheck) bool { return c.AddressMode == allocAddress }) {
		inherited.NetworkMode = bridgeMode
	}
	return o
}

// revivedLabel differs each time that a job is started after its allocations had all failed for good.
const revivedLabel = core.ReservedLabelPrefix + "revived"

// revisionOf leaves out what Nomad updates in place, and what changes only while nothing runs.
func revisionOf(job *api.Job) string {
	group := job.TaskGroups[0]
	task := *group.Tasks[0]
	task.Services, task.RestartPolicy, task.Constraints = nil, nil, nil
	notes := map[string]string{}
	maps.Copy(notes, group.Meta)
	delete(notes, revivedLabel)
	var run *uint64
	if runsToCompletion(job) {
		run = job.Version // Each version runs again.
	}
	return core.Revision(job.CreateIndex, run, job.Meta, notes, group.Name, group.Networks, group.Volumes, task)
}

// isWritableVolume is false for the task's own folder, which no two allocations share.
func isWritableVolume(volume string) bool {
	parts := strings.Split(volume, ":")
	return path.IsAbs(volume) && (len(parts) < 3 || !slices.Contains(strings.Split(parts[2], ","), "ro"))
}

// isExclusive looks at the settings that are outside the model.
func isExclusive(group *api.TaskGroup) bool {
	return hasHiddenStorage(group) || driverConfig(group.Tasks[0].Config)["devices"] != nil
}

func hasHiddenStorage(group *api.TaskGroup) bool {
	config := driverConfig(group.Tasks[0].Config)
	return config["mounts"] != nil || config["volume_driver"] != nil || core.ValueOf(core.ValueOf(group.EphemeralDisk).Sticky)
}

func unsupported(job *api.Job) (settings []string) {
	group := job.TaskGroups[0]
	driver := group.Tasks[0].Driver
	_, csiAlike := csiOf(group)
	for reason, holds := range map[string]bool{
		"it has more than one group or task":                         len(job.TaskGroups) > 1 || len(group.Tasks) > 1,
		"it is parameterized":                                        job.ParameterizedJob != nil,
		"it was launched by " + core.ValueOf(job.ParentID):           core.ValueOf(job.ParentID) != "",
		"its driver is " + driver + ", not docker, exec or raw_exec": !slices.Contains([]string{dockerDriver, "exec", "raw_exec"}, driver),
		"it claims its CSI volumes in different ways":                !csiAlike,
	} {
		if holds {
			settings = append(settings, reason+" (workload_nomad_jobspec can run any job)")
		}
	}
	slices.Sort(settings)
	return settings
}
