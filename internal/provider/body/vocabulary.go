package body

import (
	"time"

	"terraform-provider-workload/core"
)

type workload = core.Workload

// vocabulary declares every shared attribute once. The descriptions become the
// reference documentation, and take their defaults and choices from the backend.
func vocabulary(a *core.Abilities) []binding[workload] {
	d := newDescriber(a)
	namespace := checked(func(text string) (string, error) { return a.CanonicalID(core.ID{Namespace: text}).Namespace, nil })
	return []binding[workload]{
		attribute("name", required, text[string](), func(w *workload) *string { return &w.Name },
			d.field(core.FieldName, "The workload's name: "+a.Names.Description+".")),
		attribute("namespace", optional, namespace, func(w *workload) *string { return &w.Namespace },
			d.field(core.FieldNamespace, "The workload's namespace: "+a.Namespaces.Description+".", orDefault(d.Namespace))),
		attribute("image", required, image, func(w *workload) *core.Image { return &w.Image },
			d.field(core.FieldImage, "Any image reference that Docker accepts.")),
		attribute("pull", optional, text[core.PullPolicy](), func(w *workload) *core.PullPolicy { return &w.Pull },
			d.field(core.FieldPull, "When the image is fetched for a new instance: "+choices(a.PullPolicies)+".", orDefault(d.Pull))),
		attribute("entrypoint", optional, stringList, func(w *workload) *[]string { return &w.Entrypoint },
			d.field(core.FieldEntrypoint, "Replaces the image's `ENTRYPOINT`, and drops its `CMD`. `[\"\"]` clears it.")),
		attribute("command", optional, stringList, func(w *workload) *[]string { return &w.Command },
			d.field(core.FieldCommand, "Replaces the image's `CMD`. It reaches the orchestrator as written.")),
		attribute("shell", optional, text[string](), func(w *workload) *string { return &w.Shell },
			d.field(core.FieldShell, "A script for `/bin/sh -c`, in place of `command`.")),
		attribute("env", optional, stringMap, func(w *workload) *map[string]string { return &w.Env },
			d.field(core.FieldEnv, "Environment variables. They reach the orchestrator as written, and show in plans. A null value leaves one out.")),
		attribute("labels", optional, stringMap, func(w *workload) *map[string]string { return &w.Labels },
			d.field(core.FieldLabels, "The "+a.Noun+"'s labels.")),
		attribute("replicas", optional, explicit(count), func(w *workload) *core.Optional[int] { return &w.Replicas },
			d.field(core.FieldReplicas, d.replicas())),
		attribute("wait", optional, explicit(boolean), func(w *workload) *core.Optional[bool] { return &w.Wait },
			d.field(core.FieldWait, "Whether apply returns only once the workload is healthy.", orDefault(d.Wait.Value))),
		portBlock(d), healthBlock(d), resourcesBlock(d), restartBlock(d), rolloutBlock(d), timeoutsBlock(d),
	}
}

func portBlock(d describer) binding[workload] {
	type port = core.Port
	order := "Order has no meaning."
	if d.abilities.OrderedPorts {
		order = "Order has a meaning: the first published port is `$PORT0`."
	}
	return repeatedBlock(d.abilities, core.FieldPort, func(w *workload) *[]port { return &w.Ports },
		d.field(core.FieldPort, "A port to publish. "+order),
		attribute("name", optional, text[string](), func(p *port) *string { return &p.Name },
			d.field(core.FieldPortName, "The port's key in `endpoints`. Defaults to the container port, as `80` or `53/udp`.")),
		attribute("container", required, portRange, func(p *port) *core.PortRange { return &p.Container },
			"The port inside the container, or a range such as `\"8000-8010\"`."),
		attribute("host", optional, portRange, func(p *port) *core.PortRange { return &p.Host },
			"The port on the host, or a range as long as `container`'s. Unset or 0 lets the orchestrator pick."),
		attribute("host_ip", optional, checked(core.ParseHostIP), func(p *port) *string { return &p.HostIP },
			"The host address to listen on. Defaults to all of them."),
		attribute("protocol", optional, text[core.Protocol](), func(p *port) *core.Protocol { return &p.Protocol },
			choices(d.abilities.Protocols)+". "+orDefault(core.TCP)),
		attribute("publish", optional, explicit(boolean), func(p *port) *core.Optional[bool] { return &p.Publish },
			"`false` only names the port. "+orDefault(true)),
		attribute("mode", optional, oneOf(core.IngressMode, core.HostMode), func(p *port) *core.PortMode { return &p.Mode },
			"`ingress` publishes on every node, through the routing mesh; `host` only where an instance runs. "+orDefault(core.IngressMode)),
	)
}

