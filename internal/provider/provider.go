package provider

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// Address is the provider's source address, the same in both CLIs.
const Address = "terraform.local/local/workload"

const typeName = "workload"

type workloadProvider struct {
	version string
	// resources are keyed by their full type name.
	resources family
	documents []*documentResource
	// connections is nil until the provider is configured.
	connections atomic.Pointer[connections]
}

var _ provider.ProviderWithValidateConfig = (*workloadProvider)(nil)

func newProvider(version string) *workloadProvider {
	p := &workloadProvider{version: version, resources: family{}}
	for _, kind := range kinds() {
		p.resources[kind.typeName] = newResource(kind, &p.connections)
		p.resources[kind.typeName].family = p.resources
	}
	p.documents = newDocuments(p)
	return p
}

func (p *workloadProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, p.version
}

func (p *workloadProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = settingsSchema()
}

func (p *workloadProvider) ValidateConfig(ctx context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	readSettings(ctx, req.Config, &resp.Diagnostics)
}

// Configure connects to nothing: each backend is reached when a resource first needs it.
func (p *workloadProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	p.connections.Store(readSettings(ctx, req.Config, &resp.Diagnostics))
}

func (p *workloadProvider) Resources(context.Context) (constructors []func() resource.Resource) {
	for _, r := range p.resources {
		constructors = append(constructors, func() resource.Resource { return r })
	}
	for _, r := range p.documents {
		constructors = append(constructors, func() resource.Resource { return r })
	}
	for _, r := range p.objects() {
		constructors = append(constructors, func() resource.Resource { return r })
	}
	return constructors
}
