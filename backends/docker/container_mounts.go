package docker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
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
	before := s.host.Mounts
	s.host.Binds = nil
	s.host.Mounts = slices.DeleteFunc(slices.Clone(before), func(held mount.Mount) bool {
		covered := slices.ContainsFunc(wanted, func(m core.Mount) bool { return string(m.Target) == path.Clean(held.Target) })
		return covered || isModelled(held) && !anonymousName.MatchString(held.Source)
	})
	for i, m := range wanted {
		if m.Relabel != "" {
			s.host.Binds = append(s.host.Binds, toBind(m))
		} else {
			s.host.Mounts = append(s.host.Mounts, toMounts(wanted[i:i+1], before)...)
		}
	}
}

// checkVolumes refuses a driver or options that the engine would ignore, because the volume exists with others.
func (c Containers) checkVolumes(ctx context.Context, mounts []core.Mount) error {
	for _, m := range mounts {
		if m.Driver == "" && len(m.DriverOptions) == 0 {
			continue
		}
		held, err := c.API.VolumeInspect(ctx, m.Source)
		if errdefs.IsNotFound(err) {
			continue
		} else if err != nil {
			return c.Classify(err)
		}
		if !maps.Equal(held.Options, m.DriverOptions) || strings.TrimSuffix(held.Driver, ":latest") != cmp.Or(strings.TrimSuffix(m.Driver, ":latest"), "local") {
			return fmt.Errorf("the volume %s exists with another driver or other driver_options, which Docker cannot change. Give the mount a new source, or remove the volume", m.Source)
		}
	}
	return nil
}
