package core

import "slices"

// ObjectPlan is what an apply will do to a supporting object.
type ObjectPlan[M any] struct {
	Changes Changes
	// Object is as written, with the computed members that are already known. Unknown lists the others.
	Object  M
	Unknown Unknowns
}

// Plan returns what an apply would change, and why it must not. For a create, prior is nil.
func (k *ObjectKind[M]) Plan(prior *M, written M, unknown Unknowns) (plan ObjectPlan[M], problems Problems) {
	if k.Prepare != nil {
		if written, plan.Unknown, problems = k.Prepare(written, unknown); len(problems) > 0 {
			return ObjectPlan[M]{Object: written}, problems
		}
	}
	plan.Changes = Everything()
	if prior != nil {
		plan.Changes, prior = k.Diff(*prior, written, slices.Concat(unknown, plan.Unknown)), new(k.Canonical(*prior))
	}
	for _, l := range objectLeaves[M]() {
		switch {
		case !l.isOutput():
		case l.field == FieldID && !unknown.Has(FieldName, FieldNamespace):
			l.in(&written).SetString(k.FormatID(k.ID(written)))
		case plan.Changes.Effect() < Restart:
			l.in(&written).Set(l.in(prior))
		default:
			plan.Unknown = append(plan.Unknown, l.field)
		}
	}
	if plan.Object = written; k.Refuse != nil {
		problems = k.Refuse(prior, k.Canonical(written), unknown, plan.Changes)
	}
	if prior != nil && k.Kept(*prior) {
		problems = append(problems, plan.Changes.refusedIfKept(k.Noun)...)
	}
	return plan, problems
}

// WithPlanned returns written with the Planned members of a plan.
func (k *ObjectKind[M]) WithPlanned(written, planned M) M {
	for _, l := range objectLeaves[M]() {
		if l.Is(Planned) {
			l.in(&written).Set(l.in(&planned))
		}
	}
	return written
}
