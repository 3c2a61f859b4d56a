package marathon

import "terraform-provider-workload/core"

// NativeNames says what each shared field becomes, in the terms of an app's JSON.
func NativeNames() map[core.Field]string {
	names := map[core.Field]string{
		"name": "The end of `id`", "namespace": "The group in `id`", "image": "`docker.image`", "pull": "`docker.forcePullImage`",
		"command": "`args`", "shell": "`cmd`", "env": "`env`", "secret_env": "`env`", "secret_env_wo": "`env`", "labels": "`labels`",
		"replicas": "`instances`", "port": "`portMappings`", "health": "`healthChecks`", "mount": "`volumes`, or a Docker parameter",
		"network": "`networks`", "constraint": "`constraints`", "resources.cpus": "`cpus`", "resources.memory": "`mem`",
		"restart.delay": "`backoffSeconds`", "rollout": "`upgradeStrategy`", "stop.timeout": "`taskKillGracePeriodSeconds`", "security.privileged": "`docker.privileged`",
	}
	for _, option := range dockerOptions() {
		if names[option.field] == "" {
			names[option.field] = "Docker parameter `" + option.key + "`"
		}
	}
	return names
}
