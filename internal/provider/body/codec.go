package body

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// codec converts between a known, non-null Terraform value and a member.
type codec struct {
	typ    tftypes.Type
	parse  func(value tftypes.Value, into reflect.Value) error
	format func(reflect.Value) tftypes.Value
}

// codecFor finds a member's codec by its type and tags.
func codecFor(member core.Member) *codec {
	c := *codecOf(member.Type)
	parse := c.parse
	c.parse = func(value tftypes.Value, into reflect.Value) error {
		err := parse(value, into)
		switch {
		case err != nil:
		case member.Is(core.Positive) && into.IsZero():
			err = errors.New("it must be more than zero; leave it out for the default")
		case len(member.Choices) > 0 && !into.IsZero() && !slices.Contains(member.Choices, into.String()):
			err = fmt.Errorf("%q is not a choice; write %s", into.String(), core.ListChoices(member.Choices, strconv.Quote))
		}
		return err
	}
	return &c
}

// Text is a member's type that has a grammar of its own. A backend's types implement it.
type Text interface {
	// ParseText's error says what is wrong and the way out, without a full stop.
	ParseText(string) error
	String() string
}

func codecOf(t reflect.Type) *codec {
	if c := grammar(t); c != nil {
		return c
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[Text]()) {
		return ownGrammar(t)
	}
	switch t.Kind() {
	case reflect.String:
		return converted(tftypes.String, func(text string) (string, error) { return text, nil }, stringValue)
	case reflect.Bool:
		return converted(tftypes.Bool, func(set bool) (bool, error) { return set, nil }, func(set bool) tftypes.Value { return tftypes.NewValue(tftypes.Bool, set) })
	case reflect.Int:
		return number(wholeNumber[int](0, math.MaxInt32), func(n int) float64 { return float64(n) })
	case reflect.Int64:
		return number(wholeNumber[int64](-1<<53, 1<<53), func(n int64) float64 { return float64(n) })
	case reflect.Float64:
		return number(func(n float64) (float64, error) { return n, nil }, func(n float64) float64 { return n })
	case reflect.Slice:
		return list(codecOf(t.Elem()))
	case reflect.Map:
		return dictionary(codecOf(t.Elem()))
	case reflect.Struct: // The one struct that is neither a block nor has a grammar.
		return explicit(codecOf(t.Field(0).Type))
	}
	panic("no codec for " + t.String())
}

func grammar(t reflect.Type) *codec {
	switch reflect.Zero(t).Interface().(type) {
	case core.Image:
		return parsed(core.ParseImage, func(image core.Image) string { return string(image) })
	case core.IP:
		return checked(core.ParseIP)
	case core.MAC:
		return checked(core.ParseMAC)
	case core.Path:
		return checked(core.ParsePath)
	case core.Signal:
		return checked(core.ParseSignal)
	case core.Permissions:
		return parsed(core.ParsePermissions, core.Permissions.String)
	case core.Size:
		return parsed(core.ParseSize, core.Size.String)
	case core.CPUs:
		return number(core.ParseCPUs, core.CPUs.Cores)
	case core.PortRange:
		return parsed(core.ParsePortRange, core.PortRange.String)
	case core.PortRef:
		return parsed(core.ParsePortRef, core.PortRef.String)
	case time.Duration:
		return parsed(core.ParseDuration, core.FormatDuration)
	}
	return nil
}

func ownGrammar(t reflect.Type) *codec {
	return &codec{
		typ: tftypes.String,
		parse: func(value tftypes.Value, into reflect.Value) error {
			return into.Addr().Interface().(Text).ParseText(as[string](value))
		},
		format: func(member reflect.Value) tftypes.Value {
			addressable := reflect.New(t)
			addressable.Elem().Set(member)
			return stringValue(addressable.Interface().(Text).String())
		},
	}
}

