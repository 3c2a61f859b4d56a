package core

import (
	"cmp"
	"strings"
)

// ID is a workload's identity. It never changes while the workload exists.
type ID struct {
	Name      string
	Namespace string
}

// ParseID reads NAME or NAME@NAMESPACE. Names may hold "@" and namespaces may
// not, so it splits at the last one.
func (a *Abilities) ParseID(text string) ID {
	id := ID{Name: text}
	if at := strings.LastIndex(text, "@"); at >= 0 {
		id = ID{Name: text[:at], Namespace: text[at+1:]}
	}
	return a.CanonicalID(id)
}

// FormatID returns a short text that an import reads back as id. After a "?" in a name, the namespace shows that no suffix begins there.
func (a *Abilities) FormatID(id ID) string {
	id = a.CanonicalID(id)
	if id.Namespace == a.Defaults.Namespace && !strings.ContainsAny(id.Name, "@?") {
		return id.Name
	}
	return id.Name + "@" + id.Namespace
}

// CanonicalID fills in the default namespace, and reads "/shop/eu/" as "shop/eu".
func (a *Abilities) CanonicalID(id ID) ID {
	id.Namespace = cmp.Or(strings.Trim(id.Namespace, "/"), a.Defaults.Namespace)
	return id
}

// Joined returns the one name that a backend without namespaces knows the workload by.
func (id ID) Joined(separator string) string {
	if id.Namespace == "" {
		return id.Name
	}
	return id.Namespace + separator + id.Name
}

// sameObject is true of "shop_web" and of "web" in "shop" where namespaces are prefixes.
func (a *Abilities) sameObject(one, other ID) bool {
	return one == other || a.NamespaceSeparator != "" && one.Joined(a.NamespaceSeparator) == other.Joined(a.NamespaceSeparator)
}
