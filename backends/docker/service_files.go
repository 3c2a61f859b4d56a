package docker

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// mountedObject is a secret or config in a service's spec. Swarm has two types for what is the same.
type mountedObject struct {
	secret   bool
	id, name string
	// file is nil for a config that the runtime reads, such as a credential spec.
	file *swarm.ConfigReferenceFileTarget
}

func mountedObjects(spec swarm.ServiceSpec) (objects []mountedObject) {
	process := core.ValueOf(spec.TaskTemplate.ContainerSpec)
	for _, secret := range process.Secrets {
		objects = append(objects, mountedObject{true, secret.SecretID, secret.SecretName, (*swarm.ConfigReferenceFileTarget)(secret.File)})
	}
	for _, config := range process.Configs {
		objects = append(objects, mountedObject{false, config.ConfigID, config.ConfigName, config.File})
	}
	return objects
}

func setMountedObjects(process *swarm.ContainerSpec, objects []mountedObject) {
	process.Secrets, process.Configs = nil, nil
	for _, o := range objects {
		switch {
		case o.secret:
			process.Secrets = append(process.Secrets, &swarm.SecretReference{SecretID: o.id, SecretName: o.name, File: (*swarm.SecretReferenceFileTarget)(o.file)})
		case o.file == nil:
			process.Configs = append(process.Configs, &swarm.ConfigReference{ConfigID: o.id, ConfigName: o.name, Runtime: &swarm.ConfigReferenceRuntimeTarget{}})
		default:
			process.Configs = append(process.Configs, &swarm.ConfigReference{ConfigID: o.id, ConfigName: o.name, File: o.file})
		}
	}
}

// fieldOf returns the block that stands for the object in the named service, if one does.
func (o mountedObject) fieldOf(service string) core.Field {
	switch {
	case o.file == nil:
		return ""
	case isFileObject(service, o.name):
		return core.FieldFile
	case o.secret:
		return fieldSwarmSecret
	}
	return fieldSwarmConfig
}

func (o mountedObject) reference() objectReference {
	// A node takes only numbers, and an empty one as 0.
	uid, _ := strconv.Atoi(o.file.UID)
	gid, _ := strconv.Atoi(o.file.GID)
	return objectReference{Name: logicalName(o.name), Target: o.file.Name, UID: uid, GID: gid, Permissions: core.Some(core.Permissions(o.file.Mode.Perm()))}
}

func (r objectReference) target() *swarm.ConfigReferenceFileTarget {
	return &swarm.ConfigReferenceFileTarget{Name: r.Target, UID: strconv.Itoa(r.UID), GID: strconv.Itoa(r.GID), Mode: os.FileMode(r.Permissions.Value)}
}

func fromReferences(spec swarm.ServiceSpec) (secrets []SecretReference, configs []ConfigReference) {
	for _, object := range mountedObjects(spec) {
		switch object.fieldOf(spec.Name) {
		case fieldSwarmSecret:
			secrets = append(secrets, SecretReference(object.reference()))
		case fieldSwarmConfig:
			configs = append(configs, ConfigReference(object.reference()))
		}
	}
	return secrets, configs
}

// readFiles returns the service's own files. Swarm never gives a secret's data back.
func (s Services) readFiles(ctx context.Context, spec swarm.ServiceSpec) (files []core.File, err error) {
	for _, object := range mountedObjects(spec) {
		if object.fieldOf(spec.Name) != core.FieldFile {
			continue
		}
		at := object.reference()
		file := core.File{Path: core.Path(at.Target), Permissions: at.Permissions, UID: at.UID, GID: at.GID, Secret: object.secret}
		if !file.Secret {
			if file.Data, err = s.readFileObject(ctx, object.id); err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	return files, nil
}

// writeObjects mounts the changed files, secrets and configs. It returns the objects that it made, even with an error.
func (s Services) writeObjects(ctx context.Context, spec *swarm.ServiceSpec, w core.Workload, changes core.Changes) (made []mountedObject, err error) {
	held, settings := mountedObjects(*spec), core.SettingsOf[SwarmSettings](w)
	// After an update that never settled, only the core knows whether a secret has to be sent again.
	rewritesFiles := changes.Has(core.FieldFile, core.FieldRevision)
	objects := slices.DeleteFunc(slices.Clone(held), func(o mountedObject) bool {
		field := o.fieldOf(spec.Name)
		return field != "" && changes.Has(field) || field == core.FieldFile && rewritesFiles
	})

	// A rotation passes a job by, so its next run has to find the newest versions.
	for i, object := range objects {
		if field := object.fieldOf(spec.Name); changes.Effect() >= core.Restart && (field == fieldSwarmSecret || field == fieldSwarmConfig) {
			object.name = logicalName(object.name)
			if objects[i], err = s.resolveObject(ctx, object); err != nil {
				return nil, err
			}
		}
	}

	var references []mountedObject
	for _, secret := range settings.Secrets {
		references = append(references, mountedObject{secret: true, name: secret.Name, file: objectReference(secret).target()})
	}
	for _, config := range settings.Configs {
		references = append(references, mountedObject{name: config.Name, file: objectReference(config).target()})
	}
	for _, object := range references {
		if changes.Has(object.fieldOf(spec.Name)) {
			if object, err = s.resolveObject(ctx, object); err != nil {
				return nil, err
			}
			objects = append(objects, object)
		}
	}

	if !rewritesFiles {
		w.Files = nil
	}
	for _, file := range w.Files {
		object, kept := keptObject(held, spec.Name, file)
		if !kept {
			if object, err = s.createFileObject(ctx, spec.Name, file); err != nil {
				return made, fmt.Errorf("cannot store the file %s: %w", file.Path, err)
			}
			made = append(made, object)
		}
		object.file = objectReference{Target: string(file.Path), UID: file.UID, GID: file.GID, Permissions: file.Permissions}.target()
		objects = append(objects, object)
	}
	setMountedObjects(spec.TaskTemplate.ContainerSpec, objects)
	return made, nil
}

func keptObject(held []mountedObject, service string, file core.File) (mountedObject, bool) {
	for _, object := range held {
		if file.Kept && object.fieldOf(service) == core.FieldFile && object.file.Name == string(file.Path) {
			return object, true
		}
	}
	return mountedObject{}, false
}

// resolveObject finds the current version of a secret or config.
func (s Services) resolveObject(ctx context.Context, object mountedObject) (_ mountedObject, err error) {
	written := object.name
	if object.id, object.name, err = s.currentVersion(ctx, s.storeOf(object), written); err == nil && logicalName(object.name) != written {
		err = fmt.Errorf("%q is the ID of a secret or config, which changes with its data\n\nWrite its name, %q", written, logicalName(object.name))
	}
	return object, err
}
