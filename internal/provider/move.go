package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

var _ resource.ResourceWithMoveState = (*workloadResource)(nil)

// MoveState lists what a moved block may come from. A mover that does not know the source type leaves its response alone.
func (r *workloadResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{
		{StateMover: r.moveFromKind},
		r.legacyMover(r.fromLegacy),
	}
}

// moveFromKind only notes where the workload is, as the provider is not configured here. The update that follows moves it.
func (r *workloadResource) moveFromKind(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	// The CLIs do not agree on the source provider's address, so the type's name decides.
	source := r.family[req.SourceTypeName]
	if source == nil {
		return
	}
	// Until a takeover is applied, nothing says which of the workload's variables are secret.
	if readTakeover(ctx, req.SourcePrivate, &resp.Diagnostics) != nil || isLegacyState(req.SourceRawState.JSON) {
		resp.Diagnostics.AddError("Cannot move from "+source.typeName+" yet",
			"It is still being taken over from another provider. Apply the moved block that leads to "+source.typeName+" first, and add this one afterwards.")
		return
	}
	state, err := r.family.state(core.Copy{Kind: source.typeName, State: req.SourceRawState.JSON})
	var serving core.Copy
	var record core.Record
	if err == nil {
		serving, record = core.MoveTo(r.typeName, source.copyOf(state, readRecord(ctx, req.SourcePrivate, &resp.Diagnostics)), source.fingerprint(state))
		state, err = r.family.state(serving)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot move from "+source.typeName, prose(err))
		return
	}
	if record.Move.IsPending() {
		state = r.pendingState(r.family[serving.Kind], state)
	}
	resp.TargetState.Raw, resp.TargetIdentity.Raw = state, r.identity(idIn(state))
	writeRecord(ctx, resp.TargetPrivate, record, &resp.Diagnostics)
}

// fingerprint tells a workload from a namesake on another engine or cluster, and holds no secret.
func (r *workloadResource) fingerprint(state tftypes.Value) string {
	outputs := r.body().OutputsOf(state)
	return fmt.Sprintf("%s %s", stateJSON(outputs[body.Revision]), stateJSON(outputs[body.Endpoints]))
}

// pendingState shows the source in this resource's terms, so that a plan lists only what really
// changes. The endpoints are the source's, and the ID says where that is.
func (r *workloadResource) pendingState(source *workloadResource, state tftypes.Value) tftypes.Value {
	return r.translated(source, state, source.typeName+":"+source.formatID(idIn(state)))
}

// translated returns what the two kinds share of another kind's state.
func (r *workloadResource) translated(other *workloadResource, state tftypes.Value, id string) tftypes.Value {
	w := other.body().Decode(state).Workload
	w.Settings = nil
	outputs, held := r.body().KnownOutputs(id, core.Outputs{}), other.body().OutputsOf(state)
	outputs[body.Revision], outputs[body.Endpoints] = held[body.Revision], held[body.Endpoints]
	return r.body().Encode(w, state, outputs)
}

// moveInID recovers a pending move from the state alone, as Terraform drops the private state of a tainted resource that it replaces.
func (r *workloadResource) moveInID(state tftypes.Value) *core.Move {
	var id string
	_ = r.body().OutputsOf(state)[body.ID].As(&id) // The schema guarantees the type.
	kind, sourceID, _ := strings.Cut(id, ":")
	source := r.family[kind]
	if source == nil || id == r.formatID(idIn(state)) {
		return nil
	}
	state = source.translated(r, state, sourceID)
	return core.MoveFrom(source.copyOf(state, core.Record{}), source.fingerprint(state))
}
