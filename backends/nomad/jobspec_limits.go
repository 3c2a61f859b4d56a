package nomad

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-workload/core"
)

// checkLimits refuses a jobspec that would exhaust the memory or the stack of the parser, here or on the server.
func checkLimits(source string) []string {
	check := checkHCL
	if source = cleanSource(source); isJSON(source) {
		check = core.CheckJSONNesting
	}
	if err := check(source); err != nil {
		return []string{err.Error()}
	}
	return nil
}

var hclOperators = []hclsyntax.TokenType{
	hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
	hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenTemplateControl,
	hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq,
}

func checkHCL(source string) error {
	if core.Size(len(source)) > core.MaxHCLSize {
		return fmt.Errorf("it is larger than %s. Move large content to a file, and call file() inside the jobspec", core.MaxHCLSize)
	}
	tokens, _ := hclsyntax.LexConfig([]byte(source), "jobspec", hcl.InitialPos) // The server words the faults of syntax.
	depth, operators := 0, 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(0, depth-1)
		}
		indexesAgain := token.Type == hclsyntax.TokenOBrack && i > 0 && tokens[i-1].Type == hclsyntax.TokenCBrack
		if indexesAgain || slices.Contains(hclOperators, token.Type) {
			operators++
		}
		if line := token.Range.Start.Line; depth > core.MaxNesting {
			return fmt.Errorf("line %d: %w", line, core.ErrTooDeep)
		} else if operators > core.MaxOperators {
			return fmt.Errorf("line %d: it has more than %d operators. Work the values out in Terraform, and pass them as variables", line, core.MaxOperators)
		}
	}
	return nil
}
