package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/credential"
	"terraform-provider-workload/internal/hclgen"
)

// A mark stands for an expression inside a model's string, until that is written. It is a key
// between two of the characters that Unicode keeps for a program's own use.
const openMark, closeMark = "\ufdd0", "\ufdd1"

var marks = regexp.MustCompile(openMark + "[^" + openMark + closeMark + "]*" + closeMark)

func hasMark(text string) bool { return strings.Contains(text, openMark) }

// replaceMarks spells out each mark by its key.
func replaceMarks(text string, spell func(key string) string) string {
	return marks.ReplaceAllStringFunc(text, func(mark string) string { return spell(strings.Trim(mark, openMark+closeMark)) })
}

// mark asks for the expression only where it is written, so that nothing declares a variable that is never used.
func (c *conversion) mark(key string, expression func() hclgen.Expression) string {
	mark := openMark + key + closeMark
	if c.marked[mark] == nil {
		c.marked[mark] = expression
	}
	return mark
}

// variable returns the mark of a sensitive variable. Its value is empty if it is not known.
func (c *conversion) variable(name, description, value string) string {
	return c.mark(name, func() hclgen.Expression { return c.declare(name+"="+value, name, description, value) })
}

// declare returns one variable for each identity.
func (c *conversion) declare(identity, name, description, value string) hclgen.Expression {
	if c.variables[identity] == nil {
		c.variables[identity] = c.file.Variable(name, description, value)
	}
	return c.variables[identity].Expression()
}

// moveSecretEnv puts the variables that hold credentials into secret_env, unless they have to be expanded.
func (c *conversion) moveSecretEnv(p *core.Portable, from *core.Dialect) {
	for name, value := range p.Env {
		refused := c.dialect.EnvEscape.Refuses(value)
		expanded := from.Placeholder != nil && from.Placeholder.MatchString(value)
		if !refused && !expanded && (hasMark(value) || len(credential.In(name, value)) > 0) {
			p.SecretEnv = core.Merged(p.SecretEnv, map[string]string{name: value})
			delete(p.Env, name)
		}
	}
}

// conceal writes expressions in place of a resource's marks and credentials. The same credential is one variable everywhere.
func (c *conversion) conceal(resource *hclgen.Resource) {
	for text := range resource.Texts() {
		resource.Splice(text.Path, spansToConceal(text), func(part string) hclgen.Expression {
			mark := strings.TrimLeft(part, "$")
			switch expression := c.marked[mark]; {
			case expression == nil:
				return c.declare(part, resource.Label+"_"+text.Name, fmt.Sprintf("A credential in %s of %s.", text.Path, resource.Address()), part)
			case mark != part:
				return hclgen.Call("format", hclgen.Literal(strings.TrimSuffix(part, mark)+"%s")+", "+expression())
			default:
				return expression()
			}
		})
	}
}

func spansToConceal(text hclgen.Text) (spans []hclgen.Span) {
	for _, at := range marks.FindAllStringIndex(text.Value, -1) {
		spans = append(spans, hclgen.Span{Start: at[0], End: at[1]})
	}
	marked := slices.Clone(spans)
	for _, found := range text.Credentials() {
		if !slices.ContainsFunc(marked, func(mark hclgen.Span) bool { return mark.Start < found.End && found.Start < mark.End }) {
			spans = append(spans, found)
		}
	}
	if len(spans) == 0 && text.Field == core.FieldSecretEnv {
		return []hclgen.Span{{End: len(text.Value)}}
	}
	slices.SortFunc(spans, func(a, b hclgen.Span) int { return a.Start - b.Start })
	return spans
}
