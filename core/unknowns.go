package core

import (
	"slices"
	"strings"
)

// Unknowns lists the fields of a workload whose values are not yet known.
type Unknowns []Field

// Has reports whether any part of one of the fields is unknown.
func (u Unknowns) Has(fields ...Field) bool {
	return slices.ContainsFunc(u, func(unknown Field) bool {
		return slices.ContainsFunc(fields, func(f Field) bool { return unknown.Within(f) || f.Within(unknown) })
	})
}

// stored leaves out write-only values, which are unknown in most plans and never a change by themselves.
func (u Unknowns) stored() Unknowns {
	return slices.DeleteFunc(slices.Clone(u), func(f Field) bool { return strings.HasSuffix(string(f), "_wo") })
}
