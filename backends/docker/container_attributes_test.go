package docker_test

import (
	"os"
	"testing"
)

// field looks at one setting of the inspected container.
func field(path string) string { return "{{" + path + "}}" }

// mountField looks at one setting of the mount whose target starts with prefix.
func mountField(prefix, template string) string {
	return `{{range .HostConfig.Mounts}}{{if eq (printf "%.2s" .Target) "` + prefix + `"}}` + template + `{{end}}{{end}}`
}

func each(list, template string) string { return "{{range " + list + "}}" + template + "{{end}}" }

func TestEveryContainerAttributeIsSetChangedAndRemoved(t *testing.T) {
	tourAll(t, newContainer, map[string]attributeGroup{
		"Process": {rows: containerProcessRows}, "Files": {rows: containerFileRows, prepare: writeSources},
		"Host":     {base: []string{"replicas = 0"}, rows: containerHostRows, prepare: createNeighbours},
		"Networks": {rows: containerNetworkRows, prepare: createNetworks},
		// Without a memory limit, a cap in cores or other limits that these would contradict.
		"Limits": {base: []string{`resources { memory = "32m" }`}, rows: containerLimitRows},
	},
		// Each of these has a test of its own beside this one, as it leaves no mark to inspect or the lab's engine refuses it.
		"mode", "triggers", "keep_on_destroy", "docker.remove_when_done", "docker.remove_volumes", "docker.platform", "docker.storage_opts",
		"health.start_interval", "mount.subpath", "network.gateway_priority")
}

var containerProcessRows = []attribute{
	{"user", field(".Config.User"), `"0:7"`, "0:7", `"0:8"`, "0:8"},
	{"working_dir", field(".Config.WorkingDir"), `"/www/../tmp/"`, "/tmp", `"/"`, "/"},
	{"hostname", `$ hostname | grep -v '^[0-9a-f]*$'`, `"one"`, "one", `"two"`, "two"},
	{"hosts", "$ grep peer /etc/hosts | xargs", `{ peer = "FD00::0:1, 10.0.0.1" }`, "10.0.0.1 peer fd00::1 peer", `{ peer = "10.0.0.2" }`, "10.0.0.2 peer"},
	{"secret_env", "$ echo $SECRET", `{ SECRET = "{{a}}=b" }`, "{{a}}=b", `{ SECRET = "other" }`, "other"},
	{"secret_env_wo", "$ echo $UNSEEN", `{ UNSEEN = "first" }`, "first", `{ UNSEEN = "second" }`, "second"},
	{"secret_env_wo_version", "$ echo $UNSEEN", "1", "first", "2", "second"},
	{"stop.signal", field(".Config.StopSignal"), `"term"`, "SIGTERM", `"9"`, "SIGKILL"},
	{"stop.timeout", field(".Config.StopTimeout"), `"1m"`, "60", `"0s"`, "0"},
	{"security.read_only", field(".HostConfig.ReadonlyRootfs"), "true", "true", "false", "false"},
	{"security.cap_add", field(".HostConfig.CapAdd"), `["net_admin", "CAP_SYS_TIME"]`, "[CAP_NET_ADMIN CAP_SYS_TIME]", `["SYS_NICE"]`, "[CAP_SYS_NICE]"},
	{"security.cap_drop", field(".HostConfig.CapDrop"), `["MKNOD"]`, "[CAP_MKNOD]", `["CHOWN"]`, "[CAP_CHOWN]"},
	{"dns.servers", field(".HostConfig.DNS"), `["127.0.0.9", "127.0.0.8"]`, "[127.0.0.9 127.0.0.8]", `["127.0.0.8", "127.0.0.9"]`, "[127.0.0.8 127.0.0.9]"},
	{"dns.search", field(".HostConfig.DNSSearch"), `["a.test"]`, "[a.test]", `["b.test"]`, "[b.test]"},
	{"dns.options", field(".HostConfig.DNSOptions"), `["ndots:2"]`, "[ndots:2]", `["rotate"]`, "[rotate]"},
	{"logging.driver", field(".HostConfig.LogConfig.Type"), `"local"`, "local", `"json-file"`, "json-file"},
	{"logging.options", field(".HostConfig.LogConfig.Config"), `{ max-size = "1m" }`, "map[max-size:1m]", `{ max-file = "1" }`, "map[max-file:1]"},
	{"docker.tty", field(".Config.Tty"), "true", "true", "false", "false"},
	{"docker.stdin_open", field(".Config.OpenStdin"), "true", "true", "false", "false"},
	{"docker.domainname", field(".Config.Domainname"), `"a.test"`, "a.test", `"b.test"`, "b.test"},
	{"docker.groups", field(".HostConfig.GroupAdd"), `["21", "20"]`, "[20 21]", `["22"]`, "[22]"},
	{"docker.disable_healthcheck", "{{with .Config.Healthcheck}}{{.Test}}{{end}}", "true", "[NONE]", "false", ""},
	{"docker.publish_all_ports", field(".HostConfig.PublishAllPorts"), "true", "true", "false", "false"},
	{"docker.sysctls", "$ cat /proc/sys/net/core/somaxconn", `{ "net.core.somaxconn" = 111 }`, "111", `{ "net.core.somaxconn" = 222 }`, "222"},
	{"docker.shm_size", field(".HostConfig.ShmSize"), `"1m"`, "1048576", `"2m"`, "2097152"},
	{"docker.ulimit.name", each(".HostConfig.Ulimits", "{{.Name}}"), `"nofile"`, "nofile", `"nproc"`, "nproc"},
	{"docker.ulimit.soft", each(".HostConfig.Ulimits", "{{.Soft}}"), "500", "500", "600", "600"},
	{"docker.ulimit.hard", each(".HostConfig.Ulimits", "{{.Hard}}"), "700", "700", "", "600"},
	{"docker.tmpfs", field(".HostConfig.Tmpfs"), `{ "/run" = "exec" }`, "map[/run:exec]", `{ "/run" = "" }`, "map[/run:]"},
}

