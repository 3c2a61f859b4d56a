package nomad

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// Namespace is a workload_nomad_namespace.
type Namespace struct {
	Name          string            `field:"name,required" doc:"The namespace's name."`
	Description   string            `field:"description" doc:"What it is for."`
	Meta          map[string]string `field:"meta" doc:"Any keys and values."`
	Capabilities  Capabilities      `field:"capabilities" doc:"What its jobs may use."`
	KeepOnDestroy bool              `field:"keep_on_destroy" doc:"Whether destroy only forgets the namespace. It counts once it has been applied."`
	ID            string            `field:"id,computed" doc:"The import ID, which is the name."`
}

// Capabilities limit the jobs in a namespace.
type Capabilities struct {
	EnabledTaskDrivers   []string `field:"enabled_task_drivers,unordered" doc:"The only task drivers that are allowed."`
	DisabledTaskDrivers  []string `field:"disabled_task_drivers,unordered" doc:"Task drivers that are refused."`
	EnabledNetworkModes  []string `field:"enabled_network_modes,unordered" doc:"The only network modes that are allowed."`
	DisabledNetworkModes []string `field:"disabled_network_modes,unordered" doc:"Network modes that are refused."`
}

// NamespaceKind describes namespaces.
func NamespaceKind() *core.ObjectKind[Namespace] {
	return &core.ObjectKind[Namespace]{
		Noun: "Nomad namespace", Names: Abilities().Namespaces,
		Effects: liveEffects("description", "meta", "capabilities"),
		Check:   func(n Namespace, _ core.Unknowns) core.Problems { return checkDescription(n.Description) },
	}
}

// NamespaceBackend implements core.ObjectBackend.
type NamespaceBackend struct{ Jobs *Jobs }

func (b NamespaceBackend) named(name string) registered {
	return registered{b.Jobs, "/v1/namespace/", name}
}

func (n Namespace) members() core.Tree {
	return core.Tree{"Description": n.Description, "Meta": n.Meta, "Capabilities": n.Capabilities}
}

// Read implements core.ObjectBackend.
func (b NamespaceBackend) Read(ctx context.Context, id core.ID) (core.ObservedObject[Namespace], error) {
	var held api.Namespace
	err := b.named(id.Name).read(ctx, &held)
	return core.ObservedObject[Namespace]{Object: Namespace{
		Name: held.Name, Description: held.Description, Meta: held.Meta, Capabilities: Capabilities(core.ValueOf(held.Capabilities)),
	}}, err
}

// Create implements core.ObjectBackend.
func (b NamespaceBackend) Create(ctx context.Context, want Namespace) error {
	return b.named(want.Name).create(ctx, want.members())
}

// Update implements core.ObjectBackend.
func (b NamespaceBackend) Update(ctx context.Context, _, want Namespace, _ core.Changes) error {
	return b.named(want.Name).update(ctx, want.members())
}

// Delete implements core.ObjectBackend. Nomad's refusal does not say what is still in the namespace.
func (b NamespaceBackend) Delete(ctx context.Context, last Namespace) error {
	err := b.named(last.Name).remove(ctx)
	if err == nil || errors.Is(err, core.ErrNotFound) {
		return err
	}
	// The list is a courtesy: credentials that cannot make it still get the refusal.
	jobs, _, _ := b.Jobs.client.Jobs().List(query(ctx, last.Name))
	variables, _, _ := b.Jobs.client.Variables().List(query(ctx, last.Name))
	var blockers strings.Builder
	for _, job := range jobs {
		if job.Status != statusDead {
			fmt.Fprintf(&blockers, "\n  - the job %q", job.ID)
		}
	}
	for _, variable := range variables {
		fmt.Fprintf(&blockers, "\n  - the variable %q", variable.Path)
	}
	if blockers.Len() == 0 {
		return err
	}
	return fmt.Errorf("%w\n\nIt still holds:%s\n\nRemove them first. A resource is destroyed before the namespace if it refers to the namespace's name", err, &blockers)
}
