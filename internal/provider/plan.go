package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// ValidateConfig runs again during plan and apply, as unknown values become known.
func (r *workloadResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	for _, problem := range r.body().Validate(req.Config.Raw) {
		resp.Diagnostics.AddAttributeError(r.body().Path(problem), "Invalid "+string(problem.Field), problem.Message)
	}
}

// ModifyPlan never asks the backend: Terraform plans again during apply, and both answers must agree.
func (r *workloadResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	config := r.body().Decode(req.Config.Raw)
	outputs := body.UnknownOutputs()
	if !config.Unknown.Has(core.FieldName, core.FieldNamespace) {
		outputs.ID = tftypes.NewValue(tftypes.String, r.abilities().FormatID(config.Workload.ID()))
	}

	if !req.State.Raw.IsNull() {
		unsettled, diags := req.Private.GetKey(ctx, unsettledKey)
		resp.Diagnostics.Append(diags...)
		changes := r.changes(r.body().Decode(req.State.Raw).Workload, config, unsettled)
		prior := body.OutputsOf(req.State.Raw)
		if changes.Effect() < core.Restart {
			outputs.Revision = prior.Revision
		}
		if !changes.MoveEndpoints() {
			outputs.Endpoints = prior.Endpoints
		}
		for _, change := range changes {
			if change.Effect == core.Replace {
				resp.RequiresReplace.Append(path.Root(string(change.Field.Block())))
			}
		}
	}
	resp.Plan.Raw = r.body().Plan(req.Config.Raw, req.State.Raw, outputs)
}

// changes is what a plan announces, and so the most that its apply may do.
func (r *workloadResource) changes(prior core.Workload, config body.Decoded, unsettled []byte) core.Changes {
	changes := r.abilities().Diff(prior, config.Workload, config.Unknown)
	if unsettled != nil {
		changes = append(changes, core.Retry)
	}
	return changes
}
