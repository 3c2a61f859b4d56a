package marathon

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"terraform-provider-workload/core"
)

const (
	// entrypointParameter is the only way to Docker's entrypoint, and takes one word.
	entrypointParameter = "entrypoint"
)

func newApp(id core.ID) heldApp {
	return heldApp{
		app: app{Instances: 1, Networks: []struct{ Mode string }{{bridgeMode}}},
		document: document{
			"id":        appID(id),
			"networks":  []document{{"mode": bridgeMode}},
			"container": map[string]any{"type": "DOCKER"},
		},
	}
}

// write writes the changed fields onto the app's document. Any other difference, even in a note, would restart its tasks.
func write(held heldApp, w core.Workload, changes core.Changes) error {
	definition, docker := held.document, held.document.child("container").child("docker")
	labels := core.WithUserLabels(held.Labels, held.Labels)
	instances := held.Instances

	if changes.Has(core.FieldImage) {
		docker["image"] = w.Image
	}
	if changes.Has(core.FieldPull) {
		docker["forcePullImage"] = w.Pull == core.PullAlways
	}
	if changes.HasProcess() {
		writeProcess(definition, docker, w)
	}
	if changes.Has(core.FieldEnv) {
		writeEnv(definition.child("env"), w.Env)
	}
	if changes.Has(core.FieldLabels) {
		labels = core.WithUserLabels(labels, w.Labels)
	}
	if changes.Has(core.FieldReplicas) {
		instances = w.Replicas.Or(instances)
		definition["instances"] = instances
	}
	if changes.Has(core.FieldPort, core.FieldHealth) {
		if err := writeNetwork(held, w, changes); err != nil {
			return err
		}
	}
	if changes.Has(core.FieldPort) {
		core.NotePorts(labels, w.Ports)
	}
	if changes.Has(core.FieldCPUs) {
		definition["cpus"] = w.Resources.CPUs.Cores()
	}
	if changes.Has(core.FieldMemory) {
		definition["mem"] = float64(w.Resources.Memory) / float64(core.MiB)
	}
	if changes.Has(core.FieldDelay) {
		definition["backoffSeconds"] = w.Restart.Delay.Value.Seconds()
	}
	// Our own strategy is a fraction of the count, so it is worked out anew whenever tasks restart anyway.
	if _, ours := notedStrategy(held.app); changes.Has(core.FieldParallelism, core.FieldOrder) || ours && changes.Effect() >= core.Restart {
		definition["upgradeStrategy"] = writeStrategy(labels, w.Rollout, instances)
	}
	if changes.Has(core.FieldRevision) {
		labels[core.AttemptLabel] = rand.Text()
	}
	definition["labels"] = labels
	return nil
}

func writeProcess(definition, docker document, w core.Workload) {
	delete(definition, "cmd")
	definition["args"] = w.Command
	if w.Shell != "" {
		definition["cmd"] = w.Shell
	}
	parameters := slices.DeleteFunc(docker.children("parameters"), func(p document) bool { return p["key"] == entrypointParameter })
	if len(w.Entrypoint) > 0 {
		parameters = append(parameters, document{"key": entrypointParameter, "value": w.Entrypoint[0]})
	}
	docker.setChildren("parameters", parameters)
}

// writeEnv keeps the variables that refer to secrets, which the model does not hold.
func writeEnv(held document, env map[string]string) {
	maps.DeleteFunc(held, func(_ string, value any) bool {
		_, plain := value.(string)
		return plain
	})
	for key, value := range env {
		held[key] = value
	}
}

func observe(held app) *core.Observed {
	id, docker := idOf(held.ID), held.Container.Docker
	o := &core.Observed{
		Workload: core.Workload{
			Name: id.Name, Namespace: id.Namespace, Image: core.Image(docker.Image), Pull: core.PullMissing,
			Command: held.Args, Shell: held.Cmd,
			Env: plainEnv(held.Env), Labels: core.UserLabels(held.Labels),
			Replicas:  core.Some(held.Instances),
			Ports:     core.BoundPorts(modelledBindings(held), core.NotedPorts(held.Labels)),
			Health:    modelledChecks(held).health,
			Resources: core.Resources{CPUs: core.CPUsOf(held.CPUs), Memory: core.Size(held.Mem * float64(core.MiB))},
			Restart:   core.RestartPolicy{Delay: core.Some(seconds(held.BackoffSeconds))},
			Rollout:   rolloutOf(held),
		},
		Exclusive: slices.ContainsFunc(held.Container.Volumes, func(v struct{ Mode string }) bool { return v.Mode == "RW" }),
		Revision:  held.VersionInfo.LastConfigChangeAt.Format(time.RFC3339Nano),
		Listeners: listenersOf(held),
	}
	// Another tool's fractions give a parallelism that moves with the count, so it is compared only if one is asked for.
	if held.Labels[strategyLabel] == "" {
		o.Inherited.Rollout.Parallelism = o.Workload.Rollout.Parallelism
	}
	if docker.ForcePullImage {
		o.Workload.Pull = core.PullAlways
	}
	for _, parameter := range docker.Parameters {
		if parameter.Key == entrypointParameter {
			o.Workload.Entrypoint = []string{parameter.Value}
		}
	}
	if docker.Image == "" {
		o.Unsupported = append(o.Unsupported, "it runs a bare command, not a Docker image")
	}
	if len(held.ExecutorResources) > 0 && string(held.ExecutorResources) != "null" {
		o.Unsupported = append(o.Unsupported, "executorResources, which Marathon drops on every update")
	}
	return o
}

func plainEnv(held map[string]json.RawMessage) map[string]string {
	env := make(map[string]string, len(held))
	for key, value := range held {
		var text string
		if json.Unmarshal(value, &text) == nil {
			env[key] = text
		}
	}
	return env
}
