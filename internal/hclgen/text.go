package hclgen

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-workload/internal/hcltext"
)

// Expression is HCL source. Users' text gets into one only through Literal.
type Expression string

// Literal is a string that means exactly text.
func Literal(text string) Expression { return Expression(hcltext.Quote(text)) }

// Call is a function call, such as file("site.conf").
func Call(function string, argument Expression) Expression {
	return Expression(function) + "(" + argument + ")"
}

var portNumber = regexp.MustCompile(`^[1-9][0-9]{0,4}$`)

// portSource writes a single port as a number, although its attribute also takes ranges and names.
func portSource(text string) string {
	if portNumber.MatchString(text) {
		return text
	}
	return hcltext.Quote(text)
}

// textSource writes whole lines as an indented heredoc, where that reads back the same.
func textSource(text string, depth int) string {
	unprintable := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	if !strings.HasSuffix(text, "\n") || strings.Count(text, "\n") < 2 || strings.ContainsFunc(text, unprintable) {
		return hcltext.Quote(text)
	}
	indent := strings.Repeat("  ", depth)
	var heredoc strings.Builder
	heredoc.WriteString("<<-EOT\n")
	for line := range strings.Lines(hcltext.Escape.Replace(text)) {
		if line != "\n" {
			heredoc.WriteString(indent + "  ")
		}
		heredoc.WriteString(line)
	}
	if heredoc.WriteString(indent + "EOT"); means(heredoc.String(), text) {
		return heredoc.String()
	}
	return hcltext.Quote(text)
}

func means(source, text string) bool {
	expression, diags := hclsyntax.ParseExpression([]byte(source+"\n"), "", hcl.InitialPos)
	if diags.HasErrors() {
		return false
	}
	value, diags := expression.Value(nil)
	return !diags.HasErrors() && value.RawEquals(cty.StringVal(text))
}
