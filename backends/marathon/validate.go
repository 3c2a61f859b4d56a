package marathon

import (
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// validation finds what Marathon would refuse, or drop without a word.
type validation struct {
	core.Problems
	// written has the blocks in the user's order, and w is its canonical form.
	written, w core.Workload
	// s is the marathon block as written.
	s       Settings
	unknown core.Unknowns
}

func validate(written, canonical core.Workload, unknown core.Unknowns) core.Problems {
	v := validation{written: written, w: canonical, s: settingsOf(written), unknown: unknown}
	for _, check := range []func(){v.process, v.containerizer, v.secrets, v.numbers, v.strategies, v.ports, v.portReferences, v.checks, v.volumes} {
		check()
	}
	for i, constraint := range written.Constraints {
		fault := constraintFault(constraint)
		v.refuseAt(fault != "", core.FieldConstraint, i, "%s", fault)
	}
	return v.Problems
}

// refuse records a fault, unless the field is not yet known. A rule that reads other fields checks those itself.
func (v *validation) refuse(broken bool, field core.Field, format string, args ...any) {
	v.refuseAt(broken, field, 0, format, args...)
}

func (v *validation) refuseAt(broken bool, field core.Field, index int, format string, args ...any) {
	if broken && v.known(field) {
		v.AddAt(field, index, format, args...)
	}
}

func (v *validation) known(fields ...core.Field) bool { return !v.unknown.Has(fields...) }

func (v *validation) process() {
	w := v.written
	v.refuse(slices.Contains(reservedNames, w.Name), core.FieldName, "Marathon keeps %q for its own URLs. Choose another name.", w.Name)
	v.refuse(len(w.Shell) == 1, core.FieldShell, "Marathon needs at least two characters.")
	if w.Image == "" && v.known(core.FieldImage) {
		v.refuse(len(w.Arguments()) == 0 && v.known(core.FieldShell, core.FieldCommand), core.FieldImage, "There is nothing to run. Set image, shell or command.")
		v.refuse(v.s.Containerizer == dockerContainerizer, fieldContainerizer, "Docker needs an image. Set one, or remove containerizer.")
		v.refuse(w.Pull == core.PullAlways, core.FieldPull, "There is no image to pull. Set one, or remove pull.")
		v.refuse(v.s.PullSecret != "", fieldPullSecret, "There is no image to pull. Set one, or remove pull_secret.")
	}
	for i, parameter := range v.s.Parameters {
		field := readParameter(new(core.Workload), parameter)
		v.refuseAt(field != fieldParameter, fieldParameter, i, "The parameter %q has an attribute of its own. Use %s.", parameter.Key, field)
		v.refuseAt(parameter.Key == "" || parameter.Key[0] == '-', fieldParameter, i, `Write the key without dashes in front, such as "shm-size".`)
	}
	for _, dependency := range v.s.Dependencies {
		v.refuse(!appIDPattern.MatchString(string(dependency)), fieldDependencies, `%q is not an app's ID. Write one from the root, such as "/shop/db".`, dependency)
	}
	for key := range w.Logging.Options {
		v.refuse(strings.Contains(key, "="), "logging.options", `The name %q holds "=". Write options = { name = "value" }.`, key)
	}
}

func (v *validation) containerizer() {
	switch {
	case !v.known(core.FieldImage, fieldContainerizer):
	case usesDocker(v.w):
		const needsMesos = `Docker does not support this. Set marathon.containerizer = "mesos", or remove it.`
		v.refuse(v.s.GPUs > 0, fieldGPUs, needsMesos)
		v.refuse(v.s.PullSecret != "", fieldPullSecret, needsMesos)
		v.refuseAt(len(v.w.Networks) > 1, core.FieldNetwork, 1, `Docker joins one network. Remove the others, or set marathon.containerizer = "mesos".`)
	default:
		const needsDocker = "This needs an image under the docker containerizer. Use that, or remove it."
		for _, option := range dockerOptions() {
			v.refuse(option.field != core.FieldUser && len(option.values(v.w)) > 0, option.field, needsDocker)
		}
		v.refuse(len(v.s.Parameters) > 0, fieldParameter, needsDocker)
		v.refuse(v.w.Security.Privileged, fieldPrivileged, needsDocker)
		v.refuse(v.s.SandboxUser != "", fieldSandboxUser, "Without Docker, the sandbox belongs to user. Set that instead.")
	}
}

func (v *validation) secretName(name string, field core.Field, index int) {
	_, declared := v.s.Secrets[name]
	v.refuseAt(!declared && v.known(fieldSecrets), field, index, "No secret is named %q. Add it to %s.", name, fieldSecrets)
}

func (v *validation) secrets() {
	for _, name := range slices.Sorted(maps.Keys(v.s.EnvFromSecrets)) {
		v.secretName(v.s.EnvFromSecrets[name], fieldEnvFromSecrets, 0)
		for _, env := range []map[string]string{v.written.Env, v.written.SecretEnv, v.written.SecretEnvWO} {
			_, twice := env[name]
			v.refuse(twice, fieldEnvFromSecrets, "%s is also set in env, secret_env or secret_env_wo. Keep it in one place.", name)
		}
	}
	if v.s.PullSecret != "" {
		v.secretName(v.s.PullSecret, fieldPullSecret, 0)
	}
}

func (v *validation) wholeSeconds(field core.Field, index int, durations ...time.Duration) {
	v.refuseAt(slices.ContainsFunc(durations, func(d time.Duration) bool { return d%time.Second != 0 }), field, index, "Marathon counts whole seconds. Round it.")
}

func (v *validation) numbers() {
	v.refuse(v.s.BackoffFactor != 0 && v.s.BackoffFactor < 1, fieldBackoffFactor, "It must be 1 or more.")
	v.refuse(v.s.Disk != 0 && v.s.Disk < core.MiB, fieldDisk, `A bare number counts bytes. Add a unit, as in "512MiB".`)
	v.wholeSeconds(fieldMaxLaunchDelay, 0, v.s.MaxLaunchDelay.Value)
	v.wholeSeconds(fieldUnreachable, 0, v.s.Unreachable.InactiveAfter, v.s.Unreachable.ExpungeAfter)
}

func (v *validation) strategies() {
	upgrade, unreachable, rollout := v.s.Upgrade, settingsOf(v.w).Unreachable, v.written.Rollout
	minimum, extra := upgrade.MinimumHealthCapacity, upgrade.MaximumOverCapacity
	v.refuse(minimum.Set != extra.Set, fieldUpgrade, "Set both minimum_health_capacity and maximum_over_capacity.")
	v.refuse(min(minimum.Value, extra.Value) < 0 || max(minimum.Value, extra.Value) > 1, fieldUpgrade, "Each capacity is a share, from 0 to 1.")
	v.refuse(minimum.Set && (rollout.Order != "" || rollout.Parallelism.Set), fieldUpgrade, "It takes the place of rollout.order and rollout.parallelism. Keep one or the other.")
	if v.s.holdsVolume() {
		v.refuse(extra.Value > 0, fieldUpgrade, "With a persistent or external volume, maximum_over_capacity must be 0.")
		v.refuse(rollout.Order == core.StartFirst, core.FieldOrder, `With a persistent or external volume, a task stops before its successor starts. Use "stop-first".`)
	}
	v.refuse(unreachable.InactiveAfter > unreachable.ExpungeAfter, fieldUnreachable, "expunge_after must be no less than inactive_after.")
	v.refuse(unreachable.Disabled && unreachable.ExpungeAfter > 0, fieldUnreachable, "When it is disabled, as it is with a persistent volume, it has no times. Remove them.")
}

func (v *validation) volumes() {
	for i, mount := range v.written.Mounts {
		_, external := v.s.externalVolume(mount.Source)
		persistent := hostMountType("/", mount.Source, v.s.PersistentVolumes) == persistentMount
		v.refuseAt(mount.Type == persistentMount && !persistent && v.known(fieldPersistent), core.FieldMount, i, "Add a %s block with the name %q.", fieldPersistent, mount.Source)
		v.refuseAt(mount.Type == externalMount && !external && v.known(fieldExternal), core.FieldMount, i, "Add a %s block with the name %q and no path.", fieldExternal, mount.Source)
		v.refuseAt(mount.Type == "" && (persistent || external), core.FieldMount, i, `Without a type, %q is a Docker volume and not the one in the marathon block. Set type to "persistent" or "external".`, mount.Source)
		v.refuseAt(strings.Contains(mount.Source+string(mount.Target), ":"), core.FieldMount, i, `Mesos cannot pass on a path with ":". Choose another.`)
	}
	for i, volume := range v.s.PersistentVolumes {
		v.refuseAt(volume.Name == "" || strings.Contains(volume.Name, "/"), fieldPersistent, i, `The name is one folder in the sandbox, with no "/". A mount with type = "persistent" shows it elsewhere.`)
		v.refuseAt(volume.Size%core.MiB != 0 || volume.MaxSize%core.MiB != 0, fieldPersistent, i, `Marathon counts whole MiB. Write a size such as "512MiB".`)
	}
	for i, volume := range v.s.ExternalVolumes {
		mounted := slices.ContainsFunc(v.written.Mounts, func(m core.Mount) bool { return m.Type == externalMount && m.Source == volume.Name })
		v.refuseAt(volume.Path == "" && (!mounted || volume.ReadOnly) && v.known(core.FieldMount) || strings.HasPrefix(volume.Path, "/"), fieldExternal, i,
			`Give it a relative path, or else a mount block with type = "external" and source = %q, which also takes read_only.`, volume.Name)
		v.refuseAt(volume.Size%core.GiB != 0, fieldExternal, i, `Marathon counts whole GiB. Write a size such as "10GiB".`)
	}
	for i, volume := range v.s.Volumes {
		kind := hostMountType(volume.ContainerPath, volume.HostPath, v.s.PersistentVolumes)
		v.refuseAt((volume.Secret == "") == (volume.HostPath == "") || volume.Secret != "" && volume.ReadOnly, fieldVolume, i, "Set either secret, or host_path and optionally read_only.")
		v.refuseAt(kind != "", fieldVolume, i, "Write this as a mount block with type = %q.", kind)
		if volume.Secret != "" {
			v.secretName(volume.Secret, fieldVolume, i)
		}
	}
}
