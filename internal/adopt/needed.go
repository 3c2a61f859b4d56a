package adopt

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hclgen"
)

// neededObject is a resource that stands for a name in a field of the workloads.
type neededObject struct {
	field    core.Field
	name     string
	resource *hclgen.Resource
}

// addNeeded adopts the networks, volumes, secrets and configs that the workloads name.
func (s Source) addNeeded(ctx context.Context, result *Result, all []core.Found) []neededObject {
	if s.engine == nil {
		return nil
	}
	var networks, volumes, secrets, configs []string
	for _, found := range all {
		for _, network := range found.Workload.Networks {
			if !network.IsSole() && !docker.IsEngineNetwork(network.Name) {
				networks = append(networks, network.Name)
			}
		}
		for _, mount := range core.Normalized(found.Workload.Mounts) {
			if mount.Type == core.VolumeMount && mount.Source != "" {
				volumes = append(volumes, mount.Source)
			}
		}
		swarm := core.SettingsOf[docker.SwarmSettings](found.Workload)
		for _, secret := range swarm.Secrets {
			secrets = append(secrets, secret.Name)
		}
		for _, config := range swarm.Configs {
			configs = append(configs, config.Name)
		}
	}
	return slices.Concat(
		objects[docker.Network]{"workload_docker_network", "network.name", docker.NetworkKind(), docker.Networks{Engine: s.engine}}.add(ctx, result, networks),
		objects[docker.Volume]{"workload_docker_volume", "mount.source", docker.VolumeKind(), docker.Volumes{Engine: s.engine}}.add(ctx, result, volumes),
		objects[docker.SwarmSecret]{"workload_docker_secret", "swarm.secret.name", docker.SecretKind(), docker.Secrets(s.engine)}.add(ctx, result, secrets),
		objects[docker.SwarmConfig]{"workload_docker_config", "swarm.config.name", docker.ConfigKind(), docker.Configs(s.engine)}.add(ctx, result, configs),
	)
}

// objects adopts one kind of object, which workloads name in the field.
type objects[M any] struct {
	resourceType string
	field        core.Field
	kind         *core.ObjectKind[M]
	backend      core.ObjectBackend[M]
}

func (o objects[M]) add(ctx context.Context, result *Result, names []string) (added []neededObject) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	imported, failures := make([]M, len(names)), make([]error, len(names))
	var reads errgroup.Group
	reads.SetLimit(core.ParallelReads)
	for i, name := range names {
		reads.Go(func() error {
			imported[i], failures[i] = o.read(ctx, name)
			return nil
		})
	}
	_ = reads.Wait() // Each read keeps its own failure.

	for i, name := range names {
		switch err := failures[i]; {
		case errors.Is(err, core.ErrNotFound): // A service's volume may be on other nodes only.
		case err != nil:
			result.leaveOut(o.kind.Noun, name, err)
		default:
			resource := hclgen.AddObject(&result.File, o.resourceType, o.kind, imported[i])
			resource.Import(name)
			result.concealRest(resource)
			result.Objects++
			added = append(added, neededObject{o.field, name, resource})
		}
	}
	return added
}

func (o objects[M]) read(ctx context.Context, name string) (M, error) {
	object, err := core.ObjectLifecycle[M]{Kind: o.kind, Backend: o.backend}.Import(ctx, name)
	if err == nil {
		err = core.RefuseImport(o.kind.Validate(object, nil).Strings())
	}
	return object, err
}

// orderSharers makes a container that uses another's network depend on that one.
func orderSharers(all []core.Found, resources []*hclgen.Resource) {
	for i, sharer := range all {
		name, shares := strings.CutPrefix(sharer.Workload.SoleNetwork(), "container:")
		if !shares {
			continue
		}
		separator := docker.ContainerAbilities().NamespaceSeparator
		if owner := slices.IndexFunc(all, func(f core.Found) bool { return f.ID.Joined(separator) == name }); owner >= 0 {
			resources[i].DependsOn(resources[owner])
		}
	}
}
