// Package body binds the shared vocabulary to the core model: one declaration
// for each attribute gives its schema, its documentation and both conversions.
//
// It works on raw Terraform values, once a call, because the framework's
// reflection and path look-ups would cost more than the rest of a plan.
package body

import (
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// SchemaVersion is the version of the state format. Adding an attribute needs no new one.
const SchemaVersion = 0

// Body is the vocabulary that one backend honours.
type Body struct {
	abilities *core.Abilities
	root      object[core.Workload]
	typ       tftypes.Object
}

// New returns the body for a backend.
func New(abilities *core.Abilities) *Body {
	root := newObject(abilities, "", vocabulary(abilities)...)
	types := maps.Clone(root.typ.AttributeTypes)
	maps.Copy(types, outputTypes)
	return &Body{abilities, root, tftypes.Object{AttributeTypes: types}}
}

// Type returns the type of the resource's values.
func (b *Body) Type() tftypes.Type { return b.typ }

// Schema returns the resource's schema, without its description.
func (b *Body) Schema() schema.Schema {
	attributes, blocks := b.root.schema()
	maps.Copy(attributes, outputSchema())
	return schema.Schema{Version: SchemaVersion, Attributes: attributes, Blocks: blocks}
}

// Decoded is a Terraform value read into the model, as written.
type Decoded struct {
	Workload core.Workload
	// Unknown lists the fields that are not yet known, or did not parse.
	Unknown  core.Unknowns
	Problems core.Problems
}

// Decode reads a configuration, plan or state.
func (b *Body) Decode(value tftypes.Value) Decoded {
	var decoded Decoded
	b.root.decode(value, &decoded.Workload, &decoded, place{})
	return decoded
}

// Validate returns every problem that a configuration is known to have.
func (b *Body) Validate(config tftypes.Value) core.Problems {
	decoded := b.Decode(config)
	return append(decoded.Problems, b.abilities.Validate(decoded.Workload, decoded.Unknown)...)
}

// Encode writes w and its outputs. Whatever still has the value that it has in
// written keeps its spelling; written may be null.
func (b *Body) Encode(w core.Workload, written tftypes.Value, outputs Outputs) tftypes.Value {
	return b.withOutputs(b.root.encode(&w, written), outputs)
}

// Plan returns the configuration with the given outputs. A value that is only
// respelt keeps its prior spelling where Terraform allows, so that no update shows.
func (b *Body) Plan(config, prior tftypes.Value, outputs Outputs) tftypes.Value {
	return b.withOutputs(b.root.plan(config, prior), outputs)
}

// Path returns the attribute that a problem is about.
func (b *Body) Path(problem core.Problem) path.Path {
	block := problem.Field.Block()
	at := path.Root(string(block))
	if b.isRepeatedBlock(string(block)) {
		at = at.AtListIndex(problem.Index)
	}
	if block != problem.Field {
		at = at.AtName(string(problem.Field[len(block)+1:]))
	}
	return at
}

// HasEveryBlock is false for a state from before a repeated block was added, where its list is null and not empty.
func (b *Body) HasEveryBlock(state tftypes.Value) bool {
	for name, value := range attributesOf(state) {
		if value.IsNull() && b.isRepeatedBlock(name) {
			return false
		}
	}
	return true
}

func (b *Body) isRepeatedBlock(name string) bool {
	list, ok := b.typ.AttributeTypes[name].(tftypes.List)
	return ok && list.ElementType.Is(tftypes.Object{})
}

func (b *Body) withOutputs(values map[string]tftypes.Value, outputs Outputs) tftypes.Value {
	values[idName], values[revisionName], values[endpointsName] = outputs.ID, outputs.Revision, outputs.Endpoints
	return tftypes.NewValue(b.typ, values)
}

// as unwraps a value whose type the schema guarantees. Null and unknown give the zero value.
func as[T any](value tftypes.Value) (content T) {
	if value.IsKnown() && !value.IsNull() {
		_ = value.As(&content)
	}
	return content
}

func attributesOf(value tftypes.Value) map[string]tftypes.Value {
	return as[map[string]tftypes.Value](value)
}

func isSet(value tftypes.Value) bool { return value.IsKnown() && !value.IsNull() }

func isZero[T any](value T) bool { return reflect.ValueOf(&value).Elem().IsZero() }
