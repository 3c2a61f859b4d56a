package hclgen

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hcltext"
	"terraform-provider-workload/internal/provider/body"
)

// Resource is one resource block.
type Resource struct {
	Type, Label string

	root      *node
	nodes     map[Path]*node
	dependsOn []string
	importID  string
}

// Add writes a resource as it is given, under a label like name. Each text in a sensitive
// attribute becomes a variable.
func (f *File) Add(resourceType, name string, content []body.Entry) *Resource {
	r := &Resource{Type: resourceType, Label: f.label(resourceType, name), nodes: map[Path]*node{}}
	r.root = blockNode(node{}, content)
	for n := range r.root.all() {
		r.nodes[n.path] = n
		if n.sensitive && n.text != nil && !f.CallerConceals {
			name := strings.TrimPrefix(string(n.path), string(core.FieldSecretEnv)+".")
			n.expression = f.Variable(r.Label+"_"+name, fmt.Sprintf("%s of %s.", n.path, r.Address()), *n.text).Expression()
		}
	}
	f.resources = append(f.resources, r)
	return r
}

// Address returns TYPE.LABEL.
func (r *Resource) Address() string { return r.Type + "." + r.Label }

// Attribute refers to one of the resource's attributes.
func (r *Resource) Attribute(name string) Expression { return Expression(r.Address() + "." + name) }

// Comment puts text above what is at the path, or else above the nearest thing around that which is written.
// A repeated block without an index is the first.
func (r *Resource) Comment(at Path, text string) {
	for ; ; at = at.parent() {
		for _, n := range []*node{r.nodes[at], r.nodes[at.Index(0)]} {
			if n != nil && n.isWritten() && !n.inList {
				n.comments = append(n.comments, text)
				return
			}
		}
	}
}

// Set writes an expression in place of the value at the path, which may be an unset attribute.
func (r *Resource) Set(at Path, expression Expression) {
	if n := r.nodes[at]; n != nil && n.shape != block {
		n.expression = expression
	}
}

// Text is a string that a resource holds.
type Text struct {
	Path Path
	// Field is the path without indexes and keys: "mount.source", "env".
	Field core.Field
	// Name is the attribute's name, or the key in a map.
	Name, Value string
	// For an argument, first is the start of its list and previous the text before it.
	first, previous string
}

// key returns the text's key in a map, and is empty for any other text.
func (t Text) key() string {
	if strings.HasSuffix("."+string(t.Field), "."+t.Name) {
		return ""
	}
	return t.Name
}

// Texts yields the strings that are still written out, in the file's order.
func (r *Resource) Texts() iter.Seq[Text] {
	return func(yield func(Text) bool) {
		var text Text
		for n := range r.root.all() {
			if n.text == nil || n.expression != "" {
				continue
			}
			if n.path == n.path.parent().Index(0) {
				text.first = *n.text
			}
			if text = (Text{n.path, n.field, n.name, *n.text, text.first, text.Value}); !yield(text) {
				return
			}
		}
	}
}

// Replace writes an expression wherever a field, such as "network.name", holds the value.
func (r *Resource) Replace(field core.Field, value string, expression Expression) {
	for text := range r.Texts() {
		if text.Field == field && text.Value == value {
			r.Set(text.Path, expression)
		}
	}
}

// DependsOn adds to the resource's depends_on.
func (r *Resource) DependsOn(other *Resource) {
	if !slices.Contains(r.dependsOn, other.Address()) {
		r.dependsOn = append(r.dependsOn, other.Address())
	}
}

// Import adds an import block for the resource. Call it once.
func (r *Resource) Import(id string) {
	r.importID = id
	// An imported value lacks the mark that a variable would put on one entry of a sensitive map.
	for n := range r.root.all() {
		if n.sensitive && n.shape == dictionary {
			r.Comment(n.path, "Plans hide this map anyway. nonsensitive() spares the import an update.")
			for _, entry := range n.children {
				entry.expression = Call("nonsensitive", entry.expression)
			}
		}
	}
}

func (r *Resource) write(out *bytes.Buffer) {
	out.WriteString("\n")
	writeComments(out, r.root.comments)
	fmt.Fprintf(out, "resource %q %q {\n", r.Type, r.Label)
	r.root.writeContent(out, 1)
	if len(r.dependsOn) > 0 {
		fmt.Fprintf(out, "\ndepends_on = [%s]\n", strings.Join(r.dependsOn, ", "))
	}
	out.WriteString("}\n")
	if r.importID != "" {
		fmt.Fprintf(out, "\nimport {\nto = %s\nid = %s\n}\n", r.Address(), hcltext.Quote(r.importID))
	}
}
