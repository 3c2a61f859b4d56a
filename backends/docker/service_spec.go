package docker

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// What Swarm uses for a setting that is absent.
const (
	swarmRestartDelay = 5 * time.Second
	swarmMonitor      = 5 * time.Second
	swarmStopGrace    = 10 * time.Second
)

var swarmConditions = map[core.RestartCondition]swarm.RestartPolicyCondition{
	core.RestartAlways:    swarm.RestartPolicyConditionAny,
	core.RestartOnFailure: swarm.RestartPolicyConditionOnFailure,
	core.RestartNever:     swarm.RestartPolicyConditionNone,
}

func newServiceSpec(id core.ID) swarm.ServiceSpec {
	return swarm.ServiceSpec{
		Annotations:  swarm.Annotations{Name: id.Joined(separator)},
		TaskTemplate: swarm.TaskSpec{ContainerSpec: &swarm.ContainerSpec{}},
	}
}

// serviceWrite writes the changed fields of a workload onto a spec, and leaves the rest as it is.
type serviceWrite struct {
	spec     *swarm.ServiceSpec
	task     *swarm.TaskSpec
	process  *swarm.ContainerSpec
	w        core.Workload
	settings SwarmSettings
	changes  core.Changes
}

// writeService writes everything but files, secrets and configs, which need the engine. imageVolumes are the image's VOLUME paths.
func writeService(spec *swarm.ServiceSpec, w core.Workload, changes core.Changes, imageVolumes []string) {
	s := serviceWrite{spec, &spec.TaskTemplate, spec.TaskTemplate.ContainerSpec, w, core.SettingsOf[SwarmSettings](w), changes}
	wasExclusive := isServiceExclusive(*spec)
	s.labels()
	s.mode()
	s.program()
	s.runtime()
	s.privileges()
	s.resources()
	s.placement()
	s.networking()
	if changes.Effect() >= core.Restart {
		s.mounts(imageVolumes)
	}
	if w.Mode.IsJob() {
		return // Swarm refuses an update policy for a job.
	}
	if changes.Has(core.FieldRollout, fieldUpdatePolicy) || wasExclusive != isServiceExclusive(*spec) {
		s.updatePolicy()
	}
	assign(changes.Has(fieldRollbackPolicy), &spec.RollbackConfig, toRollbackConfig(s.settings.Rollback))
}

func assign[T any](changed bool, place *T, value T) {
	if changed {
		*place = value
	}
}

func (s serviceWrite) mode() {
	mode := &s.spec.Mode
	switch count := uint64(s.w.Replicas.Or(max(wantedTasks(*mode), 1))); {
	case s.w.Mode == core.Global:
		mode.Global = &swarm.GlobalService{}
	case s.w.Mode == core.GlobalJob:
		mode.GlobalJob = &swarm.GlobalJob{}
	case s.w.Mode == core.Job && s.changes.Has(core.FieldReplicas, fieldMaxConcurrent):
		mode.ReplicatedJob = &swarm.ReplicatedJob{TotalCompletions: &count, MaxConcurrent: new(cmp.Or(uint64(s.settings.MaxConcurrent), count))}
	case s.changes.Has(core.FieldReplicas):
		mode.Replicated = &swarm.ReplicatedService{Replicas: &count}
	}
}

func (s serviceWrite) program() {
	w, process, has := s.w, s.process, s.changes.Has
	assign(has(core.FieldImage), &process.Image, string(w.Image))
	assign(s.changes.HasProcess(), &process.Command, w.Entrypoint)
	assign(s.changes.HasProcess(), &process.Args, w.Arguments())
	assign(has(core.FieldEnv), &process.Env, toEnv(w.Env, process.Env))
	assign(has(core.FieldUser), &process.User, w.User)
	assign(has("swarm.groups"), &process.Groups, s.settings.Groups)
	assign(has(core.FieldWorkingDir), &process.Dir, string(w.WorkingDir))
	assign(has("swarm.init"), &process.Init, core.UnlessZero(s.settings.Init))
	assign(has("swarm.tty"), &process.TTY, s.settings.TTY)
	assign(has("swarm.stdin_open"), &process.OpenStdin, s.settings.StdinOpen)
}

func (s serviceWrite) runtime() {
	w, process, has := s.w, s.process, s.changes.Has
	assign(has(core.FieldHealth), &process.Healthcheck, toHealthConfig(w.Health, process.Healthcheck))
	assign(has("stop.signal"), &process.StopSignal, string(w.Stop.Signal))
	assign(has("stop.timeout"), &process.StopGracePeriod, new(w.Stop.Timeout.Value))
	assign(has(core.FieldRestart), &s.task.RestartPolicy, &swarm.RestartPolicy{
		Condition: swarmConditions[w.Restart.Condition], MaxAttempts: new(uint64(w.Restart.Attempts.Value)),
		Delay: new(w.Restart.Delay.Or(swarmRestartDelay)), Window: new(w.Restart.Window),
	})
	assign(has(core.FieldLogging), &s.task.LogDriver, nil)
	if has(core.FieldLogging) && (w.Logging.Driver != "" || len(w.Logging.Options) > 0) {
		s.task.LogDriver = &swarm.Driver{Name: w.Logging.Driver, Options: w.Logging.Options}
	}
}

