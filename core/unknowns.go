package core

import "slices"

// Unknowns lists the fields of a workload whose values are not yet known.
type Unknowns []Field

// Has reports whether any part of one of the fields is unknown.
func (u Unknowns) Has(fields ...Field) bool {
	return slices.ContainsFunc(u, func(unknown Field) bool {
		return slices.ContainsFunc(fields, func(f Field) bool { return unknown.within(f) || f.within(unknown) })
	})
}
