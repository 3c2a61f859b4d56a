package body

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// node is one attribute or block, bound to a member of a model struct.
type node struct {
	core.Member
	field       core.Field
	description string
	typ         tftypes.Type
	// An attribute has a codec, and a block has content.
	codec   *codec
	content object
}

// object is the content of a resource or a block.
type object struct {
	nodes []node
	typ   tftypes.Object
}

// catalogue says which members a resource has, and what to say about those that have no doc tag.
type catalogue struct {
	supports func(core.Field) bool
	describe func(core.Field, core.Member) string
	// codecs takes precedence over a member's type.
	codecs map[core.Field]*codec
}

// object leaves out what is not supported, so that Terraform itself refuses it.
func (c catalogue) object(model reflect.Type, block core.Field) object {
	o := object{typ: tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}}
	for _, member := range core.MembersOf(model) {
		if c.supports(block.Child(member.Name)) {
			o.add(c.node(member, block.Child(member.Name)))
		}
	}
	return o
}

func (o *object) add(n node) {
	o.nodes = append(o.nodes, n)
	o.typ.AttributeTypes[n.Name] = n.typ
}

func (c catalogue) node(member core.Member, field core.Field) node {
	n := node{Member: member, field: field, description: c.describe(field, member)}
	switch {
	case member.IsBlock():
		n.content = c.object(member.Type, field)
		n.typ = n.content.typ
	case member.IsRepeated():
		n.content = c.object(member.Type.Elem(), field)
		n.typ = tftypes.List{ElementType: n.content.typ}
	default:
		if n.codec = c.codecs[field]; n.codec == nil {
			n.codec = codecFor(member)
		}
		n.typ = n.codec.typ
	}
	return n
}

func (n node) isRepeated() bool { return n.codec == nil && n.Type.Kind() == reflect.Slice }

func (o object) schema() (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, n := range o.nodes {
		innerAttributes, innerBlocks := n.content.schema()
		switch {
		case n.codec != nil:
			attributes[n.Name] = n.attribute()
		case n.isRepeated():
			blocks[n.Name] = schema.ListNestedBlock{MarkdownDescription: n.description, NestedObject: schema.NestedBlockObject{Attributes: innerAttributes, Blocks: innerBlocks}}
		default:
			blocks[n.Name] = schema.SingleNestedBlock{MarkdownDescription: n.description, Attributes: innerAttributes, Blocks: innerBlocks}
		}
	}
	return attributes, blocks
}

func (n node) attribute() schema.Attribute {
	required, computed, writeOnly := n.Is(core.Required), n.Is(core.Computed), n.Is(core.WriteOnly)
	optional, sensitive := !required && !computed, n.Is(core.Sensitive) || writeOnly
	switch typ := n.typ.(type) {
	case tftypes.List:
		return schema.ListAttribute{ElementType: attrType(typ.ElementType), MarkdownDescription: n.description,
			Required: required, Optional: optional, Computed: computed, Sensitive: sensitive, WriteOnly: writeOnly}
	case tftypes.Map:
		return schema.MapAttribute{ElementType: attrType(typ.ElementType), MarkdownDescription: n.description,
			Required: required, Optional: optional, Computed: computed, Sensitive: sensitive, WriteOnly: writeOnly}
	}
	switch {
	case n.typ.Is(tftypes.DynamicPseudoType):
		return schema.DynamicAttribute{MarkdownDescription: n.description, Required: required, Optional: optional}
	case n.typ.Is(tftypes.Number):
		return schema.NumberAttribute{MarkdownDescription: n.description, Required: required, Optional: optional, Computed: computed}
	case n.typ.Is(tftypes.Bool):
		return schema.BoolAttribute{MarkdownDescription: n.description, Required: required, Optional: optional, Computed: computed}
	}
	return schema.StringAttribute{MarkdownDescription: n.description,
		Required: required, Optional: optional, Computed: computed, Sensitive: sensitive, WriteOnly: writeOnly}
}

// path leads as far towards a problem's field as its one index allows.
func (o object) path(problem core.Problem, at path.Path, indexed bool) path.Path {
	for _, n := range o.nodes {
		if !problem.Field.Within(n.field) {
			continue
		}
		if at = at.AtName(n.Name); !n.isRepeated() {
			return n.content.path(problem, at, indexed)
		} else if !indexed {
			return n.content.path(problem, at.AtListIndex(problem.Index), true)
		}
	}
	return at
}

// isComplete is false for a state from before a repeated block was added, where its list is null and not empty.
func (o object) isComplete(value tftypes.Value) bool {
	attributes := attributesOf(value)
	for _, n := range o.nodes {
		switch member := attributes[n.Name]; {
		case n.codec != nil || attributes == nil:
		case !n.isRepeated():
			if !n.content.isComplete(member) {
				return false
			}
		case member.IsNull():
			return false
		default:
			for _, element := range elementsOf(member) {
				if !n.content.isComplete(element) {
					return false
				}
			}
		}
	}
	return true
}