func (s serviceWrite) privileges() {
	security, process, has := s.w.Security, s.process, s.changes.Has
	assign(has("security.read_only"), &process.ReadOnly, security.ReadOnly)
	assign(has("security.cap_add"), &process.CapabilityAdd, toSwarmCapabilities(security.CapAdd))
	assign(has("security.cap_drop"), &process.CapabilityDrop, toSwarmCapabilities(security.CapDrop))
	assign(has("swarm.isolation"), &process.Isolation, container.Isolation(s.settings.Isolation))
	assign(has("swarm.sysctls"), &process.Sysctls, s.settings.Sysctls)

	privileges, account := core.ValueOf(process.Privileges), s.settings.CredentialSpec
	assign(has("swarm.credential_spec"), &privileges.CredentialSpec, core.UnlessZero(swarm.CredentialSpec{File: account.File, Registry: account.Registry}))
	assign(has("swarm.selinux"), &privileges.SELinuxContext, core.UnlessZero(swarm.SELinuxContext(s.settings.SELinux)))
	assign(has("swarm.credential_spec", "swarm.selinux"), &process.Privileges, core.UnlessZero(privileges))
}

// toSwarmCapabilities spells names as `docker service update --cap-drop` looks for them.
func toSwarmCapabilities(capabilities []core.Capability) (names []string) {
	for _, capability := range capabilities {
		if capability != "ALL" {
			capability = "CAP_" + capability
		}
		names = append(names, string(capability))
	}
	return names
}

func (s serviceWrite) resources() {
	assign(s.changes.Has("swarm.ulimit"), &s.process.Ulimits, toUlimits(s.settings.Ulimits))
	if !s.changes.Has(core.FieldResources, "swarm.pids_limit", "swarm.generic_resources") {
		return
	}
	wanted := s.w.Resources
	s.task.Resources = &swarm.ResourceRequirements{
		Limits:       &swarm.Limit{NanoCPUs: wanted.CPUs.In(nanoCPUsPerCore), MemoryBytes: int64(wanted.Memory), Pids: int64(s.settings.PidsLimit)},
		Reservations: &swarm.Resources{NanoCPUs: wanted.CPUsReserved.In(nanoCPUsPerCore), MemoryBytes: int64(wanted.MemoryReserved)},
	}
	reserved := s.task.Resources.Reservations
	for _, kind := range slices.Sorted(maps.Keys(s.settings.GenericResources)) {
		count := &swarm.DiscreteGenericResource{Kind: kind, Value: int64(s.settings.GenericResources[kind])}
		reserved.GenericResources = append(reserved.GenericResources, swarm.GenericResource{DiscreteResourceSpec: count})
	}
}

func (s serviceWrite) placement() {
	var wanted swarm.Placement
	for _, constraint := range s.w.Constraints {
		wanted.Constraints = append(wanted.Constraints, constraint.Attribute+string(constraint.Operator)+constraint.Value)
	}
	for _, label := range s.settings.Spread {
		wanted.Preferences = append(wanted.Preferences, swarm.PlacementPreference{Spread: &swarm.SpreadOver{SpreadDescriptor: label}})
	}
	for _, platform := range s.settings.Platforms {
		system, architecture, _ := strings.Cut(string(platform), "/")
		wanted.Platforms = append(wanted.Platforms, swarm.Platform{OS: system, Architecture: architecture})
	}
	// To Swarm, even an empty placement in the place of none is a reason to look at every task.
	if s.changes.Effect() < core.Restart {
		return
	}
	placement, has := core.Ensure(&s.task.Placement), s.changes.Has
	assign(has(core.FieldConstraint), &placement.Constraints, wanted.Constraints)
	assign(has("swarm.spread"), &placement.Preferences, wanted.Preferences)
	// Platforms that the docker CLI took from one image do not hold for the next.
	assign(has(fieldPlatforms, core.FieldImage), &placement.Platforms, wanted.Platforms)
	assign(has(fieldMaxPerNode), &placement.MaxReplicas, uint64(s.settings.MaxReplicasPerNode))
}

func (s serviceWrite) updatePolicy() {
	rollout, policy := s.w.Rollout, s.settings.Update
	if s.w.DefaultOrder {
		// The core chose it by the service as it was, which this write may have given a volume or taken one from.
		rollout.Order = core.StartFirst
		if s.w.IsExclusive() || isServiceExclusive(*s.spec) {
			rollout.Order = core.StopFirst
		}
	}
	if rollout.Rollback.Value {
		policy.FailureAction = swarm.UpdateFailureActionRollback
	}
	s.spec.UpdateConfig = &swarm.UpdateConfig{
		Parallelism: uint64(rollout.Parallelism.Value), Order: string(rollout.Order), Monitor: nonZeroTime(rollout.MinHealthyTime.Value),
		Delay: policy.Delay, FailureAction: policy.FailureAction, MaxFailureRatio: float32(policy.MaxFailureRatio),
	}
	note(s.spec.Labels, rolloutLabel, true)
}

func toRollbackConfig(policy RollbackPolicy) *swarm.UpdateConfig {
	return &swarm.UpdateConfig{
		Parallelism: uint64(policy.Parallelism.Value), Order: string(policy.Order), Monitor: nonZeroTime(policy.MinHealthyTime.Value),
		Delay: policy.Delay, FailureAction: policy.FailureAction, MaxFailureRatio: float32(policy.MaxFailureRatio),
	}
}
