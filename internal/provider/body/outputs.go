package body

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

const (
	idName        = "id"
	revisionName  = "revision"
	endpointsName = "endpoints"
)

var (
	endpointsType = tftypes.Map{ElementType: stringListType}
	outputTypes   = map[string]tftypes.Type{idName: tftypes.String, revisionName: tftypes.String, endpointsName: endpointsType}
)

func outputSchema() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		idName: schema.StringAttribute{Computed: true, MarkdownDescription: "The import ID: `NAME`, or `NAME@NAMESPACE`."},
		revisionName: schema.StringAttribute{Computed: true, MarkdownDescription: "Changes when the instances are exchanged. " +
			"A plan keeps it known when apply will restart nothing."},
		endpointsName: schema.MapAttribute{Computed: true, ElementType: types.ListType{ElemType: types.StringType},
			MarkdownDescription: "Each published port's name, and the `host:port` addresses at which running instances serve it."},
	}
}

// Outputs are a resource's computed attributes, each known or not.
type Outputs struct {
	ID, Revision, Endpoints tftypes.Value
}

// UnknownOutputs returns outputs that are known only after apply.
func UnknownOutputs() Outputs {
	unknownString := tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	return Outputs{unknownString, unknownString, tftypes.NewValue(endpointsType, tftypes.UnknownValue)}
}

// KnownOutputs converts what a backend reported.
func KnownOutputs(id string, outputs core.Outputs) Outputs {
	endpoints := make(map[string]tftypes.Value, len(outputs.Endpoints))
	for name, addresses := range outputs.Endpoints {
		endpoints[name] = stringsValue(addresses)
	}
	return Outputs{stringValue(id), stringValue(outputs.Revision), tftypes.NewValue(endpointsType, endpoints)}
}

// OutputsOf returns the outputs in a plan or a state.
func OutputsOf(value tftypes.Value) Outputs {
	attributes := attributesOf(value)
	return Outputs{attributes[idName], attributes[revisionName], attributes[endpointsName]}
}

// Or fills in each unknown output from other.
func (o Outputs) Or(other Outputs) Outputs {
	known := func(value, fallback tftypes.Value) tftypes.Value {
		if value.IsKnown() {
			return value
		}
		return fallback
	}
	return Outputs{known(o.ID, other.ID), known(o.Revision, other.Revision), known(o.Endpoints, other.Endpoints)}
}

// Equal reports whether the outputs are the same.
func (o Outputs) Equal(other Outputs) bool {
	return o.ID.Equal(other.ID) && o.Revision.Equal(other.Revision) && o.Endpoints.Equal(other.Endpoints)
}
