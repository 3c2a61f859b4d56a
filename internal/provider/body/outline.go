package body

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// Entry is an attribute or a block that a configuration can set.
type Entry struct {
	core.Member
	// Value is an attribute's, and may be null.
	Value tftypes.Value
	// Blocks holds the content of each block of this name.
	Blocks [][]Entry
}

// Outline lays a value out in the order of its declaration, without the computed members.
func (m Model[M]) Outline(value tftypes.Value) []Entry { return m.root.outline(value) }

func (o object) outline(value tftypes.Value) (entries []Entry) {
	attributes := attributesOf(value)
	for _, n := range o.nodes {
		entry, held := Entry{Member: n.Member}, attributes[n.Name]
		switch {
		case n.Is(core.Computed):
			continue
		case n.codec != nil:
			entry.Value = held
		case n.isRepeated():
			for _, element := range elementsOf(held) {
				entry.Blocks = append(entry.Blocks, n.content.outline(element))
			}
		case !held.IsNull():
			entry.Blocks = [][]Entry{n.content.outline(held)}
		}
		entries = append(entries, entry)
	}
	return entries
}
