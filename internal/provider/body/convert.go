package body

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// Findings are what decoding a value learns besides the model.
type Findings struct {
	// Unknown lists the fields that are not yet known, or did not parse.
	Unknown  core.Unknowns
	Problems core.Problems
	// HasWriteOnly is set when a write-only attribute is.
	HasWriteOnly bool
}

// outside is the index of a value that is in no repeated block.
const outside = -1

// decode reads a value into an addressable struct. Null is the zero value.
func (o object) decode(value tftypes.Value, model reflect.Value, found *Findings, index int) {
	attributes := attributesOf(value)
	if attributes == nil {
		return
	}
	for _, n := range o.nodes {
		n.decode(attributes[n.Name], model.Field(n.Index), found, index)
	}
}

func (n node) decode(value tftypes.Value, model reflect.Value, found *Findings, index int) {
	switch {
	case n.codec != nil:
		n.decodeAttribute(value, model, found, max(index, 0))
	case !value.IsKnown():
		found.Unknown = append(found.Unknown, n.field)
	case !n.isRepeated():
		n.content.decode(value, model, found, index)
	default:
		for i, element := range elementsOf(value) {
			if model.Set(reflect.Append(model, reflect.Zero(n.Type.Elem()))); !element.IsKnown() {
				found.Unknown = append(found.Unknown, n.field)
			}
			at := index
			if index == outside {
				at = i
			}
			n.content.decode(element, model.Index(i), found, at)
		}
	}
}

func (n node) decodeAttribute(value tftypes.Value, model reflect.Value, found *Findings, index int) {
	var err error
	switch {
	case value.IsNull():
		if n.Is(core.Required) {
			err = fmt.Errorf("%s is required, so it cannot be null", n.Name)
		}
	case !value.IsFullyKnown():
		found.Unknown = append(found.Unknown, n.field)
	default:
		if err = n.codec.parse(value, model); err != nil {
			model.SetZero()
		}
	}
	found.HasWriteOnly = found.HasWriteOnly || !value.IsNull() && n.Is(core.WriteOnly)
	if err != nil {
		// Counting it as unknown keeps other checks from reporting the same fault.
		found.Unknown = append(found.Unknown, n.field)
		message := err.Error()
		if !strings.HasSuffix(message, "?") {
			message += "."
		}
		found.Problems.AddAt(n.field, index, "%s", message)
	}
}

// meaning returns what an attribute's value stands for, if it is set and parses.
func (n node) meaning(value tftypes.Value) (reflect.Value, bool) {
	if value.IsNull() || !value.IsFullyKnown() {
		return reflect.Value{}, false
	}
	parsed := reflect.New(n.Type).Elem()
	return parsed, n.codec.parse(value, parsed) == nil
}

func (n node) means(value tftypes.Value, model reflect.Value) bool {
	parsed, ok := n.meaning(value)
	return ok && reflect.DeepEqual(parsed.Interface(), model.Interface())
}

// encode writes a struct. Whatever still has the value that it has in written keeps its spelling.
func (o object) encode(model reflect.Value, written tftypes.Value) map[string]tftypes.Value {
	spelling, values := attributesOf(written), make(map[string]tftypes.Value, len(o.nodes))
	for _, n := range o.nodes {
		values[n.Name] = n.encode(model.Field(n.Index), spelling[n.Name])
	}
	return values
}

func (n node) encode(model reflect.Value, written tftypes.Value) tftypes.Value {
	switch {
	case n.isRepeated():
		return tftypes.NewValue(n.typ, n.content.encodeEach(model, elementsOf(written)))
	case n.codec == nil && (!model.IsZero() || !written.IsNull()):
		return tftypes.NewValue(n.typ, n.content.encode(model, written))
	case n.codec == nil || n.Is(core.WriteOnly):
	case n.means(written, model):
		return written
	case !model.IsZero() || n.Is(core.Required):
		return n.codec.format(model)
	case written.Type() != nil && written.IsNull() && n.typ.Is(tftypes.DynamicPseudoType):
		return written // Such a null has a type of its own, which must stay.
	}
	return tftypes.NewValue(n.typ, nil)
}

// encodeEach spells a block as it was written, wherever it has moved to, or else like the block that was in its place.
func (o object) encodeEach(blocks reflect.Value, written []tftypes.Value) []tftypes.Value {
	key := func(block reflect.Value) string { return fmt.Sprintf("%#v", block.Interface()) }
	spellings := make(map[string]tftypes.Value, len(written))
	for _, element := range written {
		block := reflect.New(blocks.Type().Elem()).Elem()
		o.decode(element, block, &Findings{}, outside)
		spellings[key(block)] = element
	}
	elements := make([]tftypes.Value, blocks.Len())
	for i := range elements {
		if i < len(written) {
			if elements[i] = tftypes.NewValue(o.typ, o.encode(blocks.Index(i), written[i])); elements[i].Equal(written[i]) {
				continue
			}
		}
		if spelling, moved := spellings[key(blocks.Index(i))]; moved || i >= len(written) {
			elements[i] = tftypes.NewValue(o.typ, o.encode(blocks.Index(i), spelling))
		}
	}
	return elements
}

// Computed gives the planned value of a computed member.
// index is that of the repeated block around it.
type Computed func(field core.Field, index int) tftypes.Value

// plan returns the configuration, but with the prior spelling of each value that is only
// respelt, so that no update shows. Terraform allows that where neither is null.
func (o object) plan(config, prior tftypes.Value, computed Computed, index int) map[string]tftypes.Value {
	configured, before, values := attributesOf(config), attributesOf(prior), make(map[string]tftypes.Value, len(o.nodes))
	for _, n := range o.nodes {
		values[n.Name] = n.plan(configured[n.Name], before[n.Name], computed, index)
	}
	return values
}

func (n node) plan(config, prior tftypes.Value, computed Computed, index int) tftypes.Value {
	switch {
	case n.Is(core.WriteOnly):
		return tftypes.NewValue(n.typ, nil)
	case n.Is(core.Computed):
		return computed(n.field, index)
	case n.codec != nil:
		if meaning, ok := n.meaning(config); ok && n.means(prior, meaning) && sameShape(config, prior) {
			return prior
		}
		return config
	case !n.isRepeated() || !config.IsKnown():
		return n.content.planBlock(config, prior, computed, index)
	}
	before, elements := elementsOf(prior), []tftypes.Value{}
	for i, element := range elementsOf(config) {
		var was tftypes.Value
		if i < len(before) {
			was = before[i]
		}
		elements = append(elements, n.content.planBlock(element, was, computed, i))
	}
	return tftypes.NewValue(n.typ, elements)
}

// sameShape is false for values that differ in a null entry, or as a list does from a tuple. A plan in which
// a part was unknown has shown the configured shape, and Terraform fails an apply that then plans another.
func sameShape(a, b tftypes.Value) bool {
	return a.Type().Equal(b.Type()) && maps.EqualFunc(attributesOf(a), attributesOf(b), func(_, _ tftypes.Value) bool { return true })
}

// planBlock keeps the block's presence as configured, which Terraform insists on.
func (o object) planBlock(config, prior tftypes.Value, computed Computed, index int) tftypes.Value {
	if config.IsNull() || !config.IsKnown() {
		return config
	}
	return tftypes.NewValue(o.typ, o.plan(config, prior, computed, index))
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

func elementsOf(value tftypes.Value) []tftypes.Value { return as[[]tftypes.Value](value) }
