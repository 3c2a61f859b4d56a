package provider

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// workloadResource is the one lifecycle behind every workload kind.
type workloadResource struct {
	kind
	body        func() *body.Body
	connections *atomic.Pointer[connections]
}

var (
	_ resource.ResourceWithValidateConfig = (*workloadResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*workloadResource)(nil)
	_ resource.ResourceWithImportState    = (*workloadResource)(nil)
	_ resource.ResourceWithIdentity       = (*workloadResource)(nil)
)

// unsettledKey is set in private state while the backend holds an update that
// was never seen to run. The definitions then agree, yet the plan must not be empty.
const unsettledKey = "unsettled"

func newResource(kind kind, connections *atomic.Pointer[connections]) *workloadResource {
	kind.abilities = sync.OnceValue(kind.abilities)
	return &workloadResource{kind, sync.OnceValue(func() *body.Body { return body.New(kind.abilities()) }), connections}
}

func (r *workloadResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
	// On Docker, "shop_web" can be respelt as "web" in "shop" without touching the object.
	resp.ResourceBehavior.MutableIdentity = r.abilities().NamespaceSeparator != ""
}

func (r *workloadResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.body().Schema()
	resp.Schema.MarkdownDescription = r.description
}

func (r *workloadResource) lifecycle() (core.Lifecycle, error) {
	connections := r.connections.Load()
	if connections == nil {
		return core.Lifecycle{}, errors.New("the provider is not configured")
	}
	backend, err := r.backend(connections)
	return core.Lifecycle{Abilities: r.abilities(), Backend: backend}, err
}

func (r *workloadResource) outputs(w core.Workload, outputs core.Outputs) body.Outputs {
	return body.KnownOutputs(r.abilities().FormatID(w.ID()), outputs)
}

// applied returns the plan with its unknown outputs filled in, as Terraform requires.
func (r *workloadResource) applied(plan tftypes.Value, w core.Workload, outcome core.Outcome) tftypes.Value {
	return r.body().Encode(w, plan, body.OutputsOf(plan).Or(r.outputs(w, outcome.Outputs)))
}

func (r *workloadResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	w := r.body().Decode(req.Plan.Raw).Workload
	lifecycle, err := r.lifecycle()
	var outcome core.Outcome
	if err == nil {
		outcome, err = lifecycle.Create(ctx, w)
	}
	// State that comes with an error is saved as tainted, so the next apply replaces the workload.
	if err == nil || outcome.Unsettled {
		resp.State.Raw = r.applied(req.Plan.Raw, w, outcome)
		resp.Identity.Raw = r.identity(w.ID())
	}
	if errors.Is(err, core.ErrExists) {
		resp.Diagnostics.Append(r.existsDiag(w.ID()))
	} else if err != nil {
		resp.Diagnostics.Append(r.failureDiag("create", w.ID(), err))
	}
}

// refreshed is the result of reading one resource's backend.
type refreshed struct {
	id      core.ID
	state   tftypes.Value
	changed bool
	err     error
}

func (r *workloadResource) refresh(ctx context.Context, state tftypes.Value) refreshed {
	written := r.body().Decode(state).Workload
	lifecycle, err := r.lifecycle()
	if err != nil {
		return refreshed{id: written.ID(), err: err}
	}
	current, live, err := lifecycle.Refresh(ctx, written)
	if err != nil {
		return refreshed{id: written.ID(), err: err}
	}
	outputs := r.outputs(current, live)
	if outputs.Equal(body.OutputsOf(state)) && reflect.DeepEqual(current, written) {
		return refreshed{id: written.ID(), state: state}
	}
	return refreshed{id: written.ID(), state: r.body().Encode(current, state, outputs), changed: true}
}

func (r *workloadResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	result, done := ctx.Value(refreshedKey{}).(refreshed)
	if !done {
		result = r.refresh(ctx, req.State.Raw)
	}
	// The framework demands an identity even of a resource that is gone.
	resp.Identity.Raw = r.identity(result.id)
	switch {
	case result.err == nil:
		resp.State.Raw = result.state
	case errors.Is(result.err, core.ErrNotFound):
		resp.State.RemoveResource(ctx)
	case errors.Is(result.err, errSettingsUnknown):
		resp.Diagnostics.Append(r.notRefreshedDiag(result.id, result.err))
	default:
		resp.Diagnostics.Append(r.failureDiag("read", result.id, result.err))
	}
}

func (r *workloadResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	prior, w := r.body().Decode(req.State.Raw).Workload, r.body().Decode(req.Plan.Raw).Workload
	unsettled, diags := req.Private.GetKey(ctx, unsettledKey)
	resp.Diagnostics.Append(diags...)

	lifecycle, err := r.lifecycle()
	var outcome core.Outcome
	if err == nil {
		outcome, err = lifecycle.Update(ctx, prior, w, r.changes(prior, body.Decoded{Workload: w}, unsettled))
	}
	if outcome.Unsettled {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, unsettledKey, []byte("true"))...)
	}
	if err != nil {
		// The response still holds the prior state, so the next plan shows the change again.
		resp.Identity.Raw = r.identity(prior.ID())
		resp.Diagnostics.Append(r.failureDiag("update", w.ID(), err))
		return
	}
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, unsettledKey, nil)...)
	resp.State.Raw = r.applied(req.Plan.Raw, w, outcome)
	resp.Identity.Raw = r.identity(w.ID())
}

func (r *workloadResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	w := r.body().Decode(req.State.Raw).Workload
	lifecycle, err := r.lifecycle()
	if err == nil {
		err = lifecycle.Delete(ctx, w)
	}
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("delete", w.ID(), err))
	}
}
