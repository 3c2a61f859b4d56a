package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hcltext"
	"terraform-provider-workload/internal/provider/body"
)

func (r *workloadResource) mover() core.Mover { return core.Mover{Kinds: r.family} }

// refresh never drops a resource that still answers for other copies.
func (r *workloadResource) refresh(ctx context.Context, state tftypes.Value, record core.Record) refreshed {
	if !record.Move.IsPending() {
		result := r.refreshOwn(ctx, state, record)
		if record.Move == nil || !errors.Is(result.err, core.ErrNotFound) {
			return result
		}
		record = core.MoveBack(r.copyOf(state, record), r.fingerprint(state))
	}
	move, source := *record.Move, *record.Move.Source
	result := refreshed{id: idIn(state)}
	if state, result.err = r.family.state(source); result.err != nil {
		return result
	}
	kind := r.family[source.Kind]
	// Refreshing a changed source would give it the live revision, and the next plan would take a namesake for it.
	if move.Seen, result.err = r.mover().Inspect(ctx, source); result.err == nil && !move.Seen.Gone && !move.Seen.Changed {
		current := kind.refreshOwn(ctx, state, source.Record)
		if state, source = current.state, kind.copyOf(current.state, current.record); !errors.Is(current.err, core.ErrNotFound) {
			result.err = current.err
		}
	}
	move.Source = &source
	result.state, result.record = r.pendingState(kind, state), core.Record{Move: &move}
	return result
}

// planArrival refuses a pending move, or says what it does. Nothing in it is a replacement, as the target is new anyway.
func (r *workloadResource) planArrival(move *core.Move, config body.Decoded, diags *diag.Diagnostics) {
	source, err := r.family.Written(*move.Source)
	if err != nil {
		diags.Append(r.failureDiag("move to", config.Workload.ID(), err))
		return
	}
	problems := move.Refusals(source, config.Workload, config.Unknown)
	for _, problem := range problems {
		diags.AddError("Cannot move the "+move.Source.Subject+" as it is", problem.Message)
	}
	if len(problems) == 0 {
		diags.AddWarning(fmt.Sprintf("The %s moves to a %s", move.Source.Subject, r.noun()), move.Announce(r.abilities(), source, config.Workload, config.Unknown))
	}
}

// planTidying makes the plan an update while a move has left something to remove.
func (r *workloadResource) planTidying(move *core.Move, outputs body.Outputs, diags *diag.Diagnostics) {
	if move != nil && len(move.Leftovers) > 0 {
		outputs[body.Endpoints] = r.body().UnknownOutputs()[body.Endpoints]
		diags.AddWarning("A move has left the "+move.LeftoverSubjects(), "Apply removes what is left of it.")
	}
}

// arrive is the update of a pending move.
func (r *workloadResource) arrive(ctx context.Context, move core.Move, w core.Workload, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	outcome, err := r.mover().Arrive(ctx, move, r.copyOf(req.Plan.Raw, core.Record{}), w)
	writeRecord(ctx, resp.Private, outcome.Record, &resp.Diagnostics)
	if !outcome.Record.Move.IsPending() {
		resp.State.Raw, resp.Identity.Raw = r.applied(req.Plan.Raw, w, outcome), r.identity(w.ID())
	}
	if errors.Is(err, core.ErrExists) {
		resp.Diagnostics.AddError(r.subject(w.ID())+" already exists", fmt.Sprintf(`This move did not start it, so it was left as it is, and so was the %s.

To go on, remove it or choose another name, and apply again. To manage it here instead, first cancel the move: reverse the moved block and apply. Then import it as a %s with the ID %s.`,
			move.Source.Subject, r.typeName, hcltext.Quote(r.formatID(w.ID()))))
	} else if err != nil {
		resp.Diagnostics.Append(r.failureDiag("finish the move to", w.ID(), err))
	}
}
