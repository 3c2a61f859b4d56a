package docker

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"terraform-provider-workload/core"
)

// loans are the mounts that a container gets through volumes_from.
type loans struct {
	mounts []container.MountPoint
	// incomplete is set when a lender is gone.
	incomplete bool
}

func lenderName(volumesFrom string) string {
	name, _, _ := strings.Cut(volumesFrom, ":")
	return name
}

func (c Containers) loansFrom(ctx context.Context, volumesFrom []string) (lent loans, err error) {
	for _, from := range volumesFrom {
		lender, err := c.inspect(ctx, lenderName(from))
		if errors.Is(err, core.ErrNotFound) {
			lent.incomplete = true
		} else if err != nil {
			return lent, err
		}
		lent.mounts = append(lent.mounts, lender.Mounts...)
	}
	return lent, nil
}

func (l loans) cover(target string) bool {
	return slices.ContainsFunc(l.mounts, func(lent container.MountPoint) bool { return lent.Destination == path.Clean(target) })
}

// isBindFor recognises an anonymous volume in the older form of a mount: by its path alone, or by its name.
func isBindFor(point container.MountPoint) func(bind string) bool {
	return func(bind string) bool {
		return path.Clean(bind) == point.Destination || strings.HasPrefix(bind, point.Name+":")
	}
}

// isAskedFor reports whether a mount is the container's own for certain. The engine puts those over a lender's, and a lender's over the image's.
func isAskedFor(host *container.HostConfig, point container.MountPoint) bool {
	return mountAt(host.Mounts, point.Destination) >= 0 || slices.ContainsFunc(host.Binds, isBindFor(point))
}

// anonymousVolumes leaves out the borrowed ones. It goes by path too, as the lender may have been replaced since.
func anonymousVolumes(held container.InspectResponse, lent loans) []container.MountPoint {
	return slices.DeleteFunc(slices.Clone(held.Mounts), func(point container.MountPoint) bool {
		borrowed := lent.cover(point.Destination) && !isAskedFor(held.HostConfig, point) ||
			slices.ContainsFunc(lent.mounts, func(other container.MountPoint) bool { return other.Name == point.Name })
		return point.Type != mount.TypeVolume || !anonymousName.MatchString(point.Name) || borrowed
	})
}

// keepAnonymousVolumes names each one, so that the next container gets its data instead of an empty volume.
// One whose path a new lender fills is left behind.
func (c Containers) keepAnonymousVolumes(ctx context.Context, s *containerSpec, held container.InspectResponse, w core.Workload) error {
	lent, err := c.loansFrom(ctx, held.HostConfig.VolumesFrom)
	if err != nil {
		return err
	}
	newlyLent, err := c.loansFrom(ctx, slices.DeleteFunc(slices.Clone(dockerBlock(w).VolumesFrom), func(wanted string) bool {
		return slices.ContainsFunc(held.HostConfig.VolumesFrom, func(from string) bool { return lenderName(from) == lenderName(wanted) })
	}))
	s.host.Mounts, s.host.Binds = slices.Clone(s.host.Mounts), slices.Clone(s.host.Binds)
	for _, point := range anonymousVolumes(held, lent) {
		s.host.Binds = slices.DeleteFunc(s.host.Binds, isBindFor(point))
		i := mountAt(s.host.Mounts, point.Destination)
		if i < 0 {
			i, s.host.Mounts = len(s.host.Mounts), append(s.host.Mounts, mount.Mount{Type: mount.TypeVolume, Target: point.Destination, ReadOnly: !point.RW})
		}
		if s.host.Mounts[i].Source = point.Name; newlyLent.cover(point.Destination) && !mountsVolume(w, point.Name) {
			s.host.Mounts = slices.Delete(s.host.Mounts, i, i+1)
		}
	}
	return err
}

func mountsVolume(w core.Workload, name string) bool {
	return slices.ContainsFunc(w.Mounts, func(m core.Mount) bool { return m.Source == name })
}

// discard removes a container for good, and its anonymous volumes if w asks for that.
// Those go by name, as the engine would spare the ones that a swap has handed on.
func (c Containers) discard(ctx context.Context, held container.InspectResponse, w core.Workload) error {
	if err := c.remove(ctx, held.ID); err != nil || !dockerBlock(w).RemoveVolumes {
		return err
	}
	lent, err := c.loansFrom(ctx, held.HostConfig.VolumesFrom)
	if err != nil {
		return err
	}
	for _, point := range anonymousVolumes(held, lent) {
		// What a lender that is gone has left is not this container's to erase.
		if !mountsVolume(w, point.Name) && (!lent.incomplete || isAskedFor(held.HostConfig, point)) {
			err = errors.Join(err, unlessGone(c.classifyObject(c.API.VolumeRemove(ctx, point.Name, false))))
		}
	}
	return err
}
