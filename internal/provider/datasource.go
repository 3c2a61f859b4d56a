package provider

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// dataSource is the one implementation behind every data source.
type dataSource struct {
	typeName    string
	description func() string
	lookup      func() body.Lookup
	// check may be nil.
	check func(config tftypes.Value, diags *diag.Diagnostics)
	// read returns the encoded model, or else what it was looking for and why that failed.
	read func(ctx context.Context, config tftypes.Value) (encoded tftypes.Value, subject string, err error)
}

var _ datasource.DataSourceWithValidateConfig = dataSource{}

func (p *workloadProvider) DataSources(context.Context) (constructors []func() datasource.DataSource) {
	all := []dataSource{p.imageSource(), p.variableSource(), objectSource(p.dockerNetwork())}
	for _, r := range p.resources {
		all = append(all, workloadSource(r))
	}
	for _, source := range all {
		source.lookup = sync.OnceValue(source.lookup)
		constructors = append(constructors, func() datasource.DataSource { return source })
	}
	return constructors
}

func (d dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.typeName
}

func (d dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = d.lookup().Schema()
	resp.Schema.MarkdownDescription = d.description()
}

func (d dataSource) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if d.check != nil {
		d.check(req.Config.Raw, &resp.Diagnostics)
	}
}

func (d dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	encoded, subject, err := d.read(ctx, req.Config.Raw)
	if errors.Is(err, errSettingsUnknown) {
		err = fmt.Errorf("%w\n\nGive the data source a depends_on with the resources that they come from, so that it is read during apply", err)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot read "+subject, prose(err))
		return
	}
	resp.State.Raw = d.lookup().State(req.Config.Raw, encoded)
}

func workloadSource(r *workloadResource) dataSource {
	return dataSource{
		typeName: r.typeName,
		description: func() string {
			return "Reads a " + r.abilities().Noun + " that is managed elsewhere, less the variables and files that this provider stored as secrets."
		},
		lookup: func() body.Lookup { return r.body().Lookup(core.FieldName, core.FieldNamespace) },
		read: func(ctx context.Context, config tftypes.Value) (encoded tftypes.Value, subject string, err error) {
			id := idIn(config)
			lifecycle, err := r.lifecycle()
			if err != nil {
				return encoded, r.subject(id), err
			}
			w, outputs, err := lifecycle.Describe(ctx, id)
			return r.body().Encode(w, tftypes.Value{}, r.outputs(w, outputs)), r.subject(id), err
		},
	}
}

func objectSource[M any](r *objectResource[M]) dataSource {
	return dataSource{
		typeName:    r.resourceType,
		description: func() string { return "Reads a " + r.kind().Noun + " that is managed elsewhere." },
		lookup: func() body.Lookup {
			if r.kind().Namespaced() {
				return r.model().Lookup(core.FieldName, core.FieldNamespace)
			}
			return r.model().Lookup(core.FieldName)
		},
		read: func(ctx context.Context, config tftypes.Value) (encoded tftypes.Value, subject string, err error) {
			id := idIn(config)
			lifecycle, err := r.lifecycle()
			if err != nil {
				return encoded, r.subject(id), err
			}
			object, err := lifecycle.Describe(ctx, r.formatID(id))
			return r.model().Encode(object, tftypes.Value{}), r.subject(id), err
		},
	}
}

func (p *workloadProvider) imageSource() dataSource {
	model := sync.OnceValue(body.NewModel[docker.RegistryImage])
	return dataSource{
		typeName: typeName + "_image",
		description: func() string {
			return "Asks a registry which image a tag points to, so that a workload on any backend can follow the tag. It needs no Docker Engine."
		},
		lookup: func() body.Lookup { return model().Lookup(core.FieldName, "insecure") },
		check: func(config tftypes.Value, diags *diag.Diagnostics) {
			_, found := model().Decode(config)
			reportProblems(found.Problems, model().Path, diags)
		},
		read: func(ctx context.Context, config tftypes.Value) (encoded tftypes.Value, subject string, err error) {
			image, _ := model().Decode(config)
			subject = fmt.Sprintf("image %q", image.Name)
			connections := p.connections.Load()
			if connections == nil {
				return encoded, subject, errNotConfigured
			}
			engine, err := connections.docker()
			if err == nil {
				image, err = engine.LookUpImage(ctx, image)
			}
			return model().Encode(image, tftypes.Value{}), subject, err
		},
	}
}
