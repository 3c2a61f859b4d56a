package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

var identityType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String, "namespace": tftypes.String}}

func (r *workloadResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"name":      identityschema.StringAttribute{RequiredForImport: true, Description: "The workload's name."},
		"namespace": identityschema.StringAttribute{OptionalForImport: true, Description: "The workload's namespace."},
	}}
}

func (r *workloadResource) identity(id core.ID) tftypes.Value {
	id = r.abilities().CanonicalID(id)
	namespace := tftypes.NewValue(tftypes.String, nil)
	if id.Namespace != "" {
		namespace = tftypes.NewValue(tftypes.String, id.Namespace)
	}
	return tftypes.NewValue(identityType, map[string]tftypes.Value{"name": tftypes.NewValue(tftypes.String, id.Name), "namespace": namespace})
}

func (r *workloadResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	reference := req.ID
	if reference == "" && req.Identity != nil {
		var name, namespace types.String
		resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("name"), &name)...)
		resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("namespace"), &namespace)...)
		reference = r.abilities().FormatID(core.ID{Name: name.ValueString(), Namespace: namespace.ValueString()})
	}

	lifecycle, err := r.lifecycle()
	var w core.Workload
	var outputs core.Outputs
	if err == nil {
		w, outputs, err = lifecycle.Import(ctx, reference)
	}
	var state tftypes.Value
	if err == nil {
		// Generated configuration has to pass validate.
		state = r.body().Encode(w, tftypes.Value{}, r.outputs(w, outputs))
		err = core.RefuseImport(r.body().Validate(state).Problems.Strings())
	}
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("import", r.abilities().ParseID(reference), err))
		return
	}
	resp.State.Raw, resp.Identity.Raw = state, r.identity(w.ID())
}