func writeSources(f *fixture) {
	f.WriteFile("first", "\ufeffline\r\n")
	f.WriteFile("second", "")
}

var containerFileRows = []attribute{
	{"file.path", "$ ls /new/*/*", `"/new/a/file"`, "/new/a/file", `"/new/b/a file"`, "/new/b/a file"},
	{"file.content", "$ cat /new/*/*", `"$${a} é"`, "${a} é", `"other"`, "other"},
	{"file.permissions", "$ stat -c %a /new/*/*", `"0755"`, "755", `"400"`, "400"},
	{"file.uid", "$ stat -c %u /new/*/*", "11", "11", "12", "12"},
	{"file.gid", "$ stat -c %g /new/*/*", "13", "13", "14", "14"},
	{"file#2.path", "$ ls /bytes*", `"/bytes1"`, "/bytes1", `"/bytes2"`, "/bytes2"},
	{"file#2.content_base64", "$ xxd -p /bytes*", `"AP8="`, "00ff", `"/wA="`, "ff00"},
	{"file#3.path", "$ ls /copy*", `"/copy1"`, "/copy1", `"/copy2"`, "/copy2"},
	{"file#3.source", "$ wc -c /copy*", `"first"`, "9 /copy1", `"second"`, "0 /copy2"},
	{"file#4.path", "$ stat -c %a%n /secret*", `"/secret1"`, "444/secret1", `"/secret2"`, "444/secret2"},
	{"file#4.secret_content", "$ cat /secret*", `"first"`, "first", `"second"`, "second"},
	{"file#5.path", "$ ls /unseen*", `"/unseen1"`, "/unseen1", `"/unseen2"`, "/unseen2"},
	{"file#5.secret_content_wo", "$ cat /unseen*", `"first"`, "first", `"second"`, "second"},
	{"file#5.secret_content_wo_version", "$ cat /unseen*", "1", "first", "2", "second"},
}

func createNeighbours(f *fixture) {
	for _, name := range []string{"-1", "-2"} {
		f.docker("create", "--name", f.name+name, f.image("web:1"))
		if err := os.Mkdir(f.Path(name), 0o700); err != nil {
			f.t.Fatal(err)
		}
	}
	f.t.Cleanup(func() {
		f.docker("rm", "--force", f.name)
		f.docker("volume", "rm", f.name+"-1", f.name+"-2")
	})
}

