package marathon

import (
	"cmp"
	"path"
	"slices"

	"terraform-provider-workload/core"
)

const (
	persistentMount core.MountType = "persistent"
	externalMount   core.MountType = "external"
)

type volume struct {
	ContainerPath, HostPath, Mode, Secret string
	Persistent                            *struct {
		Type, ProfileName string
		Size, MaxSize     core.Size
		Constraints       [][]string
	}
	External *struct {
		Name, Provider string
		Options        map[string]string
		Size           core.Size
		Shared         bool
	}
}

// hostMountType returns the type of mount that says what a host volume does, or "" if none can.
func hostMountType(containerPath, hostPath string, persistent []PersistentVolume) core.MountType {
	switch {
	case !path.IsAbs(containerPath):
	case path.IsAbs(hostPath):
		return core.BindMount
	case slices.ContainsFunc(persistent, func(v PersistentVolume) bool { return v.Name == hostPath }):
		return persistentMount
	}
	return ""
}

func readVolumes(volumes []volume, w *core.Workload, s *Settings) {
	for _, v := range volumes {
		if disk := v.Persistent; disk != nil {
			s.PersistentVolumes = append(s.PersistentVolumes, PersistentVolume{
				Name: v.ContainerPath, Size: disk.Size * core.MiB, MaxSize: disk.MaxSize * core.MiB, Type: disk.Type, Profile: disk.ProfileName,
				Constraints: each(disk.Constraints, func(words []string) VolumeConstraint { return VolumeConstraint{word(words, 1), word(words, 2)} }),
			})
		}
	}
	for _, v := range volumes {
		mount := core.Mount{Target: core.Path(v.ContainerPath), Source: v.HostPath, ReadOnly: v.Mode == "RO"}
		switch mount.Type = hostMountType(v.ContainerPath, v.HostPath, s.PersistentVolumes); {
		case v.Persistent != nil:
		case v.External != nil:
			external := ExternalVolume{Name: v.External.Name, Provider: v.External.Provider, Options: v.External.Options, Size: v.External.Size * core.GiB, Shared: v.External.Shared}
			if mount.Type, mount.Source = externalMount, external.Name; path.IsAbs(v.ContainerPath) {
				w.Mounts = append(w.Mounts, mount)
			} else {
				external.Path, external.ReadOnly = v.ContainerPath, mount.ReadOnly
			}
			s.ExternalVolumes = append(s.ExternalVolumes, external)
		case mount.Type != "":
			w.Mounts = append(w.Mounts, mount)
		default:
			s.Volumes = append(s.Volumes, Volume{ContainerPath: v.ContainerPath, HostPath: v.HostPath, Secret: v.Secret, ReadOnly: mount.ReadOnly})
		}
	}
}

// writeVolumes puts a volume before any that is mounted from it or inside it.
func writeVolumes(container document, w core.Workload) {
	s := settingsOf(w)
	// Marathon refuses any difference in the persistent volumes that an app has.
	volumes := slices.DeleteFunc(container.children("volumes"), func(v document) bool { return v["persistent"] == nil })
	if len(volumes) == 0 {
		volumes = each(s.PersistentVolumes, PersistentVolume.native)
	}
	for _, external := range s.ExternalVolumes {
		if external.Path != "" {
			volumes = append(volumes, external.native(external.Path, external.ReadOnly))
		}
	}
	for _, mount := range w.Mounts {
		switch mount.Type {
		case core.BindMount, persistentMount:
			volumes = append(volumes, Volume{ContainerPath: string(mount.Target), HostPath: mount.Source, ReadOnly: mount.ReadOnly}.native())
		case externalMount:
			external, _ := s.externalVolume(mount.Source)
			volumes = append(volumes, external.native(string(mount.Target), mount.ReadOnly))
		}
	}
	container.setChildren("volumes", append(volumes, each(s.Volumes, Volume.native)...))
}

// externalVolume returns the volume that a mount of that source means.
func (s Settings) externalVolume(source string) (ExternalVolume, bool) {
	for _, external := range s.ExternalVolumes {
		if external.Name == source && external.Path == "" {
			return external, true
		}
	}
	return ExternalVolume{}, false
}

func volumeMode(readOnly bool) string {
	if readOnly {
		return "RO"
	}
	return "RW"
}

func (v Volume) native() document {
	if v.Secret != "" {
		return document{"containerPath": v.ContainerPath, "secret": v.Secret}
	}
	return document{"containerPath": v.ContainerPath, "hostPath": v.HostPath, "mode": volumeMode(v.ReadOnly)}
}

func (v PersistentVolume) native() document {
	disk := document{"size": int64(v.Size / core.MiB), "type": cmp.Or(v.Type, v.defaultType())}
	disk.set("maxSize", int64(v.MaxSize/core.MiB))
	disk.set("profileName", v.Profile)
	disk.set("constraints", each(v.Constraints, func(c VolumeConstraint) []string { return []string{"path", c.Operator, c.Value} }))
	return document{"containerPath": v.Name, "mode": "RW", "persistent": disk}
}

func (v ExternalVolume) native(containerPath string, readOnly bool) document {
	external := document{"name": v.Name, "provider": cmp.Or(v.Provider, defaultVolumeProvider)}
	external.set("options", v.Options)
	external.set("size", int64(v.Size/core.GiB))
	external.set("shared", v.Shared)
	return document{"containerPath": containerPath, "mode": volumeMode(readOnly), "external": external}
}
