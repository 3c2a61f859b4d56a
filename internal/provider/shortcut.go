package provider

import (
	"bytes"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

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

// shortcut answers the calls that a plan makes for each resource, when
// there is nothing to report. The framework walks every value several times a
// call, which is most of a plan's time. All else goes to the framework, and
// a test holds the two to the same answers.
type shortcut struct {
	frameworkServer
	*workloadProvider
}

func newShortcut(p *workloadProvider) shortcut {
	return shortcut{providerserver.NewProtocol6(p)().(frameworkServer), p}
}

func (s shortcut) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if r := s.resources[req.TypeName]; r != nil && req.Config != nil {
		if config, err := req.Config.Unmarshal(r.body().Type()); err == nil {
			// The framework knows which CLIs can take a write-only value.
			if found := r.body().Validate(config); len(found.Problems) == 0 && !found.HasWriteOnly {
				return &tfprotov6.ValidateResourceConfigResponse{}, nil
			}
		}
	}
	return s.frameworkServer.ValidateResourceConfig(ctx, req)
}

func (s shortcut) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if r := s.resources[req.TypeName]; r != nil && req.RawState != nil && req.Version == body.SchemaVersion {
		if state, err := req.RawState.Unmarshal(r.body().Type()); err == nil && r.body().HasEveryBlock(state) {
			if upgraded := onWire(state); upgraded != nil {
				return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: upgraded}, nil
			}
		}
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

// refreshedKey hands a read's result on to the framework, so that the backend is asked only once.
type refreshedKey struct{}

func (s shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	r := s.resources[req.TypeName]
	private, record, plain := onlyRecord(req.Private)
	if r == nil || req.CurrentState == nil || !plain {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	state, err := req.CurrentState.Unmarshal(r.body().Type())
	if err != nil || state.IsNull() {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	result := r.refresh(ctx, state, record)
	resp := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, NewIdentity: &tfprotov6.ResourceIdentityData{IdentityData: onWire(r.identity(result.id))}}
	if result.err == nil && result.changed {
		writeRecord(ctx, private, result.record, new(diag.Diagnostics))
		resp.NewState, resp.Private = onWire(result.state), private.encode()
	}
	if result.err != nil || resp.NewState == nil || resp.NewIdentity.IdentityData == nil {
		return s.frameworkServer.ReadResource(context.WithValue(ctx, refreshedKey{}, result), req)
	}
	return resp, nil
}

func (s shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	planned := s.planQuietly(ctx, req)
	if planned == nil {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	identity := req.PriorIdentity
	if identity == nil {
		identity = &tfprotov6.ResourceIdentityData{IdentityData: onWire(tftypes.NewValue(identityType, nil))}
	}
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: planned, PlannedPrivate: req.PriorPrivate, PlannedIdentity: identity}, nil
}

// planQuietly returns nil for a destroy, a replacement, a move, and any plan that has something to report.
func (s shortcut) planQuietly(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.DynamicValue {
	r := s.resources[req.TypeName]
	private, record, plain := onlyRecord(req.PriorPrivate)
	if r == nil || req.Config == nil || req.PriorState == nil || req.ProposedNewState == nil || !plain || record.Move != nil {
		return nil
	}
	if destroys, err := req.ProposedNewState.IsNull(); destroys || err != nil {
		return nil
	}
	state, err := req.PriorState.Unmarshal(r.body().Type())
	if err != nil {
		return nil
	}
	unedited := len(req.PriorState.MsgPack) > 0 && bytes.Equal(req.PriorState.MsgPack, req.ProposedNewState.MsgPack)
	if unedited && !record.Unsettled && !r.body().Decode(state).Workload.ReadsLocalFiles() {
		return req.PriorState
	}
	config, err := req.Config.Unmarshal(r.body().Type())
	if err != nil {
		return nil
	}
	var diags diag.Diagnostics
	if planned, replace := r.plan(ctx, config, state, private, &diags); len(diags) == 0 && len(replace) == 0 {
		return onWire(planned)
	}
	return nil
}

// onWire returns nil for a value that does not encode, which the framework then reports.
func onWire(value tftypes.Value) *tfprotov6.DynamicValue {
	wire, err := tfprotov6.NewDynamicValue(value.Type(), value)
	if err != nil {
		return nil
	}
	return &wire
}

// ApplyResourceChange is the one way to a write.
func (s shortcut) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if connections := s.connections.Load(); connections != nil {
		connections.workloadsAhead.Stop()
		connections.documentsAhead.Stop()
	}
	return s.frameworkServer.ApplyResourceChange(ctx, req)
}
