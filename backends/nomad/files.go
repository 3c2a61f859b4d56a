package nomad

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// A file is a template under one of these folders of the task, and a bind mount of the result.
const (
	plainFiles  = "local/" + core.ReservedLabelPrefix + "files"
	secretFiles = "secrets/" + core.ReservedLabelPrefix + "files"
)

// Bytes that a template could not hold as they are go between these, in base64.
const encodedStart, encodedEnd = `{{ base64Decode "`, `" }}`

// filePath returns the path in the container of a file's place in the task's folder.
func filePath(place string) (target core.Path, ok bool) {
	for _, folder := range []string{plainFiles, secretFiles} {
		if rest, found := strings.CutPrefix(place, folder+"/"); found {
			return core.Path("/" + rest), true
		}
	}
	return "", false
}

func isFile(template *api.Template) bool {
	_, ok := filePath(core.ValueOf(template.DestPath))
	return ok
}

func isFileMount(mount driverConfig) bool {
	_, ok := filePath(mount.text("source"))
	return ok
}

func literalTemplate(data []byte) string {
	if len(data) > 0 && utf8.Valid(data) && !bytes.Contains(data, []byte("{{")) {
		return string(data)
	}
	return encodedStart + base64.StdEncoding.EncodeToString(data) + encodedEnd
}

func literalData(template string) []byte {
	encoded := strings.TrimSuffix(strings.TrimPrefix(template, encodedStart), encodedEnd)
	if data, err := base64.StdEncoding.DecodeString(encoded); err == nil && template == encodedStart+encoded+encodedEnd {
		return data
	}
	return []byte(template)
}

func writeFiles(task *api.Task, files []core.File) {
	config := driverConfig(task.Config)
	mounts := slices.DeleteFunc(config.blocks("mount"), isFileMount)
	task.Templates = slices.DeleteFunc(task.Templates, isFile)
	for _, file := range files {
		place := plainFiles + string(file.Path)
		if file.Secret {
			place = secretFiles + string(file.Path)
		}
		task.Templates = append(task.Templates, &api.Template{
			DestPath: &place, EmbeddedTmpl: new(literalTemplate(file.Data)), ChangeMode: new("noop"),
			Perms: new(file.Permissions.Value.String()), Uid: core.UnlessZero(file.UID), Gid: core.UnlessZero(file.GID),
		})
		mounts = append(mounts, driverConfig{"type": string(core.BindMount), "source": place, "target": string(file.Path), "readonly": true})
	}
	config.setBlocks("mount", mounts...)
}

// filesOf leaves out a file whose mount is gone, as the container then lacks it.
func filesOf(task *api.Task) (files []core.File) {
	targets := map[string]core.Path{}
	for _, mount := range driverConfig(task.Config).blocks("mount") {
		targets[mount.text("source")] = core.Path(mount.text("target"))
	}
	for _, template := range task.Templates {
		place := core.ValueOf(template.DestPath)
		if target, ok := filePath(place); ok && targets[place] == target {
			files = append(files, core.File{
				Path: target, Data: literalData(core.ValueOf(template.EmbeddedTmpl)), Secret: strings.HasPrefix(place, secretFiles),
				Permissions: permissionsOf(template), UID: ownerOf(template.Uid).Value, GID: ownerOf(template.Gid).Value,
			})
		}
	}
	return files
}
