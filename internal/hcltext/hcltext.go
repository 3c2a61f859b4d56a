// Package hcltext writes users' text so that HCL reads it back as text, and never as a template.
package hcltext

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// The two directions between plain text and a template that means it.
var (
	Escape   = strings.NewReplacer("${", "$${", "%{", "%%{")
	Unescape = strings.NewReplacer("$${", "${", "%%{", "%{")
)

var (
	signRuns     = regexp.MustCompile(`[$%]+(\$\$|%%)\{`)
	unicodeSigns = strings.NewReplacer("$", `\u0024`, "%", `\u0025`)
)

// Quote returns the string literal whose value is text.
func Quote(text string) string {
	quoted := string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
	// HCL misreads some runs of these signs before a brace, even when escaped.
	return signRuns.ReplaceAllStringFunc(quoted, func(run string) string {
		return unicodeSigns.Replace(run[:len(run)-3]) + run[len(run)-3:]
	})
}
