package docker_test

import (
	"context"
	"slices"
	"testing"

	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/faults"
)

func TestContainerFaults(t *testing.T) {
	t.Parallel()
	h := containerHarness{newEngineHarness(t)}
	conformance.RunFaults(t, h, conformance.FaultTraits{
		Claims: "/containers/create", RunsJob: "/start$", RerunsJob: "/start$", HasFiles: true, Belongings: h.belongings,
		Usual: map[string]map[faults.Fault]string{
			"Create":          {faults.KillAfter: "/containers/create"},
			"Update":          {faults.KillAfter: "/rename$", faults.KillBefore: "^DELETE", faults.InterruptBefore: "/stop$"},
			"AbandonedUpdate": {faults.KillAfter: "/containers/create"},
		},
	})
}

func (h containerHarness) belongings(ctx context.Context, id conformance.ID) (found conformance.Belongings, err error) {
	family, err := h.family(ctx, id)
	for _, member := range family {
		if !slices.Contains(member.Names, "/"+engineName(id)) {
			found.Unused = append(found.Unused, member.Names...)
			continue
		}
		for _, point := range member.Mounts {
			found.Volumes = append(found.Volumes, point.Name)
		}
	}
	return found, err
}

func TestServiceFaults(t *testing.T) {
	t.Parallel()
	h := serviceHarness{newEngineHarness(t)}
	conformance.RunFaults(t, h, conformance.FaultTraits{
		Claims: "/services/create", RunsJob: "/services/create", RerunsJob: "/services/.*/update", HasFiles: true, Belongings: h.belongings,
		Usual: map[string]map[faults.Fault]string{
			"Update":  {faults.KillAfter: "/services/.*/update"},
			"Destroy": {faults.KillAfter: "^DELETE .*/services/"},
		},
	})
}

func (h serviceHarness) belongings(ctx context.Context, id conformance.ID) (found conformance.Belongings, err error) {
	made, err := h.sealedNames(ctx, engineName(id))
	if err != nil {
		return found, err
	}
	service, _, err := h.client.ServiceInspectWithRaw(ctx, engineName(id), swarm.ServiceInspectOptions{})
	process := core.ValueOf(service.Spec.TaskTemplate.ContainerSpec)
	found.Unused = slices.DeleteFunc(made, func(name string) bool {
		return slices.ContainsFunc(process.Secrets, func(r *swarm.SecretReference) bool { return r.SecretName == name }) ||
			slices.ContainsFunc(process.Configs, func(r *swarm.ConfigReference) bool { return r.ConfigName == name })
	})
	for _, mount := range process.Mounts {
		found.Volumes = append(found.Volumes, mount.Source)
	}
	return found, unlessNotFound(err)
}

// sealedNames lists the secrets and configs whose names start with prefix.
func (h engineHarness) sealedNames(ctx context.Context, prefix string) (names []string, err error) {
	named := filters.NewArgs(filters.Arg("name", prefix))
	secrets, err := h.client.SecretList(ctx, swarm.SecretListOptions{Filters: named})
	if err != nil {
		return nil, err
	}
	configs, err := h.client.ConfigList(ctx, swarm.ConfigListOptions{Filters: named})
	for _, secret := range secrets {
		names = append(names, secret.Spec.Name)
	}
	for _, config := range configs {
		names = append(names, config.Spec.Name)
	}
	return names, err
}
