package docker

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"terraform-provider-workload/core"
)

// anonymousName is a name that the engine made up for a volume.
var anonymousName = regexp.MustCompile(`^[a-f0-9]{64}$`)

var relabelOptions = map[string]string{"shared": "z", "private": "Z"}

// fromBind reads what `docker run -v` stores: SOURCE:TARGET[:OPTIONS]. A bare path is an anonymous volume.
func fromBind(bind string) (m core.Mount, named bool) {
	parts := append(strings.Split(bind, ":"), "", "")
	m = core.Mount{Source: parts[0], Target: core.Path(parts[1])}
	for option := range strings.SplitSeq(parts[2], ",") {
		switch {
		case option == "ro":
			m.ReadOnly = true
		case option == "nocopy":
			m.NoCopy = true
		case slices.Contains(mount.Propagations, mount.Propagation(option)):
			m.Propagation = option
		case path.IsAbs(m.Source):
			m.Relabel = core.KeyOf(relabelOptions, option, m.Relabel)
		}
	}
	return m, m.Target != ""
}

// toBind is for relabelling, which only this older form can ask for.
func toBind(m core.Mount) string {
	options := []string{relabelOptions[m.Relabel]}
	if m.ReadOnly {
		options = append(options, "ro")
	}
	if m.Propagation != "" {
		options = append(options, m.Propagation)
	}
	return m.Source + ":" + string(m.Target) + ":" + strings.Join(options, ",")
}

func containerMounts(host *container.HostConfig) []core.Mount {
	mounts := fromMounts(host.Mounts)
	for _, bind := range host.Binds {
		if m, named := fromBind(bind); named {
			mounts = append(mounts, m)
		}
	}
	return mounts
}

// carriedMounts are the anonymous volumes that swaps have handed on by name. No configuration has to mention them.
func carriedMounts(mounts []core.Mount) []core.Mount {
	return slices.DeleteFunc(slices.Clone(mounts), func(m core.Mount) bool { return !anonymousName.MatchString(m.Source) })
}

// setMounts keeps the anonymous volumes and the mounts outside the model, except where a wanted mount takes the place.
func (s *containerSpec) setMounts(wanted []core.Mount) {
	s.host.Binds = nil
	s.host.Mounts = slices.DeleteFunc(slices.Clone(s.host.Mounts), func(held mount.Mount) bool {
		covered := slices.ContainsFunc(wanted, func(m core.Mount) bool { return string(m.Target) == path.Clean(held.Target) })
		return covered || isModelled(held) && !anonymousName.MatchString(held.Source)
	})
	for i, m := range wanted {
		if m.Relabel != "" {
			s.host.Binds = append(s.host.Binds, toBind(m))
		} else {
			s.host.Mounts = append(s.host.Mounts, toMounts(wanted[i:i+1])...)
		}
	}
}

// anonymousVolumes leaves out those that belong to another container and came through volumes_from.
func anonymousVolumes(held container.InspectResponse) []container.MountPoint {
	return slices.DeleteFunc(slices.Clone(held.Mounts), func(point container.MountPoint) bool {
		at := func(target string) bool { return path.Clean(target) == point.Destination }
		own := slices.ContainsFunc(held.HostConfig.Mounts, func(m mount.Mount) bool { return at(m.Target) }) ||
			slices.ContainsFunc(held.HostConfig.Binds, func(bind string) bool { m, _ := fromBind(bind); return at(bind) || at(string(m.Target)) })
		return point.Type != mount.TypeVolume || !anonymousName.MatchString(point.Name) || !own && len(held.HostConfig.VolumesFrom) > 0 && !declares(held.Config, point.Destination)
	})
}

func declares(config *container.Config, target string) bool {
	for declared := range config.Volumes {
		if path.Clean(declared) == target {
			return true
		}
	}
	return false
}

// keepAnonymousVolumes names each one, so that the next container gets its data instead of an empty volume.
func (s *containerSpec) keepAnonymousVolumes(held container.InspectResponse) {
	s.host.Mounts, s.host.Binds = slices.Clone(s.host.Mounts), slices.Clone(s.host.Binds)
	for _, point := range anonymousVolumes(held) {
		s.host.Binds = slices.DeleteFunc(s.host.Binds, func(bind string) bool {
			return path.Clean(bind) == point.Destination || strings.HasPrefix(bind, point.Name+":")
		})
		if i := slices.IndexFunc(s.host.Mounts, func(m mount.Mount) bool { return path.Clean(m.Target) == point.Destination }); i >= 0 {
			s.host.Mounts[i].Source = point.Name
		} else {
			s.host.Mounts = append(s.host.Mounts, mount.Mount{Type: mount.TypeVolume, Source: point.Name, Target: point.Destination, ReadOnly: !point.RW})
		}
	}
}

// removeAnonymousVolumes goes by name, as the engine would spare those that a swap has handed on.
func (c Containers) removeAnonymousVolumes(ctx context.Context, removed container.InspectResponse, w core.Workload) (err error) {
	for _, point := range anonymousVolumes(removed) {
		if !slices.ContainsFunc(w.Mounts, func(m core.Mount) bool { return m.Source == point.Name }) {
			err = errors.Join(err, c.Classify(c.API.VolumeRemove(ctx, point.Name, false)))
		}
	}
	return err
}
