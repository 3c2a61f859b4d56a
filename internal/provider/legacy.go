package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-workload/core"
)

// successors gives the resource that takes over from each of kreuzwerker/docker and hashicorp/nomad.
// The type's name alone decides, as forks have other addresses and some releases of OpenTofu send none.
var successors = map[string]string{
	"docker_container": typeName + "_docker_container",
	"docker_service":   typeName + "_docker_service",
	"docker_network":   typeName + "_docker_network",
	"docker_volume":    typeName + "_docker_volume",
	"docker_secret":    typeName + "_docker_secret",
	"docker_config":    typeName + "_docker_config",
	"nomad_job":        typeName + "_nomad_jobspec",
	"nomad_namespace":  typeName + "_nomad_namespace",
	"nomad_variable":   typeName + "_nomad_variable",
}

// legacyState is the little that is taken from an older provider's state. Every version of its schemas spells these alike.
type legacyState struct {
	ID        string
	Name      string
	Namespace string

	// docker_container
	Upload []legacyUpload
	// docker_secret and docker_config
	Data    string
	DataRaw string `json:"data_raw"`
	// nomad_job
	Region              string
	DeregisterOnDestroy *bool `json:"deregister_on_destroy"`
	PurgeOnDestroy      bool  `json:"purge_on_destroy"`
	// nomad_variable
	Path  string
	Items map[string]string
}

// takeoverKey holds a takeover in private state, from the move until the first update.
const takeoverKey = "takeover"

// takeover marks state that came from an older provider, and does not yet describe the object in full.
type takeover struct {
	// Reference finds the object itself, and no namesake.
	Reference string `json:"reference,omitempty"`
	// Claimed is set once a refresh has found it.
	Claimed bool `json:"claimed,omitempty"`
	// LogOptions names a workload's, whose values may be secret.
	LogOptions []string `json:"log_options,omitempty"`
	// Content is that of a secret or config, in base64.
	Content string `json:"content,omitempty"`
}

// readTakeover returns nil unless one is under way.
func readTakeover(ctx context.Context, private privateState, diags *diag.Diagnostics) *takeover {
	return readPrivate[*takeover](ctx, private, takeoverKey, diags)
}

// writeTakeover ends the takeover if pending is nil.
func writeTakeover(ctx context.Context, private privateState, pending *takeover, diags *diag.Diagnostics) {
	writePrivate(ctx, private, takeoverKey, pending, diags)
}

// legacyMover gives convert the state of this resource's predecessor. The provider is not configured then, so convert reads nothing live.
func (d diagnostics) legacyMover(convert func(context.Context, legacyState, *resource.MoveStateResponse) takeover) resource.StateMover {
	return resource.StateMover{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		successor, known := successors[req.SourceTypeName]
		if !known {
			return
		}
		summary := "Cannot move " + req.SourceTypeName + " to " + d.resourceType
		if successor != d.resourceType {
			resp.Diagnostics.AddError(summary, fmt.Sprintf("Only %s can take over from a %s. Move it there.", successor, req.SourceTypeName))
			return
		}
		var old legacyState
		// The decoder's own error could quote a value.
		if req.SourceRawState == nil || json.Unmarshal(req.SourceRawState.JSON, &old) != nil || old.ID == "" || old.Name+old.Path == "" {
			resp.Diagnostics.AddError(summary, "Its state is in a form that cannot be read, or names nothing. "+
				"Apply once with the older provider, or use a removed block and an import block in place of the moved block.")
			return
		}
		writeTakeover(ctx, resp.TargetPrivate, new(convert(ctx, old, resp)), &resp.Diagnostics)
	}}
}

// reportClaim ends the refresh of a takeover that failed with err.
func (d diagnostics) reportClaim(ctx context.Context, id core.ID, err error, resp *resource.ReadResponse) {
	switch {
	case errors.Is(err, core.ErrNotFound):
		resp.State.RemoveResource(ctx)
		resp.Diagnostics.AddWarning(d.subject(id)+" was not found", "The moved block names it, and the plan takes it to be gone. "+
			`If it is not, give provider "workload" the address that the older provider had, and plan again.`)
	case errors.Is(err, errSettingsUnknown):
		resp.Diagnostics.Append(d.notRefreshedDiag(id, err))
	default:
		resp.Diagnostics.Append(d.failureDiag("take over", id, err))
	}
}

var errUnclaimed = errors.New("it has not been read since it came from the older provider, so a plan could only guess what would restart or be replaced. " +
	"Plan once without -refresh=false, and with the provider's address known")

// differencesDiag says what the plan of a takeover cannot show, as the state before it is not whole.
func (d diagnostics) differencesDiag(id core.ID, changes core.Changes, more string) diag.Diagnostic {
	consequence := map[core.Effect]string{core.Live: "Apply changes it without a restart", core.Restart: "Apply restarts it", core.Replace: "Apply replaces it"}[changes.Effect()]
	return diag.NewWarningDiagnostic(d.subject(id)+" differs from its new configuration",
		fmt.Sprintf("%s. These differ, or are not yet known:\n%s%s", consequence, changes.List(core.Live), more))
}
