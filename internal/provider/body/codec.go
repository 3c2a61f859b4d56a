package body

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// codec converts between a known, non-null Terraform value and a model type.
type codec[T any] struct {
	typ    tftypes.Type
	parse  func(tftypes.Value) (T, error)
	format func(T) tftypes.Value
}

func (c codec[T]) schema(presence presence, description string) schema.Attribute {
	req, opt := bool(presence), !bool(presence)
	switch {
	case c.typ.Is(tftypes.List{}):
		return schema.ListAttribute{ElementType: types.StringType, Required: req, Optional: opt, MarkdownDescription: description}
	case c.typ.Is(tftypes.Map{}):
		return schema.MapAttribute{ElementType: types.StringType, Required: req, Optional: opt, MarkdownDescription: description}
	case c.typ.Is(tftypes.Number):
		return schema.NumberAttribute{Required: req, Optional: opt, MarkdownDescription: description}
	case c.typ.Is(tftypes.Bool):
		return schema.BoolAttribute{Required: req, Optional: opt, MarkdownDescription: description}
	}
	return schema.StringAttribute{Required: req, Optional: opt, MarkdownDescription: description}
}

func stringValue(text string) tftypes.Value { return tftypes.NewValue(tftypes.String, text) }

func stringsValue(texts []string) tftypes.Value {
	elements := make([]tftypes.Value, len(texts))
	for i, text := range texts {
		elements[i] = stringValue(text)
	}
	return tftypes.NewValue(stringListType, elements)
}

// parsed is a string with a grammar.
func parsed[T any](parse func(string) (T, error), format func(T) string) codec[T] {
	return codec[T]{
		typ:    tftypes.String,
		parse:  func(value tftypes.Value) (T, error) { return parse(as[string](value)) },
		format: func(meaning T) tftypes.Value { return stringValue(format(meaning)) },
	}
}

// checked is a string that parse refuses or respells. The empty string is unset.
func checked[T ~string](parse func(string) (T, error)) codec[T] {
	return parsed(func(text string) (T, error) {
		if text == "" {
			return "", nil
		}
		return parse(text)
	}, func(meaning T) string { return string(meaning) })
}

// text is any string. Core checks those that must be one of a backend's choices.
func text[T ~string]() codec[T] {
	return checked(func(text string) (T, error) { return T(text), nil })
}

func oneOf[T ~string](choices ...T) codec[T] {
	return checked(func(text string) (T, error) {
		if !slices.Contains(choices, T(text)) {
			return "", fmt.Errorf("%q is not a choice; write %s", text, core.ListChoices(choices, strconv.Quote))
		}
		return T(text), nil
	})
}

func number[T any](parse func(float64) (T, error), format func(T) float64) codec[T] {
	return codec[T]{
		typ: tftypes.Number,
		parse: func(value tftypes.Value) (T, error) {
			exact := as[big.Float](value)
			nearest, _ := exact.Float64()
			return parse(nearest)
		},
		format: func(meaning T) tftypes.Value {
			// Terraform reads 0.1 to 512 bits, and would show the nearest float64 as a change.
			exact, _, _ := big.ParseFloat(strconv.FormatFloat(format(meaning), 'f', -1, 64), 10, 512, big.ToNearestEven)
			return tftypes.NewValue(tftypes.Number, exact)
		},
	}
}

// explicit tells a zero that was written from an unset value.
func explicit[T comparable](inner codec[T]) codec[core.Optional[T]] {
	return codec[core.Optional[T]]{
		typ: inner.typ,
		parse: func(value tftypes.Value) (core.Optional[T], error) {
			meaning, err := inner.parse(value)
			return core.Optional[T]{Value: meaning, Set: err == nil}, err
		},
		format: func(meaning core.Optional[T]) tftypes.Value { return inner.format(meaning.Value) },
	}
}

var (
	boolean = codec[bool]{
		typ:    tftypes.Bool,
		parse:  func(value tftypes.Value) (bool, error) { return as[bool](value), nil },
		format: func(meaning bool) tftypes.Value { return tftypes.NewValue(tftypes.Bool, meaning) },
	}
	count = number(func(n float64) (int, error) {
		if n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
			return 0, fmt.Errorf("%g is not a count; write a whole number, 0 or more", n)
		}
		return int(n), nil
	}, func(n int) float64 { return float64(n) })

	image     = parsed(core.ParseImage, func(image core.Image) string { return string(image) })
	cpus      = number(core.ParseCPUs, core.CPUs.Cores)
	size      = parsed(core.ParseSize, core.Size.String)
	portRange = parsed(core.ParsePortRange, core.PortRange.String)
	portRef   = parsed(core.ParsePortRef, core.PortRef.String)
	duration  = parsed(core.ParseDuration, core.FormatDuration)
	period    = parsed(func(text string) (time.Duration, error) {
		length, err := core.ParseDuration(text)
		if err == nil && length == 0 {
			err = errors.New("it must be longer than zero; leave it out for the default")
		}
		return length, err
	}, core.FormatDuration)

	stringList = codec[[]string]{typ: stringListType, parse: parseStringList, format: stringsValue}
	stringMap  = codec[map[string]string]{typ: stringMapType, parse: parseStringMap, format: stringMapValue}

	stringListType = tftypes.List{ElementType: tftypes.String}
	stringMapType  = tftypes.Map{ElementType: tftypes.String}
)

func parseStringList(value tftypes.Value) (texts []string, err error) {
	for i, element := range as[[]tftypes.Value](value) {
		if element.IsNull() {
			return nil, fmt.Errorf("element %d is null; remove it, for instance with compact()", i)
		}
		texts = append(texts, as[string](element))
	}
	return texts, nil
}

// parseStringMap takes a null entry as absent, so that a condition can leave one out.
func parseStringMap(value tftypes.Value) (texts map[string]string, err error) {
	elements := attributesOf(value)
	for key, element := range elements {
		if element.IsNull() {
			continue
		}
		if texts == nil {
			texts = make(map[string]string, len(elements))
		}
		texts[key] = as[string](element)
	}
	return texts, nil
}

func stringMapValue(texts map[string]string) tftypes.Value {
	elements := make(map[string]tftypes.Value, len(texts))
	for key, text := range texts {
		elements[key] = stringValue(text)
	}
	return tftypes.NewValue(stringMapType, elements)
}
