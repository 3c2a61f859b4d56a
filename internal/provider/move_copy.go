package provider

import (
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

// family holds the workload resources by their full type name. It implements core.Kinds.
type family map[string]*workloadResource

// state reads a copy's state, which another version of the provider may have written.
func (f family) state(c core.Copy) (tftypes.Value, error) {
	r := f[c.Kind]
	if r == nil {
		return tftypes.Value{}, fmt.Errorf("this version of the provider has no %s", c.Kind)
	}
	lenient := tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}}
	state, err := (&tfprotov6.RawState{JSON: c.State}).UnmarshalWithOpts(r.body().Type(), lenient)
	if err != nil {
		return state, fmt.Errorf("the state of the %s cannot be read: %w", r.noun(), err)
	}
	return state, nil
}

func (f family) Written(c core.Copy) (core.Workload, error) {
	state, err := f.state(c)
	if err != nil {
		return core.Workload{}, err
	}
	return f[c.Kind].body().Decode(state).Workload, nil
}

func (f family) Lifecycle(kind string) (core.Lifecycle, error) { return f[kind].lifecycle() }

// copyOf takes a state or a plan, and never a configuration, which holds the write-only values.
func (r *workloadResource) copyOf(state tftypes.Value, record core.Record) core.Copy {
	c := core.Copy{Kind: r.typeName, State: stateJSON(state), Subject: r.subject(idIn(state)), Record: record}
	_ = r.body().OutputsOf(state)[body.Revision].As(&c.Revision) // An unknown one stays empty.
	return c
}

// stateJSON writes a value as a state file does, which unlike the wire format outlasts a new attribute. What is unknown becomes null.
func stateJSON(value tftypes.Value) json.RawMessage {
	var plain any
	// The type says which conversion succeeds, and what they give always encodes.
	switch typ := value.Type(); {
	case !value.IsKnown() || value.IsNull():
	case typ.Is(tftypes.String):
		plain = new(string)
		_ = value.As(plain)
	case typ.Is(tftypes.Bool):
		plain = new(bool)
		_ = value.As(plain)
	case typ.Is(tftypes.Number):
		var number big.Float
		_ = value.As(&number)
		plain = json.Number(number.Text('f', -1))
	case typ.Is(tftypes.List{}):
		var elements []tftypes.Value
		_ = value.As(&elements)
		texts := make([]json.RawMessage, len(elements))
		for i, element := range elements {
			texts[i] = stateJSON(element)
		}
		plain = texts
	default:
		var members map[string]tftypes.Value
		_ = value.As(&members)
		texts := make(map[string]json.RawMessage, len(members))
		for name, member := range members {
			texts[name] = stateJSON(member)
		}
		plain = texts
	}
	text, _ := json.Marshal(plain)
	return text
}
