package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-workload/core"
)

func (l listResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	const pattern = " `*` stands for any text."
	description := "Finds the workloads that `" + l.resourceType + "` can import."
	if l.isNative() {
		description = "Finds the workloads that `" + l.typed.typeName + "` cannot import."
	}
	resp.Schema = schema.Schema{MarkdownDescription: description, Attributes: map[string]schema.Attribute{
		"namespace": schema.StringAttribute{Optional: true, MarkdownDescription: "The namespace to look in. Defaults to all." + pattern},
		"name":      schema.StringAttribute{Optional: true, MarkdownDescription: "The name to look for." + pattern},
		"labels":    schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Labels that a workload must all have. In a value," + pattern},
		"include_credentials": schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether generated configuration may hold, as plain text, " +
			"what looks like a credential outside `env`, such as in a command, a label or a jobspec. By default such a workload is left out, with a warning."},
	}}
}

// query is a list block's config.
type query struct {
	core.Filter
	includeCredentials bool
}

func readQuery(ctx context.Context, config tfsdk.Config) (q query, diags diag.Diagnostics) {
	if config.Raw.IsNull() {
		return q, nil
	}
	var written struct {
		Namespace          *string            `tfsdk:"namespace"`
		Name               *string            `tfsdk:"name"`
		Labels             map[string]*string `tfsdk:"labels"`
		IncludeCredentials *bool              `tfsdk:"include_credentials"`
	}
	diags = config.Get(ctx, &written)
	q.includeCredentials = core.ValueOf(written.IncludeCredentials)
	if written.Namespace != nil {
		q.Namespaces = []string{*written.Namespace}
	}
	if written.Name != nil {
		q.Names = []string{*written.Name}
	}
	q.Labels = map[string]string{}
	for key, value := range written.Labels {
		// As in a workload's maps, a null entry is absent.
		if value != nil {
			q.Labels[key] = *value
		}
	}
	return q, diags
}
