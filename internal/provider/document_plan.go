package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

func (r *documentResource) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	reportProblems(r.validate(req.Config.Raw).Problems, r.model().Path, &resp.Diagnostics)
}

func (r *documentResource) validate(config tftypes.Value) body.Findings {
	written, found := r.model().Decode(config)
	found.Problems = append(found.Problems, r.format().Validate(written, found.Unknown)...)
	return found
}

func (r *documentResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	written, found := r.model().Decode(req.Config.Raw)
	prior, _ := r.model().Decode(req.State.Raw)
	record := readRecordOf[core.DocumentRecord](ctx, req.Private, &resp.Diagnostics)
	if !found.HasWriteOnly && written.SecretVersion != "" && len(record.WriteOnly) > 0 {
		// Where ignore_changes covers write-only values, Terraform gives them to the apply alone.
		found.Unknown = append(found.Unknown, core.FieldSecretVariablesWO)
	}
	pending := readTakeover(ctx, req.Private, &resp.Diagnostics)
	if pending != nil {
		if prior, record = r.takeOver(ctx, *pending, prior, record, written, found.Unknown, &resp.Diagnostics); resp.Diagnostics.HasError() {
			return
		}
	}
	plan := r.plan(ctx, prior, record, written, found.Unknown, &resp.Diagnostics)
	if prior.ID != "" {
		validate := func(value tftypes.Value) core.Problems { return r.validate(value).Problems }
		reportProblems(clashes(plan.Changes, validate, req.Config.Raw, req.State.Raw), r.model().Path, &resp.Diagnostics)
	}
	if resp.Diagnostics.HasError() {
		return
	}

	// Terraform plans again during apply, without a refresh, and fails if an update has then become a replacement.
	// That happens when the source was unknown at first, so there it stays an update, and Update does the replacing.
	_, isFirstPlan := r.refreshed.LoadAndDelete(record.Salt)
	if plan.Changes.Effect() == core.Replace && isFirstPlan {
		resp.RequiresReplace.Append(path.Root("id"), path.Root("fields"))
		if plan.Changes.Has(core.FieldName) {
			plan.Fields = nil // The region alone may differ, and Terraform replaces nothing over values that stay the same.
		}
	}
	if r.announce(plan, r.idOf(prior), &resp.Diagnostics); pending != nil && plan.Changes.Effect() == core.Live {
		resp.Diagnostics.Append(r.differencesDiag(r.idOf(prior), plan.Changes, ""))
	}

	known := core.Document{FilesDigest: plan.FilesDigest}
	if plan.ID.Name != "" {
		known.ID, known.Name, known.Fields = r.formatID(plan.ID), plan.ID.Name, plan.Fields
	}
	if plan.Changes.Effect() < core.Restart {
		known.Revision = prior.Revision
	}
	var outputs map[string]tftypes.Value
	_ = r.model().Encode(known, tftypes.Value{}).As(&outputs) // It is an object.
	resp.Plan.Raw = r.model().Plan(r.respelt(req.Config.Raw, prior.Source, written.Source), req.State.Raw, func(field core.Field, _ int) tftypes.Value {
		if output := outputs[string(field)]; output.IsNull() {
			return tftypes.NewValue(output.Type(), tftypes.UnknownValue)
		}
		return outputs[string(field)]
	})
}

// respelt returns the configuration with the prior source, if both are the same JSON. Generated configuration always respells that.
func (r *documentResource) respelt(config tftypes.Value, prior, written string) tftypes.Value {
	decode := func(text string) (value any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if !json.Valid([]byte(text)) || decoder.Decode(&value) != nil {
			return text
		}
		return value
	}
	if prior == written || !reflect.DeepEqual(decode(prior), decode(written)) {
		return config
	}
	var attributes map[string]tftypes.Value
	_ = config.As(&attributes) // It is an object.
	attributes = maps.Clone(attributes)
	attributes[r.format().Attribute] = tftypes.NewValue(tftypes.String, prior)
	return tftypes.NewValue(r.model().Type(), attributes)
}

// plan leaves everything unknown when the server cannot be asked yet, as it may be made in this very run.
func (r *documentResource) plan(ctx context.Context, prior core.Document, record core.DocumentRecord, written core.Document, unknown core.Unknowns, diags *diag.Diagnostics) core.DocumentPlan {
	plan, decided := r.format().PlanOffline(prior, record, written, unknown)
	if decided {
		return plan
	}
	lifecycle, err := r.lifecycle()
	if err == nil {
		plan, err = lifecycle.Plan(ctx, prior, record, written, unknown)
	}
	source := r.format().Attribute
	switch unavailable := errors.Is(err, core.ErrUnreachable) || errors.Is(err, core.ErrDenied); {
	case err == nil:
		return plan
	case errors.Is(err, errSettingsUnknown):
	case unavailable && prior.ID == "":
		diags.AddAttributeWarning(path.Root(source), "The "+source+" is not checked until apply", prose(err))
	case unavailable:
		diags.Append(r.failureDiag("plan", r.idOf(prior), err))
	default:
		diags.AddAttributeError(path.Root(source), "Invalid "+source, err.Error())
	}
	return core.DocumentPlan{Changes: core.Changes{core.Retry}}
}

// announce says what the attributes of a plan cannot.
func (r *documentResource) announce(plan core.DocumentPlan, before core.ID, diags *diag.Diagnostics) {
	source := path.Root(r.format().Attribute)
	for _, warning := range plan.Warnings {
		diags.AddAttributeWarning(source, "Check "+r.subject(plan.ID), warning)
	}
	switch effect := plan.Changes.Effect(); {
	case plan.ID.Name == "":
	case effect == core.Replace && plan.Changes.Has(core.FieldName):
		diags.AddAttributeWarning(source, r.subject(before)+" gets a new identity", fmt.Sprintf("It is destroyed, and %s is created.", r.subject(plan.ID)))
	case effect == core.Replace:
		diags.AddAttributeWarning(source, r.subject(before)+" will be purged and created again", "These fields cannot be updated:\n"+plan.Changes.List(effect))
	case effect == core.Restart:
		diags.AddAttributeWarning(source, r.subject(before)+" will get new "+r.format().Instances, "That is because of:\n"+plan.Changes.List(effect))
	}
}