func healthBlock(d describer) binding[workload] {
	type check = core.HealthCheck
	return repeatedBlock(d.abilities, core.FieldHealth, func(w *workload) *[]check { return &w.Health },
		d.field(core.FieldHealth, "A check that an instance must pass. Each block holds one kind of probe."),
		attribute("http", optional, text[string](), func(c *check) *string { return &c.HTTP },
			"A path that must answer a GET with success."),
		attribute("tcp", optional, boolean, func(c *check) *bool { return &c.TCP },
			"`true` checks that the port accepts connections."),
		attribute("command", optional, stringList, func(c *check) *[]string { return &c.Command },
			"A command that must exit with 0 inside the container."),
		attribute("port", optional, portRef, func(c *check) *core.PortRef { return &c.Port },
			"A port's name, or a container port's number, which publishes nothing. Defaults to the first TCP port."),
		attribute("interval", optional, period, func(c *check) *time.Duration { return &c.Interval },
			"Time between checks. "+orDefault(core.DefaultHealthInterval)),
		attribute("timeout", optional, period, func(c *check) *time.Duration { return &c.Timeout },
			"Time that one check may take. "+orDefault(core.DefaultHealthTimeout)),
		attribute("retries", optional, explicit(count), func(c *check) *core.Optional[int] { return &c.Retries },
			"Failures in a row that make an instance unhealthy. "+orDefault(core.DefaultHealthRetries)),
		attribute("start_period", optional, explicit(duration), func(c *check) *core.Optional[time.Duration] { return &c.StartPeriod },
			"Time after the start in which failures do not count. "+orDefault(core.DefaultHealthStartPeriod)),
	)
}

func resourcesBlock(d describer) binding[workload] {
	type resources = core.Resources
	return singleBlock(d.abilities, core.FieldResources, func(w *workload) *resources { return &w.Resources },
		"What one instance may use.",
		attribute("cpus", optional, cpus, func(r *resources) *core.CPUs { return &r.CPUs },
			d.field(core.FieldCPUs, "Cores, such as `0.25`: a cap on Docker and Swarm, a scheduled share on Nomad and Marathon.", orDefault(d.Resources.CPUs.Cores()))),
		attribute("memory", optional, size, func(r *resources) *core.Size { return &r.Memory },
			d.field(core.FieldMemory, "A hard limit, as `512m`, `512MiB` or `536870912`.", orDefault(d.Resources.Memory))),
		attribute("cpus_reserved", optional, cpus, func(r *resources) *core.CPUs { return &r.CPUsReserved },
			d.field(core.FieldCPUsReserved, "Cores that the instance can count on when the host is busy.")),
		attribute("memory_reserved", optional, size, func(r *resources) *core.Size { return &r.MemoryReserved },
			d.field(core.FieldMemoryReserved, "Memory that the instance can count on, up to `memory`.")),
	)
}

func restartBlock(d describer) binding[workload] {
	type policy = core.RestartPolicy
	return singleBlock(d.abilities, core.FieldRestart, func(w *workload) *policy { return &w.Restart },
		"What happens when an instance exits. Unset, the workload is kept running.",
		attribute("condition", optional, text[core.RestartCondition](), func(p *policy) *core.RestartCondition { return &p.Condition },
			d.field(core.FieldCondition, choices(d.abilities.RestartConditions)+".", orDefault(d.Restart.Condition))),
		attribute("attempts", optional, explicit(count), func(p *policy) *core.Optional[int] { return &p.Attempts },
			d.field(core.FieldAttempts, d.attempts())),
		attribute("delay", optional, explicit(duration), func(p *policy) *core.Optional[time.Duration] { return &p.Delay },
			d.field(core.FieldDelay, "Time before a restart.", orDefault(d.Restart.Delay.Value))),
		attribute("window", optional, duration, func(p *policy) *time.Duration { return &p.Window },
			d.field(core.FieldWindow, "The time over which `attempts` are counted.", orDefault(d.Restart.Window))),
	)
}

func rolloutBlock(d describer) binding[workload] {
	type rollout = core.Rollout
	return singleBlock(d.abilities, core.FieldRollout, func(w *workload) *rollout { return &w.Rollout },
		"How instances are exchanged for those of a new version.",
		attribute("parallelism", optional, explicit(count), func(r *rollout) *core.Optional[int] { return &r.Parallelism },
			d.field(core.FieldParallelism, "Instances exchanged at a time; 0 means all at once.", d.parallelism())),
		attribute("order", optional, oneOf(core.StartFirst, core.StopFirst), func(r *rollout) *core.RolloutOrder { return &r.Order },
			d.field(core.FieldOrder, "`start-first` or `stop-first`. Defaults to `stop-first` with a fixed host port or a writable volume, and otherwise to `start-first`.")),
		attribute("min_healthy_time", optional, explicit(duration), func(r *rollout) *core.Optional[time.Duration] { return &r.MinHealthyTime },
			d.field(core.FieldMinHealthyTime, "How long an instance must stay healthy to count.", orDefault(core.DefaultMinHealthyTime))),
		attribute("rollback", optional, explicit(boolean), func(r *rollout) *core.Optional[bool] { return &r.Rollback },
			d.field(core.FieldRollback, "Whether a failed update restores the previous version.", orDefault(true))),
	)
}

func timeoutsBlock(d describer) binding[workload] {
	type timeouts = core.Timeouts
	return singleBlock(d.abilities, core.FieldTimeouts, func(w *workload) *timeouts { return &w.Timeouts },
		"How long each operation may take. Setting one also makes it wait that long for room on the cluster, instead of "+core.FormatDuration(core.PlacementPatience)+".",
		attribute("create", optional, period, func(t *timeouts) *time.Duration { return &t.Create }, orDefault(core.DefaultWriteTimeout)),
		attribute("update", optional, period, func(t *timeouts) *time.Duration { return &t.Update }, orDefault(core.DefaultWriteTimeout)),
		attribute("delete", optional, period, func(t *timeouts) *time.Duration { return &t.Delete }, orDefault(core.DefaultDeleteTimeout)),
	)
}
