package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

var _ resource.ResourceWithMoveState = (*documentResource)(nil)

// MoveState leaves the old jobspec and its variables behind, as either may hold secrets.
func (r *documentResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{r.legacyMover(func(ctx context.Context, old legacyState, resp *resource.MoveStateResponse) takeover {
		id := r.format().Naming.CanonicalID(core.ID{Name: old.ID, Namespace: old.Namespace})
		known := core.Document{
			ID: r.formatID(id), Name: id.Name,
			KeepOnDestroy: old.DeregisterOnDestroy != nil && !*old.DeregisterOnDestroy, PurgeOnDestroy: old.PurgeOnDestroy,
		}
		resp.TargetState.Raw, resp.TargetIdentity.Raw = r.model().Encode(known, tftypes.Value{}), identityValue(id, true)
		writeRecord(ctx, resp.TargetPrivate, core.DocumentRecord{Region: old.Region}, &resp.Diagnostics)
		return takeover{}
	})}
}

// claim is Read during a takeover.
func (r *documentResource) claim(ctx context.Context, known core.Document, record core.DocumentRecord, resp *resource.ReadResponse) {
	lifecycle, err := r.lifecycle()
	var claimed core.DocumentOutcome
	if err == nil {
		claimed, err = lifecycle.Claim(ctx, known, record)
	}
	if err != nil {
		r.reportClaim(ctx, r.idOf(known), err, resp)
		return
	}
	writeRecord(ctx, resp.Private, claimed.Record, &resp.Diagnostics)
	writeTakeover(ctx, resp.Private, &takeover{Claimed: true}, &resp.Diagnostics)
	r.refreshed.Store(claimed.Record.Salt, nil)
}

// takeOver fills in the claimed state, which has no fields, from the live workload.
func (r *documentResource) takeOver(ctx context.Context, pending takeover, claimed core.Document, record core.DocumentRecord, written core.Document, unknown core.Unknowns, diags *diag.Diagnostics) (core.Document, core.DocumentRecord) {
	lifecycle, err := r.lifecycle()
	prior := claimed
	switch source := r.format().Attribute; {
	case !pending.Claimed:
		err = errUnclaimed
	case written.Source == "" && !unknown.Has(core.Field(source)):
		err = fmt.Errorf("the old %s is left behind, so ignore_changes has none to keep. Apply the move without ignore_changes", source)
	case err == nil:
		prior, record, err = lifecycle.TakeOver(ctx, claimed, record, written, unknown)
	}
	if err != nil {
		diags.Append(r.failureDiag("take over", r.idOf(claimed), err))
	}
	return prior, record
}
