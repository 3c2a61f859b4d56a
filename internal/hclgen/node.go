package hclgen

import (
	"iter"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/provider/body"
)

type shape int

const (
	scalar shape = iota
	list
	dictionary
	block
)

// node is a block, an attribute, or an element of an attribute.
type node struct {
	name  string
	path  Path
	field core.Field
	shape shape
	// inList is set for what has no line of its own to put a comment above.
	inList, sensitive bool

	// A string has a text. An expression takes the place of that, and of the children.
	text       *string
	expression Expression
	splices    []splice
	children   []*node
	comments   []string
}

func blockNode(n node, content []body.Entry) *node {
	n.shape = block
	for _, entry := range content {
		child := node{name: entry.Name, path: n.path.Child(entry.Name), field: n.field.Child(entry.Name), sensitive: entry.Is(core.Sensitive)}
		if !entry.IsBlock() && !entry.IsRepeated() {
			n.children = append(n.children, valueNode(child, entry.Value))
		}
		for i, inner := range entry.Blocks {
			each := child
			if entry.IsRepeated() {
				each.path = child.path.Index(i)
			}
			n.children = append(n.children, blockNode(each, inner))
		}
	}
	return &n
}

func valueNode(n node, value tftypes.Value) *node {
	var (
		text     string
		flag     bool
		number   big.Float
		elements []tftypes.Value
		entries  map[string]tftypes.Value
	)
	switch {
	case value.IsNull():
	case value.As(&text) == nil:
		n.text = &text
	case value.As(&flag) == nil:
		n.expression = Expression(strconv.FormatBool(flag))
	case value.As(&number) == nil:
		n.expression = Expression(number.Text('f', -1))
	case value.As(&elements) == nil:
		n.shape = list
		for i, element := range elements {
			n.addElement(node{name: n.name, path: n.path.Index(i), inList: true}, element)
		}
	case value.As(&entries) == nil:
		n.shape = dictionary
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			n.addElement(node{name: key, path: n.path.Child(key), inList: n.inList}, entries[key])
		}
	}
	return &n
}

func (n *node) addElement(element node, value tftypes.Value) {
	element.field, element.sensitive = n.field, n.sensitive
	if value.IsNull() {
		element.expression = "null"
	}
	n.children = append(n.children, valueNode(element, value))
}

func (n *node) isWritten() bool { return n.shape != scalar || n.text != nil || n.expression != "" }

// all yields the node and everything in it.
func (n *node) all() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.walk(yield) }
}

func (n *node) walk(yield func(*node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.children, func(child *node) bool { return !child.walk(yield) })
}
