package docker

import (
	"cmp"
	"strings"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// observeService reads all that the spec itself says. Networks have their IDs for names, and files are missing.
func observeService(spec swarm.ServiceSpec) *core.Observed {
	task, process := spec.TaskTemplate, core.ValueOf(spec.TaskTemplate.ContainerSpec)
	id, dns, logging := serviceID(spec), core.ValueOf(process.DNSConfig), core.ValueOf(task.LogDriver)
	w := core.Workload{
		Name: id.Name, Namespace: id.Namespace, Image: core.Image(process.Image), Mode: modeOf(spec.Mode),
		Entrypoint: process.Command, Command: process.Args,
		User: process.User, WorkingDir: core.Path(process.Dir), Hostname: process.Hostname,
		Env: fromEnv(process.Env), Labels: core.UserLabels(spec.Labels), Hosts: fromHostLines(process.Hosts),
		Ports:       fromServicePorts(core.ValueOf(spec.EndpointSpec).Ports, core.NotedPorts(spec.Labels)),
		Health:      fromHealthConfig(process.Healthcheck),
		Mounts:      fromServiceMounts(process.Mounts),
		Networks:    fromAttachments(attachmentsOf(spec)),
		Constraints: fromConstraints(core.ValueOf(task.Placement).Constraints),
		Resources:   fromRequirements(core.ValueOf(task.Resources)),
		Restart:     fromSwarmRestartPolicy(core.ValueOf(task.RestartPolicy)),
		Stop:        core.Stop{Signal: core.Signal(process.StopSignal)},
		Security: core.Security{
			ReadOnly: process.ReadOnly, CapAdd: core.Convert[core.Capability](process.CapabilityAdd), CapDrop: core.Convert[core.Capability](process.CapabilityDrop),
		},
		DNS:      core.DNS{Servers: core.Convert[core.IP](dns.Nameservers), Search: dns.Search, Options: dns.Options},
		Logging:  core.Logging{Driver: logging.Name, Options: logging.Options},
		Settings: observeSwarmSettings(spec),
	}
	if process.StopGracePeriod != nil {
		w.Stop.Timeout = core.Some(*process.StopGracePeriod)
	}
	if !w.Mode.IsGlobal() {
		w.Replicas = core.Some(wantedTasks(spec.Mode))
	}
	if !w.Mode.IsJob() {
		w.Rollout = fromUpdateConfig(spec.UpdateConfig)
	} else if w.Restart.Condition == core.RestartAlways {
		w.Restart.Condition = core.RestartOnFailure // Swarm never restarts a job's task that has completed.
	}
	o := &core.Observed{
		Workload: w, Inherited: filledIn(spec, w), SecretNames: core.NotedSecrets(spec.Labels), SecretMark: core.NotedSecretMark(spec.Labels),
		Exclusive: isServiceExclusive(spec) && !w.Mode.IsJob(),
		MoveMark:  core.NotedMove(spec.Labels), HoldsData: hasHiddenStorage(spec),
	}
	if task.ContainerSpec == nil {
		o.Unsupported = append(o.Unsupported, "it runs a plugin, not a container")
	}
	return o
}

func observeSwarmSettings(spec swarm.ServiceSpec) *SwarmSettings {
	task, process := spec.TaskTemplate, core.ValueOf(spec.TaskTemplate.ContainerSpec)
	privileges, placement, resources := core.ValueOf(process.Privileges), core.ValueOf(task.Placement), core.ValueOf(task.Resources)
	account := core.ValueOf(privileges.CredentialSpec)
	settings := &SwarmSettings{
		ContainerLabels: process.Labels, Groups: process.Groups, Init: core.ValueOf(process.Init), Isolation: string(process.Isolation),
		Sysctls: process.Sysctls, Ulimits: fromUlimits(process.Ulimits), PidsLimit: int(max(core.ValueOf(resources.Limits).Pids, 0)),
		TTY: process.TTY, StdinOpen: process.OpenStdin,
		CredentialSpec:     CredentialSpec{File: account.File, Registry: account.Registry},
		SELinux:            SELinux(core.ValueOf(privileges.SELinuxContext)),
		MaxReplicasPerNode: int(placement.MaxReplicas), GenericResources: map[string]int{},
		EndpointMode:  string(core.ValueOf(spec.EndpointSpec).Mode),
		MaxConcurrent: int(core.ValueOf(core.ValueOf(spec.Mode.ReplicatedJob).MaxConcurrent)),
	}
	settings.Secrets, settings.Configs = fromReferences(spec)
	for _, preference := range placement.Preferences {
		settings.Spread = append(settings.Spread, core.ValueOf(preference.Spread).SpreadDescriptor)
	}
	for _, platform := range placement.Platforms {
		settings.Platforms = append(settings.Platforms, Platform(platform.OS+"/"+platform.Architecture))
	}
	// Swarm refuses a reservation of a resource by its name, so all are counts.
	for _, resource := range core.ValueOf(resources.Reservations).GenericResources {
		count := core.ValueOf(resource.DiscreteResourceSpec)
		settings.GenericResources[count.Kind] = int(count.Value)
	}
	if !modeOf(spec.Mode).IsJob() {
		settings.Update, settings.Rollback = fromUpdatePolicy(core.ValueOf(spec.UpdateConfig)), fromRollbackConfig(spec.RollbackConfig)
	}
	return settings
}

// filledIn returns those values of w that the docker CLI or the engine chose.
func filledIn(spec swarm.ServiceSpec, w core.Workload) core.Workload {
	held := core.SettingsOf[SwarmSettings](w)
	settings := &SwarmSettings{ContainerLabels: stackLabels(held.ContainerLabels, w.ID())}
	inherited := core.Workload{Labels: stackLabels(spec.Labels, w.ID()), Settings: settings}
	if spec.Labels[pinnedLabel] == "" {
		inherited.Image = w.Image
	}
	if hasImagePlatforms(spec) {
		settings.Platforms = held.Platforms
	}
	if held.MaxConcurrent == w.Replicas.Value {
		settings.MaxConcurrent = held.MaxConcurrent
	}
	if w.Mode.IsJob() && spec.TaskTemplate.RestartPolicy == nil {
		inherited.Restart.Condition = w.Restart.Condition
	}
	if spec.Labels[rolloutLabel] == "" {
		rollout, swarms := w.Rollout, fromUpdateConfig(nil)
		// For an exclusive service, Swarm's order is the default anyway.
		assign(rollout.Order == swarms.Order && !isServiceExclusive(spec), &inherited.Rollout.Order, rollout.Order)
		assign(rollout.MinHealthyTime == swarms.MinHealthyTime, &inherited.Rollout.MinHealthyTime, rollout.MinHealthyTime)
		assign(rollout.Rollback == swarms.Rollback && held.Update.FailureAction != swarm.UpdateFailureActionContinue, &inherited.Rollout.Rollback, rollout.Rollback)
	}
	return inherited
}

// fromConstraints tries the operators in Swarm's own order.
func fromConstraints(expressions []string) (constraints []core.Constraint) {
	for _, expression := range expressions {
		for _, operator := range []core.Operator{core.Equals, core.NotEquals} {
			if attribute, value, found := strings.Cut(expression, string(operator)); found {
				constraints = append(constraints, core.Constraint{Attribute: strings.TrimSpace(attribute), Operator: operator, Value: strings.TrimSpace(value)})
				break
			}
		}
	}
	return constraints
}

func fromServicePorts(configs []swarm.PortConfig, noted []core.Port) []core.Port {
	ports := core.UnpublishedPorts(noted)
	for _, config := range configs {
		ports = append(ports, core.Port{
			Container: core.OnePort(int(config.TargetPort)), Host: core.OnePort(int(config.PublishedPort)),
			Protocol: core.Protocol(config.Protocol), Mode: core.PortMode(config.PublishMode),
		})
	}
	return core.NamePorts(ports, noted)
}

func fromRequirements(requirements swarm.ResourceRequirements) core.Resources {
	limits, reserved := core.ValueOf(requirements.Limits), core.ValueOf(requirements.Reservations)
	return core.Resources{
		CPUs: core.CPUsIn(limits.NanoCPUs, nanoCPUsPerCore), Memory: core.Size(limits.MemoryBytes),
		CPUsReserved: core.CPUsIn(reserved.NanoCPUs, nanoCPUsPerCore), MemoryReserved: core.Size(reserved.MemoryBytes),
	}
}

func fromSwarmRestartPolicy(policy swarm.RestartPolicy) core.RestartPolicy {
	restart := core.RestartPolicy{
		Condition: core.KeyOf(swarmConditions, policy.Condition, core.RestartAlways),
		Attempts:  core.Some(int(core.ValueOf(policy.MaxAttempts))),
		Window:    core.ValueOf(policy.Window),
	}
	if policy.Delay != nil {
		restart.Delay = core.Some(*policy.Delay)
	}
	return restart
}

func fromUpdateConfig(config *swarm.UpdateConfig) core.Rollout {
	if config == nil {
		config = &swarm.UpdateConfig{Parallelism: 1}
	}
	return core.Rollout{
		Parallelism:    core.Some(int(config.Parallelism)),
		Order:          cmp.Or(core.RolloutOrder(config.Order), core.StopFirst),
		MinHealthyTime: core.Some(zeroedTime(cmp.Or(config.Monitor, swarmMonitor))),
		Rollback:       core.Some(config.FailureAction == swarm.UpdateFailureActionRollback),
	}
}

func fromUpdatePolicy(config swarm.UpdateConfig) UpdatePolicy {
	policy := UpdatePolicy{Delay: config.Delay, FailureAction: swarm.UpdateFailureActionPause, MaxFailureRatio: Ratio(config.MaxFailureRatio)}
	if config.FailureAction == swarm.UpdateFailureActionContinue {
		policy.FailureAction = config.FailureAction
	}
	return policy
}

func fromRollbackConfig(config *swarm.UpdateConfig) RollbackPolicy {
	rollout, rest := fromUpdateConfig(config), fromUpdatePolicy(core.ValueOf(config))
	return RollbackPolicy{
		Parallelism: rollout.Parallelism, Order: rollout.Order, MinHealthyTime: rollout.MinHealthyTime,
		Delay: rest.Delay, FailureAction: rest.FailureAction, MaxFailureRatio: rest.MaxFailureRatio,
	}
}
