package nomad

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// Template is a template block.
type Template struct {
	Destination       string                          `field:"destination,required" doc:"The path in the task's folder, such as local/app.conf. A container sees that as /local/app.conf."`
	Content           string                          `field:"content" doc:"The template's text."`
	Source            string                          `field:"source" doc:"In place of content: a path in the task's folder, such as an artifact's."`
	Env               bool                            `field:"env" doc:"Whether the result is read as environment variables."`
	ChangeMode        string                          `field:"change_mode" choices:"restart,signal,noop,script" doc:"What a new result does to the task. Defaults to restart. Only an imported template can have a script."`
	ChangeSignal      core.Signal                     `field:"change_signal" doc:"The signal for the change_mode signal. Defaults to SIGHUP."`
	Splay             core.Optional[time.Duration]    `field:"splay" doc:"The longest random wait before change_mode acts. Defaults to 5s."`
	Permissions       core.Optional[core.Permissions] `field:"permissions" doc:"The mode, in octal. Defaults to 0644."`
	UID               core.Optional[int]              `field:"uid" doc:"The owner's number."`
	GID               core.Optional[int]              `field:"gid" doc:"The group's number."`
	LeftDelimiter     string                          `field:"left_delimiter" doc:"What opens an action, in place of two braces."`
	RightDelimiter    string                          `field:"right_delimiter" doc:"What closes an action, in place of two braces."`
	ErrorOnMissingKey bool                            `field:"error_on_missing_key" doc:"Whether a key that a map lacks fails the task."`
}

// Normalize implements core.Normalizer.
func (t *Template) Normalize() {
	core.UnsetIf(&t.ChangeMode, defaultChangeMode)
	core.UnsetIf(&t.ChangeSignal, defaultSignal)
	core.UnsetIf(&t.Splay, core.Some(defaultSplay))
	core.UnsetIf(&t.Permissions, core.Some(core.DefaultFilePermissions))
	core.UnsetIf(&t.LeftDelimiter, "{{")
	core.UnsetIf(&t.RightDelimiter, "}}")
}

// Artifact is an artifact block.
type Artifact struct {
	Source      string            `field:"source,required" doc:"The URL, in any form that Nomad can download."`
	Destination string            `field:"destination" doc:"The path in the task's folder. Defaults to local/, or with the mode file to a file in it."`
	Mode        string            `field:"mode" choices:"any,file,dir" doc:"What the destination is. Defaults to any."`
	Options     map[string]string `field:"options" doc:"Options for the download, such as checksum."`
	Headers     map[string]string `field:"headers" doc:"HTTP headers."`
	Chown       bool              `field:"chown" doc:"Whether the task's user owns the files. It needs Nomad 1.9."`
}

// Normalize implements core.Normalizer.
func (a *Artifact) Normalize() {
	if core.UnsetIf(&a.Mode, "any"); a.Mode == "file" {
		core.UnsetIf(&a.Destination, path.Join("local", path.Base(a.Source)))
	} else {
		core.UnsetIf(&a.Destination, "local/")
	}
}

// Vault is a vault block.
type Vault struct {
	Role         string              `field:"role" doc:"The role to log in with. Defaults to the cluster's."`
	Namespace    string              `field:"namespace" doc:"The Vault namespace. It needs Nomad Enterprise."`
	Env          core.Optional[bool] `field:"env" doc:"Whether the task gets VAULT_TOKEN. Defaults to true."`
	DisableFile  bool                `field:"disable_file" doc:"Whether the token is kept out of secrets/vault_token."`
	ChangeMode   string              `field:"change_mode" choices:"restart,signal,noop" doc:"What a new token does to the task. Defaults to restart."`
	ChangeSignal core.Signal         `field:"change_signal" doc:"The signal for the change_mode signal. Defaults to SIGHUP."`
}

// Normalize implements core.Normalizer.
func (v *Vault) Normalize() {
	core.UnsetIf(&v.Env, core.Some(true))
	core.UnsetIf(&v.ChangeMode, defaultChangeMode)
	core.UnsetIf(&v.ChangeSignal, defaultSignal)
}

func ifSet[T comparable](value core.Optional[T]) *T {
	if !value.Set {
		return nil
	}
	return &value.Value
}

// ownerOf reads a uid or gid, which older servers store as -1 when it is unset.
func ownerOf(id *int) core.Optional[int] {
	if id == nil || *id < 0 {
		return core.Optional[int]{}
	}
	return core.Some(*id)
}

