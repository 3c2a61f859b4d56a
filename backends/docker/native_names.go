package docker

import (
	"maps"

	"terraform-provider-workload/core"
)

// ContainerNativeNames says what each shared field becomes, in the terms of `docker run`.
func ContainerNativeNames() map[core.Field]string {
	return nativeNames(map[core.Field]string{
		"namespace": "Name prefix and label", "replicas": "Started or stopped", "mode": "A label", "port": "`--publish`",
		"file": "Copied in before the start", "hosts": "`--add-host`", "restart": "`--restart`", "rollout": "A swap by the provider",
		"resources.cpus": "`--cpus`", "resources.memory": "`--memory`", "resources.cpus_reserved": "`--cpu-shares`", "resources.memory_reserved": "`--memory-reservation`",
		"command": "The command", "stop": "`--stop-signal`, `--stop-timeout`", "security": "`--privileged`, `--read-only`, `--cap-add`, `--cap-drop`",
	})
}

// ServiceNativeNames says what each shared field becomes, in the terms of `docker service create`.
func ServiceNativeNames() map[core.Field]string {
	return nativeNames(map[core.Field]string{
		"namespace": "Name prefix and stack label", "replicas": "`--replicas`", "mode": "`--mode`", "port": "`--publish`",
		"file": "A config or a secret", "hosts": "`--host`", "restart": "`--restart-*`", "rollout": "`--update-*`", "constraint": "`--constraint`",
		"resources.cpus": "`--limit-cpu`", "resources.memory": "`--limit-memory`", "resources.cpus_reserved": "`--reserve-cpu`", "resources.memory_reserved": "`--reserve-memory`",
		"command": "The arguments", "stop": "`--stop-signal`, `--stop-grace-period`", "security": "`--read-only`, `--cap-add`, `--cap-drop`",
	})
}

func nativeNames(own map[core.Field]string) map[core.Field]string {
	maps.Copy(own, map[core.Field]string{
		"name": "`--name`", "image": "The image", "entrypoint": "`--entrypoint`", "shell": "`/bin/sh -c`", "user": "`--user`",
		"working_dir": "`--workdir`", "hostname": "`--hostname`", "env": "`--env`", "secret_env": "`--env`", "secret_env_wo": "`--env`",
		"labels": "`--label`", "health": "One `--health-cmd`", "mount": "`--mount`", "network": "`--network`", "dns": "`--dns*`", "logging": "`--log-driver`, `--log-opt`",
	})
	return own
}
