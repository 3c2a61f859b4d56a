package body

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// Desired returns the configuration as an update has to take it. Terraform sends that without regard to
// ignore_changes, so the values come from the plan, which lacks only the write-only ones.
func (m Model[M]) Desired(config, plan tftypes.Value) tftypes.Value {
	return m.root.desired(config, plan)
}

func (o object) desired(config, plan tftypes.Value) tftypes.Value {
	if plan.IsNull() {
		return plan
	}
	configured, planned, values := attributesOf(config), attributesOf(plan), make(map[string]tftypes.Value, len(o.nodes))
	for _, n := range o.nodes {
		values[n.Name] = n.desired(configured[n.Name], planned[n.Name])
	}
	return tftypes.NewValue(o.typ, values)
}

func (n node) desired(config, plan tftypes.Value) tftypes.Value {
	switch {
	case n.Is(core.WriteOnly) && !config.IsNull():
		return config
	case n.Is(core.Computed) && n.field == n.field.Block(): // Within a block, it says what is wanted, as a file's digest does.
		return tftypes.NewValue(n.typ, nil)
	case n.codec != nil:
		return plan
	case !n.isRepeated():
		return n.content.desired(config, plan)
	}
	configured, elements := map[string]tftypes.Value{}, slices.Clone(elementsOf(plan))
	for _, element := range elementsOf(config) {
		configured[n.content.identity(element)] = element
	}
	for i, element := range elements {
		elements[i] = n.content.desired(configured[n.content.identity(element)], element)
	}
	return tftypes.NewValue(n.typ, elements)
}

// identity is what a block's required attributes mean, such as a file's path. An ignored list may be in another order than the configured one.
func (o object) identity(block tftypes.Value) (key string) {
	for _, n := range o.nodes {
		if n.codec == nil || !n.Is(core.Required) {
			continue
		}
		if meaning, ok := n.meaning(attributesOf(block)[n.Name]); ok {
			key += fmt.Sprintf("%#v", meaning.Interface())
		}
	}
	return key
}
