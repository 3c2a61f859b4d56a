package docker

import (
	"fmt"
	"maps"
	"strings"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// The labels of `docker stack deploy`.
const (
	// stackLabel holds the namespace, so that `docker stack ls` shows it as a stack.
	stackLabel = "com.docker.stack.namespace"
	// stackImageLabel holds the image as the Compose file spelt it.
	stackImageLabel = "com.docker.stack.image"
)

// These notes tell what a configuration gave from what the docker CLI or the engine filled in.
const (
	pinnedLabel    = core.ReservedLabelPrefix + "pinned"
	platformsLabel = core.ReservedLabelPrefix + "platforms"
	rolloutLabel   = core.ReservedLabelPrefix + "rollout"
)

// startedLabel holds "NOW=BEFORE", the ForceUpdate numbers around a write that only started a stopped service.
const startedLabel = core.ReservedLabelPrefix + "started"

func note(labels map[string]string, key string, holds bool) {
	delete(labels, key)
	if holds {
		labels[key] = "true"
	}
}

func serviceID(spec swarm.ServiceSpec) core.ID { return idOf(spec.Name, spec.Labels[stackLabel]) }

// hasImagePlatforms reports whether the docker CLI looked the image up, which gives both a digest and the platforms.
func hasImagePlatforms(spec swarm.ServiceSpec) bool {
	return strings.Contains(core.ValueOf(spec.TaskTemplate.ContainerSpec).Image, "@") && spec.Labels[pinnedLabel] == "" && spec.Labels[platformsLabel] == ""
}

// stackLabels returns those of a service's or its containers' labels that say which stack it is in.
func stackLabels(labels map[string]string, id core.ID) map[string]string {
	stack := map[string]string{}
	if id.Namespace != "" && labels[stackLabel] == id.Namespace {
		stack[stackLabel] = id.Namespace
	}
	if image, set := labels[stackImageLabel]; set && id.Namespace != "" {
		stack[stackImageLabel] = image
	}
	return stack
}

func (s serviceWrite) labels() {
	w, has, id := s.w, s.changes.Has, serviceID(*s.spec)
	if w.Namespace != "" {
		id = w.ID()
	}
	labels := stackLabels(s.spec.Labels, id)
	if has(core.FieldLabels) {
		maps.Copy(labels, core.WithUserLabels(s.spec.Labels, w.Labels))
	} else {
		maps.Copy(labels, s.spec.Labels)
	}
	s.spec.Labels = labels
	if has("swarm.container_labels") {
		s.process.Labels = map[string]string{}
		maps.Copy(s.process.Labels, s.settings.ContainerLabels)
	}
	if id.Namespace != "" {
		labels[stackLabel] = id.Namespace
		if has("swarm.container_labels") {
			s.process.Labels[stackLabel] = id.Namespace
		}
	}

	core.NoteSecretMark(labels, w)
	if has(core.FieldPort) {
		core.NotePorts(labels, w.Ports)
	}
	if has(core.FieldEnv) {
		core.NoteSecrets(labels, w)
	}
	if has(fieldPlatforms, core.FieldImage) {
		note(labels, platformsLabel, len(s.settings.Platforms) > 0)
	}
	if has(core.FieldImage) {
		note(labels, pinnedLabel, w.Image != w.Image.Unpinned())
		// Left as it is, it would tell the next `docker stack deploy` that its own image still runs.
		if _, own := w.Labels[stackImageLabel]; !own {
			delete(labels, stackImageLabel)
		}
	}
}

// serviceRevision takes a service that was merely started for the version that it was before.
// The ID tells it from its like on another swarm.
func serviceRevision(id string, spec swarm.ServiceSpec) string {
	task := spec.TaskTemplate
	task.ForceUpdate = definedGeneration(spec)
	return core.Revision(id, task, core.ValueOf(spec.EndpointSpec).Ports)
}

func definedGeneration(spec swarm.ServiceSpec) uint64 {
	var now, before uint64
	if _, err := fmt.Sscanf(spec.Labels[startedLabel], "%d=%d", &now, &before); err == nil && now == spec.TaskTemplate.ForceUpdate {
		return before
	}
	return spec.TaskTemplate.ForceUpdate
}

// forceNewTasks gives the spec a number that no earlier task has, which tells its tasks from all others.
func forceNewTasks(service *swarm.Service) {
	service.Spec.TaskTemplate.ForceUpdate = max(service.Version.Index, service.Spec.TaskTemplate.ForceUpdate+1)
	delete(service.Spec.Labels, startedLabel)
}

// forceStart is forceNewTasks under the same revision. Swarm refills the slots that it gave up on only for a new spec.
func forceStart(service *swarm.Service) {
	before := definedGeneration(service.Spec)
	forceNewTasks(service)
	service.Spec.Labels[startedLabel] = fmt.Sprintf("%d=%d", service.Spec.TaskTemplate.ForceUpdate, before)
}
