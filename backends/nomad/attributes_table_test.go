package nomad_test

// attribute is some configuration of one job, and what the server holds for it.
type attribute struct {
	job string
	// set and change go into the resource, or into its nomad block if they start with "nomad.". Each | is a line break.
	set, change string
	// at lists paths into the stored job. The rest lists their values after each phase.
	at, afterSet, afterChange, afterRemove string
}

// The shared attributes that are missing here are the conformance suite's.
var attributes = []attribute{
	{"web", `user = "1000"`, `user = "www:www"`, "task.User", "1000", "www:www", ""},
	{"web", `working_dir = "/www"`, `working_dir = "/tmp/"`, "config.work_dir", "/www", "/tmp", "-"},
	{"web", `hostname = "a"`, `hostname = "b"`, "config.hostname group.Networks.0.Hostname", "a -", "- b", "- -"},
	{"web", `hosts = { db = "10.0.0.1,fd00::1" }`, `hosts = { db = "10.0.0.2" }`, "config.extra_hosts", "[db:10.0.0.1 db:fd00::1]", "[db:10.0.0.2]", "-"},
	{"web", `secret_env = { A = "one" }`, `secret_env = { B = "two" }`, "task.Env", "map[A:one]", "map[B:two]", "-"},
	{"web", `stop {|signal = "quit"|timeout = "20m"|}`, `stop {|signal = "SIGINT"|timeout = "0s"|}`,
		"task.KillSignal task.KillTimeout", "SIGQUIT 1200000000000", "SIGINT 1", " 5000000000"},
	{"web", `security {|privileged = true|cap_add = ["net_admin"]|}`, `security {|read_only = true|cap_drop = ["ALL"]|}`,
		"config.privileged config.readonly_rootfs config.cap_add config.cap_drop", "true - [NET_ADMIN] -", "- true - [ALL]", "- - - -"},
	{"web", `dns {|servers = ["10.0.0.53"]|search = ["a.test"]|options = ["ndots:2"]|}`, `dns { search = ["b.test"] }`,
		"config.dns_servers config.dns_search_domains config.dns_options group.Networks.0.DNS.Searches", "[10.0.0.53] [a.test] [ndots:2] -", "- - - [b.test]", "- - - -"},
	{"web", `logging {|driver = "json-file"|options = { max-size = "1m" }|}`, `logging { driver = "local" }`,
		"config.logging", "[map[config:[map[max-size:1m]] type:json-file]]", "[map[type:local]]", "-"},
	{"web", `mount {|source = "/srv"|target = "/a"|read_only = true|propagation = "rslave"|}`, `mount {|type = "tmpfs"|target = "/a"|size = "64m"|permissions = "700"|}`,
		"config.mount.0", "map[bind_options:[map[propagation:rslave]] readonly:true source:/srv target:/a type:bind]", "map[target:/a tmpfs_options:[map[mode:448.0 size:67108864.0]] type:tmpfs]", "-"},
	{"web", `file {|path = "/etc/a"|content = "{{ a }}"|permissions = "600"|uid = 7|gid = 8|}`, `file {|path = "/etc/a"|content = "b"|}`,
		"task.Templates.1.EmbeddedTmpl task.Templates.1.Perms task.Templates.1.Uid task.Templates.1.Gid config.mount.1.target",
		`{{ base64Decode "e3sgYSB9fQ==" }} 0600 7 8 /etc/a`, "b 0644 - - /etc/a", "- - - - -"},
	{"web", `constraint {|attribute = "$${node.unique.id}"|operator = "unique"|}|constraint {|attribute = "$${attr.kernel.name}"|value = "linux"|}`,
		`constraint {|attribute = "$${meta.rack}"|operator = "unique"|value = 2|}|constraint {|attribute = "$${attr.kernel.name}"|operator = "matches"|value = "^l"|}`,
		"Constraints.0.Operand Constraints.0.RTarget Constraints.1.Operand Constraints.1.RTarget", "= linux distinct_hosts true", "regexp ^l distinct_property 2", "- - - -"},
	{"web", `health { command = ["test", "-d", "/www"] }`, `health { tcp = true }`,
		"service.Checks.1.Type service.Checks.1.Args service.Checks.1.TaskName", "script [-d /www] server", "tcp - ", "- - -"},
	{"web", `nomad.datacenters = ["b", "a"]`, `nomad.datacenters = ["eu-*"]`, "Datacenters", "[a b]", "[eu-*]", "[*]"},
	{"web", `nomad.node_pool = "all"`, `nomad.node_pool = "default"`, "NodePool", "all", "default", "default"},
	{"web", `nomad.priority = 70`, `nomad.priority = 10`, "Priority", "70", "10", "50"},
	{"web", `nomad.group = "front"|task = "server"`, `nomad.group = "back"|task = "httpd"`, "group.Name task.Name", "front server", "back httpd", "web web"},
	{"web", `nomad.network_mode = "host"|dynamic_ports = ["admin"]`, `nomad.network_mode = "bridge"|dynamic_ports = ["debug"]`,
		"group.Networks.0.Mode group.Networks.0.DynamicPorts.1.Label config.ports", "- admin [http admin]", "bridge debug -", "- - [http]"},
	{"web", `nomad.volumes = ["local/a:/b"]`, `nomad.volumes = ["/srv:/b:ro"]`, "config.volumes", "[local/a:/b]", "[/srv:/b:ro]", "-"},
	{"web", `nomad.canaries = 2`, `nomad.manual_promotion = true`, "group.Update.Canary group.Update.AutoPromote", "2 true", "1 false", "1 true"},
	{"web", `nomad.service {|name = "a"|port = "http"|tags = ["x"]|canary_tags = ["y"]|meta = { k = "v" }|check {|type = "http"|path = "/"|protocol = "https"|` +
		`method = "HEAD"|headers = { A = "b" }|tls_skip_verify = true|interval = "9s"|timeout = "2s"|restart_after = 4|grace = "7s"|}|}`,
		`nomad.service {|name = "b"|provider = "nomad"|port = 80|address_mode = "alloc"|check {|name = "up"|type = "tcp"|port = 81|address_mode = "alloc"|}|}`,
		"service.Name service.Provider service.PortLabel service.AddressMode service.Tags service.CanaryTags service.Meta " +
			"check.Name check.Type check.PortLabel check.AddressMode check.Path check.Protocol check.Method check.Header check.TLSSkipVerify " +
			"check.Interval check.Timeout check.CheckRestart.Limit check.CheckRestart.Grace",
		`a consul http auto [x] [y] map[k:v] service: "a" check http   / https HEAD map[A:[b]] true 9000000000 2000000000 4 7000000000`,
		"b nomad 80 alloc - - - up tcp 81 alloc    - false 5000000000 3000000000 - -",
		"- - - - - - - - - - - - - - - - - - - -"},
	{"web", `nomad.template {|destination = "local/a"|content = "a[[ 1 ]]"|change_mode = "signal"|change_signal = "usr1"|splay = "0s"|permissions = "400"|` +
		`uid = 0|gid = 9|left_delimiter = "[["|right_delimiter = "]]"|error_on_missing_key = true|}`,
		`nomad.template {|destination = "local/a"|source = "local/in"|env = true|}`,
		"template.EmbeddedTmpl template.SourcePath template.Envvars template.ChangeMode template.ChangeSignal template.Splay template.Perms " +
			"template.Uid template.Gid template.LeftDelim template.RightDelim template.ErrMissingKey",
		"a[[ 1 ]]  false signal SIGUSR1 0 0400 0 9 [[ ]] true", " local/in true restart  5000000000 0644 - - {{ }} false", "- - - - - - - - - - - -"},
	{"web", `nomad.artifact {|source = "https://a.test/a.tar"|mode = "file"|options = { archive = "false" }|headers = { A = "b" }|chown = true|}`,
		`nomad.artifact {|source = "https://a.test/a.tar"|destination = "local/b"|}`,
		"artifact.RelativeDest artifact.GetterMode artifact.GetterOptions artifact.GetterHeaders artifact.Chown",
		"local/a.tar file map[archive:false] map[A:b] true", "local/b any - - false", "- - - - -"},
	{"web", `nomad.vault {|role = "r"|env = false|disable_file = true|change_mode = "signal"|change_signal = "SIGUSR2"|}`, `nomad.vault {}`,
		"task.Vault.Role task.Vault.Env task.Vault.DisableFile task.Vault.ChangeMode task.Vault.ChangeSignal",
		"r false true signal SIGUSR2", " true false restart SIGHUP", "- - - - -"},
	{"web", `nomad.affinity {|attribute = "$${node.class}"|value = "a"|}`, `nomad.affinity {|attribute = "$${node.class}"|operator = "!="|value = "b"|weight = -20|}`,
		"Affinities.0.Operand Affinities.0.RTarget Affinities.0.Weight", "= a 50", "!= b -20", "- - -"},
	{"web", `nomad.spread { attribute = "$${node.datacenter}" }`, `nomad.spread {|attribute = "$${meta.rack}"|weight = 90|targets = { a = 70 }|}`,
		"Spreads.0.Attribute Spreads.0.Weight Spreads.0.SpreadTarget", "${node.datacenter} 50 -", "${meta.rack} 90 [map[Percent:70 Value:a]]", "- - -"},
	// What the server injected for the features above must go with them.
	{"web", "", "", "group.Constraints.0.Operand", "semver", "semver", "-"},

	{"cron", `network {|name = "shop"|aliases = ["a"]|ipv4_address = "10.0.0.7"|ipv6_address = "fd00::7"|mac_address = "02:42:AC:11:00:07"|}`, `network { name = "host" }`,
		"config.network_mode config.network_aliases config.ipv4_address config.ipv6_address config.mac_address", "shop [a] 10.0.0.7 fd00::7 02:42:ac:11:00:07", "host - - - -", "- - - - -"},
	{"cron", `nomad.reserved_ports = { a = 8080 }`, `nomad.reserved_ports = { b = 8081 }`,
		"group.Networks.0.ReservedPorts.0.Label group.Networks.0.ReservedPorts.0.Value config.ports", "a 8080 -", "b 8081 -", "- - -"},
	{"cron", `mount {|source = "data"|target = "/a"|no_copy = true|labels = { a = "b" }|driver = "nfs"|driver_options = { o = "rw" }|}`, `mount {|source = "other"|target = "/a"|}`,
		"config.mount.0.source config.mount.0.volume_options", "data [map[driver_config:[map[name:nfs options:[map[o:rw]]]] labels:[map[a:b]] no_copy:true]]", "other -", "- -"},
	{"cron", `nomad.schedule {|cron = ["0 3 * * *"]|time_zone = "Europe/Oslo"|prohibit_overlap = true|}`, `nomad.schedule {|cron = ["@daily", "@weekly"]|paused = true|}`,
		"Periodic.Spec Periodic.Specs Periodic.TimeZone Periodic.ProhibitOverlap Periodic.Enabled", "0 3 * * * - Europe/Oslo true true", " [@daily @weekly] UTC false false", "- - - - -"},

	{"bare", `nomad.driver = "exec"`, `nomad.driver = "raw_exec"`, "task.Driver config.command config.args", "exec sleep [9]", "raw_exec sleep [9]", "docker - [sleep 9]"},
	{"bare", `mount {|type = "host"|source = "certs"|target = "/a"|read_only = true|}|mount {|type = "csi"|source = "db"|target = "/b"|}`, "",
		"group.Volumes.host-certs.ReadOnly group.Volumes.csi-db.Source task.VolumeMounts.1.Destination", "true db /b", "- - -", "- - -"},
	{"bare", `nomad.csi {|access_mode = "multi-node-multi-writer"|per_alloc = true|fs_type = "ext4"|mount_flags = ["noatime"]|}`, "",
		"group.Volumes.csi-db.AccessMode group.Volumes.csi-db.PerAlloc group.Volumes.csi-db.MountOptions", "multi-node-multi-writer true map[FSType:ext4 MountFlags:[noatime]]", "- - -", "- - -"},

	{"kind", `mode = "global"`, `mode = "global-job"`, "Type", "system", "sysbatch", "service"},
}
