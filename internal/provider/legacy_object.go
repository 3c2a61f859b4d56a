package provider

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/nomad"
)

// succession is how a supporting resource takes over from its predecessor.
type succession[M any] struct {
	// moved returns what the old state says of the object.
	moved func(legacyState) (M, takeover)
	// claimed returns the state for an object that was read as for an import. It may be nil.
	claimed func(found, moved M) M
	// inTermsOf respells prior where only the configuration can tell how. It may be nil.
	inTermsOf func(prior, written M, pending takeover) M
}

// succeeding returns the resource, which then takes a moved block.
func (r *objectResource[M]) succeeding(s succession[M]) *objectResource[M] {
	r.succession = s
	return r
}

var _ resource.ResourceWithMoveState = (*objectResource[struct{}])(nil)

func (r *objectResource[M]) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{r.legacyMover(func(_ context.Context, old legacyState, resp *resource.MoveStateResponse) takeover {
		object, pending := r.succession.moved(old)
		pending.Reference = cmp.Or(pending.Reference, r.formatID(r.kind().ID(object)))
		resp.TargetState.Raw, resp.TargetIdentity.Raw = r.model().Encode(object, tftypes.Value{}), r.identity(object)
		return pending
	})}
}

// claim is the first Read of a takeover.
func (r *objectResource[M]) claim(ctx context.Context, pending *takeover, moved M, resp *resource.ReadResponse) {
	lifecycle, err := r.lifecycle()
	var object M
	if err == nil {
		object, err = lifecycle.Import(ctx, pending.Reference)
	}
	if err == nil && r.succession.claimed != nil {
		object, err = lifecycle.Refresh(ctx, r.succession.claimed(object, moved))
	}
	if err != nil {
		r.reportClaim(ctx, r.kind().ID(moved), err, resp)
		return
	}
	if pending.Claimed = true; r.succession.inTermsOf == nil {
		pending = nil
	}
	resp.State.Raw = r.model().Encode(object, tftypes.Value{})
	writeTakeover(ctx, resp.Private, pending, &resp.Diagnostics)
}

// prior reads the state that a plan or an update starts from.
func (r *objectResource[M]) prior(ctx context.Context, state tftypes.Value, private privateState, written M, diags *diag.Diagnostics) M {
	prior, _ := r.model().Decode(state)
	switch pending := readTakeover(ctx, private, diags); {
	case pending == nil:
	case pending.Claimed:
		return r.succession.inTermsOf(prior, written, *pending)
	default:
		diags.Append(r.failureDiag("take over", r.kind().ID(prior), errUnclaimed))
	}
	return prior
}

func volumeSuccession() succession[docker.Volume] {
	return succession[docker.Volume]{moved: func(old legacyState) (docker.Volume, takeover) { return docker.Volume{Name: old.Name}, takeover{} }}
}

func namespaceSuccession() succession[nomad.Namespace] {
	return succession[nomad.Namespace]{moved: func(old legacyState) (nomad.Namespace, takeover) { return nomad.Namespace{Name: old.Name}, takeover{} }}
}

func networkSuccession() succession[docker.Network] {
	return succession[docker.Network]{
		moved: func(old legacyState) (docker.Network, takeover) {
			return docker.Network{Name: old.Name}, takeover{Reference: old.ID}
		},
		// Neither the engine nor the old state says who chose a subnet or a gateway, so what is not written was left to the engine.
		inTermsOf: func(prior, written docker.Network, _ takeover) docker.Network {
			var pools []docker.AddressPool
			for _, pool := range prior.Pools {
				if at := slices.IndexFunc(written.Pools, func(p docker.AddressPool) bool { return p.Subnet == pool.Subnet }); at >= 0 {
					if written.Pools[at].Gateway == "" {
						pool.Gateway = ""
					}
					pools = append(pools, pool)
				}
			}
			prior.Pools = pools
			return prior
		},
	}
}

// sealedSuccession keeps the content in private state, as a config's would show in the plan even if it is to be write-only.
func sealedSuccession[M docker.Sealed]() succession[M] {
	return succession[M]{
		moved: func(old legacyState) (M, takeover) {
			content := cmp.Or(base64.StdEncoding.EncodeToString([]byte(old.DataRaw)), old.Data)
			return M(docker.SwarmSecret{Name: old.Name}), takeover{Reference: old.ID, Content: content}
		},
		claimed: func(found, _ M) M {
			object := docker.SwarmSecret(found)
			object.Data, object.Base64 = "", ""
			return M(object)
		},
		inTermsOf: func(before, after M, pending takeover) M {
			prior, written := docker.SwarmSecret(before), docker.SwarmSecret(after)
			if prior.EngineID != pending.Reference || prior.Base64.ParseText(pending.Content) != nil {
				return before
			}
			if string(prior.Base64) == base64.StdEncoding.EncodeToString([]byte(written.DataWO)) {
				prior.Base64, prior.Version = "", written.Version
			}
			return M(prior)
		},
	}
}

func variableSuccession() succession[nomad.Variable] {
	return succession[nomad.Variable]{
		moved: func(old legacyState) (nomad.Variable, takeover) {
			variable := nomad.Variable{Name: old.Path, Namespace: old.Namespace, SecretItems: old.Items}
			return variable, takeover{}
		},
		claimed: func(found, moved nomad.Variable) nomad.Variable {
			found.SecretItems = moved.SecretItems
			return found
		},
		// All items come as secrets. One that is the same under items needs no write.
		inTermsOf: func(prior, written nomad.Variable, _ takeover) nomad.Variable {
			prior.Items, prior.SecretItems = map[string]string{}, maps.Clone(prior.SecretItems)
			for key := range written.Items {
				if value, held := prior.SecretItems[key]; held {
					prior.Items[key] = value
					delete(prior.SecretItems, key)
				}
			}
			return prior
		},
	}
}