// The container stays stopped, as the lab has no GPU, second runtime, SELinux or full set of capabilities to start it with.
var containerHostRows = []attribute{
	{"mount.target", mountField("/v", "{{.Target}}"), `"/v1/"`, "/v1", `"/v2"`, "/v2"},
	{"mount.source", mountField("/v", "{{.Type}} {{.Source}}"), `"NAME-1"`, "volume NAME-1", `"NAME-2"`, "volume NAME-2"},
	{"mount.read_only", mountField("/v", "{{.ReadOnly}}"), "true", "true", "false", "false"},
	{"mount.no_copy", mountField("/v", "{{.VolumeOptions.NoCopy}}"), "true", "true", "false", "false"},
	{"mount.labels", mountField("/v", "{{.VolumeOptions.Labels}}"), `{ a = "1" }`, "map[a:1]", `{ b = "2" }`, "map[b:2]"},
	{"mount.driver", mountField("/v", "{{with .VolumeOptions.DriverConfig}}set{{end}}"), `"local"`, "set", "", ""},
	{"mount.driver_options", mountField("/v", "{{with .VolumeOptions.DriverConfig}}{{.Options}}{{end}}"), `{ type = "tmpfs", device = "tmpfs" }`, "map[device:tmpfs type:tmpfs]", "{}", ""},
	{"mount#2.target", mountField("/t", "{{.Target}}"), `"/t1"`, "/t1", `"/t2"`, "/t2"},
	{"mount#2.type", mountField("/t", "{{.Type}}{{.Target}}"), `"tmpfs"`, "tmpfs/t1", `"tmpfs"`, "tmpfs/t2"},
	{"mount#2.size", mountField("/t", "{{.TmpfsOptions.SizeBytes}}"), `"1k"`, "1024", `"2k"`, "2048"},
	{"mount#2.permissions", mountField("/t", `{{printf "%o" .TmpfsOptions.Mode}}`), `"1777"`, "1777", `"0700"`, "700"},
	{"mount#3.target", each(".Mounts", `{{if eq .Type "bind"}}{{.Destination}}{{end}}`), `"/b1"`, "/b1", `"/b2"`, "/b2"},
	{"mount#3.source", each(".Mounts", `{{if eq .Type "bind"}}{{slice .Source (len (slice .Source 2))}}{{end}}`), `abspath("-1")`, "-1", `abspath("-2")`, "-2"},
	{"mount#3.propagation", each(".Mounts", `{{if eq .Type "bind"}}{{.Propagation}}{{end}}`), `"private"`, "private", `"rslave"`, "rslave"},
	{"mount#3.selinux_relabel", each(".Mounts", `{{if eq .Type "bind"}}{{.Mode}}{{end}}`), `"shared"`, "z,private", "", ""},
	{"security.privileged", "{{.HostConfig.Privileged}}{{if .HostConfig.MaskedPaths}} masked{{end}}", "true", "true", "false", "false masked"},
	{"docker.volumes_from", field(".HostConfig.VolumesFrom"), `["NAME-1"]`, "[NAME-1]", `["NAME-2:ro"]`, "[NAME-2:ro]"},
	{"docker.runtime", field(".HostConfig.Runtime"), `"io.containerd.runc.v2"`, "io.containerd.runc.v2", `"runc"`, "runc"},
	{"docker.init", "{{json .HostConfig.Init}}", "true", "true", "false", "false"},
	{"docker.cgroup_parent", field(".HostConfig.CgroupParent"), `"/a"`, "/a", `"/b"`, "/b"},
	{"docker.cgroupns_mode", `{{.HostConfig.CgroupnsMode}} {{.HostConfig.CgroupParent}}`, `"private"`, "private /a", `"host"`, "host /b"},
	{"docker.ipc_mode", field(".HostConfig.IpcMode"), `"shareable"`, "shareable", `"host"`, "host"},
	{"docker.pid_mode", `{{printf "%.10s" .HostConfig.PidMode}}`, `"container:NAME-1"`, "container:", `"host"`, "host"},
	{"docker.userns_mode", field(".HostConfig.UsernsMode"), `"host"`, "host", `""`, ""},
	{"docker.security_opts", `{{with .HostConfig.SecurityOpt}}{{index . 0}}{{end}}`, `["no-new-privileges"]`, "no-new-privileges", `["apparmor=unconfined"]`, "apparmor=unconfined"},
	{"docker.gpus", each(".HostConfig.DeviceRequests", "{{if not .Driver}}{{.Count}}{{.Capabilities}}{{end}}"), `"all"`, "-1[[gpu]]", "2", "2[[gpu]]"},
	{"docker.device.source", each(".HostConfig.Devices", "{{.PathOnHost}}"), `"/dev/null"`, "/dev/null", `"/dev/zero"`, "/dev/zero"},
	{"docker.device.target", each(".HostConfig.Devices", "{{.PathInContainer}}"), `"/dev/x"`, "/dev/x", "", "/dev/zero"},
	{"docker.device.permissions", each(".HostConfig.Devices", "{{.CgroupPermissions}}"), `"wr"`, "rw", "", "rwm"},
	{"docker.device_request.driver", each(".HostConfig.DeviceRequests", "{{.Driver}}"), `"nvidia"`, "nvidia", `"cdi"`, "cdi"},
	{"docker.device_request.count", each(".HostConfig.DeviceRequests", "{{if .Driver}}{{.Count}}{{end}}"), "3", "3", "", "0"},
	{"docker.device_request.device_ids", each(".HostConfig.DeviceRequests", "{{if .Driver}}{{.DeviceIDs}}{{end}}"), "[]", "[]", `["v.test/gpu=0"]`, "[v.test/gpu=0]"},
	{"docker.device_request.capabilities", each(".HostConfig.DeviceRequests", "{{if .Driver}}{{.Capabilities}}{{end}}"), `["gpu", "compute"]`, "[[compute gpu]]", "", "[]"},
	{"docker.device_request.options", each(".HostConfig.DeviceRequests", "{{if .Driver}}{{.Options}}{{end}}"), `{ a = "1" }`, "map[a:1]", `{ b = "2" }`, "map[b:2]"},
	{"docker.device_limit.path", each(".HostConfig.BlkioDeviceReadBps", "{{.Path}}"), `"/dev/a"`, "/dev/a", `"/dev/b"`, "/dev/b"},
	{"docker.device_limit.read_bps", each(".HostConfig.BlkioDeviceReadBps", "{{.Rate}}"), `"1k"`, "1024", `"2k"`, "2048"},
	{"docker.device_limit.write_bps", each(".HostConfig.BlkioDeviceWriteBps", "{{.Rate}}"), `"3k"`, "3072", `"4k"`, "4096"},
	{"docker.device_limit.read_iops", each(".HostConfig.BlkioDeviceReadIOps", "{{.Rate}}"), "5", "5", "6", "6"},
	{"docker.device_limit.write_iops", each(".HostConfig.BlkioDeviceWriteIOps", "{{.Rate}}"), "7", "7", "8", "8"},
}

