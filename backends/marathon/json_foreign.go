package marathon

import "strings"

// foreignKey is a member that a server returned and the schema lacks, in the object at the path parent.
type foreignKey struct {
	parent, name string
	value        any
}

// objectAt follows a path through objects. It returns nil where there is none, as in a list.
func (d document) objectAt(path string) document {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		d = d.peek(name)
	}
	return d
}

// noteForeign stores the keys in a definition that was read, so that an update can send them back. It names those
// that it cannot: nothing says which element of an edited list they would belong to.
func noteForeign(definition document, keys []foreignKey) (lost []string) {
	var kept []document
	for _, key := range keys {
		if definition.objectAt(key.parent) != nil {
			kept = append(kept, document{"parent": key.parent, "name": key.name, "value": key.value})
		} else if !isBlank(key.value) {
			lost = append(lost, memberPath(key.parent, key.name))
		}
	}
	if len(kept) > 0 {
		definition.setChildren(foreignField, kept)
	}
	return lost
}

// keepForeign gives a definition the noted keys of the live one, wherever it still has their object.
func keepForeign(definition, live document) {
	for _, key := range live.children(foreignField) {
		definition.objectAt(textIn(key["parent"])).fillAbsent(textIn(key["name"]), key["value"])
	}
}