func permissionsOf(template *api.Template) core.Optional[core.Permissions] {
	permissions, err := core.ParsePermissions(core.ValueOf(template.Perms))
	return core.Optional[core.Permissions]{Value: permissions, Set: err == nil}
}

func writeTemplates(task *api.Task, wanted []Template) {
	templates := successors(wanted, task.Templates, func(t Template, held *api.Template) bool { return core.ValueOf(held.DestPath) == t.Destination })
	for i, t := range wanted {
		held := templates[i]
		held.DestPath, held.EmbeddedTmpl, held.SourcePath, held.Envvars = &t.Destination, &t.Content, &t.Source, &t.Env
		held.ChangeMode, held.ChangeSignal, held.Splay = core.UnlessZero(t.ChangeMode), core.UnlessZero(string(t.ChangeSignal)), ifSet(t.Splay)
		held.Perms, held.Uid, held.Gid = new(t.Permissions.Or(core.DefaultFilePermissions).String()), ifSet(t.UID), ifSet(t.GID)
		held.LeftDelim, held.RightDelim, held.ErrMissingKey = core.UnlessZero(t.LeftDelimiter), core.UnlessZero(t.RightDelimiter), &t.ErrorOnMissingKey
	}
	task.Templates = slices.Concat(templates, slices.DeleteFunc(task.Templates, func(t *api.Template) bool { return !isFile(t) }))
}

func templatesOf(task *api.Task) (templates []Template) {
	for _, t := range slices.DeleteFunc(slices.Clone(task.Templates), isFile) {
		templates = append(templates, Template{
			Destination: core.ValueOf(t.DestPath), Content: core.ValueOf(t.EmbeddedTmpl), Source: core.ValueOf(t.SourcePath), Env: core.ValueOf(t.Envvars),
			ChangeMode: core.ValueOf(t.ChangeMode), ChangeSignal: core.Signal(core.ValueOf(t.ChangeSignal)), Splay: core.Some(core.ValueOf(t.Splay)),
			Permissions: permissionsOf(t), UID: ownerOf(t.Uid), GID: ownerOf(t.Gid),
			LeftDelimiter: core.ValueOf(t.LeftDelim), RightDelimiter: core.ValueOf(t.RightDelim), ErrorOnMissingKey: core.ValueOf(t.ErrMissingKey),
		})
	}
	return templates
}

func writeArtifacts(task *api.Task, wanted []Artifact) {
	task.Artifacts = successors(wanted, task.Artifacts, func(a Artifact, held *api.TaskArtifact) bool { return core.ValueOf(held.GetterSource) == a.Source })
	for i, a := range wanted {
		held := task.Artifacts[i]
		held.GetterSource, held.RelativeDest, held.GetterMode = &a.Source, core.UnlessZero(a.Destination), core.UnlessZero(a.Mode)
		held.GetterOptions, held.GetterHeaders, held.Chown = a.Options, a.Headers, a.Chown
	}
}

func artifactsOf(task *api.Task) (artifacts []Artifact) {
	for _, a := range task.Artifacts {
		artifacts = append(artifacts, Artifact{core.ValueOf(a.GetterSource), core.ValueOf(a.RelativeDest), core.ValueOf(a.GetterMode), a.GetterOptions, a.GetterHeaders, a.Chown})
	}
	return artifacts
}

func writeVault(task *api.Task, wanted []Vault) {
	if len(wanted) == 0 {
		// The identity to log in with goes too, as the server may have injected it.
		task.Vault = nil
		task.Identities = slices.DeleteFunc(task.Identities, func(id *api.WorkloadIdentity) bool { return strings.HasPrefix(id.Name, "vault_") })
		return
	}
	held, v := core.Ensure(&task.Vault), wanted[0]
	held.Role, held.Namespace, held.Env, held.DisableFile = v.Role, &v.Namespace, new(v.Env.Or(true)), &v.DisableFile
	held.ChangeMode, held.ChangeSignal = new(cmp.Or(v.ChangeMode, defaultChangeMode)), core.UnlessZero(string(v.ChangeSignal))
}

func vaultOf(v *api.Vault) []Vault {
	if v == nil {
		return nil
	}
	return []Vault{{
		v.Role, core.ValueOf(v.Namespace), core.Some(core.ValueOf(v.Env)), core.ValueOf(v.DisableFile),
		core.ValueOf(v.ChangeMode), core.Signal(core.ValueOf(v.ChangeSignal)),
	}}
}
