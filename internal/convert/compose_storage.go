package convert

import (
	"cmp"
	"os"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/compose-spec/compose-go/v2/types"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hclgen"
)

var relabels = map[string]string{types.SELinuxShared: "shared", types.SELinuxPrivate: "private"}

func (s *serviceReader) mounts() {
	for _, given := range take(&s.service.Volumes) {
		mount := core.Mount{Type: core.MountType(take(&given.Type)), Source: take(&given.Source), Target: core.Path(take(&given.Target)), ReadOnly: take(&given.ReadOnly)}
		if bind := given.Bind; bind != nil {
			mount.Propagation, mount.Relabel, bind.CreateHostPath = take(&bind.Propagation), relabels[take(&bind.SELinux)], false
		}
		if volume := given.Volume; volume != nil {
			mount.NoCopy, mount.Subpath, mount.Labels = take(&volume.NoCopy), take(&volume.Subpath), take(&volume.Labels)
		}
		if tmpfs := given.Tmpfs; tmpfs != nil {
			mode := core.Permissions(take(&tmpfs.Mode))
			mount.Size, mount.Permissions = core.Size(take(&tmpfs.Size)), core.Optional[core.Permissions]{Value: mode, Set: mode != 0}
		}
		switch mount.Type {
		case core.VolumeMount:
			s.nameVolume(&mount)
		case core.BindMount:
			s.checkBind(mount)
		case core.TmpfsMount:
		default:
			s.Lose(core.FieldMount, "The %s mount on %s is left out.", mount.Type, mount.Target)
			continue
		}
		mount.Minimize()
		s.leftOver(given, "volumes", core.FieldMount)
		s.Mounts = append(s.Mounts, mount)
	}
	s.container.Tmpfs = map[string]string{}
	for _, tmpfs := range take(&s.service.Tmpfs) {
		target, options, _ := strings.Cut(tmpfs, ":")
		if options != "" && s.target == Docker {
			s.container.Tmpfs[target] = options
			continue
		} else if options != "" {
			s.Losses.AddAt(core.FieldMount, len(s.Mounts), "The options %s are left out.", options)
		}
		s.Mounts = append(s.Mounts, core.Mount{Type: core.TmpfsMount, Target: core.Path(target)})
	}
}

// checkBind tells of the paths that Compose would have had at hand, or made.
func (s *serviceReader) checkBind(mount core.Mount) {
	if !core.Path(s.Folder).Contains(core.Path(mount.Source)) {
		return
	}
	if _, err := os.Stat(mount.Source); s.target != Docker {
		s.Losses.AddAt(core.FieldMount, len(s.Mounts), "The source is beside the Compose file, and each node needs it at this path. Prefer a file block or a volume.")
	} else if err != nil {
		s.Losses.AddAt(core.FieldMount, len(s.Mounts), "The source does not exist. Compose would make it a folder; make it before the apply.")
	}
}

func (s *serviceReader) nameVolume(mount *core.Mount) {
	if mount.Source == "" {
		mount.Source = s.project.Name + "_" + s.Key + strings.Map(inVolumeName, string(mount.Target))
		s.Losses.AddAt(core.FieldMount, len(s.Mounts), "The anonymous volume has a name now, so the instances on a node share it.")
		return
	}
	key, declared := mount.Source, s.project.Volumes[mount.Source]
	s.used["volumes."+key] = true
	mount.Source = take(&declared.Name)
	if s.target == Docker || take(&declared.External) {
		return
	}
	// In a cluster, whichever node runs the instance makes the volume.
	mount.Driver, mount.DriverOptions = take(&declared.Driver), take(&declared.DriverOpts)
	mount.Labels = core.Merged(s.spelledOut(take(&declared.Labels)), mount.Labels)
	*mount = core.Normalized(*mount)
	s.leftOver(declared, "volumes."+key, core.FieldMount)
}

func inVolumeName(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
		return r
	}
	return '_'
}

