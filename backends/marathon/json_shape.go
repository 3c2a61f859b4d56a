package marathon

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// jsonShape describes one value of a native definition. It is a union of the forms that it allows.
type jsonShape struct {
	text, flag, number bool
	members            jsonMembers
	// entry is the shape of each value in a map, and element of each one in a list.
	entry, element *jsonShape

	enum        []string
	pattern     *regexp.Regexp
	whole       bool
	least, most float64
	isSet       bool

	required bool
	// fallback is the value of an absent member.
	fallback any
	// since is the minor version that first has the member.
	since int
	// keepEmpty is set where an empty list is not the same as none, and reported where only the server sets the member.
	keepEmpty, reported bool
}

type jsonMembers map[string]jsonShape

var (
	aText     = jsonShape{text: true}
	aFlag     = jsonShape{flag: true}
	anAmount  = jsonShape{number: true, most: math.Inf(1)}
	aCount    = jsonShape{number: true, whole: true, most: math.MaxInt32}
	aReported = jsonShape{reported: true}
)

func anObject(members jsonMembers) jsonShape { return jsonShape{members: members} }
func aMapOf(entry jsonShape) jsonShape       { return jsonShape{entry: &entry} }
func aListOf(element jsonShape) jsonShape    { return jsonShape{element: &element} }
func aSetOf(element jsonShape) jsonShape     { return jsonShape{element: &element, isSet: true} }
func anEnum(values ...string) jsonShape      { return jsonShape{text: true, enum: values} }

func aTextLike(pattern string) jsonShape {
	return jsonShape{text: true, pattern: regexp.MustCompile(`^(?:` + pattern + `)$`)}
}

func (s jsonShape) or(fallback any) jsonShape            { s.fallback = fallback; return s }
func (s jsonShape) needed() jsonShape                    { s.required = true; return s }
func (s jsonShape) from(minor int) jsonShape             { s.since = minor; return s }
func (s jsonShape) evenEmpty() jsonShape                 { s.keepEmpty = true; return s }
func (s jsonShape) within(least, most float64) jsonShape { s.least, s.most = least, most; return s }
func (s jsonShape) orText(enum ...string) jsonShape      { s.text, s.enum = true, enum; return s }

// filledIn makes an absent object the same as an empty one.
func (s jsonShape) filledIn() jsonShape { return s.or(map[string]any{}) }

// jsonReader gives values their one spelling, and collects what Marathon would refuse or drop.
// Its faults name places, and never quote text that could be a secret.
type jsonReader struct {
	server  serverInfo
	faults  []string
	foreign []foreignKey
}

func (r *jsonReader) faultIf(broken bool, at, format string, args ...any) {
	if fault := at + ": " + fmt.Sprintf(format, args...); broken && !slices.Contains(r.faults, fault) {
		r.faults = append(r.faults, fault)
	}
}

func memberPath(at, name string) string   { return strings.TrimPrefix(at+"."+name, ".") }
func elementPath(at string, i int) string { return fmt.Sprintf("%s[%d]", at, i) }

// read returns a new value with its defaults filled in, or nil if it does not have the shape.
func (r *jsonReader) read(s jsonShape, value any, at string) any {
	switch value := value.(type) {
	case bool:
		if s.flag {
			return value
		}
	case string:
		if s.text {
			return r.readText(s, value, at)
		}
	case int, float64, json.Number:
		if s.number {
			number := numberIn(value)
			r.faultIf(s.whole && number != math.Trunc(number), at, "it must be a whole number.")
			r.faultIf(number < s.least, at, "it must be at least %.10g.", s.least)
			r.faultIf(number > s.most, at, "it must be at most %.10g.", s.most)
			return json.Number(strconv.FormatFloat(number, 'f', -1, 64))
		}
	case []any:
		if s.element != nil {
			return r.readList(s, value, at)
		}
	case map[string]any:
		if s.members != nil || s.entry != nil {
			return r.readObject(s, value, at)
		}
	}
	r.faultIf(true, at, "it must be %s.", s.forms())
	return nil
}

func (s jsonShape) forms() string {
	var forms []string
	for form, allowed := range map[string]bool{
		"a string": s.text, "true or false": s.flag, "a number": s.number, "a list": s.element != nil, "an object": s.members != nil || s.entry != nil,
	} {
		if allowed {
			forms = append(forms, form)
		}
	}
	slices.Sort(forms)
	return strings.Join(forms, " or ")
}

func (r *jsonReader) readText(s jsonShape, text, at string) string {
	if i := slices.IndexFunc(s.enum, func(literal string) bool { return strings.EqualFold(literal, text) }); i >= 0 {
		return s.enum[i]
	}
	r.faultIf(s.enum != nil, at, "it must be one of %q.", s.enum)
	r.faultIf(s.pattern != nil && !s.pattern.MatchString(text), at,
		`Marathon does not accept %q. Use lower-case letters, digits and "-", starting and ending with a letter or digit.`, text)
	return text
}

func (r *jsonReader) readList(s jsonShape, given []any, at string) []any {
	list := []any{}
	for i, element := range given {
		if element = r.read(*s.element, element, elementPath(at, i)); element != nil {
			list = append(list, element)
		}
	}
	if s.isSet {
		slices.SortFunc(list, func(a, b any) int { return strings.Compare(compactJSON(a), compactJSON(b)) })
		list = slices.CompactFunc(list, sameValue)
	}
	return list
}

func (r *jsonReader) readObject(s jsonShape, given map[string]any, at string) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		member, known := s.members[name]
		if s.entry != nil {
			member, known = *s.entry, true
		}
		if given[name] == nil || member.reported {
			continue
		}
		if !known {
			r.foreign = append(r.foreign, foreignKey{at, name, given[name]})
			r.faultIf(true, memberPath(at, name), "Marathon has no such key here, and would ignore it. The keys are %s.", strings.Join(s.keys(), ", "))
			continue
		}
		if value := r.read(member, given[name], memberPath(at, name)); value != nil && !member.meansAbsent(value) {
			object[name] = value
		}
	}
	for _, name := range s.keys() {
		member := s.members[name]
		r.faultIf(member.required && (given[name] == nil || member.meansAbsent(given[name])), memberPath(at, name), "it is required.")
		if object[name] == nil && member.fallback != nil {
			object[name] = r.read(member, member.fallback, memberPath(at, name))
		}
		if member.since > 0 && !r.server.atLeast(member.since) {
			r.faultIf(object[name] != nil && !sameValue(object[name], member.fallback), memberPath(at, name),
				"it needs Marathon 1.%d or later, and %s would ignore it. Remove it.", member.since, r.server.Version)
			delete(object, name)
		}
	}
	return object
}

func (s jsonShape) keys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.members)), func(name string) bool { return s.members[name].reported })
}

func (s jsonShape) meansAbsent(value any) bool {
	list, isList := value.([]any)
	entries, isMap := value.(map[string]any)
	return isList && len(list) == 0 && !s.keepEmpty || isMap && len(entries) == 0 && s.entry != nil
}

// compactJSON is for values that came from JSON, which always fit back in. It sorts keys.
func compactJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func sameValue(a, b any) bool { return compactJSON(a) == compactJSON(b) }

func isBlank(value any) bool {
	return slices.Contains([]string{"null", "false", `""`, "0", "[]", "{}"}, compactJSON(value))
}

// numberIn returns 0 for what is no number.
func numberIn(value any) float64 {
	number, _ := strconv.ParseFloat(fmt.Sprint(value), 64)
	return number
}

func textIn(value any) string { text, _ := value.(string); return text }
func listIn(value any) []any  { list, _ := value.([]any); return list }
