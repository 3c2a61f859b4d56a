package core

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Member is a struct field that a configuration can set, as its tags declare it:
//
//	Limits []Limit `field:"ulimit,unordered" doc:"A limit on a resource."`
//	Order  string  `field:"order" choices:"stop-first,start-first"`
//
// A struct with members is a block, and a slice of them a repeated block.
// The shared vocabulary, each backend's own block and the supporting resources
// are all declared this way, so each gets its diff and its schema from one place.
type Member struct {
	Name    string
	Index   int
	Type    reflect.Type
	Doc     string
	Choices []string
	options []string
}

// Option is a word after the name in a field tag.
type Option string

// The options.
const (
	Required  Option = "required"
	Sensitive Option = "sensitive"
	// WriteOnly values are in no plan or state, and are never compared.
	WriteOnly Option = "writeonly"
	Computed  Option = "computed"
	// Unordered lists are compared as sets.
	Unordered Option = "unordered"
	// Positive refuses a zero, which would mean "unset".
	Positive Option = "positive"
	// OptIn members are supported only by the backends that list them by name.
	OptIn Option = "optin"
)

// Is reports whether the member has the option.
func (m Member) Is(option Option) bool { return slices.Contains(m.options, string(option)) }

// Without returns the member as if it lacked the option.
func (m Member) Without(option Option) Member {
	m.options = slices.DeleteFunc(slices.Clone(m.options), func(held string) bool { return held == string(option) })
	return m
}

// IsBlock reports whether the member is a block that appears at most once.
func (m Member) IsBlock() bool { return len(MembersOf(m.Type)) > 0 }

// IsRepeated reports whether the member is a list of blocks.
func (m Member) IsRepeated() bool {
	return m.Type.Kind() == reflect.Slice && len(MembersOf(m.Type.Elem())) > 0
}

var members sync.Map

// MembersOf returns a struct's members, and nothing for any other type.
func MembersOf(t reflect.Type) []Member {
	if t.Kind() != reflect.Struct {
		return nil
	}
	if known, ok := members.Load(t); ok {
		return known.([]Member)
	}
	var all []Member
	for field := range t.Fields() {
		if tag, tagged := field.Tag.Lookup("field"); tagged {
			words := strings.Split(tag, ",")
			choices := strings.FieldsFunc(field.Tag.Get("choices"), func(r rune) bool { return r == ',' })
			all = append(all, Member{words[0], field.Index[0], field.Type, field.Tag.Get("doc"), choices, words[1:]})
		}
	}
	members.Store(t, all)
	return all
}

// Normalizer is a member's type that has several spellings, or defaults of its own.
// Normalize is called on a copy, and not on a zero value.
type Normalizer interface{ Normalize() }

// Minimizer is a member's type whose Normalize fills in defaults. Minimize takes them out again.
type Minimizer interface{ Minimize() }

// normalize gives an addressable value its canonical form, without writing to anything that it shares.
func normalize(value reflect.Value, unordered bool) {
	rewrite(value, unordered, func(value reflect.Value) {
		if normalizer, ok := value.Addr().Interface().(Normalizer); ok {
			normalizer.Normalize()
		}
	})
}

// minimize is the inverse of normalize, as far as defaults go.
func minimize(value reflect.Value) {
	rewrite(value, false, func(value reflect.Value) {
		if minimizer, ok := value.Addr().Interface().(Minimizer); ok {
			minimizer.Minimize()
		}
	})
}

func rewrite(value reflect.Value, unordered bool, each func(reflect.Value)) {
	switch kind := value.Kind(); {
	case value.IsZero():
		return
	case (kind == reflect.Slice || kind == reflect.Map) && value.Len() == 0:
		value.SetZero()
		return
	case kind == reflect.Slice:
		elements := elementsOf(value)
		for _, element := range elements {
			rewrite(element, false, each)
		}
		if unordered {
			elements = asSet(elements)
		}
		setElements(value, elements)
	}
	for _, member := range MembersOf(value.Type()) {
		rewrite(value.Field(member.Index), member.Is(Unordered), each)
	}
	each(value)
}

// elementsOf returns addressable copies of a slice's elements.
func elementsOf(slice reflect.Value) []reflect.Value {
	clone := reflect.AppendSlice(reflect.MakeSlice(slice.Type(), 0, slice.Len()), slice)
	elements := make([]reflect.Value, clone.Len())
	for i := range elements {
		elements[i] = clone.Index(i)
	}
	return elements
}

func setElements(slice reflect.Value, elements []reflect.Value) {
	slice.Set(reflect.Append(reflect.Zero(slice.Type()), elements...))
}

func asSet(elements []reflect.Value) []reflect.Value {
	byKey := make(map[string]reflect.Value, len(elements))
	keys := make([]string, len(elements))
	for i, element := range elements {
		keys[i] = keyOf(element)
		byKey[keys[i]] = element
	}
	slices.SortFunc(keys, cmp.Compare)
	elements = elements[:0]
	for _, key := range slices.Compact(keys) {
		elements = append(elements, byKey[key])
	}
	return elements
}

// keyOf is the same for equal values, and sorts blocks by their first members.
func keyOf(value reflect.Value) string { return fmt.Sprintf("%#v", value.Interface()) }

// leaf is a member that is compared, defaulted and copied as a whole: anything but a single block.
type leaf struct {
	Member
	field Field
	index []int
	// own is set for a leaf of a backend's own block.
	own bool
}

func leavesOf(t reflect.Type, prefix Field, index ...int) (all []leaf) {
	for _, member := range MembersOf(t) {
		field, at := prefix.Child(member.Name), slices.Concat(index, []int{member.Index})
		if member.IsBlock() {
			all = append(all, leavesOf(member.Type, field, at...)...)
		} else {
			all = append(all, leaf{Member: member, field: field, index: at})
		}
	}
	return all
}

// Normalized returns the canonical form of a member's value.
func Normalized[T any](value T) T {
	normalize(reflect.ValueOf(&value).Elem(), false)
	return value
}
