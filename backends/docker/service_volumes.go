package docker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// Swarm deletes a task's anonymous volumes with the task. So a path that would
// get one has a named volume for each slot instead, which the model does not show.
// In a global service, a node stands for the slot.
const slotVolumePrefix = "{{.Service.Name}}.{{.Task.Slot}}.kept-"

var notInVolumeName = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// slotVolumeName has the path's last part for people, and a hash that tells paths apart.
func slotVolumeName(target string) string {
	digest := sha256.Sum256([]byte(target))
	return fmt.Sprintf("%s%.32s-%x", slotVolumePrefix, notInVolumeName.ReplaceAllString(path.Base(target), "-"), digest[:4])
}

func isSlotVolume(held mount.Mount) bool { return strings.HasPrefix(held.Source, slotVolumePrefix) }

func isAnonymous(held mount.Mount) bool { return held.Type == mount.TypeVolume && held.Source == "" }

func isHiddenMount(held mount.Mount) bool { return isSlotVolume(held) || !isModelled(held) }

func hasHiddenStorage(spec swarm.ServiceSpec) bool {
	return slices.ContainsFunc(core.ValueOf(spec.TaskTemplate.ContainerSpec).Mounts, func(m mount.Mount) bool { return isHiddenMount(m) && !m.ReadOnly })
}

// isServiceExclusive reports whether a task holds something, outside the shared model, that its successor needs.
func isServiceExclusive(spec swarm.ServiceSpec) bool {
	task := spec.TaskTemplate
	return hasHiddenStorage(spec) ||
		core.ValueOf(task.Placement).MaxReplicas > 0 || len(core.ValueOf(core.ValueOf(task.Resources).Reservations).GenericResources) > 0
}

// imageVolumes returns an image's VOLUME paths. An image that the manager cannot get has
// none: it may be for another system, or only on the nodes, whose tasks then tell.
func (s Services) imageVolumes(ctx context.Context, name core.Image) ([]string, error) {
	// As a node does, this prefers the registry and falls back to the engine's own copy.
	_ = s.pull(ctx, name, "")
	return s.localImageVolumes(ctx, name)
}

// runningImageVolumes is imageVolumes for the image that a service has, and spares the pull where the manager holds it.
func (s Services) runningImageVolumes(ctx context.Context, spec swarm.ServiceSpec) ([]string, error) {
	name := core.Image(core.ValueOf(spec.TaskTemplate.ContainerSpec).Image)
	if held, err := s.API.ImageInspect(ctx, string(name)); err == nil {
		return slices.Sorted(maps.Keys(core.ValueOf(held.Config).Volumes)), nil
	}
	return s.imageVolumes(ctx, name)
}

// ImportWarnings implements core.ImportWarner. An import pulls nothing, so it misses the volumes of an image that the manager lacks.
func (s Services) ImportWarnings(ctx context.Context, id core.ID) ([]string, error) {
	held, err := s.find(ctx, id)
	if err != nil {
		return nil, err
	}
	process := core.ValueOf(held.Spec.TaskTemplate.ContainerSpec)
	paths, err := s.localImageVolumes(ctx, core.Image(process.Image))
	paths = slices.DeleteFunc(paths, func(target string) bool { return mountAt(process.Mounts, target) >= 0 })
	for _, m := range process.Mounts {
		if isAnonymous(m) {
			paths = append(paths, m.Target)
		}
	}
	if len(paths) == 0 {
		return nil, err
	}
	return []string{fmt.Sprintf("It has anonymous volumes at %s, which Swarm deletes with each task. What is in them now is lost with the next restart, "+
		"so copy it out first. The first update that restarts the service gives it volumes that last.", strings.Join(paths, ", "))}, err
}

func (s Services) localImageVolumes(ctx context.Context, name core.Image) ([]string, error) {
	held, err := s.API.ImageInspect(ctx, string(name))
	if errdefs.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, s.Classify(err)
	}
	return slices.Sorted(maps.Keys(core.ValueOf(held.Config).Volumes)), nil
}

// mounts keeps each hidden mount until the configuration mounts something else there, even if the new image does not ask for it.
func (s serviceWrite) mounts(imageVolumes []string) {
	held := s.process.Mounts
	mounts := slices.DeleteFunc(slices.Clone(held), isHiddenMount)
	if s.changes.Has(core.FieldMount) {
		mounts = toMounts(s.w.Mounts, held)
	}
	hidden := slices.DeleteFunc(slices.Clone(held), func(m mount.Mount) bool { return !isHiddenMount(m) })
	for _, target := range imageVolumes {
		// A relative path, or one on Windows, is no target that every node would take.
		if path.IsAbs(target) {
			hidden = append(hidden, mount.Mount{Type: mount.TypeVolume, Target: path.Clean(target)})
		}
	}
	for _, m := range hidden {
		if isAnonymous(m) {
			m.Source = slotVolumeName(m.Target)
		}
		if mountAt(mounts, m.Target) < 0 {
			mounts = append(mounts, m)
		}
	}
	s.process.Mounts = mounts
}

func fromServiceMounts(held []mount.Mount) []core.Mount {
	mounts := fromMounts(slices.DeleteFunc(slices.Clone(held), isSlotVolume))
	for i := range mounts {
		mounts[i].Labels = maps.Clone(mounts[i].Labels)
		delete(mounts[i].Labels, stackLabel)
	}
	return mounts
}
