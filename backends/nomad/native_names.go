package nomad

import "terraform-provider-workload/core"

// NativeNames says what each shared field becomes, in the terms of a jobspec.
func NativeNames() map[core.Field]string {
	return map[core.Field]string{
		"name": "The job's ID", "namespace": "`namespace`", "image": "`config.image`", "pull": "`config.force_pull`",
		"entrypoint": "`config.entrypoint`", "command": "`config.args`", "shell": "`/bin/sh -c`", "user": "`user`",
		"working_dir": "`config.work_dir`", "hostname": "`hostname`", "env": "`env`", "secret_env": "`env`", "secret_env_wo": "`env`",
		"labels": "The job's `meta`", "hosts": "`config.extra_hosts`", "mode": "`type`", "replicas": "`count`",
		"port": "`network.port`", "health": "A service's `check`", "mount": "`config.mount` or `volume`", "file": "A `template`",
		"network": "`config.network_mode`", "constraint": "`constraint`", "restart": "`restart` and `reschedule`", "rollout": "`update`",
		"resources.cpus": "`cpu`, in MHz", "resources.memory": "`memory` or `memory_max`", "resources.memory_reserved": "`memory`",
		"stop": "`kill_signal`, `kill_timeout`", "security": "Keys of `config`", "dns": "`network.dns` or `config.dns_*`", "logging": "`config.logging`",
	}
}
