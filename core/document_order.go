package core

import (
	"cmp"
	"slices"
)

// alignOrder gives the named elements in wanted the order that they have in live, as a server may restart instances over a new order.
// Ranked elements keep their order among themselves.
func (r *FieldRules) alignOrder(wanted, live any, name string) {
	switch wanted := wanted.(type) {
	case Tree:
		held, _ := live.(Tree)
		for name, member := range wanted {
			r.alignOrder(member, held[name], name)
		}
	case []any:
		held, _ := live.([]any)
		positions := map[string]int{}
		for at, element := range slices.Backward(held) {
			if key, keyed := memberAt(element, r.Keys[name]).(string); keyed {
				positions[key] = at
			}
		}
		position := func(element any) int {
			key, keyed := memberAt(element, r.Keys[name]).(string)
			if at, found := positions[key]; keyed && found {
				return at
			}
			return len(held)
		}
		written := slices.Clone(wanted)
		slices.SortStableFunc(wanted, func(a, b any) int { return cmp.Compare(position(a), position(b)) })
		from := r.ranked(written, name)
		for rank, to := range r.ranked(wanted, name) {
			wanted[to] = written[from[rank]]
		}
		for i, element := range wanted {
			if at := position(element); at < len(held) {
				r.alignOrder(element, held[at], "")
			} else if r.Keys[name] == "" && i < len(held) {
				r.alignOrder(element, held[i], "")
			}
		}
	}
}

// ranked returns the indexes of the elements whose order among themselves counts.
func (r *FieldRules) ranked(list []any, name string) (indexes []int) {
	for i, element := range list {
		if flag := r.Ranked[name]; flag != "" && memberAt(element, flag) == true {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
