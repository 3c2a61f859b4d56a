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
	}}
}

func readFilter(ctx context.Context, config tfsdk.Config) (filter core.Filter, diags diag.Diagnostics) {
	if config.Raw.IsNull() {
		return filter, nil
	}
	var written struct {
		Namespace *string            `tfsdk:"namespace"`
		Name      *string            `tfsdk:"name"`
		Labels    map[string]*string `tfsdk:"labels"`
	}
	diags = config.Get(ctx, &written)
	if written.Namespace != nil {
		filter.Namespaces = []string{*written.Namespace}
	}
	if written.Name != nil {
		filter.Names = []string{*written.Name}
	}
	filter.Labels = map[string]string{}
	for key, value := range written.Labels {
		// As in a workload's maps, a null entry is absent.
		if value != nil {
			filter.Labels[key] = *value
		}
	}
	return filter, diags
}
