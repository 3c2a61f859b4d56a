package docker

import (
	"context"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// sealedVersion is one secret or config object. A secret's spec has room for all that a config's holds.
type sealedVersion = swarm.Secret

// sealedStore hides that Swarm has the same API twice, for secrets and for configs.
type sealedStore struct {
	noun   string
	list   func(context.Context, filters.Args) ([]sealedVersion, error)
	create func(context.Context, swarm.SecretSpec) (id string, err error)
	update func(context.Context, sealedVersion) error
	remove func(ctx context.Context, id string) error
	// references returns the places in which a container names objects of this kind.
	references func(*swarm.ContainerSpec) []sealedReference
}

type sealedReference struct{ id, name *string }

// Secrets manages a Swarm's secrets.
func Secrets(e *Engine) Rotating[SwarmSecret] { return Rotating[SwarmSecret]{e, secretStore(e)} }

// Configs manages a Swarm's configs.
func Configs(e *Engine) Rotating[SwarmConfig] { return Rotating[SwarmConfig]{e, configStore(e)} }

// createSealed creates a secret or a config, once.
func (e *Engine) createSealed(ctx context.Context, store sealedStore, spec swarm.SecretSpec) (id string, err error) {
	spec.Labels = withWriteMark(spec.Labels)
	err = e.WriteOnce(ctx, func(ctx context.Context) (err error) {
		id, err = store.create(ctx, spec)
		return e.ClassifyCreate(err)
	}, func(ctx context.Context) (bool, error) {
		own, err := store.list(ctx, filters.NewArgs(filters.Arg("label", core.WriteLabel+"="+spec.Labels[core.WriteLabel])))
		if len(own) > 0 {
			id = own[0].ID
		}
		return len(own) > 0, e.Classify(err)
	})
	return id, err
}

func (e *Engine) storeOf(object mountedObject) sealedStore {
	if object.secret {
		return secretStore(e)
	}
	return configStore(e)
}

func secretStore(e *Engine) sealedStore {
	return sealedStore{
		noun: "secret",
		list: func(ctx context.Context, by filters.Args) ([]sealedVersion, error) {
			return e.API.SecretList(ctx, swarm.SecretListOptions{Filters: by})
		},
		create: func(ctx context.Context, spec swarm.SecretSpec) (string, error) {
			created, err := e.API.SecretCreate(ctx, spec)
			return created.ID, err
		},
		update: func(ctx context.Context, v sealedVersion) error {
			return e.API.SecretUpdate(ctx, v.ID, v.Version, v.Spec)
		},
		remove: func(ctx context.Context, id string) error { return e.API.SecretRemove(ctx, id) },
		references: func(spec *swarm.ContainerSpec) (all []sealedReference) {
			for _, secret := range spec.Secrets {
				all = append(all, sealedReference{&secret.SecretID, &secret.SecretName})
			}
			return all
		},
	}
}

func configStore(e *Engine) sealedStore {
	asConfig := func(spec swarm.SecretSpec) swarm.ConfigSpec {
		return swarm.ConfigSpec{Annotations: spec.Annotations, Data: spec.Data, Templating: spec.Templating}
	}
	return sealedStore{
		noun: "config",
		list: func(ctx context.Context, by filters.Args) (all []sealedVersion, err error) {
			configs, err := e.API.ConfigList(ctx, swarm.ConfigListOptions{Filters: by})
			for _, c := range configs {
				all = append(all, sealedVersion{ID: c.ID, Meta: c.Meta, Spec: swarm.SecretSpec{Annotations: c.Spec.Annotations, Data: c.Spec.Data, Templating: c.Spec.Templating}})
			}
			return all, err
		},
		create: func(ctx context.Context, spec swarm.SecretSpec) (string, error) {
			created, err := e.API.ConfigCreate(ctx, asConfig(spec))
			return created.ID, err
		},
		update: func(ctx context.Context, v sealedVersion) error {
			return e.API.ConfigUpdate(ctx, v.ID, v.Version, asConfig(v.Spec))
		},
		remove: func(ctx context.Context, id string) error { return e.API.ConfigRemove(ctx, id) },
		references: func(spec *swarm.ContainerSpec) (all []sealedReference) {
			for _, config := range spec.Configs {
				all = append(all, sealedReference{&config.ConfigID, &config.ConfigName})
			}
			return all
		},
	}
}