func (r *composeReader) addVolumes() {
	for _, key := range sortedKeys(r.project.Volumes) {
		if given := r.project.Volumes[key]; r.target == Docker && !bool(given.External) && r.used["volumes."+key] {
			volume := docker.Volume{Name: take(&given.Name), Driver: take(&given.Driver), Options: take(&given.DriverOpts), Labels: r.spelledOut(take(&given.Labels))}
			r.refer("mount.source", volume.Name, addObject(r.conversion, "workload_docker_volume", docker.VolumeKind(), volume, untakenLosses(given, "volumes."+key, "")))
		}
	}
}

func (s *serviceReader) files() {
	for _, use := range take(&s.service.Secrets) {
		declared := types.FileObjectConfig(s.project.Secrets[use.Source])
		file := s.place(types.FileReferenceConfig(use), "secrets", "/run/secrets")
		if declared.External {
			s.cluster.Secrets = append(s.cluster.Secrets, docker.SecretReference{Name: declared.Name, Target: string(file.Path), UID: file.UID, GID: file.GID, Permissions: file.Permissions})
			continue
		}
		file.SecretContent = core.Some(s.secretContent(use.Source, &declared))
		s.addFile(file, declared, "secrets."+use.Source)
	}
	for _, use := range take(&s.service.Configs) {
		declared := types.FileObjectConfig(s.project.Configs[use.Source])
		file := s.place(types.FileReferenceConfig(use), "configs", "/")
		content := take(&declared.Content)
		switch {
		case bool(declared.External):
			s.cluster.Configs = append(s.cluster.Configs, docker.ConfigReference{Name: declared.Name, Target: string(file.Path), UID: file.UID, GID: file.GID, Permissions: file.Permissions})
			continue
		case declared.File != "":
			file.Source = take(&declared.File)
		case declared.Environment != "":
			file.SecretContent = core.Some(s.secretContent(use.Source, &declared))
		case hasMark(content):
			file.SecretContent = core.Some(content)
		default:
			file.Content = core.Some(content)
		}
		s.addFile(file, declared, "configs."+use.Source)
	}
}

// place returns a file block without its content.
func (s *serviceReader) place(use types.FileReferenceConfig, section, folder string) core.File {
	s.used[section+"."+use.Source] = true
	target := cmp.Or(use.Target, use.Source)
	if !path.IsAbs(target) {
		target = path.Join(folder, target)
	}
	file := core.File{Path: core.Path(target), Permissions: core.Optional[core.Permissions]{Value: core.Permissions(core.ValueOf(use.Mode)), Set: use.Mode != nil}}
	var uidErr, gidErr error
	file.UID, uidErr = strconv.Atoi(cmp.Or(use.UID, "0"))
	if file.GID, gidErr = strconv.Atoi(cmp.Or(use.GID, "0")); uidErr != nil || gidErr != nil {
		s.Lose(core.FieldFile, "The owner of %s is left out, as uid and gid must be numbers.", target)
	}
	s.leftOver(types.FileReferenceConfig{Extensions: use.Extensions}, section, core.FieldFile)
	return file
}

func (s *serviceReader) addFile(file core.File, rest types.FileObjectConfig, key string) {
	// The block makes an object of its own, and the parser has copied an environment variable into these two.
	rest.Name, rest.Content = "", ""
	delete(rest.Extensions, types.SecretConfigXValue)
	s.leftOver(rest, key, core.FieldFile)
	s.Files = append(s.Files, file)
}

// secretContent refers to a secret's file or variable, and never holds the secret itself.
func (s *serviceReader) secretContent(key string, declared *types.FileObjectConfig) string {
	if name := take(&declared.Environment); name != "" {
		return s.interpolated(name, s.environment[name])
	}
	name := take(&declared.File)
	// validate calls file(), which takes only text.
	if content, err := ReadFile(name); err != nil || !utf8.Valid(content) {
		s.Losses.AddAt(core.FieldFile, len(s.Files), "%s cannot be read as text, so a variable takes its place.", name)
		return s.variable("secret "+key, "The secret "+key+".", "")
	}
	return s.mark("file "+name, func() hclgen.Expression { return hclgen.Call("file", hclgen.Literal(name)) })
}
