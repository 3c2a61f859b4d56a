package docker

import (
	"maps"
	"os"
	"path"
	"slices"

	"github.com/docker/docker/api/types/mount"

	"terraform-provider-workload/core"
)

// mountOptions are the opt-in attributes of a mount that both containers and services have.
var mountOptions = []core.Field{"mount.propagation", "mount.no_copy", "mount.subpath", "mount.driver", "mount.driver_options", "mount.labels", "mount.size", "mount.permissions"}

var mountTypes = []core.MountType{core.VolumeMount, core.BindMount, core.TmpfsMount}

// toMounts sends only the options that are set, as newer engines refuse those of another type.
// A mount that is also in before keeps the options that the model lacks.
func toMounts(mounts []core.Mount, before []mount.Mount) (converted []mount.Mount) {
	for _, m := range mounts {
		held := mount.Mount{Type: mount.Type(m.Type), Source: m.Source, Target: string(m.Target), ReadOnly: m.ReadOnly}
		if m.Propagation != "" {
			held.BindOptions = &mount.BindOptions{Propagation: mount.Propagation(m.Propagation)}
		}
		if m.NoCopy || m.Subpath != "" || len(m.Labels) > 0 {
			held.VolumeOptions = &mount.VolumeOptions{NoCopy: m.NoCopy, Subpath: m.Subpath, Labels: m.Labels}
		}
		if m.Driver != "" || len(m.DriverOptions) > 0 {
			core.Ensure(&held.VolumeOptions).DriverConfig = &mount.Driver{Name: m.Driver, Options: m.DriverOptions}
		}
		if m.Size != 0 || m.Permissions.Set {
			held.TmpfsOptions = &mount.TmpfsOptions{SizeBytes: int64(m.Size), Mode: os.FileMode(m.Permissions.Value)}
		}
		if at := mountAt(before, held.Target); at >= 0 && before[at].Type == held.Type && before[at].Source == held.Source {
			keepMountOptions(&held, before[at])
		}
		converted = append(converted, held)
	}
	return converted
}

func mountAt(mounts []mount.Mount, target string) int {
	return slices.IndexFunc(mounts, func(m mount.Mount) bool { return path.Clean(m.Target) == path.Clean(target) })
}

// keepMountOptions carries over what the model lacks.
func keepMountOptions(m *mount.Mount, held mount.Mount) {
	if held.BindOptions != nil {
		options := *held.BindOptions
		options.Propagation = core.ValueOf(m.BindOptions).Propagation
		m.BindOptions = core.UnlessZero(options)
	}
	if options := core.ValueOf(held.TmpfsOptions).Options; len(options) > 0 {
		core.Ensure(&m.TmpfsOptions).Options = options
	}
	if stack, set := core.ValueOf(held.VolumeOptions).Labels[stackLabel]; set {
		labels := map[string]string{stackLabel: stack}
		maps.Copy(labels, core.Ensure(&m.VolumeOptions).Labels)
		m.VolumeOptions.Labels = labels
	}
}

// isModelled is false for an anonymous volume, and for the types that the model lacks. Those are kept as they are.
func isModelled(held mount.Mount) bool {
	return held.Type == mount.TypeTmpfs || held.Source != "" && (held.Type == mount.TypeVolume || held.Type == mount.TypeBind || held.Type == "")
}

// fromMounts returns the mounts that isModelled accepts.
func fromMounts(mounts []mount.Mount) (converted []core.Mount) {
	for _, held := range mounts {
		if !isModelled(held) {
			continue
		}
		volume, tmpfs := core.ValueOf(held.VolumeOptions), core.ValueOf(held.TmpfsOptions)
		m := core.Mount{
			Type: core.MountType(held.Type), Source: held.Source, Target: core.Path(held.Target), ReadOnly: held.ReadOnly,
			Propagation: string(core.ValueOf(held.BindOptions).Propagation),
			NoCopy:      volume.NoCopy, Subpath: volume.Subpath, Labels: volume.Labels,
			Driver: core.ValueOf(volume.DriverConfig).Name, DriverOptions: core.ValueOf(volume.DriverConfig).Options,
			Size: core.Size(tmpfs.SizeBytes),
		}
		if tmpfs.Mode != 0 {
			m.Permissions = core.Some(core.Permissions(tmpfs.Mode))
		}
		converted = append(converted, m)
	}
	return converted
}
