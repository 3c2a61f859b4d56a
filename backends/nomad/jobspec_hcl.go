package nomad

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-workload/core"
)

// hclSource is what has to be known of a jobspec before the server parses it. It is
// empty but for the text when the syntax is wrong, as the server says what is wrong.
type hclSource struct {
	// expanded has each call of a file function replaced by its result, and every line where it was.
	expanded string
	// fileErrors are for the calls that were left. They matter only if the server gets to one.
	fileErrors []error
	// declared names the variables, and is nil if they are not known.
	declared map[string]bool
	// namespace is the job's, if it can be worked out here.
	namespace    string
	unrepeatable bool
}

// cleanSource undoes what a Windows editor or checkout does to a file, which would otherwise become part of its heredocs.
func cleanSource(text string) string { return strings.ReplaceAll(core.WithoutBOM(text), "\r\n", "\n") }

func readHCL(input core.DocumentInput) hclSource {
	text := cleanSource(input.Source)
	source := hclSource{expanded: text}
	file, problems := hclsyntax.ParseConfig([]byte(text), "jobspec", hcl.InitialPos)
	if problems.HasErrors() {
		return source
	}
	body := file.Body.(*hclsyntax.Body)
	scope := source.scopeOf(body, input)
	for _, block := range body.Blocks {
		if attribute := block.Body.Attributes["namespace"]; block.Type == "job" && attribute != nil {
			if value, problems := attribute.Expr.Value(scope); !problems.HasErrors() && value.Type() == cty.String && !value.IsNull() {
				source.namespace = value.AsString()
			}
		}
	}

	var calls []*hclsyntax.FunctionCallExpr
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			source.unrepeatable = source.unrepeatable || call.Name == "uuidv4" || call.Name == "bcrypt"
			if slices.Contains([]string{"file", "filebase64", "fileexists"}, call.Name) {
				calls = append(calls, call)
			}
		}
		return nil
	})
	slices.SortFunc(calls, func(a, b *hclsyntax.FunctionCallExpr) int {
		return cmp.Compare(a.Range().Start.Byte, b.Range().Start.Byte)
	})
	source.expand(text, calls, scope)
	return source
}

func (s *hclSource) expand(text string, calls []*hclsyntax.FunctionCallExpr, scope *hcl.EvalContext) {
	var expanded strings.Builder
	done := 0
	for _, call := range calls {
		at := call.Range()
		if at.Start.Byte < done {
			continue // It is an argument of a call that has been replaced.
		}
		if core.Size(expanded.Len()) > core.MaxTextSize {
			break // Parse refuses it.
		}
		value, problems := call.Value(scope)
		if problems.HasErrors() {
			s.fileErrors = append(s.fileErrors, fileError(call, problems[0]))
			continue
		}
		fmt.Fprintf(&expanded, "%s(%s%s)", text[done:at.Start.Byte], hclwrite.TokensForValue(value).Bytes(), strings.Repeat("\n", at.End.Line-at.Start.Line))
		done = at.End.Byte
	}
	s.expanded = expanded.String() + text[done:]
}

func fileError(call *hclsyntax.FunctionCallExpr, problem *hcl.Diagnostic) error {
	if extra, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](problem); ok && extra.FunctionCallError() != nil {
		return fmt.Errorf("line %d: %s(): %w", call.Range().Start.Line, call.Name, extra.FunctionCallError())
	}
	return fmt.Errorf("line %d: the path in %s() cannot be worked out: %s It may use variables, locals, format() and join(). Otherwise read the file in Terraform, and pass it as a variable",
		call.Range().Start.Line, call.Name, problem.Detail)
}

// scopeOf evaluates as many of the variables and locals as the few functions here allow.
func (s *hclSource) scopeOf(body *hclsyntax.Body, input core.DocumentInput) *hcl.EvalContext {
	scope := &hcl.EvalContext{Functions: fileFunctions(input.BaseDir), Variables: map[string]cty.Value{}}
	scope.Functions["format"], scope.Functions["join"] = stdlib.FormatFunc, stdlib.JoinFunc
	defaults, locals := hclsyntax.Attributes{}, hclsyntax.Attributes{}
	s.declared = map[string]bool{}
	for _, block := range body.Blocks {
		switch {
		case block.Type == "variable" && len(block.Labels) == 1:
			defaults[block.Labels[0]] = block.Body.Attributes["default"]
		case block.Type == "variables":
			maps.Copy(defaults, block.Body.Attributes)
		case block.Type == "locals":
			maps.Copy(locals, block.Body.Attributes)
		}
	}
	for name := range defaults {
		s.declared[name] = true
	}

	given := map[string]cty.Value{}
	var decoded ctyjson.SimpleJSONValue
	if json.Unmarshal([]byte(variablesText(input.Variables, input.Secrets)), &decoded) == nil {
		maps.Copy(given, decoded.AsValueMap())
	}
	evaluate(scope, "var", defaults, given)
	evaluate(scope, "local", locals, map[string]cty.Value{})
	return scope
}

// evaluate adds the attributes that values lacks, in as many rounds as they need, and puts them in scope.
func evaluate(scope *hcl.EvalContext, name string, attributes hclsyntax.Attributes, values map[string]cty.Value) {
	for count := -1; count < len(values); {
		count, scope.Variables[name] = len(values), cty.ObjectVal(values)
		for key, attribute := range attributes {
			if _, known := values[key]; known || attribute == nil {
				continue
			}
			if value, problems := attribute.Expr.Value(scope); !problems.HasErrors() {
				values[key] = value
			}
		}
	}
}

func fileFunctions(baseDir core.Optional[string]) map[string]function.Function {
	onPath := func(result cty.Type, read func(path string) (cty.Value, error)) function.Function {
		return function.New(&function.Spec{
			Params: []function.Parameter{{Name: "path", Type: cty.String}}, Type: function.StaticReturnType(result),
			Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
				path := arguments[0].AsString()
				if !baseDir.Set {
					return cty.NilVal, errors.New("a stored source may not read local files")
				} else if !filepath.IsAbs(path) {
					path = filepath.Join(baseDir.Value, path)
				}
				value, err := read(path)
				if errors.Is(err, fs.ErrNotExist) {
					err = fmt.Errorf("%w. Relative paths start in base_dir, which defaults to Terraform's working folder", err)
				}
				return value, err
			},
		})
	}
	return map[string]function.Function{
		"file": onPath(cty.String, func(path string) (cty.Value, error) {
			content, err := core.ReadFile(path, core.MaxTextSize)
			if err == nil && !utf8.Valid(content) {
				err = fmt.Errorf("%s is not UTF-8 text. Save it as that, or use filebase64()", path)
			}
			return cty.StringVal(string(content)), err
		}),
		"filebase64": onPath(cty.String, func(path string) (cty.Value, error) {
			content, err := core.ReadFile(path, core.MaxTextSize)
			return cty.StringVal(base64.StdEncoding.EncodeToString(content)), err
		}),
		"fileexists": onPath(cty.Bool, func(path string) (cty.Value, error) {
			_, err := os.Stat(path)
			if errors.Is(err, fs.ErrNotExist) {
				return cty.False, nil
			}
			return cty.True, err
		}),
	}
}
