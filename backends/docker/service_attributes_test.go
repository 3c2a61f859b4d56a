package docker_test

import "testing"

// ofTask and ofProcess look at a part of the task template, and of its container spec.
func ofTask(template string) string { return "{{with .Spec.TaskTemplate}}" + template + "{{end}}" }
func ofProcess(template string) string {
	return "{{with .Spec.TaskTemplate.ContainerSpec}}" + template + "{{end}}"
}

// within looks at a field of something that may be absent.
func within(parent, field string) string { return "{{with " + parent + "}}{{" + field + "}}{{end}}" }

// ofEach looks at a field of a list's elements.
func ofEach(list, field string) string { return "{{range " + list + "}}{{" + field + "}}{{end}}" }

func ofServiceMount(kind, template string) string {
	return ofProcess(`{{range .Mounts}}{{if eq .Type "` + kind + `"}}` + template + "{{end}}{{end}}")
}

// runningServiceRows are seen from inside a task.
var runningServiceRows = []attribute{
	{"user", "$ id -u", `"7"`, "7", `"8"`, "8"},
	{"working_dir", "$ pwd", `"/tmp"`, "/tmp", `"/bin"`, "/bin"},
	{"hostname", "$ hostname | grep slot", `"slot-{{.Task.Slot}}"`, "slot-1", `"no-slot"`, "no-slot"},
	{"hosts", "$ grep peer /etc/hosts | xargs", `{ peer = "10.0.0.9" }`, "10.0.0.9 peer", `{ peer = "10.0.0.8,fd00::1" }`, "10.0.0.8 peer fd00::1 peer"},
	{"secret_env", "$ echo $SECRET", `{ SECRET = "a=b=c" }`, "a=b=c", `{ SECRET = "{{.}}" }`, "{{.}}"},
	{"secret_env_wo", "$ echo $ONCE", `{ ONCE = "first" }`, "first", `{ ONCE = "second" }`, "second"},
	{"secret_env_wo_version", "$ echo $ONCE", `"1"`, "first", `"2"`, "second"},
	{"file.path", "$ ls /a", `"/a/one"`, "one", `"/a/two"`, "two"},
	{"file.content", "$ cat /a/*", `"first"`, "first", `"second"`, "second"},
	{"file.permissions", "$ stat -c %a /a/*", `"0604"`, "604", `"0755"`, "755"},
	{"file.uid", "$ stat -c %u /a/*", "3", "3", "4", "4"},
	{"file.gid", "$ stat -c %g /a/*", "5", "5", "6", "6"},
	{"file#2.path", "$ ls /b", `"/b/one"`, "one", `"/b/two"`, "two"},
	{"file#2.content_base64", "$ xxd -p /b/*", `"AP8="`, "00ff", `"/wA="`, "ff00"},
	{"file#3.path", "$ ls /c", `"/c/one"`, "one", `"/c/two"`, "two"},
	{"file#3.source", "$ cat /c/*", `"one.txt"`, "first", `"two.txt"`, "second"},
	{"file#4.path", "$ ls /d", `"/d/one"`, "one", `"/d/two"`, "two"},
	{"file#4.secret_content", "$ wc -c < /d/$(ls /d) | grep .", `"first"`, "5", `""`, "0"},
	{"file#5.path", "$ ls /e", `"/e/one"`, "one", `"/e/two"`, "two"},
	{"file#5.secret_content_wo", "$ cat /e/*", `"first"`, "first", `"second"`, "second"},
	{"file#5.secret_content_wo_version", "$ cat /e/*", `"1"`, "first", `"2"`, "second"},
	{"swarm.secret.name", "$ cat /run/secrets/*", `"NAME-a"`, "data of -a", `"NAME-b"`, "data of -b"},
	{"swarm.secret.target", "$ ls /run/secrets", `"one"`, "one", `"/run/secrets/two"`, "two"},
	{"swarm.secret.uid", "$ stat -c %u /run/secrets/*", "3", "3", "4", "4"},
	{"swarm.secret.gid", "$ stat -c %g /run/secrets/*", "5", "5", "6", "6"},
	{"swarm.secret.permissions", "$ stat -c %a /run/secrets/*", `"0404"`, "404", `"0555"`, "555"},
	{"swarm.config.name", "$ cat /f/*", `"NAME-c"`, "data of -c", `"NAME-d"`, "data of -d"},
	{"swarm.config.target", "$ ls /f", `"/f/one"`, "one", `"/f/two"`, "two"},
	{"swarm.config.uid", "$ stat -c %u /f/*", "3", "3", "4", "4"},
	{"swarm.config.gid", "$ stat -c %g /f/*", "5", "5", "6", "6"},
	{"swarm.config.permissions", "$ stat -c %a /f/*", `"0404"`, "404", `"0555"`, "555"},
}

