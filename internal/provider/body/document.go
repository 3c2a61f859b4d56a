package body

import (
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// NewDocumentModel binds the members of a document that the format has, with the source under the format's own name.
func NewDocumentModel(format *core.DocumentFormat) Model[core.Document] {
	vocabulary := newDescriber(format.Naming)
	c := catalogue{supports: func(core.Field) bool { return true }, codecs: map[core.Field]*codec{core.FieldVariables: variablesCodec()}}
	c.describe = func(field core.Field, member core.Member) string {
		if field.Within(core.FieldTimeouts) {
			return vocabulary.describe(field, member)
		}
		return documented(member)
	}
	root := object{typ: tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}}
	for _, member := range core.MembersOf(reflect.TypeFor[core.Document]()) {
		if core.Field(member.Name) == core.FieldSource {
			member.Name, member.Doc = format.Attribute, format.Description
		}
		field := core.Field(member.Name)
		useless := field == core.FieldFilesDigest && format.Expand == nil || field == core.FieldAllowVolumeLoss && format.HoldsVolumes == nil
		if !useless && !slices.Contains(format.Lacks, field) {
			root.add(c.node(member, field))
		}
	}
	return Model[core.Document]{root}
}

// variablesCodec takes a null entry as absent, so that the variable gets its default.
func variablesCodec() *codec {
	return &codec{
		typ: tftypes.DynamicPseudoType,
		parse: func(value tftypes.Value, into reflect.Value) error {
			entries, isObject := toJSON(value).(map[string]any)
			if !isObject {
				return errors.New(`it must be an object, as in variables = { image = "nginx", count = 2 }`)
			}
			var variables core.Variables
			for name, entry := range entries {
				if entry == nil {
					continue
				} else if variables == nil {
					variables = core.Variables{}
				}
				variables[name] = entry
			}
			into.Set(reflect.ValueOf(variables))
			return nil
		},
		format: func(member reflect.Value) tftypes.Value {
			return fromJSON(map[string]any(member.Interface().(core.Variables)))
		},
	}
}

func toJSON(value tftypes.Value) any {
	if value.IsNull() {
		return nil
	}
	switch value.Type().(type) {
	case tftypes.Object, tftypes.Map:
		entries := map[string]any{}
		for name, entry := range attributesOf(value) {
			entries[name] = toJSON(entry)
		}
		return entries
	case tftypes.Tuple, tftypes.List, tftypes.Set:
		elements := []any{}
		for _, element := range elementsOf(value) {
			elements = append(elements, toJSON(element))
		}
		return elements
	}
	switch {
	case value.Type().Is(tftypes.Bool):
		return as[bool](value)
	case value.Type().Is(tftypes.Number):
		return json.Number(new(as[big.Float](value)).Text('f', -1))
	}
	return as[string](value)
}

func fromJSON(value any) tftypes.Value {
	switch value := value.(type) {
	case map[string]any:
		types, entries := map[string]tftypes.Type{}, map[string]tftypes.Value{}
		for name, entry := range value {
			entries[name] = fromJSON(entry)
			types[name] = entries[name].Type()
		}
		return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, entries)
	case []any:
		types, elements := make([]tftypes.Type, len(value)), make([]tftypes.Value, len(value))
		for i, element := range value {
			elements[i] = fromJSON(element)
			types[i] = elements[i].Type()
		}
		return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, elements)
	case bool:
		return tftypes.NewValue(tftypes.Bool, value)
	case json.Number:
		exact, _, _ := big.ParseFloat(string(value), 10, 512, big.ToNearestEven) // JSON's numbers all parse.
		return tftypes.NewValue(tftypes.Number, exact)
	case string:
		return stringValue(value)
	}
	return tftypes.NewValue(tftypes.DynamicPseudoType, nil) // That is the type of a null as it is written.
}
