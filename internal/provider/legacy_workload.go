package provider

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// legacyUpload is an upload block of a docker_container. Its bytes are read from the container.
type legacyUpload struct {
	File        string
	Permissions string
	Executable  bool
}

func (u legacyUpload) asFile() core.File {
	file := core.File{Path: core.Normalized(core.Path("/" + u.File))}
	if permissions, err := core.ParsePermissions(u.Permissions); err == nil {
		file.Permissions = core.Some(permissions)
	} else if u.Executable {
		file.Permissions = core.Some[core.Permissions](0o744)
	}
	return file
}

// isLegacyState is true of a state without a revision, not even a null one. In a chain of moved blocks, Terraform
// converts nothing for a resource that is not declared, and so passes an older provider's state on under our type.
func isLegacyState(state []byte) bool {
	var attributes map[string]json.RawMessage
	return json.Unmarshal(state, &attributes) == nil && attributes[body.Revision] == nil
}

// fromLegacy keeps the older provider's ID as the id. So the first plan always has an update, which ends the takeover.
func (r *workloadResource) fromLegacy(_ context.Context, old legacyState, resp *resource.MoveStateResponse) takeover {
	w := core.Workload{Name: old.Name}
	for _, upload := range old.Upload {
		w.Files = append(w.Files, upload.asFile())
	}
	resp.TargetState.Raw = r.body().Encode(w, tftypes.Value{}, r.body().KnownOutputs(old.ID, core.Outputs{}))
	resp.TargetIdentity.Raw = r.identity(w.ID())
	return takeover{Reference: old.ID}
}

// claim is Read during a takeover.
func (r *workloadResource) claim(ctx context.Context, pending takeover, req resource.ReadRequest, resp *resource.ReadResponse) {
	known := r.body().Decode(req.State.Raw).Workload
	resp.Identity.Raw = r.identity(known.ID())
	lifecycle, err := r.lifecycle()
	var claimed core.Claimed
	if err == nil && pending.Claimed {
		claimed, err = lifecycle.Claim(ctx, known, readRecord(ctx, req.Private, &resp.Diagnostics))
	} else if err == nil {
		claimed, err = lifecycle.ClaimByReference(ctx, pending.Reference, known)
	}
	var warnings []string
	if err == nil {
		warnings, err = lifecycle.ImportWarnings(ctx, claimed.Workload.ID())
	}
	if err != nil {
		r.reportClaim(ctx, known.ID(), err, resp)
		return
	}
	for _, setting := range claimed.Unsupported {
		warnings = append(warnings, "It cannot be updated, only replaced with -replace, because of this setting: "+setting+".")
	}
	for _, warning := range warnings {
		resp.Diagnostics.AddWarning("Check "+r.subject(claimed.Workload.ID()), warning)
	}
	resp.State.Raw = r.body().Encode(claimed.Workload, tftypes.Value{}, r.body().KnownOutputs(pending.Reference, claimed.Outputs))
	resp.Identity.Raw, pending.Claimed, pending.LogOptions = r.identity(claimed.Workload.ID()), true, claimed.LogOptions
	writeRecord(ctx, resp.Private, claimed.Record, &resp.Diagnostics)
	writeTakeover(ctx, resp.Private, &pending, &resp.Diagnostics)
}

// planTakeover is the one plan that asks the backend, as the claimed state leaves out whatever may be secret.
func (r *workloadResource) planTakeover(ctx context.Context, pending takeover, claimed core.Workload, record core.Record, config body.Decoded, diags *diag.Diagnostics) (core.Workload, core.Changes) {
	lifecycle, err := r.lifecycle()
	var prior core.Workload
	var live core.Outcome
	if !pending.Claimed {
		err = errUnclaimed
	} else if err == nil {
		prior, live, err = lifecycle.TakeOver(ctx, claimed, record, config.Workload)
	}
	if err != nil {
		diags.Append(r.failureDiag("take over", claimed.ID(), err))
		return claimed, nil
	}
	changes := r.abilities().Plan(prior, live.Record, config.Workload, config.Unknown)
	if changes.Effect() > core.StateOnly {
		var variables string
		if names := core.DifferingVariables(prior, config.Workload); len(names) > 0 && !config.Unknown.Has(core.FieldEnv, core.FieldSecretEnv) {
			variables = "\n\nThe variables are " + strings.Join(names, ", ") + "."
		}
		diags.Append(r.differencesDiag(claimed.ID(), changes, variables))
	}
	unwritten := slices.DeleteFunc(pending.LogOptions, func(name string) bool { _, set := config.Workload.Logging.Options[name]; return set })
	if len(unwritten) > 0 && !config.Unknown.Has(core.FieldLogging) {
		diags.AddWarning("Check "+r.subject(claimed.ID()), "Its new configuration lacks these log options, which the next restart drops unless the daemon supplies them: "+strings.Join(unwritten, ", ")+".")
	}
	// The claimed state has its endpoints under the ports' default names.
	if r.abilities().Diff(claimed, prior, nil).Has(core.FieldPort) {
		changes = append(changes, core.Change{Field: core.FieldPortName})
	}
	return prior, changes
}
