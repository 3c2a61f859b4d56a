// Package body binds tagged model structs to Terraform: a member's declaration
// gives its schema, its documentation and both conversions.
//
// It works on raw Terraform values, once a call, because the framework's own
// conversions and path look-ups would cost more than the rest of a plan.
package body

import (
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// Body is a workload resource's content: the vocabulary that its backend honours, that backend's own block, and the outputs.
type Body struct {
	Model[core.Workload]
	abilities *core.Abilities
	// shared and outputs are parts of the model's root, as is own unless the backend has no block.
	shared, outputs object
	own             *node
}

// New returns the body for a backend.
func New(a *core.Abilities) *Body {
	namespace := checked(func(text string) (string, error) { return a.CanonicalID(core.ID{Namespace: text}).Namespace, nil })
	c := catalogue{supports: a.Supports, describe: newDescriber(a).describe, codecs: map[core.Field]*codec{core.FieldNamespace: namespace}}
	b := &Body{abilities: a, shared: c.object(reflect.TypeFor[core.Workload](), ""), outputs: outputsObject(a)}
	for i, n := range b.shared.nodes {
		if n.field == core.FieldImage && a.ImageOptional {
			b.shared.nodes[i].Member = n.Without(core.Required)
		}
	}

	b.root = object{typ: tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}}
	for _, n := range slices.Concat(b.shared.nodes, b.outputs.nodes) {
		b.root.add(n)
	}
	if settings := a.Defaults.Settings; settings != nil {
		member := core.Member{Name: string(settings.Block()), Type: reflect.TypeOf(settings).Elem(), Doc: "What only a " + a.Noun + " has."}
		b.own = new(c.node(member, settings.Block()))
		b.root.add(*b.own)
	}
	return b
}

// Decoded is a Terraform value read into the model, as written.
type Decoded struct {
	Workload core.Workload
	Findings
}

// Decode reads a configuration, plan or state.
func (b *Body) Decode(value tftypes.Value) (decoded Decoded) {
	b.shared.decode(value, reflect.ValueOf(&decoded.Workload).Elem(), &decoded.Findings, outside)
	if b.own != nil {
		settings := reflect.New(b.own.Type)
		b.own.decode(attributesOf(value)[b.own.Name], settings.Elem(), &decoded.Findings, outside)
		decoded.Workload.Settings = settings.Interface().(core.Settings)
	}
	return decoded
}

// Validate reads a configuration, and adds every problem that it is known to have.
func (b *Body) Validate(config tftypes.Value) Decoded {
	decoded := b.Decode(config)
	decoded.Problems = append(decoded.Problems, b.abilities.Validate(decoded.Workload, decoded.Unknown)...)
	return decoded
}

// Problems returns what validate would say of w as a configuration.
func (b *Body) Problems(w core.Workload) core.Problems {
	return b.Validate(b.Encode(w, tftypes.Value{}, b.UnknownOutputs())).Problems
}

// Encode writes w and its outputs. Whatever still has the value that it has in
// written keeps its spelling; written may be null.
func (b *Body) Encode(w core.Workload, written tftypes.Value, outputs Outputs) tftypes.Value {
	values := b.shared.encode(reflect.ValueOf(w), written)
	if b.own != nil {
		settings := reflect.Zero(b.own.Type)
		if w.Settings != nil {
			settings = reflect.ValueOf(w.Settings).Elem()
		}
		values[b.own.Name] = b.own.encode(settings, attributesOf(written)[b.own.Name])
	}
	maps.Copy(values, outputs)
	return tftypes.NewValue(b.Type(), values)
}

// Plan returns the configuration with the given outputs, and with the digests of w's source files.
func (b *Body) Plan(config, prior tftypes.Value, w core.Workload, outputs Outputs) tftypes.Value {
	files := elementsOf(attributesOf(config)[string(core.FieldFile)])
	return b.Model.Plan(config, prior, func(field core.Field, index int) tftypes.Value {
		switch {
		case index == outside:
			return outputs[string(field)]
		case !attributesOf(files[index])["source"].IsKnown():
			return tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
		case w.Files[index].Source == "":
			return tftypes.NewValue(tftypes.String, nil)
		}
		return stringValue(w.Files[index].SHA256)
	})
}
