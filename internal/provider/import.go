package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

func (r *workloadResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identitySchema("workload", true)
}

func (r *workloadResource) identity(id core.ID) tftypes.Value {
	return identityValue(r.abilities().CanonicalID(id), true)
}

func (r *workloadResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	reference, hidden := r.importTarget(req)
	lifecycle, err := r.lifecycle()
	var w core.Workload
	var outputs core.Outputs
	if err == nil {
		w, outputs, err = lifecycle.Import(ctx, reference)
	}
	var record core.Record
	if err == nil {
		w, record, err = r.abilities().Hide(w, hidden...)
	}
	var state tftypes.Value
	if err == nil {
		// Generated configuration has to pass validate.
		state = r.body().Encode(w, tftypes.Value{}, r.outputs(w, outputs))
		err = core.RefuseImport(r.body().Validate(state).Problems.Strings())
	}
	var warnings []string
	if err == nil {
		warnings, err = lifecycle.ImportWarnings(ctx, w.ID())
	}
	for _, warning := range warnings {
		resp.Diagnostics.AddWarning("Check "+r.subject(w.ID()), warning)
	}
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("import", r.abilities().ParseID(reference), err))
		return
	}
	resp.State.Raw, resp.Identity.Raw = state, r.identity(w.ID())
	writeRecord(ctx, resp.Private, record, &resp.Diagnostics)
}

// importTarget returns what to import, and the variables that the ID or the identity's name asks to hide.
func (r *workloadResource) importTarget(req resource.ImportStateRequest) (reference string, hidden []string) {
	if req.ID != "" {
		return core.CutHiddenEnv(req.ID)
	}
	reference = importReference(req, func(id core.ID) string {
		id.Name, hidden = core.CutHiddenEnv(id.Name)
		return r.formatID(id)
	})
	return reference, hidden
}
