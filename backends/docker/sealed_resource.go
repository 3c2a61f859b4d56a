package docker

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// writeOnlyLabel marks content that must stay out of state, even after an import.
const writeOnlyLabel = core.ReservedLabelPrefix + "write-only"

// Rotating manages secrets or configs, each as a series of versions.
type Rotating[M Sealed] struct {
	*Engine
	store sealedStore
}

// versions returns the objects that share a name, newest first, or ErrNotFound.
func (r Rotating[M]) versions(ctx context.Context, name string) ([]sealedVersion, error) {
	all, err := r.store.list(ctx, filters.NewArgs(filters.Arg("name", name)))
	all = slices.DeleteFunc(all, func(v sealedVersion) bool { return logicalName(v.Spec.Name) != name })
	if err != nil || len(all) == 0 {
		return nil, cmp.Or(r.Classify(err), core.ErrNotFound)
	}
	slices.SortFunc(all, func(a, b sealedVersion) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return all, nil
}

// Read implements core.ObjectBackend.
func (r Rotating[M]) Read(ctx context.Context, id core.ID) (o core.ObservedObject[M], err error) {
	all, err := r.versions(ctx, logicalName(id.Name))
	if errors.Is(err, core.ErrNotFound) {
		byID, listErr := r.store.list(ctx, filters.NewArgs(filters.Arg("id", id.Name)))
		if listErr != nil {
			err = r.Classify(listErr)
		} else if len(byID) == 1 && isIDOf(byID[0].ID, id.Name) {
			all, err = r.versions(ctx, logicalName(byID[0].Spec.Name))
		}
	}
	if err != nil {
		return o, err
	}
	spec := all[0].Spec
	live := SwarmSecret{Name: logicalName(spec.Name), Labels: core.UserLabels(spec.Labels), EngineID: all[0].ID, ObjectName: spec.Name}
	switch {
	case spec.Labels[writeOnlyLabel] != "":
	case core.IsText(spec.Data):
		live.Data = SealedText(spec.Data)
	default:
		live.Base64 = SealedBase64(base64.StdEncoding.EncodeToString(spec.Data))
	}
	if o.Object = M(live); spec.Driver != nil {
		o.Unsupported = []string{"its content comes from the driver " + spec.Driver.Name}
	}
	return o, nil
}

// Create implements core.ObjectBackend.
func (r Rotating[M]) Create(ctx context.Context, object M) error {
	want := SwarmSecret(object)
	// The engine would not know that a rotated version has the name.
	if _, err := r.versions(ctx, want.Name); !errors.Is(err, core.ErrNotFound) {
		return cmp.Or(err, core.ErrExists)
	}
	_, err := r.createVersion(ctx, want.Name, want, nil)
	return err
}

func (r Rotating[M]) createVersion(ctx context.Context, objectName string, want SwarmSecret, templating *swarm.Driver) (id string, err error) {
	labels := core.WithUserLabels(nil, want.Labels)
	if want.DataWO != "" {
		labels[writeOnlyLabel] = "true"
	}
	return r.createSealed(ctx, r.store, swarm.SecretSpec{Annotations: swarm.Annotations{Name: objectName, Labels: labels}, Data: want.content(), Templating: templating})
}

// Update implements core.ObjectBackend.
func (r Rotating[M]) Update(ctx context.Context, prior, object M, changes core.Changes) error {
	want := SwarmSecret(object)
	if changes.Effect() == core.Restart {
		all, err := r.versions(ctx, want.Name)
		if err != nil {
			return err
		}
		return r.rotate(ctx, all, SwarmSecret(prior), want)
	}
	return r.Outlast(ctx, func() error {
		all, err := r.versions(ctx, want.Name)
		if err != nil {
			return err
		}
		current := all[0]
		current.Spec.Labels = core.WithUserLabels(current.Spec.Labels, want.Labels)
		return r.classifyObject(r.store.update(ctx, current))
	})
}

// Delete implements core.ObjectBackend. The newest version goes last, so that no older one ever stands for the name.
func (r Rotating[M]) Delete(ctx context.Context, last M) error {
	all, err := r.versions(ctx, SwarmSecret(last).Name)
	if err != nil {
		return err
	}
	users := func() (names []string, err error) {
		services, err := r.users(ctx, all)
		for _, service := range services {
			names = append(names, "service "+service.Spec.Name)
		}
		return names, err
	}
	for _, v := range slices.Backward(all) {
		if err := r.removeUnused(ctx, users, func() error { return r.store.remove(ctx, v.ID) }); err != nil && !errors.Is(err, core.ErrNotFound) {
			return err
		}
	}
	return nil
}

// users returns the services that use any of the versions.
func (r Rotating[M]) users(ctx context.Context, all []sealedVersion) ([]swarm.Service, error) {
	services, err := r.allServices(ctx)
	return slices.DeleteFunc(services, func(service swarm.Service) bool { return len(r.referencesTo(all, service)) == 0 }), err
}

func (r Rotating[M]) referencesTo(all []sealedVersion, service swarm.Service) []sealedReference {
	references := r.store.references(cmp.Or(service.Spec.TaskTemplate.ContainerSpec, &swarm.ContainerSpec{}))
	return slices.DeleteFunc(references, func(reference sealedReference) bool {
		return !slices.ContainsFunc(all, func(v sealedVersion) bool { return v.ID == *reference.id })
	})
}
