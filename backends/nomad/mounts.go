package nomad

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// These mounts are the group's volumes. The others are the Docker driver's.
const (
	hostMount core.MountType = "host"
	csiMount  core.MountType = "csi"
)

func isGroupVolume(mount core.Mount) bool { return mount.Type == hostMount || mount.Type == csiMount }

// isInTaskFolder is true of files, and of the binds that a mount block cannot express.
func isInTaskFolder(mount driverConfig) bool {
	return mount.text("type") == string(core.BindMount) && !path.IsAbs(mount.text("source"))
}

func writeDriverMounts(config driverConfig, wanted []core.Mount) {
	mounts := slices.DeleteFunc(config.blocks("mount"), func(mount driverConfig) bool { return !isInTaskFolder(mount) })
	for _, m := range slices.DeleteFunc(slices.Clone(wanted), isGroupVolume) {
		mount := sparse(driverConfig{"type": string(m.Type), "source": m.Source, "target": string(m.Target), "readonly": m.ReadOnly})
		driver, volume := sparse(driverConfig{"name": m.Driver}), sparse(driverConfig{"no_copy": m.NoCopy})
		driver.setTextMap("options", m.DriverOptions)
		volume.setTextMap("labels", m.Labels)
		volume.setBlocks("driver_config", driver)
		mount.setBlocks("volume_options", volume)
		mount.setBlocks("bind_options", sparse(driverConfig{"propagation": m.Propagation}))
		mount.setBlocks("tmpfs_options", sparse(driverConfig{"size": float64(m.Size), "mode": float64(m.Permissions.Value)}))
		mounts = append(mounts, mount)
	}
	config.setBlocks("mount", mounts...)
}

func mountsOf(group *api.TaskGroup) (mounts []core.Mount) {
	task := group.Tasks[0]
	for _, mount := range slices.DeleteFunc(driverConfig(task.Config).blocks("mount"), isInTaskFolder) {
		volume, tmpfs := mount.block("volume_options"), mount.block("tmpfs_options")
		mounts = append(mounts, core.Mount{
			Type: cmp.Or(core.MountType(mount.text("type")), core.VolumeMount), Source: mount.text("source"),
			Target: core.Path(mount.text("target")), ReadOnly: mount.flag("readonly"),
			Propagation: mount.block("bind_options").text("propagation"), NoCopy: volume.flag("no_copy"), Labels: volume.textMap("labels"),
			Driver: volume.block("driver_config").text("name"), DriverOptions: volume.block("driver_config").textMap("options"),
			Size:        core.Size(tmpfs.number("size")),
			Permissions: core.Optional[core.Permissions]{Value: core.Permissions(tmpfs.number("mode")), Set: tmpfs.number("mode") != 0},
		})
	}
	for _, mount := range task.VolumeMounts {
		volume := core.ValueOf(group.Volumes[core.ValueOf(mount.Volume)])
		mounts = append(mounts, core.Mount{
			Type: cmp.Or(core.MountType(volume.Type), hostMount), Source: volume.Source,
			Target: core.Path(path.Join("/", core.ValueOf(mount.Destination))), ReadOnly: volume.ReadOnly || core.ValueOf(mount.ReadOnly),
		})
	}
	return mounts
}

// writeVolumes requests each volume once, for writing if any of its mounts is.
func writeVolumes(group *api.TaskGroup, mounts []core.Mount, csi CSI) {
	task := group.Tasks[0]
	mounts = slices.DeleteFunc(slices.Clone(mounts), func(m core.Mount) bool { return !isGroupVolume(m) })
	task.VolumeMounts = successors(mounts, task.VolumeMounts, func(m core.Mount, held *api.VolumeMount) bool {
		return path.Join("/", core.ValueOf(held.Destination)) == string(m.Target)
	})
	names := map[[2]string]string{}
	for _, name := range slices.Sorted(maps.Keys(group.Volumes)) {
		names[[2]string{group.Volumes[name].Type, group.Volumes[name].Source}] = name
	}
	volumes := map[string]*api.VolumeRequest{}
	for i, m := range mounts {
		name := cmp.Or(names[[2]string{string(m.Type), m.Source}], string(m.Type)+"-"+m.Source)
		if volumes[name] == nil {
			volumes[name] = new(core.ValueOf(group.Volumes[name]))
			volumes[name].ReadOnly = true
		}
		volume := volumes[name]
		volume.Name, volume.Type, volume.Source, volume.ReadOnly = name, string(m.Type), m.Source, volume.ReadOnly && m.ReadOnly
		if m.Type == csiMount {
			volume.AccessMode, volume.AttachmentMode, volume.PerAlloc, volume.MountOptions = csi.AccessMode, csi.AttachmentMode, csi.PerAlloc, nil
			if csi.FSType != "" || len(csi.MountFlags) > 0 {
				volume.MountOptions = &api.CSIMountOptions{FSType: csi.FSType, MountFlags: csi.MountFlags}
			}
		}
		held := task.VolumeMounts[i]
		held.Volume, held.Destination, held.ReadOnly = &name, new(string(m.Target)), &m.ReadOnly
	}
	group.Volumes = volumes
}

// csiOf returns how the group claims its CSI volumes, and whether it claims them all alike.
func csiOf(group *api.TaskGroup) (csi CSI, alike bool) {
	alike = true
	for _, name := range slices.Sorted(maps.Keys(group.Volumes)) {
		if volume := group.Volumes[name]; volume.Type == string(csiMount) {
			options := core.ValueOf(volume.MountOptions)
			claim := CSI{volume.AccessMode, volume.AttachmentMode, volume.PerAlloc, options.FSType, options.MountFlags}
			csi, alike = claim, alike && (csi.AccessMode == "" || reflect.DeepEqual(csi, claim))
		}
	}
	return csi, alike
}
