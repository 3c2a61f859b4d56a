package body

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// object is the content of a resource or a block.
type object[M any] struct {
	bindings []binding[M]
	typ      tftypes.Object
}

// newObject keeps the bindings that the backend honours, so that Terraform itself refuses the rest.
func newObject[M any](abilities *core.Abilities, block core.Field, all ...binding[M]) object[M] {
	o := object[M]{typ: tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}}
	for _, b := range all {
		if abilities.Supports(place{field: block}.child(b.name).field) {
			o.bindings = append(o.bindings, b)
			o.typ.AttributeTypes[b.name] = b.typ
		}
	}
	return o
}

func (o object[M]) schema() (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, b := range o.bindings {
		if b.block != nil {
			blocks[b.name] = b.block
		} else {
			attributes[b.name] = b.attribute
		}
	}
	return attributes, blocks
}

func (o object[M]) decode(value tftypes.Value, model *M, into *Decoded, at place) {
	if !value.IsKnown() {
		into.Unknown = append(into.Unknown, at.field)
	}
	if attributes := attributesOf(value); attributes != nil {
		for _, b := range o.bindings {
			b.decode(attributes[b.name], model, into, at.child(b.name))
		}
	}
}

func (o object[M]) encode(model *M, written tftypes.Value) map[string]tftypes.Value {
	spelling, values := attributesOf(written), make(map[string]tftypes.Value, len(o.bindings))
	for _, b := range o.bindings {
		values[b.name] = b.encode(model, spelling[b.name])
	}
	return values
}

func (o object[M]) plan(config, prior tftypes.Value) map[string]tftypes.Value {
	configured, before, values := attributesOf(config), attributesOf(prior), make(map[string]tftypes.Value, len(o.bindings))
	for _, b := range o.bindings {
		values[b.name] = b.plan(configured[b.name], before[b.name])
	}
	return values
}

// planBlock keeps the block's presence as configured, which Terraform insists on.
func (o object[M]) planBlock(config, prior tftypes.Value) tftypes.Value {
	if !isSet(config) || !isSet(prior) {
		return config
	}
	return tftypes.NewValue(o.typ, o.plan(config, prior))
}

// singleBlock binds a block that appears at most once.
func singleBlock[M, B any](a *core.Abilities, name core.Field, in func(*M) *B, description string, content ...binding[B]) binding[M] {
	o := newObject(a, name, content...)
	attributes, blocks := o.schema()
	return binding[M]{
		name: string(name), typ: o.typ, plan: o.planBlock,
		block: schema.SingleNestedBlock{MarkdownDescription: description, Attributes: attributes, Blocks: blocks},
		decode: func(value tftypes.Value, model *M, into *Decoded, at place) {
			o.decode(value, in(model), into, at)
		},
		encode: func(model *M, written tftypes.Value) tftypes.Value {
			if isZero(*in(model)) && written.IsNull() {
				return tftypes.NewValue(o.typ, nil)
			}
			return tftypes.NewValue(o.typ, o.encode(in(model), written))
		},
	}
}

// repeatedBlock binds a list of blocks.
func repeatedBlock[M, B any](a *core.Abilities, name core.Field, in func(*M) *[]B, description string, content ...binding[B]) binding[M] {
	o := newObject(a, name, content...)
	attributes, blocks := o.schema()
	typ := tftypes.List{ElementType: o.typ}
	return binding[M]{
		name: string(name), typ: typ,
		block: schema.ListNestedBlock{MarkdownDescription: description, NestedObject: schema.NestedBlockObject{Attributes: attributes, Blocks: blocks}},
		decode: func(value tftypes.Value, model *M, into *Decoded, at place) {
			if !value.IsKnown() {
				into.Unknown = append(into.Unknown, at.field)
			}
			for i, element := range as[[]tftypes.Value](value) {
				var block B
				o.decode(element, &block, into, place{at.field, i})
				*in(model) = append(*in(model), block)
			}
		},
		encode: func(model *M, written tftypes.Value) tftypes.Value {
			return tftypes.NewValue(typ, o.encodeEach(*in(model), as[[]tftypes.Value](written)))
		},
		plan: func(config, prior tftypes.Value) tftypes.Value {
			if !config.IsKnown() {
				return config
			}
			before, elements := as[[]tftypes.Value](prior), []tftypes.Value{}
			for i, element := range as[[]tftypes.Value](config) {
				if i < len(before) {
					element = o.planBlock(element, before[i])
				}
				elements = append(elements, element)
			}
			return tftypes.NewValue(typ, elements)
		},
	}
}

// encodeEach spells a block as it was written, wherever it has moved to, or else like the block that was in its place.
func (o object[M]) encodeEach(blocks []M, written []tftypes.Value) []tftypes.Value {
	spellings := make(map[string]tftypes.Value, len(written))
	for _, element := range written {
		var block M
		o.decode(element, &block, &Decoded{}, place{})
		spellings[fmt.Sprintf("%#v", block)] = element
	}
	elements := make([]tftypes.Value, len(blocks))
	for i := range blocks {
		spelling, found := spellings[fmt.Sprintf("%#v", blocks[i])]
		if i < len(written) {
			if inPlace := tftypes.NewValue(o.typ, o.encode(&blocks[i], written[i])); !found || inPlace.Equal(written[i]) {
				elements[i] = inPlace
				continue
			}
		}
		elements[i] = tftypes.NewValue(o.typ, o.encode(&blocks[i], spelling))
	}
	return elements
}
