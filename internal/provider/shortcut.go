package provider

import (
	"bytes"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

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

// shortcut answers the calls that a no-change plan makes for each resource, when
// there is nothing to report. The framework walks every value several times a
// call, which is most of such a plan's time. All else goes to the framework, and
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
			if upgraded, err := tfprotov6.NewDynamicValue(r.body().Type(), state); err == nil {
				return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &upgraded}, nil
			}
		}
	}
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

// refreshedKey hands a read's result on to the framework, so that the backend is asked only once.
type refreshedKey struct{}

func (s shortcut) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	r := s.resources[req.TypeName]
	record, plain := onlyRecord(req.Private)
	if r == nil || req.CurrentState == nil || !plain {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	state, err := req.CurrentState.Unmarshal(r.body().Type())
	if err != nil || state.IsNull() {
		return s.frameworkServer.ReadResource(ctx, req)
	}
	result := r.refresh(ctx, state, record)
	identity, err := tfprotov6.NewDynamicValue(identityType, r.identity(result.id))
	if err != nil || result.err != nil || result.changed {
		return s.frameworkServer.ReadResource(context.WithValue(ctx, refreshedKey{}, result), req)
	}
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, NewIdentity: &tfprotov6.ResourceIdentityData{IdentityData: &identity}}, nil
}

func (s shortcut) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	if !s.plansNothing(req) {
		return s.frameworkServer.PlanResourceChange(ctx, req)
	}
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedPrivate: req.PriorPrivate, PlannedIdentity: req.PriorIdentity}, nil
}

func (s shortcut) plansNothing(req *tfprotov6.PlanResourceChangeRequest) bool {
	r := s.resources[req.TypeName]
	if r == nil || req.PriorState == nil || req.ProposedNewState == nil || len(req.PriorState.MsgPack) == 0 ||
		!bytes.Equal(req.PriorState.MsgPack, req.ProposedNewState.MsgPack) {
		return false
	}
	if record, plain := onlyRecord(req.PriorPrivate); !plain || record.Unsettled || record.Move != nil {
		return false
	}
	state, err := req.PriorState.Unmarshal(r.body().Type())
	return err == nil && !r.body().Decode(state).Workload.ReadsLocalFiles()
}

// ApplyResourceChange is the one way to a write.
func (s shortcut) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if connections := s.connections.Load(); connections != nil {
		connections.workloadsAhead.Stop()
		connections.documentsAhead.Stop()
	}
	return s.frameworkServer.ApplyResourceChange(ctx, req)
}
