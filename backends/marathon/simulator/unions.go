package simulator

import (
	"encoding/json"
	"reflect"
)

// envValue is a string or a reference to a secret.
type envValue struct {
	text   string
	Secret string `json:"secret" required:"true"`
}

func (e *envValue) decodeFrom(d *decoder, raw json.RawMessage, path string) {
	if isString(raw) {
		e.text = d.text(raw, "", path)
		return
	}
	d.object(raw, reflect.ValueOf(e).Elem(), path)
}

func (e envValue) MarshalJSON() ([]byte, error) {
	if e.Secret == "" {
		return json.Marshal(e.text)
	}
	return json.Marshal(secretRef{e.Secret})
}

// unreachableStrategy is the string "disabled" or a pair of timeouts.
type unreachableStrategy struct {
	disabled             bool
	InactiveAfterSeconds int `json:"inactiveAfterSeconds" min:"0"`
	ExpungeAfterSeconds  int `json:"expungeAfterSeconds" min:"0"`
}

func (u *unreachableStrategy) decodeFrom(d *decoder, raw json.RawMessage, path string) {
	if isString(raw) {
		u.disabled = d.text(raw, `enum:"disabled"`, path) == "disabled"
		return
	}
	d.object(raw, reflect.ValueOf(u).Elem(), path)
}

func (u unreachableStrategy) MarshalJSON() ([]byte, error) {
	if u.disabled {
		return json.Marshal("disabled")
	}
	type timeouts unreachableStrategy
	return json.Marshal(timeouts(u))
}

// resourceLimit is the string "unlimited" or a number.
type resourceLimit struct {
	unlimited bool
	amount    float64
}

func (l *resourceLimit) decodeFrom(d *decoder, raw json.RawMessage, path string) {
	if isString(raw) {
		l.unlimited = d.text(raw, `enum:"unlimited"`, path) == "unlimited"
		return
	}
	l.amount = d.number(raw, "", path)
}

func (l resourceLimit) MarshalJSON() ([]byte, error) {
	if l.unlimited {
		return json.Marshal("unlimited")
	}
	return json.Marshal(l.amount)
}
