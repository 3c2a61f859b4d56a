package provider

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// objectResource is the one lifecycle behind every supporting resource.
type objectResource[M any] struct {
	diagnostics
	description string
	kind        func() *core.ObjectKind[M]
	model       func() body.Model[M]
	backend     func(*connections) (core.ObjectBackend[M], error)
	connections *atomic.Pointer[connections]
	// succession is unset where no older provider has such a resource.
	succession succession[M]
}

var _ interface {
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithIdentity
} = (*objectResource[struct{}])(nil)

// newObject returns the resource workload_SUFFIX. Nothing is worked out before it is first used.
func newObject[M any](p *workloadProvider, suffix, description string, kind func() *core.ObjectKind[M], backend func(*connections) (core.ObjectBackend[M], error)) *objectResource[M] {
	kind = sync.OnceValue(kind)
	return &objectResource[M]{
		diagnostics: diagnostics{typeName + "_" + suffix, func() string { return kind().Noun }, func(id core.ID) string { return kind().FormatID(id) }},
		description: description, kind: kind, backend: backend, connections: &p.connections,
		model: sync.OnceValue(func() body.Model[M] { return body.NewObjectModel(kind()) }),
	}
}

func (r *objectResource[M]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.resourceType
	resp.ResourceBehavior.MutableIdentity = r.kind().Effect(core.FieldName) != core.Replace
}

func (r *objectResource[M]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.model().Schema()
	resp.Schema.MarkdownDescription = r.description
}

func (r *objectResource[M]) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identitySchema(r.kind().Noun, r.kind().Namespaced())
}

func (r *objectResource[M]) identity(object M) tftypes.Value {
	return identityValue(r.kind().ID(object), r.kind().Namespaced())
}

func (r *objectResource[M]) lifecycle() (core.ObjectLifecycle[M], error) {
	connections := r.connections.Load()
	if connections == nil {
		return core.ObjectLifecycle[M]{}, errNotConfigured
	}
	backend, err := r.backend(connections)
	return core.ObjectLifecycle[M]{Kind: r.kind(), Backend: backend}, err
}

// configured reads what is to be applied, with the planned members that the plan promised.
func (r *objectResource[M]) configured(config, plan tftypes.Value) M {
	written, _ := r.model().Decode(r.model().Desired(config, plan))
	planned, _ := r.model().Decode(plan)
	return r.kind().WithPlanned(written, planned)
}

func (r *objectResource[M]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	object := r.configured(req.Config.Raw, req.Plan.Raw)
	lifecycle, err := r.lifecycle()
	if err == nil {
		object, err = lifecycle.Create(ctx, object)
	}
	if err == nil || errors.Is(err, core.ErrUnread) {
		resp.State.Raw, resp.Identity.Raw = r.model().Applied(req.Plan.Raw, object), r.identity(object)
		r.connections.Load().created.Store(r.key(object), nil)
	}
	if errors.Is(err, core.ErrExists) {
		resp.Diagnostics.Append(r.existsDiag(r.kind().ID(object)))
	} else {
		r.reportFailure("create", object, err, &resp.Diagnostics)
	}
}

func (r *objectResource[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	object, _ := r.model().Decode(req.State.Raw)
	// The framework demands an identity even of a resource that is gone.
	resp.Identity.Raw = r.identity(object)
	if pending := readTakeover(ctx, req.Private, &resp.Diagnostics); pending != nil && !pending.Claimed {
		r.claim(ctx, pending, object, resp)
		return
	}
	lifecycle, err := r.lifecycle()
	if err == nil {
		object, err = lifecycle.Refresh(ctx, object)
	}
	switch {
	case err == nil:
		resp.State.Raw = r.model().Encode(object, req.State.Raw)
	case errors.Is(err, core.ErrNotFound):
		resp.State.RemoveResource(ctx)
	default:
		resp.Diagnostics.Append(r.refreshDiag(r.kind().ID(object), err))
	}
}

// Update leaves the prior state in the response when it fails, so the next plan shows the change again.
func (r *objectResource[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	object := r.configured(req.Config.Raw, req.Plan.Raw)
	prior := r.prior(ctx, req.State.Raw, req.Private, object, &resp.Diagnostics)
	resp.Identity.Raw = r.identity(prior)
	lifecycle, err := r.lifecycle()
	if err == nil {
		object, err = lifecycle.Update(ctx, prior, object)
	}
	if err == nil {
		resp.State.Raw, resp.Identity.Raw = r.model().Applied(req.Plan.Raw, object), r.identity(object)
		writeTakeover(ctx, resp.Private, nil, &resp.Diagnostics)
	}
	r.reportFailure("update", object, err, &resp.Diagnostics)
}

func (r *objectResource[M]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	object, _ := r.model().Decode(req.State.Raw)
	if r.kind().Kept(object) {
		return
	}
	lifecycle, err := r.lifecycle()
	if err == nil && !r.hasSuccessor(object) {
		err = lifecycle.Delete(ctx, object)
	}
	r.reportFailure("delete", object, err, &resp.Diagnostics)
}

// hasSuccessor reports whether the object's name has passed to a new one in this apply, as an image's does with create_before_destroy.
func (r *objectResource[M]) hasSuccessor(object M) bool {
	_, created := r.connections.Load().created.Load(r.key(object))
	return created
}

func (r *objectResource[M]) key(object M) string {
	return r.resourceType + " " + r.formatID(r.kind().ID(object))
}

func (r *objectResource[M]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	reference := importReference(req, r.formatID)
	lifecycle, err := r.lifecycle()
	var object M
	if err == nil {
		object, err = lifecycle.Import(ctx, reference)
	}
	var state tftypes.Value
	if err == nil {
		// Generated configuration has to pass validate.
		state = r.model().Encode(object, tftypes.Value{})
		err = core.RefuseImport(r.validate(state).Strings())
	}
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("import", r.kind().ParseID(reference), err))
		return
	}
	resp.State.Raw, resp.Identity.Raw = state, r.identity(object)
}

func (r *objectResource[M]) reportFailure(operation string, object M, err error, diags *diag.Diagnostics) {
	if err != nil {
		diags.Append(r.failureDiag(operation, r.kind().ID(object), err))
	}
}
