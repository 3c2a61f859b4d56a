package provider

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// workloadResource is the one lifecycle behind every workload kind.
type workloadResource struct {
	kind
	diagnostics
	body        func() *body.Body
	connections *atomic.Pointer[connections]
	// family holds the kinds that a workload can move from.
	family family
}

var (
	_ resource.ResourceWithValidateConfig = (*workloadResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*workloadResource)(nil)
	_ resource.ResourceWithImportState    = (*workloadResource)(nil)
	_ resource.ResourceWithIdentity       = (*workloadResource)(nil)
)

func newResource(kind kind, connections *atomic.Pointer[connections]) *workloadResource {
	kind.abilities = sync.OnceValue(kind.abilities)
	words := diagnostics{kind.typeName, func() string { return kind.abilities().Noun }, func(id core.ID) string { return kind.abilities().FormatID(id) }}
	return &workloadResource{kind, words, sync.OnceValue(func() *body.Body { return body.New(kind.abilities()) }), connections, nil}
}

func (r *workloadResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
	// A move may also rename. And on Docker, "shop_web" can be respelt as "web" in "shop" without touching the object.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *workloadResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.body().Schema()
	resp.Schema.MarkdownDescription = r.description
}

var errNotConfigured = errors.New("the provider is not configured")

func (r *workloadResource) lifecycle() (core.Lifecycle, error) {
	connections := r.connections.Load()
	if connections == nil {
		return core.Lifecycle{}, errNotConfigured
	}
	backend, err := r.backend(connections)
	return core.Lifecycle{Abilities: r.abilities(), Backend: backend, Ahead: &connections.workloadsAhead}, err
}

func (r *workloadResource) outputs(w core.Workload, outputs core.Outputs) body.Outputs {
	return r.body().KnownOutputs(r.abilities().FormatID(w.ID()), outputs)
}

// applied returns the plan with its unknown outputs filled in, as Terraform requires.
func (r *workloadResource) applied(plan tftypes.Value, w core.Workload, outcome core.Outcome) tftypes.Value {
	return r.body().Encode(w, plan, r.body().OutputsOf(plan).Or(r.outputs(w, outcome.Outputs)))
}

// configured reads the configuration, which unlike the plan holds the write-only values, and the files that it names.
func (r *workloadResource) configured(config tftypes.Value, diags *diag.Diagnostics) body.Decoded {
	decoded := r.body().Decode(config)
	var problems core.Problems
	decoded.Workload, problems = r.abilities().WithSources(decoded.Workload)
	r.report(problems, diags)
	return decoded
}

func (r *workloadResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	w := r.configured(req.Config.Raw, &resp.Diagnostics).Workload
	if resp.Diagnostics.HasError() {
		return
	}
	lifecycle, err := r.lifecycle()
	var outcome core.Outcome
	if err == nil {
		outcome, err = lifecycle.Create(ctx, w)
	}
	// State that comes with an error is saved as tainted, so the next apply replaces the workload.
	if err == nil || outcome.Record.Unsettled {
		resp.State.Raw = r.applied(req.Plan.Raw, w, outcome)
		resp.Identity.Raw = r.identity(w.ID())
		// Whoever untaints it has accepted it as it is.
		outcome.Record.Unsettled = false
		writeRecord(ctx, resp.Private, outcome.Record, &resp.Diagnostics)
	}
	if errors.Is(err, core.ErrExists) {
		resp.Diagnostics.Append(r.existsDiag(w.ID()))
	} else if err != nil {
		resp.Diagnostics.Append(r.failureDiag("create", w.ID(), err))
	}
}

// refreshed is the result of reading one resource's backend.
type refreshed struct {
	id     core.ID
	state  tftypes.Value
	record core.Record
	err    error
}

