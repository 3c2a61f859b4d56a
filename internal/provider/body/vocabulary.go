package body

import "terraform-provider-workload/core"

// sharedVocabulary is the reference text for each shared field. The describer adds defaults and effects.
func (d describer) sharedVocabulary() map[core.Field]string {
	a := d.abilities
	return map[core.Field]string{
		"name":        "The workload's name: " + a.Names.Description + ".",
		"namespace":   "The workload's namespace: " + a.Namespaces.Description + ".",
		"image":       "Any image reference that Docker accepts.",
		"pull":        "When the image is fetched for a new instance: " + choices(a.PullPolicies) + ".",
		"entrypoint":  "Replaces the image's `ENTRYPOINT`, and drops its `CMD`. `[\"\"]` clears it.",
		"command":     "Replaces the image's `CMD`. It reaches the orchestrator as written.",
		"shell":       "A script for `/bin/sh -c`, in place of `command`.",
		"user":        "The user to run as, in place of the image's: a name or a number, with `:group` if need be.",
		"working_dir": "The working folder, in place of the image's.",
		"hostname":    "The instance's host name.",

		"env":                   "Environment variables. They reach the orchestrator as written, and show in plans. A null value leaves one out.",
		"secret_env":            "Environment variables that stay out of plans and errors, and are always literal. They are stored in state.",
		"secret_env_wo":         "Like `secret_env`, but kept out of state too. It is sent only when `secret_env_wo_version` changes.",
		"secret_env_wo_version": "Any value. Change it to send `secret_env_wo` again.",

		"labels":          "The " + a.Noun + "'s labels.",
		"hosts":           "Entries for `/etc/hosts`: a name, and its addresses separated by commas. `host-gateway` is the host itself.",
		"mode":            choices(a.Modes) + ". A job runs to completion, fails the apply on a non-zero exit, and once done stays done.",
		"replicas":        d.replicas(),
		"triggers":        "Any values. Changing one restarts the workload, or runs the job again.",
		"wait":            "Whether an apply that writes returns only once the workload is healthy.",
		"keep_on_destroy": "Whether destroy only forgets the workload, and leaves it running. It counts once it has been applied.",

		"port":           "A port to publish. " + d.portOrder(),
		"port.name":      "The port's key in `endpoints`. Defaults to the container port, as `80` or `53/udp`.",
		"port.container": "The port inside the container, or a range such as `\"8000-8010\"`.",
		"port.host":      "The port on the host, or a range as long as `container`'s. Unset or 0 lets the orchestrator pick.",
		"port.host_ip":   "The host address to listen on. Defaults to all of them.",
		"port.protocol":  choices(a.Protocols) + "." + orDefault(core.TCP),
		"port.publish":   "`false` only names the port." + orDefault(true),
		"port.mode":      "`ingress` publishes on every node, through the routing mesh; `host` only where an instance runs." + orDefault(core.IngressMode),

		"health":                "A check that an instance must pass. Each block holds one kind of probe.",
		"health.http":           "A path that must answer a GET with success.",
		"health.tcp":            "`true` checks that the port accepts connections.",
		"health.command":        "A command that must exit with 0 inside the container.",
		"health.port":           "A port's name, or a container port's number, which publishes nothing. Defaults to the first TCP port.",
		"health.interval":       "Time between checks." + orDefault(core.DefaultHealthInterval),
		"health.timeout":        "Time that one check may take." + orDefault(core.DefaultHealthTimeout),
		"health.retries":        "Failures in a row that make an instance unhealthy." + orDefault(core.DefaultHealthRetries),
		"health.start_period":   "Time after the start in which failures do not count." + orDefault(core.DefaultHealthStartPeriod),
		"health.start_interval": "Time between checks during `start_period`. It needs Docker Engine 25.",

		"mount":                 "Storage to mount. Its data outlives the workload. Order has no meaning.",
		"mount.target":          "The path inside the container.",
		"mount.type":            choices(a.MountTypes) + ". Defaults to `bind` when `source` is a path, and otherwise to `volume`.",
		"mount.source":          "A volume's name, or an absolute path on the host. A `tmpfs` has none.",
		"mount.read_only":       "Whether the instance may only read it.",
		"mount.propagation":     "For a bind: `rprivate`, `private`, `rshared`, `shared`, `rslave` or `slave`." + orDefault("rprivate"),
		"mount.selinux_relabel": "For a bind: relabel the source as `shared` between containers, or `private` to this one.",
		"mount.no_copy":         "For a volume: do not fill an empty one with what the image has at `target`.",
		"mount.subpath":         "For a volume: the folder in it to mount. It needs Docker Engine 26.",
		"mount.driver":          "For a volume that does not exist yet: the driver to create it with." + orDefault("local"),
		"mount.driver_options":  "For a volume that does not exist yet: its driver's options.",
		"mount.labels":          "For a volume that does not exist yet: its labels.",
		"mount.size":            "For a tmpfs: its size.",
		"mount.permissions":     "For a tmpfs: its mode, in octal.",

		"file":                           "A file to put into each instance, as literal bytes of up to " + a.MaxFileSize.String() + ". It takes exactly one kind of content.",
		"file.path":                      "The path inside the container.",
		"file.content":                   "The file's text.",
		"file.content_base64":            "The file's bytes, in base64.",
		"file.source":                    "A local file to copy. Editing it is a change.",
		"file.secret_content":            "Text that stays out of plans and errors. It is stored in state.",
		"file.secret_content_wo":         "Like `secret_content`, but kept out of state too. It is sent only when `secret_content_wo_version` changes.",
		"file.secret_content_wo_version": "Any value. Change it to send `secret_content_wo` again.",
		"file.permissions":               "The mode, in octal. Defaults to `" + core.DefaultFilePermissions.String() + "`, or `" + core.DefaultSecretPermissions.String() + "` for a secret.",
		"file.uid":                       "The owner's number. Defaults to root.",
		"file.gid":                       "The group's number. Defaults to root.",
		"file.sha256":                    "The digest of `source`.",

		"network":                  "A network to join. Order has no meaning.",
		"network.name":             "The network's name. `host` means the host's own network.",
		"network.aliases":          "More names for the workload on this network. In a namespace, `name` is one too.",
		"network.ipv4_address":     "A fixed IPv4 address.",
		"network.ipv6_address":     "A fixed IPv6 address.",
		"network.link_local_ips":   "Link-local addresses.",
		"network.mac_address":      "A fixed MAC address.",
		"network.gateway_priority": "The network with the highest one gives the default route. It needs Docker Engine 28.",
		"network.driver_options":   "Options for the network's driver, for this workload alone.",

		"constraint":           "A condition on the nodes that instances may run on. Order has no meaning.",
		"constraint.attribute": "What is compared, in the backend's own terms.",
		"constraint.operator":  choices(a.Operators) + "." + orDefault(core.Equals),
		"constraint.value":     "What it is compared with.",

		"resources":                 "What one instance may use.",
		"resources.cpus":            "Cores, such as `0.25`: a cap on Docker and Swarm, a scheduled share on Nomad and Marathon.",
		"resources.memory":          "A hard limit, as `512m`, `512MiB` or `536870912`.",
		"resources.cpus_reserved":   "Cores that the instance can count on when the host is busy.",
		"resources.memory_reserved": d.memoryReserved(),

		"restart":           "What happens when an instance exits. Unset, a workload is kept running and a job is not retried.",
		"restart.condition": choices(a.RestartConditions) + ".",
		"restart.attempts":  d.attempts(),
		"restart.delay":     "Time before a restart.",
		"restart.window":    "The time over which `attempts` are counted.",

		"rollout":                  "How instances are exchanged for those of a new version.",
		"rollout.parallelism":      d.parallelism(),
		"rollout.order":            "`start-first` or `stop-first`. Defaults to `stop-first` with a fixed host port or a writable mount, and otherwise to `start-first`.",
		"rollout.min_healthy_time": "How long an instance must stay healthy to count.",
		"rollout.rollback":         "Whether a failed update restores the previous version. A job is never rolled back.",

		"stop":         "How an instance is asked to end.",
		"stop.signal":  "The signal to send, in place of the image's.",
		"stop.timeout": "How long to wait before killing the instance, in whole seconds.",

		"security":            "What an instance may do.",
		"security.privileged": "Whether it has every capability and device.",
		"security.read_only":  "Whether its root file system is read-only.",
		"security.cap_add":    "Capabilities to add, such as `NET_ADMIN`.",
		"security.cap_drop":   "Capabilities to drop, or `ALL`.",

		"dns":         "The instance's resolver.",
		"dns.servers": "Name servers, in the order to try them.",
		"dns.search":  "Search domains, in the order to try them.",
		"dns.options": "Resolver options, such as `ndots:2`.",

		"logging":         "Where an instance's output goes. Unset, the daemon decides.",
		"logging.driver":  "The logging driver.",
		"logging.options": "The driver's options.",

		"move": "What you accept of a `moved` block from another kind of workload. It has no effect otherwise.",

		"timeouts":        "How long each operation may take. Setting one also makes it wait that long for room on the cluster, instead of " + core.FormatDuration(core.PlacementPatience) + ".",
		"timeouts.create": "For a create." + orDefault(core.DefaultWriteTimeout),
		"timeouts.update": "For an update." + orDefault(core.DefaultWriteTimeout),
		"timeouts.delete": "For a destroy." + orDefault(core.DefaultDeleteTimeout),
	}
}

func (d describer) portOrder() string {
	if d.abilities.OrderedPorts {
		return "Order has a meaning: the first published port is `$PORT0`."
	}
	return "Order has no meaning."
}

func (d describer) replicas() string {
	if d.defaults.Replicas.Set {
		return "1 to run, or 0 to keep the " + d.abilities.Noun + " stopped."
	}
	return "The number of instances. Unset starts 1, and then leaves the count to whoever scales it."
}

func (d describer) memoryReserved() string {
	text := "Memory that the instance can count on, up to `memory`."
	if d.abilities.ReservesMemoryLimit {
		text += " Defaults to `memory`."
	}
	return text
}

func (d describer) attempts() string {
	if d.defaults.Restart.Attempts.Value == 0 {
		return "Restarts before giving up. Unset or 0 means no limit."
	}
	return "Restarts on one node. After them `always` moves the instance to another, and `on-failure` gives up."
}

func (d describer) parallelism() string {
	text := "Instances exchanged at a time; 0 means all at once."
	if d.defaults.Rollout.Parallelism.Value == 0 {
		text += " Defaults to `0` with `start-first`, and to `1` with `stop-first`."
	}
	return text
}
