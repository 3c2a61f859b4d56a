package core

import (
	"path"
	"strings"
)

// Mount is a mount block.
type Mount struct {
	Target   Path      `field:"target,required"`
	Type     MountType `field:"type"`
	Source   string    `field:"source"`
	ReadOnly bool      `field:"read_only"`

	Propagation   string                `field:"propagation,optin" choices:"rprivate,private,rshared,shared,rslave,slave"`
	Relabel       string                `field:"selinux_relabel,optin" choices:"shared,private"`
	NoCopy        bool                  `field:"no_copy,optin"`
	Subpath       string                `field:"subpath,optin"`
	Driver        string                `field:"driver,optin"`
	DriverOptions map[string]string     `field:"driver_options,optin"`
	Labels        map[string]string     `field:"labels,optin"`
	Size          Size                  `field:"size,optin"`
	Permissions   Optional[Permissions] `field:"permissions,optin"`
}

// MountType says where a mount's data is. A backend may have more than these.
type MountType string

// The mount types.
const (
	VolumeMount MountType = "volume"
	BindMount   MountType = "bind"
	TmpfsMount  MountType = "tmpfs"
)

// impliedType tells a path from a name, as Compose does.
func (m Mount) impliedType() MountType {
	if path.IsAbs(m.Source) {
		return BindMount
	}
	return VolumeMount
}

// Normalize implements Normalizer.
func (m *Mount) Normalize() {
	if m.Type == "" {
		m.Type = m.impliedType()
	}
	if m.Type == BindMount && m.Source != "" {
		m.Source = path.Clean(m.Source)
	}
	UnsetIf(&m.Propagation, "rprivate")
	UnsetIf(&m.Driver, "local")
}

// Minimize implements Minimizer.
func (m *Mount) Minimize() { UnsetIf(&m.Type, m.impliedType()) }

func (m Mount) isWritable() bool { return !m.ReadOnly && m.Type != TmpfsMount }

const fieldMountSource Field = "mount.source"

func (a *Abilities) validateMounts(mounts []Mount, unknown Unknowns, problems *Problems) {
	targets := map[Path]bool{}
	for i, mount := range mounts {
		checkChoice(a, mount.Type, a.MountTypes, "mount.type", i, problems)
		if mount.Target == "/" || mount.Target != "" && targets[mount.Target] {
			problems.AddAt("mount.target", i, "%s is the root, or another mount's target. Give each mount a folder of its own.", mount.Target)
		}
		targets[mount.Target] = true
		if unknown.Has("mount.type") || mount.Source == "" && mount.Type != TmpfsMount && unknown.Has(fieldMountSource) {
			continue
		}
		mount.Normalize()
		mount.validateSource(i, problems)
		mount.validateOptions(i, problems)
	}
}

func (m Mount) validateSource(i int, problems *Problems) {
	switch {
	case m.Type == TmpfsMount && m.Source != "":
		problems.AddAt(fieldMountSource, i, "A tmpfs is kept in memory and has no source. Remove it, or change the type.")
	case m.Type != TmpfsMount && m.Source == "":
		problems.AddAt(fieldMountSource, i, `The mount on %s has no source. Give a volume's name or an absolute path on the host, or set type = "tmpfs".`, m.Target)
	case m.Type == BindMount && !path.IsAbs(m.Source), m.Type == VolumeMount && (strings.Contains(m.Source, "/") || strings.HasPrefix(m.Source, ".")):
		problems.AddAt(fieldMountSource, i, "%q is not a source for a %s mount. A bind takes an absolute path on the host, as from abspath(), and a volume takes a name.", m.Source, m.Type)
	}
}

// validateOptions refuses options of another type, which an engine would drop.
func (m Mount) validateOptions(i int, problems *Problems) {
	for _, option := range []struct {
		name  string
		set   bool
		needs MountType
	}{
		{"propagation", m.Propagation != "", BindMount}, {"selinux_relabel", m.Relabel != "", BindMount},
		{"no_copy", m.NoCopy, VolumeMount}, {"subpath", m.Subpath != "", VolumeMount}, {"driver", m.Driver != "", VolumeMount},
		{"driver_options", len(m.DriverOptions) > 0, VolumeMount}, {"labels", len(m.Labels) > 0, VolumeMount},
		{"size", m.Size != 0, TmpfsMount}, {"permissions", m.Permissions.Set, TmpfsMount},
	} {
		if option.set && m.Type != option.needs {
			problems.AddAt(FieldMount.Child(option.name), i, "%s is only for a %s mount, and this is a %s mount. Remove it, or change the type.", option.name, option.needs, m.Type)
		}
	}
}