// refreshOwn reads the workload on this resource's own backend.
func (r *workloadResource) refreshOwn(ctx context.Context, state tftypes.Value, record core.Record) refreshed {
	written := r.body().Decode(state).Workload
	result := refreshed{id: written.ID(), state: state, record: record}
	lifecycle, err := r.lifecycle()
	if result.err = err; err != nil {
		return result
	}
	current, live, err := lifecycle.Refresh(ctx, written, record)
	if errors.Is(err, core.ErrForgotten) {
		return result
	} else if result.err = err; err != nil {
		return result
	}
	outputs := r.outputs(current, live.Outputs)
	if !outputs.Equal(r.body().OutputsOf(state)) || !reflect.DeepEqual(current, written) || !reflect.DeepEqual(live.Record, record) {
		result.state, result.record = r.body().Encode(current, state, outputs), live.Record
	}
	return result
}

func (r *workloadResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if pending := readTakeover(ctx, req.Private, &resp.Diagnostics); pending != nil {
		r.claim(ctx, *pending, req, resp)
		return
	}
	result := r.refresh(ctx, req.State.Raw, readRecord(ctx, req.Private, &resp.Diagnostics))
	// The framework demands an identity even of a resource that is gone.
	resp.Identity.Raw = r.identity(result.id)
	switch {
	case result.err == nil:
		resp.State.Raw = result.state
		writeRecord(ctx, resp.Private, result.record, &resp.Diagnostics)
	case errors.Is(result.err, core.ErrNotFound):
		resp.State.Raw = tftypes.NewValue(r.body().Type(), nil)
	default:
		resp.Diagnostics.Append(r.refreshDiag(result.id, result.err))
	}
}

func (r *workloadResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	prior, w := r.body().Decode(req.State.Raw).Workload, r.configured(r.body().Desired(req.Config.Raw, req.Plan.Raw), &resp.Diagnostics).Workload
	record := readRecord(ctx, req.Private, &resp.Diagnostics)
	// On any error the response still holds the prior state, so the next plan shows the change again.
	if resp.Identity.Raw = r.identity(prior.ID()); resp.Diagnostics.HasError() {
		return
	}
	if record.Move.IsPending() {
		r.arrive(ctx, *record.Move, w, req, resp)
		return
	}
	lifecycle, err := r.lifecycle()
	outcome := core.Outcome{Record: record}
	if err == nil && readTakeover(ctx, req.Private, &resp.Diagnostics) != nil {
		prior, outcome, err = lifecycle.TakeOver(ctx, prior, record, w)
	}
	if err == nil {
		outcome, err = lifecycle.Update(ctx, prior, outcome.Record, w)
	}
	if outcome.Record.Move = record.Move; err == nil {
		resp.State.Raw, resp.Identity.Raw = r.applied(req.Plan.Raw, w, outcome), r.identity(w.ID())
		writeTakeover(ctx, resp.Private, nil, &resp.Diagnostics)
		outcome.Record, err = r.mover().Tidy(ctx, outcome.Record)
	}
	writeRecord(ctx, resp.Private, outcome.Record, &resp.Diagnostics)
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("update", w.ID(), err))
	}
}

func (r *workloadResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	w := r.body().Decode(req.State.Raw).Workload
	record := readRecord(ctx, req.Private, &resp.Diagnostics)
	move := cmp.Or(record.Move, r.moveInID(req.State.Raw))
	if move != nil {
		if err := r.mover().Abandon(ctx, *move, r.copyOf(req.State.Raw, core.Record{})); err != nil {
			resp.Diagnostics.Append(r.failureDiag("delete", w.ID(), err))
		}
	}
	// While a move is pending, the name in the state is the source's.
	if w.KeepOnDestroy || move.IsPending() || resp.Diagnostics.HasError() {
		return
	}
	w.LastWrite = record.LastWrite
	lifecycle, err := r.lifecycle()
	if err == nil {
		err = lifecycle.Delete(ctx, w)
	}
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("delete", w.ID(), err))
	}
}
