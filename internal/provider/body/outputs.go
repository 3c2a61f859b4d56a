package body

import (
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// The outputs' names.
const (
	ID           = "id"
	Revision     = "revision"
	Endpoints    = "endpoints"
	Addresses    = "addresses"
	ServicePorts = "service_ports"
)

type outputs struct {
	ID           string              `field:"id,computed" doc:"The import ID: NAME, or NAME@NAMESPACE."`
	Revision     string              `field:"revision,computed" doc:"Changes when the instances are exchanged. A plan keeps it known when apply will restart nothing."`
	Endpoints    map[string][]string `field:"endpoints,computed" doc:"Each published port's name, and the host:port addresses at which running instances serve it."`
	Addresses    map[string][]string `field:"addresses,computed" doc:"Each network's name, and the IP addresses that the running instance has on it."`
	ServicePorts map[string]int      `field:"service_ports,computed" doc:"Each port's name, and its service port, assigned or chosen, on which a load balancer such as marathon-lb serves it."`
}

func outputsObject(a *core.Abilities) object {
	return catalogue{
		supports: func(field core.Field) bool {
			return (field != Addresses || a.ReportsAddresses) && (field != ServicePorts || a.ReportsServicePorts)
		},
		describe: func(_ core.Field, member core.Member) string { return member.Doc },
	}.object(reflect.TypeFor[outputs](), "")
}

// Outputs are a workload's computed attributes by name, each known or not.
type Outputs map[string]tftypes.Value

func (b *Body) eachOutput(value func(node) tftypes.Value) Outputs {
	values := make(Outputs, len(b.outputs.nodes))
	for _, n := range b.outputs.nodes {
		values[n.Name] = value(n)
	}
	return values
}

// UnknownOutputs returns outputs that are known only after apply.
func (b *Body) UnknownOutputs() Outputs {
	return b.eachOutput(func(n node) tftypes.Value { return tftypes.NewValue(n.typ, tftypes.UnknownValue) })
}

// KnownOutputs converts what a backend reported. None is null, so that references to them always resolve.
func (b *Body) KnownOutputs(id string, reported core.Outputs) Outputs {
	model := reflect.ValueOf(outputs{id, reported.Revision, reported.Endpoints, reported.Addresses, reported.ServicePorts})
	return b.eachOutput(func(n node) tftypes.Value { return n.codec.format(model.Field(n.Index)) })
}

// OutputsOf returns the outputs in a plan or a state.
func (b *Body) OutputsOf(value tftypes.Value) Outputs {
	attributes := attributesOf(value)
	return b.eachOutput(func(n node) tftypes.Value { return attributes[n.Name] })
}

// Or fills in each unknown output from other.
func (o Outputs) Or(other Outputs) Outputs {
	filled := maps.Clone(o)
	for name, value := range o {
		if !value.IsKnown() {
			filled[name] = other[name]
		}
	}
	return filled
}

// LackEndpoints reports whether some published port has no address.
func (o Outputs) LackEndpoints() bool {
	for _, port := range attributesOf(o[Endpoints]) {
		if len(elementsOf(port)) == 0 {
			return true
		}
	}
	return false
}

// Equal reports whether the outputs are the same.
func (o Outputs) Equal(other Outputs) bool { return maps.EqualFunc(o, other, tftypes.Value.Equal) }
