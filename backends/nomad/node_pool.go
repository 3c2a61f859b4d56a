package nomad

import (
	"context"
	"regexp"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// NodePool is a workload_nomad_node_pool.
type NodePool struct {
	Name            string            `field:"name,required" doc:"The pool's name, which clients and jobs give as their node_pool."`
	Description     string            `field:"description" doc:"What it is for."`
	Meta            map[string]string `field:"meta" doc:"Any keys and values."`
	NodeIdentityTTL time.Duration     `field:"node_identity_ttl,positive" doc:"How long the identities of its nodes are valid. Needs Nomad 1.11."`
	KeepOnDestroy   bool              `field:"keep_on_destroy" doc:"Whether destroy only forgets the pool. It counts once it has been applied."`
	ID              string            `field:"id,computed" doc:"The import ID, which is the name."`
}

// NodePoolKind describes node pools.
func NodePoolKind() *core.ObjectKind[NodePool] {
	return &core.ObjectKind[NodePool]{
		Noun:     "Nomad node pool",
		Names:    core.NameRule{Pattern: regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`), Description: `up to 128 letters, digits, "_" and "-"`},
		Effects:  liveEffects("description", "meta", "node_identity_ttl"),
		Defaults: NodePool{NodeIdentityTTL: 24 * time.Hour},
		Check: func(pool NodePool, _ core.Unknowns) core.Problems {
			problems := checkDescription(pool.Description)
			if pool.Name == api.NodePoolAll || pool.Name == api.NodePoolDefault {
				problems.Add(core.FieldName, "The pool %q is built into Nomad and cannot be changed. Jobs can use it without this resource.", pool.Name)
			}
			return problems
		},
	}
}

// NodePoolBackend implements core.ObjectBackend.
type NodePoolBackend struct{ Jobs *Jobs }

func (b NodePoolBackend) named(name string) registered {
	return registered{b.Jobs, "/v1/node/pool/", name}
}

func (p NodePool) members() core.Tree {
	return core.Tree{"Description": p.Description, "Meta": p.Meta, "NodeIdentityTTL": p.NodeIdentityTTL.String()}
}

// Read implements core.ObjectBackend.
func (b NodePoolBackend) Read(ctx context.Context, id core.ID) (core.ObservedObject[NodePool], error) {
	var held api.NodePool
	err := b.named(id.Name).read(ctx, &held)
	return core.ObservedObject[NodePool]{Object: NodePool{Name: held.Name, Description: held.Description, Meta: held.Meta, NodeIdentityTTL: held.NodeIdentityTTL}}, err
}

// Create implements core.ObjectBackend.
func (b NodePoolBackend) Create(ctx context.Context, want NodePool) error {
	return b.named(want.Name).create(ctx, want.members())
}

// Update implements core.ObjectBackend.
func (b NodePoolBackend) Update(ctx context.Context, _, want NodePool, _ core.Changes) error {
	return b.named(want.Name).update(ctx, want.members())
}

// Delete implements core.ObjectBackend.
func (b NodePoolBackend) Delete(ctx context.Context, last NodePool) error {
	return b.named(last.Name).remove(ctx)
}
