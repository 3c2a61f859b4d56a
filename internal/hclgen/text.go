package hclgen

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Expression is HCL source. Users' text gets into one only through Literal.
type Expression string

// Literal is a string that means exactly text.
func Literal(text string) Expression { return Expression(quote(text)) }

// Call is a function call, such as file("site.conf").
func Call(function string, argument Expression) Expression {
	return Expression(function) + "(" + argument + ")"
}

func quote(text string) string {
	quoted := string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
	// HCL misreads some runs of these signs before a brace, even when escaped.
	return signRuns.ReplaceAllStringFunc(quoted, func(run string) string {
		return unicodeSigns.Replace(run[:len(run)-3]) + run[len(run)-3:]
	})
}

var (
	signRuns     = regexp.MustCompile(`[$%]+(\$\$|%%)\{`)
	unicodeSigns = strings.NewReplacer("$", `\u0024`, "%", `\u0025`)
	templateMark = strings.NewReplacer("${", "$${", "%{", "%%{")
	portNumber   = regexp.MustCompile(`^[1-9][0-9]{0,4}$`)
)

// portSource writes a single port as a number, although its attribute also takes ranges and names.
func portSource(text string) string {
	if portNumber.MatchString(text) {
		return text
	}
	return quote(text)
}

// textSource writes whole lines as an indented heredoc, where that reads back the same.
func textSource(text string, depth int) string {
	unprintable := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	if !strings.HasSuffix(text, "\n") || strings.Count(text, "\n") < 2 || strings.ContainsFunc(text, unprintable) {
		return quote(text)
	}
	indent := strings.Repeat("  ", depth)
	var heredoc strings.Builder
	heredoc.WriteString("<<-EOT\n")
	for line := range strings.Lines(templateMark.Replace(text)) {
		if line != "\n" {
			heredoc.WriteString(indent + "  ")
		}
		heredoc.WriteString(line)
	}
	if heredoc.WriteString(indent + "EOT"); means(heredoc.String(), text) {
		return heredoc.String()
	}
	return quote(text)
}

func means(source, text string) bool {
	expression, diags := hclsyntax.ParseExpression([]byte(source+"\n"), "", hcl.InitialPos)
	if diags.HasErrors() {
		return false
	}
	value, diags := expression.Value(nil)
	return !diags.HasErrors() && value.RawEquals(cty.StringVal(text))
}
