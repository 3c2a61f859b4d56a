package body

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// SchemaVersion is the version of the state format. Adding an attribute needs no new one.
const SchemaVersion = 0

// Model binds a tagged struct to a resource's schema and values.
type Model[M any] struct{ root object }

// NewModel binds every member of M, described by its doc tag.
func NewModel[M any]() Model[M] {
	all := catalogue{supports: func(core.Field) bool { return true }, describe: func(_ core.Field, member core.Member) string { return documented(member) }}
	return Model[M]{all.object(reflect.TypeFor[M](), "")}
}

// Type returns the type of the resource's values.
func (m Model[M]) Type() tftypes.Type { return m.root.typ }

// Schema returns the resource's schema, without its description.
func (m Model[M]) Schema() schema.Schema {
	attributes, blocks := m.root.schema()
	return schema.Schema{Version: SchemaVersion, Attributes: attributes, Blocks: blocks}
}

// Decode reads a configuration, plan or state, as written.
func (m Model[M]) Decode(value tftypes.Value) (model M, found Findings) {
	m.root.decode(value, reflect.ValueOf(&model).Elem(), &found, outside)
	return model, found
}

// Encode writes a model. Whatever still has the value that it has in written keeps its spelling; written may be null.
func (m Model[M]) Encode(model M, written tftypes.Value) tftypes.Value {
	return tftypes.NewValue(m.root.typ, m.root.encode(reflect.ValueOf(model), written))
}

// Plan returns the configuration with its computed members filled in. A value that is
// only respelt keeps its prior spelling where Terraform allows, so that no update shows.
func (m Model[M]) Plan(config, prior tftypes.Value, computed Computed) tftypes.Value {
	return tftypes.NewValue(m.root.typ, m.root.plan(config, prior, computed, outside))
}

// Path returns the attribute that a problem is about.
func (m Model[M]) Path(problem core.Problem) path.Path {
	return m.root.path(problem, path.Empty(), false)
}

// HasEveryBlock is false for a state from before a repeated block was added.
func (m Model[M]) HasEveryBlock(state tftypes.Value) bool { return m.root.isComplete(state) }