// storedServiceRows are seen in the spec of a service with no task, as no one node could run them all.
var storedServiceRows = []attribute{
	{"mount.target", ofServiceMount("volume", "{{.Target}}"), `"/a"`, "/a", `"/b"`, "/b"},
	{"mount.source", ofServiceMount("volume", "{{.Source}}"), `"one"`, "one", `"two"`, "two"},
	{"mount.read_only", ofServiceMount("volume", "{{.ReadOnly}}"), "true", "true", "false", "false"},
	{"mount.no_copy", ofServiceMount("volume", "{{.VolumeOptions.NoCopy}}"), "true", "true", "false", "false"},
	{"mount.driver", ofServiceMount("volume", "{{.VolumeOptions.DriverConfig.Name}}"), `"one"`, "one", `"two"`, "two"},
	{"mount.driver_options", ofServiceMount("volume", "{{.VolumeOptions.DriverConfig.Options}}"), `{ a = "1" }`, "map[a:1]", `{ b = "2" }`, "map[b:2]"},
	{"mount.labels", ofServiceMount("volume", "{{.VolumeOptions.Labels}}"), `{ a = "1" }`, "map[a:1]", `{ b = "2" }`, "map[b:2]"},
	{"mount#2.target", ofServiceMount("bind", "{{.Target}}"), `"/c"`, "/c", `"/d"`, "/d"},
	{"mount#2.source", ofServiceMount("bind", "{{.Source}}"), `"/one"`, "/one", `"/two"`, "/two"},
	{"mount#2.propagation", ofServiceMount("bind", "{{.BindOptions.Propagation}}"), `"rslave"`, "rslave", `"shared"`, "shared"},
	{"mount#3.type", ofServiceMount("tmpfs", "{{.Target}}"), `"tmpfs"`, "/e", `"tmpfs"`, "/f"},
	{"mount#3.target", ofServiceMount("tmpfs", "{{.Target}}"), `"/e"`, "/e", `"/f"`, "/f"},
	{"mount#3.size", ofServiceMount("tmpfs", "{{.TmpfsOptions.SizeBytes}}"), `"1k"`, "1024", `"2k"`, "2048"},
	{"mount#3.permissions", ofServiceMount("tmpfs", `{{printf "%o" .TmpfsOptions.Mode}}`), `"1777"`, "1777", `"700"`, "700"},
	{"network.name", ofTask("{{len .Networks}}"), `"NAME-a"`, "1", `"NAME-b"`, "2"},
	{"network.aliases", ofTask(ofEach(".Networks", "range .Aliases}}{{.}}{{end")), `["one"]`, "one", `["two"]`, "two"},
	{"network.driver_options", ofTask(ofEach(".Networks", "range .DriverOpts}}{{.}}{{end")), `{ a = "1" }`, "1", `{ b = "2" }`, "2"},
	{"network#2.name", ofTask("{{len .Networks}}"), "", "1", `"NAME-a"`, "2"},
	{"constraint.attribute", ofTask("{{.Placement.Constraints}}"), `"node.role"`, "[node.role!=worker]", `"node.labels.a"`, "[node.labels.a==b c]"},
	{"constraint.operator", ofTask("{{.Placement.Constraints}}"), `"!="`, "[node.role!=worker]", `"=="`, "[node.labels.a==b c]"},
	{"constraint.value", ofTask("{{.Placement.Constraints}}"), `"worker"`, "[node.role!=worker]", `"b c"`, "[node.labels.a==b c]"},
	{"stop.signal", ofProcess("{{.StopSignal}}"), `"quit"`, "SIGQUIT", `"2"`, "SIGINT"},
	{"stop.timeout", ofProcess("{{.StopGracePeriod}}"), `"0s"`, "0s", `"90s"`, "1m30s"},
	{"security.read_only", ofProcess("{{.ReadOnly}}"), "true", "true", "false", "false"},
	{"security.cap_add", ofProcess("{{.CapabilityAdd}}"), `["net_admin"]`, "[CAP_NET_ADMIN]", `["CAP_KILL"]`, "[CAP_KILL]"},
	{"security.cap_drop", ofProcess("{{.CapabilityDrop}}"), `["ALL"]`, "[ALL]", `["MKNOD"]`, "[CAP_MKNOD]"},
	{"dns.servers", ofProcess("{{.DNSConfig.Nameservers}}"), `["10.0.0.2", "10.0.0.1"]`, "[10.0.0.2 10.0.0.1]", `["fd00::1"]`, "[fd00::1]"},
	{"dns.search", ofProcess("{{.DNSConfig.Search}}"), `["a.example"]`, "[a.example]", `["b.example"]`, "[b.example]"},
	{"dns.options", ofProcess("{{.DNSConfig.Options}}"), `["ndots:2"]`, "[ndots:2]", `["rotate"]`, "[rotate]"},
	{"logging.driver", ofTask(within(".LogDriver", ".Name")), `"local"`, "local", `"json-file"`, "json-file"},
	{"logging.options", ofTask(within(".LogDriver", ".Options")), `{ max-size = "1m" }`, "map[max-size:1m]", `{ tag = "a" }`, "map[tag:a]"},
	{"swarm.container_labels", ofProcess("{{.Labels}}"), `{ a = "1" }`, "map[a:1]", `{ b = "2" }`, "map[b:2]"},
	{"swarm.groups", ofProcess("{{.Groups}}"), `["audio"]`, "[audio]", `["9"]`, "[9]"},
	{"swarm.init", ofProcess("{{json .Init}}"), "true", "true", "false", "null"},
	{"swarm.isolation", ofProcess("{{.Isolation}}"), `"hyperv"`, "hyperv", `"process"`, "process"},
	{"swarm.sysctls", ofProcess("{{.Sysctls}}"), `{ "a.b" = "1" }`, "map[a.b:1]", `{ "c.d" = "2" }`, "map[c.d:2]"},
	{"swarm.ulimit.name", ofProcess(ofEach(".Ulimits", ".Name")), `"nofile"`, "nofile", `"nproc"`, "nproc"},
	{"swarm.ulimit.soft", ofProcess(ofEach(".Ulimits", ".Soft")), "64", "64", "65", "65"},
	{"swarm.ulimit.hard", ofProcess(ofEach(".Ulimits", ".Hard")), "128", "128", "-1", "-1"},
	{"swarm.pids_limit", ofTask("{{.Resources.Limits.Pids}}"), "50", "50", "60", "60"},
	{"swarm.tty", ofProcess("{{.TTY}}"), "true", "true", "false", "false"},
	{"swarm.stdin_open", ofProcess("{{.OpenStdin}}"), "true", "true", "false", "false"},
	{"swarm.credential_spec.file", ofProcess(within(".Privileges", ".CredentialSpec.File")), `"a.json"`, "a.json", "", ""},
	{"swarm.credential_spec.registry", ofProcess(within(".Privileges", ".CredentialSpec.Registry | printf `%q`")), "", `""`, `"key"`, `"key"`},
	{"swarm.selinux.disable", ofProcess(within(".Privileges", ".SELinuxContext.Disable")), "true", "true", "false", "false"},
	{"swarm.selinux.user", ofProcess(within(".Privileges", ".SELinuxContext.User")), `"a_u"`, "a_u", `"b_u"`, "b_u"},
	{"swarm.selinux.role", ofProcess(within(".Privileges", ".SELinuxContext.Role")), `"a_r"`, "a_r", `"b_r"`, "b_r"},
	{"swarm.selinux.type", ofProcess(within(".Privileges", ".SELinuxContext.Type")), `"a_t"`, "a_t", `"b_t"`, "b_t"},
	{"swarm.selinux.level", ofProcess(within(".Privileges", ".SELinuxContext.Level")), `"s0"`, "s0", `"s1"`, "s1"},
	{"swarm.spread", ofTask(ofEach(".Placement.Preferences", ".Spread.SpreadDescriptor")), `["node.labels.b", "node.labels.a"]`, "node.labels.bnode.labels.a", `["engine.labels.c"]`, "engine.labels.c"},
	{"swarm.platforms", ofTask("{{.Placement.Platforms}}"), `["linux/arm64", "linux/amd64"]`, "[{amd64 linux} {arm64 linux}]", `["windows/"]`, "[{ windows}]"},
	{"swarm.max_replicas_per_node", ofTask("{{.Placement.MaxReplicas}}"), "1", "1", "2", "2"},
	{"swarm.generic_resources", ofTask(ofEach(".Resources.Reservations.GenericResources", ".DiscreteResourceSpec")), "{ gpu = 1 }", "{gpu 1}", "{ ssd = 2 }", "{ssd 2}"},
	{"swarm.endpoint_mode", "{{.Spec.EndpointSpec.Mode}}", `"dnsrr"`, "dnsrr", `"vip"`, "vip"},
	{"rollout.rollback", "{{.Spec.UpdateConfig.FailureAction}}", "false", "continue", "false", "pause"},
	{"swarm.update.failure_action", "{{.Spec.UpdateConfig.FailureAction}}", `"continue"`, "continue", `"pause"`, "pause"},
	{"swarm.update.delay", "{{.Spec.UpdateConfig.Delay}}", `"2s"`, "2s", `"60s"`, "1m0s"},
	{"swarm.update.max_failure_ratio", "{{.Spec.UpdateConfig.MaxFailureRatio}}", "0.1", "0.1", "0.0", "0"},
	{"swarm.rollback.parallelism", "{{.Spec.RollbackConfig.Parallelism}}", "0", "0", "2", "2"},
	{"swarm.rollback.order", "{{.Spec.RollbackConfig.Order}}", `"start-first"`, "start-first", `"stop-first"`, "stop-first"},
	{"swarm.rollback.min_healthy_time", "{{.Spec.RollbackConfig.Monitor}}", `"2s"`, "2s", `"3s"`, "3s"},
	{"swarm.rollback.delay", "{{.Spec.RollbackConfig.Delay}}", `"2s"`, "2s", `"3s"`, "3s"},
	{"swarm.rollback.failure_action", "{{.Spec.RollbackConfig.FailureAction}}", `"continue"`, "continue", `"pause"`, "pause"},
	{"swarm.rollback.max_failure_ratio", "{{.Spec.RollbackConfig.MaxFailureRatio}}", "1 / 3", "0.33333334", "1", "1"},
}

func TestEveryServiceAttributeIsSetChangedAndRemoved(t *testing.T) {
	tourAll(t, newService, map[string]attributeGroup{
		"Running": {base: []string{quickRollout, `command = ["sleep", "600"]`}, rows: runningServiceRows, prepare: func(f *fixture) {
			f.WriteFile("one.txt", "first")
			f.WriteFile("two.txt", "second")
			for suffix, kind := range map[string]string{"-a": "secret", "-b": "secret", "-c": "config", "-d": "config"} {
				f.swarmObject(kind, suffix)
			}
		}},
		"Stored": {base: []string{"replicas = 0"}, rows: storedServiceRows, prepare: func(f *fixture) {
			f.swarmObject("network", "-a")
			f.swarmObject("network", "-b")
		}},
		"Job": {base: []string{`mode = "job"`, "replicas = 0"}, rows: []attribute{
			{"swarm.max_concurrent", "{{.Spec.Mode.ReplicatedJob.MaxConcurrent}}", "2", "2", "3", "3"},
		}},
	},
		// These leave no mark of their own, or need a newer engine than the lab's. Each has another test.
		"mode", "triggers", "keep_on_destroy", "mount.subpath", "health.start_interval")
}