func createNetworks(f *fixture) {
	f.docker("network", "create", "--subnet", "198.51.100.0/25", "--ipv6", "--subnet", "2001:db8:1::/64", f.name+"-1")
	f.docker("network", "create", "--subnet", "198.51.100.128/25", "--ipv6", "--subnet", "2001:db8:2::/64", f.name+"-2")
	f.t.Cleanup(func() {
		f.docker("rm", "--force", f.name)
		f.docker("network", "rm", f.name+"-1", f.name+"-2")
	})
}

const joined = ".NetworkSettings.Networks"

var containerNetworkRows = []attribute{
	{"network.name", "{{range $name, $_ := " + joined + "}}{{$name}}{{end}}", `"NAME-1"`, "NAME-1", `"NAME-2"`, "NAME-2"},
	{"network.aliases", each(joined, "{{with .Aliases}}{{index . 0}}{{end}}"), `["db"]`, "db", `["cache"]`, "cache"},
	{"network.ipv4_address", each(joined, "{{if .IPAMConfig}}{{.IPAddress}}{{end}}"), `"198.51.100.7"`, "198.51.100.7", `"198.51.100.200"`, "198.51.100.200"},
	{"network.ipv6_address", each(joined, "{{.GlobalIPv6Address}}"), `"2001:DB8:1:0::7"`, "2001:db8:1::7", `"2001:db8:2::7"`, "2001:db8:2::7"},
	{"network.link_local_ips", each(joined, "{{with .IPAMConfig}}{{.LinkLocalIPs}}{{end}}"), `["169.254.7.1"]`, "[169.254.7.1]", `["169.254.7.2"]`, "[169.254.7.2]"},
	{"network.mac_address", "$ grep ^0a /sys/class/net/eth0/address", `"0A-00-00-00-00-01"`, "0a:00:00:00:00:01", `"0a:00:00:00:00:02"`, "0a:00:00:00:00:02"},
	{"network.driver_options", each(joined, "{{with .DriverOpts}}{{.}}{{end}}"), `{ a = "1" }`, "map[a:1]", `{ b = "2" }`, "map[b:2]"},
}

// These change on the running container.
var containerLimitRows = []attribute{
	{"docker.cpu_set", field(".HostConfig.CpusetCpus"), `"0"`, "0", `"0-0"`, "0-0"},
	{"docker.cpu_period", field(".HostConfig.CPUPeriod"), "50000", "50000", "60000", "60000"},
	{"docker.cpu_quota", field(".HostConfig.CPUQuota"), "25000", "25000", "30000", "30000"},
	{"docker.memory_swap", field(".HostConfig.MemorySwap"), `"48m"`, "50331648", `"unlimited"`, "-1"},
	{"docker.pids_limit", "$ cat /sys/fs/cgroup/pids/pids.max /sys/fs/cgroup/pids.max", "50", "50", "60", "60"},
}