// converted serves every member whose type converts to and from T. Raw is what the Terraform value holds.
func converted[Raw, T any](typ tftypes.Type, parse func(Raw) (T, error), format func(T) tftypes.Value) *codec {
	return &codec{
		typ: typ,
		parse: func(value tftypes.Value, into reflect.Value) error {
			meaning, err := parse(as[Raw](value))
			into.Set(reflect.ValueOf(meaning).Convert(into.Type()))
			return err
		},
		format: func(member reflect.Value) tftypes.Value {
			return format(member.Convert(reflect.TypeFor[T]()).Interface().(T))
		},
	}
}

func stringValue(text string) tftypes.Value { return tftypes.NewValue(tftypes.String, text) }

// parsed is a string with a grammar.
func parsed[T any](parse func(string) (T, error), format func(T) string) *codec {
	return converted(tftypes.String, parse, func(meaning T) tftypes.Value { return stringValue(format(meaning)) })
}

// checked is a string that parse refuses or respells. The empty string is unset.
func checked[T ~string](parse func(string) (T, error)) *codec {
	return parsed(func(text string) (T, error) {
		if text == "" {
			return "", nil
		}
		return parse(text)
	}, func(meaning T) string { return string(meaning) })
}

func number[T any](parse func(float64) (T, error), format func(T) float64) *codec {
	return converted(tftypes.Number, func(exact big.Float) (T, error) {
		nearest, _ := exact.Float64()
		return parse(nearest)
	}, func(meaning T) tftypes.Value {
		// Terraform reads 0.1 to 512 bits, and would show the nearest float64 as a change.
		exact, _, _ := big.ParseFloat(strconv.FormatFloat(format(meaning), 'f', -1, 64), 10, 512, big.ToNearestEven)
		return tftypes.NewValue(tftypes.Number, exact)
	})
}

func wholeNumber[T int | int64](least, most float64) func(float64) (T, error) {
	return func(n float64) (T, error) {
		if n < least || n > most || n != math.Trunc(n) {
			return 0, fmt.Errorf("%g is not a whole number from %.0f to %.0f", n, least, most)
		}
		return T(n), nil
	}
}

// explicit is a core.Optional, which tells a zero that was written from an unset value.
func explicit(inner *codec) *codec {
	return &codec{
		typ: inner.typ,
		parse: func(value tftypes.Value, into reflect.Value) error {
			into.FieldByName("Set").SetBool(true)
			return inner.parse(value, into.FieldByName("Value"))
		},
		format: func(member reflect.Value) tftypes.Value { return inner.format(member.FieldByName("Value")) },
	}
}

func list(element *codec) *codec {
	typ := tftypes.List{ElementType: element.typ}
	return &codec{
		typ: typ,
		parse: func(value tftypes.Value, into reflect.Value) error {
			for i, each := range elementsOf(value) {
				if each.IsNull() {
					return fmt.Errorf("element %d is null; remove it, for instance with compact()", i)
				}
				into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
				if err := element.parse(each, into.Index(i)); err != nil {
					return err
				}
			}
			return nil
		},
		format: func(member reflect.Value) tftypes.Value {
			elements := make([]tftypes.Value, member.Len())
			for i := range elements {
				elements[i] = element.format(member.Index(i))
			}
			return tftypes.NewValue(typ, elements)
		},
	}
}

// dictionary takes a null entry as absent, so that a condition can leave one out.
func dictionary(element *codec) *codec {
	typ := tftypes.Map{ElementType: element.typ}
	return &codec{
		typ: typ,
		parse: func(value tftypes.Value, into reflect.Value) error {
			for key, each := range attributesOf(value) {
				if each.IsNull() {
					continue
				}
				if into.IsNil() {
					into.Set(reflect.MakeMap(into.Type()))
				}
				entry := reflect.New(into.Type().Elem()).Elem()
				if err := element.parse(each, entry); err != nil {
					return fmt.Errorf("%s: %w", key, err)
				}
				into.SetMapIndex(reflect.ValueOf(key), entry)
			}
			return nil
		},
		format: func(member reflect.Value) tftypes.Value {
			entries := make(map[string]tftypes.Value, member.Len())
			for key, entry := range member.Seq2() {
				entries[key.String()] = element.format(entry)
			}
			return tftypes.NewValue(typ, entries)
		},
	}
}
