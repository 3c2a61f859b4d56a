package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// ValidateConfig runs again during plan and apply, as unknown values become known.
func (r *workloadResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	r.report(r.validate(req.Config.Raw), &resp.Diagnostics)
}

func (r *workloadResource) validate(config tftypes.Value) core.Problems {
	return r.body().Validate(config).Problems
}

// ModifyPlan never asks the backend: Terraform plans again during apply, and both answers must agree.
func (r *workloadResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	resp.Plan.Raw, resp.RequiresReplace = r.plan(ctx, req.Config.Raw, req.State.Raw, req.Private, &resp.Diagnostics)
}

func (r *workloadResource) plan(ctx context.Context, configured, state tftypes.Value, private privateState, diags *diag.Diagnostics) (planned tftypes.Value, replace path.Paths) {
	config := r.configured(configured, diags)
	outputs := r.body().UnknownOutputs()
	switch record := readRecord(ctx, private, diags); {
	case state.IsNull():
	case record.Move.IsPending():
		r.planArrival(record.Move, config, diags)
	default:
		prior := r.body().Decode(state).Workload
		changes := r.abilities().Plan(prior, record, config.Workload, config.Unknown)
		if pending := readTakeover(ctx, private, diags); pending != nil {
			prior, changes = r.planTakeover(ctx, *pending, prior, record, config, diags)
		}
		r.report(r.abilities().Refusals(prior, config.Workload, config.Unknown, changes), diags)
		r.report(clashes(changes, r.validate, configured, state), diags)
		before := r.body().OutputsOf(state)
		// Instances that were not all up at the refresh may be once a write has been waited for.
		catchesUp := changes.Effect() > core.StateOnly && (!prior.Wait.Or(true) || before.LackEndpoints())
		if !changes.MoveEndpoints() && !catchesUp {
			outputs = before
		} else if changes.Effect() < core.Restart {
			outputs[body.Revision], outputs[body.ServicePorts] = before[body.Revision], before[body.ServicePorts]
		}
		r.planTidying(record.Move, outputs, diags)
		if record.Debris {
			outputs[body.Endpoints] = r.body().UnknownOutputs()[body.Endpoints]
			diags.AddWarning("An apply that was cut short has left things beside the "+r.subject(prior.ID()), "Apply removes them.")
		}
		for _, change := range changes {
			if change.Effect == core.Replace {
				replace.Append(path.Root(string(change.Field.Block())))
			}
		}
	}
	if !config.Unknown.Has(core.FieldName, core.FieldNamespace) {
		outputs[body.ID] = tftypes.NewValue(tftypes.String, r.abilities().FormatID(config.Workload.ID()))
	}
	return r.body().Plan(configured, state, config.Workload, outputs), replace
}
