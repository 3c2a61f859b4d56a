package body

import (
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// Lookup shows a model as a data source: a few inputs, and the rest computed. It has no secret member.
type Lookup struct {
	root   object
	inputs []core.Field
}

// unshown are the members that only tell the provider what to do.
var unshown = []core.Field{core.FieldWait, core.FieldKeepOnDestroy, core.FieldTimeouts, core.FieldMove, core.FieldTriggers, core.FieldPull, "file.source"}

// Lookup returns the model as a data source with these inputs.
func (m Model[M]) Lookup(inputs ...core.Field) Lookup { return Lookup{m.root.shown(), inputs} }

// SecretLookup is Lookup for a model whose very purpose is a sensitive map. It leaves nothing out.
func (m Model[M]) SecretLookup(inputs ...core.Field) Lookup { return Lookup{m.root, inputs} }

func (o object) shown() object {
	shown := object{typ: tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}}
	for _, n := range o.nodes {
		if n.Is(core.Sensitive) || n.Is(core.WriteOnly) || strings.HasSuffix(n.Name, "_wo_version") || slices.Contains(unshown, n.field) {
			continue
		}
		if n.codec == nil {
			n.content = n.content.shown()
			if n.typ = n.content.typ; n.isRepeated() {
				n.typ = tftypes.List{ElementType: n.content.typ}
			}
		}
		shown.add(n)
	}
	return shown
}

// Schema returns the data source's schema. Blocks become plain objects, as every plan pays for each nested attribute that is declared.
func (l Lookup) Schema() schema.Schema {
	attributes := map[string]schema.Attribute{}
	for _, n := range l.root.nodes {
		computed := !slices.Contains(l.inputs, n.field)
		required := !computed && n.Is(core.Required)
		optional := !computed && !required
		text, _, _ := strings.Cut(n.description, " A change ")
		switch typ := attrType(n.typ).(type) {
		case types.ObjectType:
			attributes[n.Name] = schema.ObjectAttribute{AttributeTypes: typ.AttrTypes, Computed: true, MarkdownDescription: text}
		case types.ListType:
			attributes[n.Name] = schema.ListAttribute{ElementType: typ.ElemType, Computed: true, MarkdownDescription: text}
		case types.MapType:
			attributes[n.Name] = schema.MapAttribute{ElementType: typ.ElemType, Computed: true, Sensitive: n.Is(core.Sensitive), MarkdownDescription: text}
		default:
			switch {
			case n.typ.Is(tftypes.Number):
				attributes[n.Name] = schema.NumberAttribute{Computed: true, MarkdownDescription: text}
			case n.typ.Is(tftypes.Bool):
				attributes[n.Name] = schema.BoolAttribute{Required: required, Optional: optional, Computed: computed, MarkdownDescription: text}
			default:
				attributes[n.Name] = schema.StringAttribute{Required: required, Optional: optional, Computed: computed, MarkdownDescription: text}
			}
		}
	}
	return schema.Schema{Attributes: attributes}
}

func attrType(typ tftypes.Type) attr.Type {
	switch typ := typ.(type) {
	case tftypes.Object:
		members := map[string]attr.Type{}
		for name, member := range typ.AttributeTypes {
			members[name] = attrType(member)
		}
		return types.ObjectType{AttrTypes: members}
	case tftypes.List:
		return types.ListType{ElemType: attrType(typ.ElementType)}
	case tftypes.Map:
		return types.MapType{ElemType: attrType(typ.ElementType)}
	}
	switch {
	case typ.Is(tftypes.Bool):
		return types.BoolType
	case typ.Is(tftypes.Number):
		return types.NumberType
	}
	return types.StringType
}

// State returns the inputs as configured, and the rest from a value that the model has encoded.
func (l Lookup) State(config, encoded tftypes.Value) tftypes.Value {
	values := l.root.project(encoded)
	for _, input := range l.inputs {
		values[string(input)] = attributesOf(config)[string(input)]
	}
	return tftypes.NewValue(l.root.typ, values)
}

// project leaves no block, collection or flag null, so that expressions need no guard.
func (o object) project(value tftypes.Value) map[string]tftypes.Value {
	attributes, values := attributesOf(value), map[string]tftypes.Value{}
	for _, n := range o.nodes {
		switch member := attributes[n.Name]; {
		case n.isRepeated():
			elements := []tftypes.Value{}
			for _, element := range elementsOf(member) {
				elements = append(elements, tftypes.NewValue(n.content.typ, n.content.project(element)))
			}
			values[n.Name] = tftypes.NewValue(n.typ, elements)
		case n.codec == nil:
			values[n.Name] = tftypes.NewValue(n.typ, n.content.project(member))
		case !member.IsNull():
			values[n.Name] = member
		case slices.Contains([]reflect.Kind{reflect.Map, reflect.Slice, reflect.Bool}, n.Type.Kind()):
			values[n.Name] = n.codec.format(reflect.Zero(n.Type))
		default:
			values[n.Name] = tftypes.NewValue(n.typ, nil)
		}
	}
	return values
}
