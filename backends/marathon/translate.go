package marathon

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

func newApp(id core.ID) heldApp {
	return heldApp{app: app{Instances: 1}, document: document{"id": appID(id)}}
}

// write writes the changed fields onto the app's document. Any other difference, even in a note, would restart its tasks.
func write(held heldApp, w core.Workload, changes core.Changes) {
	definition, labels, instances := held.document, core.WithUserLabels(held.Labels, held.Labels), held.Instances
	if changes.Has(core.FieldLabels) {
		labels = core.WithUserLabels(labels, w.Labels)
	}
	if changes.Has(core.FieldReplicas) {
		instances = w.Replicas.Or(instances)
		definition["instances"] = instances
	}
	if changes.HasProcess() {
		definition.set("cmd", w.Shell)
		definition.set("args", w.Command)
	}
	writePlainFields(definition, w, changes)
	writeEnv(definition, w, changes, labels)
	core.NoteSecretMark(labels, w)
	writeNetworking(held, w, changes, labels)
	writeContainer(held, w, changes)
	if changes.Has(fieldRole) {
		note(labels, roleLabel, slices.DeleteFunc([]string{settingsOf(w).Role}, isEmpty))
	}
	// Our own strategy is a fraction of the count, so it is worked out anew whenever tasks restart anyway.
	_, ours := notedStrategy(held.app)
	gainsVolume := changes.Has(fieldExternal) && settingsOf(w).holdsVolume() && held.UpgradeStrategy.MaximumOverCapacity > 0
	if changes.Has(core.FieldParallelism, core.FieldOrder, fieldUpgrade) || gainsVolume || ours && changes.Effect() >= core.Restart {
		definition["upgradeStrategy"] = writeStrategy(labels, w, instances)
	}
	// A new app starts new tasks anyway.
	if changes.Has(core.FieldRevision, core.FieldTriggers) && changes.Effect() < core.Replace {
		labels[core.AttemptLabel] = rand.Text()
	}
	definition["labels"] = labels
}

// writePlainFields writes the fields that have a key of their own. An unset one takes Marathon's default.
func writePlainFields(definition document, w core.Workload, changes core.Changes) {
	s := settingsOf(w)
	for _, plain := range []struct {
		field core.Field
		key   string
		value any
	}{
		{core.FieldCPUs, "cpus", w.Resources.CPUs.Cores()},
		{core.FieldMemory, "mem", mebibytes(w.Resources.Memory)},
		{core.FieldDelay, "backoffSeconds", optionalSeconds(w.Restart.Delay)},
		{core.FieldConstraint, "constraints", each(w.Constraints, nativeConstraint)},
		{fieldStopTimeout, "taskKillGracePeriodSeconds", optionalSeconds(w.Stop.Timeout)},
		{fieldDisk, "disk", mebibytes(s.Disk)},
		{fieldGPUs, "gpus", s.GPUs},
		{fieldRole, "role", s.Role},
		{fieldAcceptedRoles, "acceptedResourceRoles", s.AcceptedRoles},
		{fieldDependencies, "dependencies", s.Dependencies},
		{fieldBackoffFactor, "backoffFactor", s.BackoffFactor},
		{fieldMaxLaunchDelay, "maxLaunchDelaySeconds", optionalSeconds(s.MaxLaunchDelay)},
		{fieldKillSelection, "killSelection", s.KillSelection},
		{fieldUnreachable, "unreachableStrategy", s.Unreachable.native()},
		{fieldSecrets, "secrets", references(s.Secrets, "source")},
		{fieldReadinessCheck, "readinessChecks", each(s.ReadinessChecks, ReadinessCheck.native)},
		{fieldFetch, "fetch", each(s.Fetch, Fetch.native)},
	} {
		if changes.Has(plain.field) {
			definition.set(plain.key, plain.value)
		}
	}
}

func (u Unreachable) native() any {
	if u.Disabled {
		return "disabled"
	}
	return document{"inactiveAfterSeconds": u.InactiveAfter.Seconds(), "expungeAfterSeconds": u.ExpungeAfter.Seconds()}
}

func (f Fetch) native() document {
	artifact := document{"uri": f.URI, "extract": f.Extract.Or(true), "executable": f.Executable, "cache": f.Cache}
	artifact.set("destPath", f.Destination)
	return artifact
}

// references wraps each value in an object, under key.
func references(values map[string]string, key string) document {
	wrapped := document{}
	for name, value := range values {
		wrapped[name] = document{key: value}
	}
	return wrapped
}

// writeEnv exchanges the plain variables, or those that refer to secrets, or both.
func writeEnv(definition document, w core.Workload, changes core.Changes, labels map[string]string) {
	env := document{}
	for name, value := range definition.peek("env") {
		if _, plain := value.(string); plain && !changes.Has(core.FieldEnv) || !plain && !changes.Has(fieldEnvFromSecrets) {
			env[name] = value
		}
	}
	if changes.Has(core.FieldEnv) {
		for name, value := range w.Env {
			env[name] = value
		}
		core.NoteSecrets(labels, w)
	}
	if changes.Has(fieldEnvFromSecrets) {
		maps.Copy(env, references(settingsOf(w).EnvFromSecrets, "secret"))
	}
	definition.set("env", map[string]any(env))
}

// writeNetworking writes ports and checks together, as checks refer to ports by position and by name.
func writeNetworking(held heldApp, w core.Workload, changes core.Changes, labels map[string]string) {
	if changes.Has(core.FieldNetwork) {
		held.document.setChildren("networks", each(w.Networks, nativeNetwork))
	}
	ports := held.ports()
	portsChange := changes.Has(core.FieldNetwork, core.FieldPort, fieldOwnPort, fieldServicePorts, fieldPortLabels, fieldReadinessCheck)
	if portsChange {
		ports = writePorts(held, w, labels)
	}
	if portsChange || changes.Has(core.FieldHealth, fieldHealthCheck) {
		writeChecks(held, w, ports, labels)
	}
}

func writeContainer(held heldApp, w core.Workload, changes core.Changes) {
	s, container := settingsOf(w), held.document.child("container")
	docker := container.child("docker")
	if changes.Has(fieldContainerizer) || container["type"] == nil {
		container["type"] = strings.ToUpper(s.Containerizer)
	}
	if changes.Has(core.FieldImage) {
		docker.set("image", string(w.Image))
	}
	if changes.Has(core.FieldPull) {
		docker["forcePullImage"] = w.Pull == core.PullAlways
	}
	if changes.Has(fieldPrivileged) {
		docker["privileged"] = w.Security.Privileged
	}
	if changes.Has(fieldPullSecret) {
		if delete(docker, "pullConfig"); s.PullSecret != "" {
			docker["pullConfig"] = document{"secret": s.PullSecret}
		}
	}
	if changes.Has(core.FieldUser, fieldSandboxUser, fieldContainerizer) {
		if held.document.set("user", w.User); usesDocker(w) {
			held.document.set("user", s.SandboxUser)
		}
	}
	if changes.Has(core.FieldMount, fieldPersistent, fieldExternal, fieldVolume) {
		writeVolumes(container, w)
	}
	writeParameters(held, w, changes)

	if docker["image"] == nil {
		delete(container, "docker")
	}
	// A bare command has a container only if it had one, or needs one to hold something.
	needed := func(key string) bool { return key != "type" && (key != "volumes" || len(container.children(key)) > 0) }
	if held.Container.Type != "MESOS" && !slices.ContainsFunc(slices.Collect(maps.Keys(container)), needed) {
		delete(held.document, "container")
	}
}
