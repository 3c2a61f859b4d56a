package core

import "maps"

// An open field is one that a source may leave to others: a count to an autoscaler, a port to the server.
// It is among a document's fields only while the source sets it.

func (r *FieldRules) isOpen(path string) bool {
	return r.Open.pattern != nil && r.Open.has(brackets.ReplaceAllString(path, ""))
}

func (r *FieldRules) leftOpen(path string, set Fields) bool { return set[path] == "" && r.isOpen(path) }

// withoutOpen drops the changes that let go of an open field, or set one to what it already is.
func (r *FieldRules) withoutOpen(changes Changes, wanted Fields, record DocumentRecord) Changes {
	return changes.without(func(c Change) bool {
		path := string(c.Field)
		return r.isOpen(path) && (wanted[path] == "" || wanted[path] == record.Open[path])
	})
}

func (v view) openFields(tree Tree) Fields {
	if v.Open.pattern == nil {
		return nil
	}
	fields := v.fields(tree)
	maps.DeleteFunc(fields, func(path, _ string) bool { return !v.isOpen(path) })
	return fields
}

func (v view) sameButOpen(a, b Tree) bool {
	return len(v.Diff(v.fields(a), v.fields(b)).without(func(c Change) bool { return v.isOpen(string(c.Field)) })) == 0
}

// keepOpenChanges puts into earlier the open fields that someone has changed since the write.
func (v view) keepOpenChanges(earlier, written, current Tree) {
	into, sent := v.leaves(earlier), v.fields(written)
	for path, leaf := range v.leaves(current) {
		if v.isOpen(path) && leaf.shown != sent[path] && into[path].set != nil {
			into[path].set(leaf.value)
		}
	}
}
