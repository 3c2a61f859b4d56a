package core

import (
	"reflect"
	"slices"
)

// Diff returns what it takes to get from one object to another, each in either form. An unknown field of to is taken to change.
func (k *ObjectKind[M]) Diff(from, to M, unknown Unknowns) (changes Changes) {
	from, to, unknown = k.Canonical(from), k.Canonical(to), unknown.stored()
	for _, l := range objectLeaves[M]() {
		uncertain := unknown.Has(l.field)
		if l.Is(WriteOnly) || l.isOutput() || !uncertain && equal(l.in(&from), l.in(&to)) {
			continue
		}
		change := Change{l.field, k.Effect(l.field)}
		if !uncertain && k.Needless != nil && k.Needless(from, to, l.field) {
			change.Effect = StateOnly
		}
		changes = append(changes, change)
	}
	return changes
}

// seenBy returns the canonical live object, with last's values where the backend has none, and without inherited ones that last does not mention.
func (k *ObjectKind[M]) seenBy(o ObservedObject[M], last M) M {
	live := o.Object
	for _, l := range objectLeaves[M]() {
		switch supplied := l.in(&o.Inherited); {
		case l.isOutput():
		case l.Is(Planned), k.Effect(l.field) == StateOnly, slices.ContainsFunc(k.Unreadable, l.field.Within):
			l.in(&live).Set(l.in(&last))
		case !supplied.IsZero():
			l.in(&live).Set(l.without(l.in(&live), l.without(supplied, l.in(&last))))
		}
	}
	memberOf[string](&live, FieldID).SetString(k.FormatID(k.ID(live)))
	return k.Canonical(live)
}

// WithDrift returns written with its computed members, and each field that has drifted, set
// to the live value. Every other field keeps the user's spelling.
func (k *ObjectKind[M]) WithDrift(written M, o ObservedObject[M]) M {
	last, current := k.Canonical(written), written
	live := k.seenBy(o, last)
	if k.Seen != nil {
		live = k.Canonical(k.Seen(live, last))
	}
	for _, l := range objectLeaves[M]() {
		if l.Is(Computed) {
			l.in(&current).Set(l.in(&live))
		} else if !l.Is(WriteOnly) && !equal(l.in(&live), l.in(&last)) {
			k.spell(l, &current, l.in(&live), l.in(&written))
		}
	}
	return current
}

// Adopted returns the shortest configuration that describes the live object, and its computed members.
func (k *ObjectKind[M]) Adopted(o ObservedObject[M]) M {
	var nothing M
	return k.Minimal(k.seenBy(o, nothing))
}

// Minimal writes an object in any spelling as a person would, without defaults. It keeps the computed members.
func (k *ObjectKind[M]) Minimal(object M) (minimal M) {
	var nothing M
	object = k.Canonical(object)
	for _, l := range objectLeaves[M]() {
		if l.Is(Computed) {
			l.in(&minimal).Set(l.in(&object))
		} else {
			k.spell(l, &minimal, l.in(&object), l.in(&nothing))
		}
	}
	return minimal
}

// spell sets a member to a canonical value as a person would write it, which for a default is not at all.
func (k *ObjectKind[M]) spell(l leaf, object *M, canonical, written reflect.Value) {
	if equal(canonical, l.in(&k.Defaults)) {
		l.in(object).SetZero()
		return
	}
	l.in(object).Set(canonical)
	l.respell(l.in(object), written)
}
