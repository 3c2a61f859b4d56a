package body

import (
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// binding ties one attribute or block to a part of the model M.
type binding[M any] struct {
	name string
	typ  tftypes.Type
	// One of attribute and block is set.
	attribute schema.Attribute
	block     schema.Block

	decode func(value tftypes.Value, model *M, into *Decoded, at place)
	encode func(model *M, written tftypes.Value) tftypes.Value
	plan   func(config, prior tftypes.Value) tftypes.Value
}

// place says where a value is, for reporting it.
type place struct {
	field core.Field
	index int
}

func (p place) child(name string) place {
	if p.field != "" {
		name = string(p.field) + "." + name
	}
	return place{core.Field(name), p.index}
}

type presence bool

const (
	required presence = true
	optional presence = false
)

// attribute binds a value. Null is the model's zero value.
func attribute[M, T any](name string, presence presence, codec codec[T], in func(*M) *T, description string) binding[M] {
	means := func(value tftypes.Value, meaning T) bool {
		if !isSet(value) || !value.IsFullyKnown() {
			return false
		}
		parsed, err := codec.parse(value)
		return err == nil && reflect.DeepEqual(parsed, meaning)
	}
	return binding[M]{
		name: name, typ: codec.typ, attribute: codec.schema(presence, description),
		decode: func(value tftypes.Value, model *M, into *Decoded, at place) {
			var err error
			switch {
			case !value.IsFullyKnown():
				into.Unknown = append(into.Unknown, at.field)
			case !value.IsNull():
				*in(model), err = codec.parse(value)
			case presence == required:
				err = fmt.Errorf("%s is required, so it cannot be null", name)
			}
			if err != nil {
				// Counting it as unknown keeps other checks from reporting the same fault.
				into.Unknown = append(into.Unknown, at.field)
				into.Problems.AddAt(at.field, at.index, "%s", sentence(err))
			}
		},
		encode: func(model *M, written tftypes.Value) tftypes.Value {
			switch meaning := *in(model); {
			case means(written, meaning):
				return written
			case isZero(meaning):
				return tftypes.NewValue(codec.typ, nil)
			default:
				return codec.format(meaning)
			}
		},
		plan: func(config, prior tftypes.Value) tftypes.Value {
			if isSet(config) && config.IsFullyKnown() {
				if meaning, err := codec.parse(config); err == nil && means(prior, meaning) {
					return prior
				}
			}
			return config
		},
	}
}

func sentence(err error) string {
	text := err.Error()
	if text[len(text)-1] == '?' {
		return text
	}
	return text + "."
}
