package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

func (r *objectResource[M]) validate(config tftypes.Value) core.Problems {
	written, found := r.model().Decode(config)
	return append(found.Problems, r.kind().Validate(written, found.Unknown)...)
}

func (r *objectResource[M]) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	reportProblems(r.validate(req.Config.Raw), r.model().Path, &resp.Diagnostics)
}

// ModifyPlan never asks the backend: Terraform plans again during apply, and both answers must agree.
func (r *objectResource[M]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	written, found := r.model().Decode(req.Config.Raw)
	var prior *M
	if !req.State.Raw.IsNull() {
		prior = new(r.prior(ctx, req.State.Raw, req.Private, written, &resp.Diagnostics))
	}
	if resp.Diagnostics.HasError() {
		return
	}
	if withheld := r.kind().Withheld; withheld != nil && prior != nil && !found.HasWriteOnly {
		written = withheld(*prior, written)
	}
	plan, problems := r.kind().Plan(prior, written, found.Unknown)
	if prior != nil {
		problems = append(problems, clashes(plan.Changes, r.validate, req.Config.Raw, req.State.Raw)...)
	}
	reportProblems(problems, r.model().Path, &resp.Diagnostics)
	for _, change := range plan.Changes {
		if prior != nil && change.Effect == core.Replace {
			resp.RequiresReplace.Append(path.Root(string(change.Field.Block())))
		}
	}
	if warning := r.kind().RestartWarning; warning != "" && plan.Changes.Effect() == core.Restart {
		resp.Diagnostics.AddWarning("Changing "+r.subject(r.kind().ID(written))+" restarts what uses it", warning)
	}
	resp.Plan.Raw = r.model().PlanObject(req.Config.Raw, req.State.Raw, plan.Object, plan.Unknown)
}
