package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

var _ provider.ProviderWithListResources = (*workloadProvider)(nil)

// nativeTypes gives, for a typed resource, the one that takes what it refuses.
var nativeTypes = map[string]string{
	typeName + "_nomad_job":    typeName + "_nomad_jobspec",
	typeName + "_marathon_app": typeName + "_marathon_json",
}

func (p *workloadProvider) ListResources(context.Context) (constructors []func() list.ListResource) {
	add := func(l listResource) { constructors = append(constructors, func() list.ListResource { return l }) }
	documents := map[string]*documentResource{}
	for _, document := range p.documents {
		documents[document.resourceType] = document
	}
	for name, typed := range p.resources {
		native := documents[nativeTypes[name]]
		if add(listResource{name, typed, native}); native != nil {
			add(listResource{native.resourceType, typed, native})
		}
	}
	return constructors
}

// listResource answers terraform query. A backend's typed and native lists make the same
// search and each keeps its own part, so that together they find every workload once.
type listResource struct {
	resourceType string
	typed        *workloadResource
	// native is nil for a backend without a format of its own.
	native *documentResource
}

func (l listResource) isNative() bool { return l.resourceType != l.typed.typeName }

func (l listResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = l.resourceType
}

func (l listResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	q, diags := readQuery(ctx, req.Config)
	var all []core.Found
	if !diags.HasError() {
		var err error
		if all, err = l.find(ctx, q.Filter); err != nil {
			diags.AddError("Cannot list "+l.resourceType, prose(err))
		}
	}
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}

	var results []list.ListResult
	var documents []string
	for _, found := range all {
		switch isDocument := found.Refusal != nil; {
		case isDocument && !l.isNative():
			documents = append(documents, l.typed.formatID(found.ID))
		case isDocument != l.isNative():
		case found.Err != nil:
			diags.AddWarning(l.typed.subject(found.ID)+" is left out", prose(found.Err))
		case req.IncludeResource && !q.includeCredentials && l.showsCredential(found):
			diags.AddWarning(l.typed.subject(found.ID)+" is left out", "It may hold a credential, which generated configuration would have in plain text. "+
				"Use `workload adopt`, which puts a variable in its place, or set include_credentials = true in the list's config.")
		case int64(len(results)) == req.Limit && req.Limit > 0:
			diags.AddWarning("The list of "+l.resourceType+" is cut short", fmt.Sprintf("It ends at the limit of %d. Raise limit in the list block.", req.Limit))
		default:
			results = append(results, l.result(ctx, req, found))
		}
	}
	if len(documents) > 0 {
		diags.AddWarning("Some workloads do not fit "+l.resourceType, fmt.Sprintf("List %s to find them: %s.", l.native.resourceType, strings.Join(documents, ", ")))
	}
	stream.Results = slices.Values(withWarnings(results, diags))
}

// withWarnings puts the warnings on the last result, or on one of their own.
func withWarnings(results []list.ListResult, warnings diag.Diagnostics) []list.ListResult {
	if len(warnings) == 0 {
		return results
	}
	if len(results) == 0 {
		results = []list.ListResult{{}}
	}
	results[len(results)-1].Diagnostics.Append(warnings...)
	return results
}

func (l listResource) find(ctx context.Context, filter core.Filter) ([]core.Found, error) {
	typed, err := l.typed.lifecycle()
	if err != nil {
		return nil, err
	}
	discovery := core.Discovery{Typed: typed, Validate: l.typed.body().Problems}
	if l.native != nil {
		native, err := l.native.lifecycle()
		if err != nil {
			return nil, err
		}
		discovery.Native = &native
	}
	return discovery.Find(ctx, filter)
}

func (l listResource) result(ctx context.Context, req list.ListRequest, found core.Found) list.ListResult {
	result := req.NewListResult(ctx)
	toImport, hidden := found.ID, []string(nil)
	if found.Document != nil {
		found.Workload = core.Workload{}
	}
	found.Workload, hidden = hideCredentials(l.typed.abilities(), found.Workload)
	toImport.Name = core.WithHiddenEnv(toImport.Name, hidden)
	result.DisplayName, result.Identity.Raw = l.typed.formatID(found.ID), l.typed.identity(toImport)
	switch {
	case !req.IncludeResource:
	case found.Document != nil:
		result.Resource.Raw = l.native.model().Encode(found.Document.Document, tftypes.Value{})
	default:
		result.Resource.Raw = l.typed.body().Encode(found.Workload, tftypes.Value{}, l.typed.outputs(found.Workload, found.Outputs))
	}
	return result
}
