package simulator

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// document is a JSON object without its null members: null equals absent.
type document map[string]json.RawMessage

func parseDocument(body []byte) (document, error) {
	var raw json.RawMessage
	if err := json.Unmarshal(body, &raw); err != nil {
		return nil, malformedJSON(err)
	}
	var d decoder
	doc, _ := d.members(raw, "/")
	return doc, d.asSchemaError()
}

func (doc document) has(key string) bool {
	_, ok := doc[key]
	return ok
}

// decode reads a document into a model struct. encoding/json will not do: it
// ignores the case of keys, stops at the first fault and has no defaults.
//
// These tags on the model stand for Marathon's schema:
//
//	default   the value of an absent key
//	required  the key may not be absent
//	min, max  bounds of a number
//	enum      values separated by "|", matched in any case
//	pattern   a key of schemaPatterns
func decode[T any](doc document) (T, error) {
	var model T
	var d decoder
	d.fields(doc, reflect.ValueOf(&model).Elem(), "")
	return model, d.asSchemaError()
}

var schemaPatterns = map[string]*regexp.Regexp{
	"id":   regexp.MustCompile(`^/?((\.\.?|` + dnsLabel + `(\.` + dnsLabel + `)*)?(/|$))+$`),
	"name": regexp.MustCompile(`^` + dnsLabel + `$`),
}

const dnsLabel = `[a-z0-9]([a-z0-9-]*[a-z0-9])?`

type decoder struct{ violations }

// A union is a model type that has more than one JSON form.
type union interface {
	decodeFrom(d *decoder, raw json.RawMessage, path string)
}

func (d *decoder) value(raw json.RawMessage, into reflect.Value, tag reflect.StructTag, path string) {
	if u, ok := into.Addr().Interface().(union); ok {
		u.decodeFrom(d, raw, path)
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(raw, into.Elem(), tag, path)
	case reflect.Struct:
		d.object(raw, into, path)
	case reflect.Map:
		d.dictionary(raw, into, path)
	case reflect.Slice:
		d.array(raw, into, tag, path)
	case reflect.String:
		into.SetString(d.text(raw, tag, path))
	case reflect.Bool:
		value, _ := expect[bool](d, raw, "jsboolean", path)
		into.SetBool(value)
	case reflect.Int:
		value := d.number(raw, tag, path)
		d.addIf(value != math.Trunc(value) || math.Abs(value) > math.MaxInt32, path, "error.expected.int")
		into.SetInt(int64(value))
	default:
		into.SetFloat(d.number(raw, tag, path))
	}
}

func (d *decoder) members(raw json.RawMessage, path string) (document, bool) {
	doc, ok := expect[document](d, raw, "jsobject", path)
	maps.DeleteFunc(doc, func(_ string, member json.RawMessage) bool { return isNull(member) })
	return doc, ok
}

func (d *decoder) object(raw json.RawMessage, into reflect.Value, path string) {
	if doc, ok := d.members(raw, path); ok {
		d.fields(doc, into, path)
	}
}

func (d *decoder) fields(doc document, into reflect.Value, path string) {
	for i := range into.NumField() {
		field := into.Type().Field(i)
		if !field.IsExported() {
			continue
		}
		key := keyOf(field)
		raw := doc[key]
		if raw == nil {
			raw = defaultOf(field)
		}
		if raw == nil {
			d.addIf(field.Tag.Get("required") != "", path+"/"+key, "error.path.missing")
			continue
		}
		d.value(raw, into.Field(i), field.Tag, path+"/"+key)
	}
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}

// keysOf lists the keys that a model struct reads.
func keysOf[T any]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		if field.IsExported() {
			keys = append(keys, keyOf(field))
		}
	}
	return keys
}

func defaultOf(field reflect.StructField) json.RawMessage {
	fallback, ok := field.Tag.Lookup("default")
	switch {
	case !ok:
		return nil
	case field.Type.Kind() == reflect.String:
		return encode(fallback)
	default:
		return json.RawMessage(fallback)
	}
}

func (d *decoder) dictionary(raw json.RawMessage, into reflect.Value, path string) {
	doc, _ := d.members(raw, path)
	into.Set(reflect.MakeMap(into.Type()))
	for _, key := range slices.Sorted(maps.Keys(doc)) {
		item := reflect.New(into.Type().Elem()).Elem()
		d.value(doc[key], item, "", path+"/"+key)
		into.SetMapIndex(reflect.ValueOf(key), item)
	}
}

func (d *decoder) array(raw json.RawMessage, into reflect.Value, tag reflect.StructTag, path string) {
	items, _ := expect[[]json.RawMessage](d, raw, "jsarray", path)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(item, into.Index(i), tag, element(path, i))
	}
}

func (d *decoder) text(raw json.RawMessage, tag reflect.StructTag, path string) string {
	value, ok := expect[string](d, raw, "jsstring", path)
	if !ok {
		return ""
	}
	if pattern, ok := schemaPatterns[tag.Get("pattern")]; ok {
		d.addIf(!pattern.MatchString(value), path, "error.pattern")
	}
	if enum, ok := tag.Lookup("enum"); ok {
		for literal := range strings.SplitSeq(enum, "|") {
			if strings.EqualFold(literal, value) {
				return literal
			}
		}
		d.add(path, "error.unknown.enum.literal")
	}
	return value
}

func (d *decoder) number(raw json.RawMessage, tag reflect.StructTag, path string) float64 {
	value, ok := expect[float64](d, raw, "jsnumber", path)
	if !ok {
		return 0
	}
	if lowest, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil {
		d.addIf(value < lowest, path, "error.min")
	}
	if highest, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil {
		d.addIf(value > highest, path, "error.max")
	}
	return value
}

func expect[T any](d *decoder, raw json.RawMessage, kind, path string) (T, bool) {
	var value T
	ok := !isNull(raw) && json.Unmarshal(raw, &value) == nil
	d.addIf(!ok, path, "error.expected."+kind)
	return value, ok
}

func isNull(raw json.RawMessage) bool   { return string(raw) == "null" }
func isString(raw json.RawMessage) bool { return bytes.HasPrefix(raw, []byte(`"`)) }

// encode is for model values, which came from JSON and so always fit back in.
func encode[T any](value T) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return raw
}

func sameJSON[T any](a, b T) bool { return bytes.Equal(encode(a), encode(b)) }
