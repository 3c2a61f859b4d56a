package provider

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// newDocuments returns the resources that take an orchestrator's own format.
func newDocuments(p *workloadProvider) []*documentResource {
	return []*documentResource{
		newDocument(p, "_nomad_jobspec", "Any Nomad job, from a jobspec in HCL or in the API's JSON.", nomad.JobspecFormat,
			func(c *connections) (core.DocumentBackend, error) {
				jobs, err := c.nomad()
				return nomad.Jobspecs{Jobs: jobs}, err
			}),
		newDocument(p, "_marathon_json", "Any Marathon app or pod, from its JSON. It is verified against a simulator, not a live cluster.", marathon.JSONFormat,
			func(c *connections) (core.DocumentBackend, error) {
				apps, err := c.marathon()
				return marathon.Definitions{Apps: apps}, err
			}),
	}
}

// documentResource is the one lifecycle behind every native format.
type documentResource struct {
	diagnostics
	description string
	format      func() *core.DocumentFormat
	model       func() body.Model[core.Document]
	backend     func(*connections) (core.DocumentBackend, error)
	connections *atomic.Pointer[connections]
	// refreshed has, as its keys, the salts of the instances that were read and not yet planned.
	refreshed *sync.Map
}

var (
	_ resource.ResourceWithValidateConfig = (*documentResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*documentResource)(nil)
	_ resource.ResourceWithImportState    = (*documentResource)(nil)
	_ resource.ResourceWithIdentity       = (*documentResource)(nil)
)

func newDocument(p *workloadProvider, suffix, description string, format func() *core.DocumentFormat, backend func(*connections) (core.DocumentBackend, error)) *documentResource {
	format = sync.OnceValue(format)
	words := diagnostics{typeName + suffix, func() string { return format().Naming.Noun }, func(id core.ID) string { return format().Naming.FormatID(id) }}
	model := sync.OnceValue(func() body.Model[core.Document] { return body.NewDocumentModel(format()) })
	return &documentResource{words, description, format, model, backend, &p.connections, &sync.Map{}}
}

func (r *documentResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.resourceType
	// A source that is unknown at plan can turn out to name another workload.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *documentResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.model().Schema()
	resp.Schema.MarkdownDescription = r.description
}

func (r *documentResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identitySchema("workload", true)
}

func (r *documentResource) lifecycle() (core.DocumentLifecycle, error) {
	connections := r.connections.Load()
	if connections == nil {
		return core.DocumentLifecycle{}, errNotConfigured
	}
	backend, err := r.backend(connections)
	return core.DocumentLifecycle{Format: r.format(), Backend: backend, Ahead: &connections.documentsAhead}, err
}

func (r *documentResource) idOf(d core.Document) core.ID { return r.format().Naming.ParseID(d.ID) }

func (r *documentResource) writeDiag(operation string, subject core.ID, err error) diag.Diagnostic {
	switch {
	case subject.Name == "":
		return diag.NewErrorDiagnostic("Cannot "+operation+" the "+r.noun(), prose(err))
	case errors.Is(err, core.ErrExists):
		return r.existsDiag(subject)
	}
	return r.failureDiag(operation, subject, err)
}

func (r *documentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	written, _ := r.model().Decode(req.Config.Raw)
	lifecycle, err := r.lifecycle()
	var outcome core.DocumentOutcome
	if err == nil {
		outcome, err = lifecycle.Create(ctx, written)
	}
	// State that comes with an error is saved as tainted. Whoever untaints it has accepted it as it is.
	if outcome.Record.Unsettled = false; outcome.Document.ID != "" {
		resp.State.Raw, resp.Identity.Raw = r.model().Encode(outcome.Document, req.Plan.Raw), identityValue(outcome.Subject, true)
		writeRecord(ctx, resp.Private, outcome.Record, &resp.Diagnostics)
	}
	if err != nil {
		resp.Diagnostics.Append(r.writeDiag("create", outcome.Subject, err))
	}
}

func (r *documentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	last, _ := r.model().Decode(req.State.Raw)
	record := readRecordOf[core.DocumentRecord](ctx, req.Private, &resp.Diagnostics)
	// The framework demands an identity even of a resource that is gone.
	resp.Identity.Raw = identityValue(r.idOf(last), true)
	if readTakeover(ctx, req.Private, &resp.Diagnostics) != nil {
		r.claim(ctx, last, record, resp)
		return
	}
	lifecycle, err := r.lifecycle()
	var outcome core.DocumentOutcome
	if err == nil {
		outcome, err = lifecycle.Refresh(ctx, last, record)
	}
	switch {
	case err == nil:
		resp.State.Raw = r.model().Encode(outcome.Document, req.State.Raw)
		writeRecord(ctx, resp.Private, outcome.Record, &resp.Diagnostics)
		r.refreshed.Store(record.Salt, nil)
	case errors.Is(err, core.ErrNotFound):
		resp.State.Raw = tftypes.NewValue(r.model().Type(), nil)
	default:
		resp.Diagnostics.Append(r.refreshDiag(r.idOf(last), err))
	}
}

func (r *documentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	prior, _ := r.model().Decode(req.State.Raw)
	written, _ := r.model().Decode(r.model().Desired(req.Config.Raw, req.Plan.Raw))
	outcome := core.DocumentOutcome{Document: prior, Record: readRecordOf[core.DocumentRecord](ctx, req.Private, &resp.Diagnostics), Subject: r.idOf(prior)}
	lifecycle, err := r.lifecycle()
	if err == nil && readTakeover(ctx, req.Private, &resp.Diagnostics) != nil {
		prior, outcome.Record, err = lifecycle.TakeOver(ctx, prior, outcome.Record, written, nil)
	}
	if err == nil {
		outcome, err = lifecycle.Update(ctx, prior, outcome.Record, written)
	}
	spelling := req.State.Raw
	if err == nil {
		planned, _ := r.model().Decode(req.Plan.Raw)
		spelling, outcome.Document.Source = req.Plan.Raw, planned.Source
		outcome.Document.Revision = cmp.Or(planned.Revision, outcome.Document.Revision)
		writeTakeover(ctx, resp.Private, nil, &resp.Diagnostics)
	} else {
		resp.Diagnostics.Append(r.writeDiag("update", outcome.Subject, err))
	}
	resp.State.Raw, resp.Identity.Raw = r.model().Encode(outcome.Document, spelling), identityValue(r.idOf(outcome.Document), true)
	writeRecord(ctx, resp.Private, outcome.Record, &resp.Diagnostics)
}

func (r *documentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	last, _ := r.model().Decode(req.State.Raw)
	if last.KeepOnDestroy {
		return
	}
	lifecycle, err := r.lifecycle()
	if err == nil {
		err = lifecycle.Delete(ctx, last, readRecordOf[core.DocumentRecord](ctx, req.Private, &resp.Diagnostics))
	}
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("delete", r.idOf(last), err))
	}
}

func (r *documentResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	reference := importReference(req, r.formatID)
	lifecycle, err := r.lifecycle()
	var outcome core.DocumentOutcome
	if err == nil {
		outcome, err = lifecycle.Import(ctx, reference)
	}
	if err != nil {
		resp.Diagnostics.Append(r.failureDiag("import", r.format().Naming.ParseID(reference), err))
		return
	}
	resp.State.Raw, resp.Identity.Raw = r.model().Encode(outcome.Document, resp.State.Raw), identityValue(outcome.Subject, true)
	writeRecord(ctx, resp.Private, outcome.Record, &resp.Diagnostics)
}
