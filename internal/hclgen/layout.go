package hclgen

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hcltext"
)

// longestList is the width from which a list gets a line for each element.
const longestList = 80

// writeContent writes a block's plain attributes, then those of several lines, then its blocks.
func (n *node) writeContent(out *bytes.Buffer, depth int) {
	var plain bytes.Buffer
	var paragraphs, blocks []string
	for _, child := range n.children {
		var text bytes.Buffer
		writeComments(&text, child.comments)
		switch {
		case !child.isWritten():
		case child.shape == block:
			blocks = append(blocks, text.String()+child.blockSource(depth))
		default:
			value := child.source(depth)
			if fmt.Fprintf(&text, "%s = %s\n", child.name, value); strings.Contains(value, "\n") {
				paragraphs = append(paragraphs, text.String())
			} else {
				plain.Write(text.Bytes())
			}
		}
	}
	if plain.Len() > 0 {
		paragraphs = append([]string{plain.String()}, paragraphs...)
	}
	out.WriteString(strings.Join(append(paragraphs, blocks...), "\n"))
}

func (n *node) blockSource(depth int) string {
	var content bytes.Buffer
	if n.writeContent(&content, depth+1); content.Len() == 0 {
		return n.name + " {}\n"
	}
	return n.name + " {\n" + content.String() + "}\n"
}

// source returns an attribute's or an element's value.
func (n *node) source(depth int) string {
	switch {
	case n.expression != "":
		return string(n.expression)
	case n.shape == list:
		return n.listSource(depth)
	case n.shape == dictionary:
		return n.dictionarySource(depth)
	case n.inList:
		return n.spliced(hcltext.Quote(*n.text))
	case n.field == "port.container" || n.field == "port.host" || n.field == core.FieldHealthPort:
		return portSource(*n.text)
	}
	return n.spliced(textSource(*n.text, depth))
}

func (n *node) listSource(depth int) string {
	elements := make([]string, len(n.children))
	for i, element := range n.children {
		elements[i] = element.source(depth + 1)
	}
	if line := strings.Join(elements, ", "); len(line) < longestList && !strings.Contains(line, "\n") {
		return "[" + line + "]"
	}
	return "[\n" + strings.Join(elements, ",\n") + ",\n]"
}

func (n *node) dictionarySource(depth int) string {
	if len(n.children) == 0 {
		return "{}"
	}
	out := bytes.NewBufferString("{\n")
	for _, entry := range n.children {
		key := entry.name
		// A bare "for" would open a for expression.
		if !hclsyntax.ValidIdentifier(key) || key == "for" {
			key = hcltext.Quote(key)
		}
		writeComments(out, entry.comments)
		fmt.Fprintf(out, "%s = %s\n", key, entry.source(depth+1))
	}
	return out.String() + "}"
}

// writeComments keeps each text inside its comment, whatever it holds.
func writeComments(out *bytes.Buffer, comments []string) {
	printable := func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}
	for _, comment := range comments {
		for line := range strings.Lines(comment) {
			out.WriteString(strings.TrimSpace("# "+strings.Map(printable, line)) + "\n")
		}
	}
}
