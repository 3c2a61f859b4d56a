package hclgen

import (
	"strconv"
	"strings"

	"terraform-provider-workload/internal/credential"
)

// Span is the part of a text from the byte Start up to End.
type Span = credential.Span

// splice is an expression that takes the place of a marker in a node's text.
type splice struct {
	marker     string
	expression Expression
}

// Splice writes an expression in place of each span of the text at the path. The spans are in
// order and apart. expressionFor gets what the expression has to stand for.
func (r *Resource) Splice(at Path, spans []Span, expressionFor func(part string) Expression) {
	n := r.nodes[at]
	if n == nil || n.text == nil || len(spans) == 0 {
		return
	}
	text, stem := *n.text, "SPLICE"
	if spans[0] == (Span{Start: 0, End: len(text)}) {
		n.expression = expressionFor(text)
		return
	}
	for strings.Contains(text, stem) {
		stem += "X"
	}
	var marked strings.Builder
	done := 0
	for i, span := range spans {
		// A dollar sign in front would escape the interpolation, so it goes with the part.
		before, marker := strings.TrimRight(text[done:span.Start], "$"), stem+strconv.Itoa(i)+"_"
		n.splices = append(n.splices, splice{marker, expressionFor(text[done+len(before) : span.End])})
		marked.WriteString(before + marker)
		done = span.End
	}
	n.text = new(marked.String() + text[done:])
}

// spliced turns the markers in a string's source into interpolations.
func (n *node) spliced(source string) string {
	for _, each := range n.splices {
		source = strings.Replace(source, each.marker, "${"+string(each.expression)+"}", 1)
	}
	return source
}
