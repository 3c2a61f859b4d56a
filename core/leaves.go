package core

import (
	"reflect"
	"slices"
)

// leaves returns the leaves of the workload and of the backend's own block, but not those that the backend lacks.
func (a *Abilities) leaves() []leaf {
	a.findLeaves.Do(func() {
		all := leavesOf(reflect.TypeFor[Workload](), "")
		if settings := a.Defaults.Settings; settings != nil {
			for _, l := range leavesOf(reflect.TypeOf(settings).Elem(), settings.Block()) {
				l.own = true
				all = append(all, l)
			}
		}
		a.supportedLeaves = slices.DeleteFunc(all, func(l leaf) bool { return !a.Supports(l.field) })
	})
	return a.supportedLeaves
}

// of returns the leaf's place in a workload that editable has returned.
func (l leaf) of(w *Workload) reflect.Value {
	if l.own {
		return reflect.ValueOf(w.Settings).Elem().FieldByIndex(l.index)
	}
	return reflect.ValueOf(w).Elem().FieldByIndex(l.index)
}

// editable returns w with settings of its own, so that setting a leaf changes no other workload.
func (a *Abilities) editable(w Workload) Workload {
	if a.Defaults.Settings == nil {
		return w
	}
	settings := reflect.New(reflect.TypeOf(a.Defaults.Settings).Elem())
	if w.Settings != nil {
		settings.Elem().Set(reflect.ValueOf(w.Settings).Elem())
	}
	w.Settings = settings.Interface().(Settings)
	return w
}

// withFields returns w with the chosen fields of source.
func (a *Abilities) withFields(w, source Workload, chosen func(Field) bool) Workload {
	w, source = a.editable(w), a.editable(source)
	for _, l := range a.leaves() {
		if chosen(l.field) {
			l.of(&w).Set(l.of(&source))
		}
	}
	return w
}

// ValueOf returns the value of one of w's fields. Blocks, and what is inside repeated ones, have none.
func (a *Abilities) ValueOf(w Workload, field Field) (value any, ok bool) {
	w = a.editable(w)
	for _, l := range a.leaves() {
		if l.field == field {
			return l.of(&w).Interface(), true
		}
	}
	return nil, false
}
