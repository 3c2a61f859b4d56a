package provider

import (
	"bytes"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// NewServer returns the provider as the CLI sees it.
func NewServer(version string) tfprotov6.ProviderServer {
	return newShortcut(newProvider(version))
}

// frameworkServer includes the calls that the SDK finds by type assertion.
type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// shortcut hands the calls that a plan makes for each workload and document straight to the resource. The framework
// walks every value several times a call, which is most of a plan's time. All else goes to the framework, as does
// a resource that is being imported or taken over, and tests hold the two to the same answers.
type shortcut struct {
	frameworkServer
	*workloadProvider
	direct map[string]directResource
}

// directResource works on raw values alone, has no use for a schema in a request, and writes the whole of each plan.
type directResource interface {
	resource.ResourceWithModifyPlan
	shape() shape
	// passes is false also for a write-only value, as the framework knows which CLIs can take one.
	passes(config tftypes.Value) bool
}

type shape interface {
	Type() tftypes.Type
	HasEveryBlock(state tftypes.Value) bool
}

func (r *workloadResource) shape() shape { return r.body() }

func (r *documentResource) shape() shape { return r.model() }

func (r *workloadResource) passes(config tftypes.Value) bool {
	found := r.body().Validate(config)
	return len(found.Problems) == 0 && !found.HasWriteOnly
}

func (r *documentResource) passes(config tftypes.Value) bool {
	found := r.validate(config)
	return len(found.Problems) == 0 && !found.HasWriteOnly
}

func newShortcut(p *workloadProvider) shortcut {
	direct := map[string]directResource{}
	for name, r := range p.resources {
		direct[name] = r
	}
	for _, r := range p.documents {
		direct[r.resourceType] = r
	}
	return shortcut{providerserver.NewProtocol6(p)().(frameworkServer), p, direct}
}

// decode fails for a resource that is not direct, and for a value that is missing or damaged.
func (s shortcut) decode(typeName string, encoded *tfprotov6.DynamicValue) (value tftypes.Value, ok bool) {
	r := s.direct[typeName]
	if r == nil || encoded == nil {
		return value, false
	}
	value, err := encoded.Unmarshal(r.shape().Type())
	return value, err == nil
}

func (s shortcut) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if config, ok := s.decode(req.TypeName, req.Config); ok && s.direct[req.TypeName].passes(config) {
		return &tfprotov6.ValidateResourceConfigResponse{}, nil
	}
	return s.frameworkServer.ValidateResourceConfig(ctx, req)
}

func (s shortcut) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if r := s.direct[req.TypeName]; r != nil && req.RawState != nil && req.Version == body.SchemaVersion {
		if state, err := req.RawState.Unmarshal(r.shape().Type()); err == nil && r.shape().HasEveryBlock(state) {
			if upgraded, err := tfprotov6.NewDynamicValue(r.shape().Type(), state); err == nil {
				return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &upgraded}, nil
			}
		}
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

func (s shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	record, plain := onlyRecord(req.Private)
	state, ok := s.decode(req.TypeName, req.CurrentState)
	if !ok || !plain || state.IsNull() {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	r, read := s.direct[req.TypeName], resource.ReadResponse{State: tfsdk.State{Raw: state}, Identity: &tfsdk.ResourceIdentity{}}
	read.Diagnostics = core.Ensure(&read.Private).SetKey(ctx, recordKey, record)
	r.Read(ctx, resource.ReadRequest{State: read.State, Private: read.Private}, &read)

	record, _ = read.Private.GetKey(ctx, recordKey) // It fails only for a reserved key.
	resp := &tfprotov6.ReadResourceResponse{
		NewState: wireValue(r.shape().Type(), read.State.Raw, &read.Diagnostics), NewIdentity: wireIdentity(read.Identity.Raw, &read.Diagnostics), Private: wirePrivate(record),
	}
	resp.Diagnostics = wireDiagnostics(read.Diagnostics)
	return resp, nil
}

func (s shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	record, plain := onlyRecord(req.PriorPrivate)
	state, ok := s.decode(req.TypeName, req.PriorState)
	if !ok || !plain || req.ProposedNewState == nil {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	resp := &tfprotov6.PlanResourceChangeResponse{PlannedPrivate: req.PriorPrivate, PlannedIdentity: req.PriorIdentity}
	if resp.PlannedIdentity == nil {
		resp.PlannedIdentity = wireIdentity(tftypes.NewValue(identityType, nil), new(diag.Diagnostics))
	}
	if s.plansNothing(req, state, record) {
		resp.PlannedState = req.PriorState
		return resp, nil
	}
	config, ok := s.decode(req.TypeName, req.Config)
	if destroys, err := req.ProposedNewState.IsNull(); !ok || err != nil || destroys != config.IsNull() {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	// The resource asks of the proposed state only whether it is null, so the configuration stands in for it.
	r, plan := s.direct[req.TypeName], resource.ModifyPlanResponse{Plan: tfsdk.Plan{Raw: config}}
	plan.Diagnostics = core.Ensure(&plan.Private).SetKey(ctx, recordKey, record)
	r.ModifyPlan(ctx, resource.ModifyPlanRequest{Config: tfsdk.Config{Raw: config}, Plan: plan.Plan, State: tfsdk.State{Raw: state}, Private: plan.Private}, &plan)

	record, _ = plan.Private.GetKey(ctx, recordKey) // It fails only for a reserved key.
	if resp.PlannedPrivate, resp.RequiresReplace = wirePrivate(record), wireAttributes(plan.RequiresReplace); !plan.Diagnostics.HasError() {
		resp.PlannedState = wireValue(r.shape().Type(), plan.Plan.Raw, &plan.Diagnostics)
	}
	resp.Diagnostics = wireDiagnostics(plan.Diagnostics)
	return resp, nil
}

// plansNothing spares an unedited workload the comparison.
func (s shortcut) plansNothing(req *tfprotov6.PlanResourceChangeRequest, state tftypes.Value, recorded []byte) bool {
	r := s.resources[req.TypeName]
	if r == nil || len(req.PriorState.MsgPack) == 0 || !bytes.Equal(req.PriorState.MsgPack, req.ProposedNewState.MsgPack) {
		return false
	}
	if record, err := decodeRecord[core.Record](recorded); err != nil || record.Unsettled || record.Debris || record.Move != nil {
		return false
	}
	return !r.body().Decode(state).Workload.ReadsLocalFiles()
}

// ApplyResourceChange is the one way to a write.
func (s shortcut) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if connections := s.connections.Load(); connections != nil {
		connections.workloadsAhead.Stop()
		connections.documentsAhead.Stop()
	}
	return s.frameworkServer.ApplyResourceChange(ctx, req)
}
