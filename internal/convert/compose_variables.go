package convert

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"go.yaml.in/yaml/v4"

	"terraform-provider-workload/internal/credential"
)

// A variable that a Compose file uses only in free text becomes a sensitive variable of the configuration.
// One that it uses anywhere else, as in a port or an image, is structural: the file cannot be read without its value.

const (
	projectNameVariable = "COMPOSE_PROJECT_NAME"
	dotEnv              = ".env"
)

var (
	// freeText lists the keys under which any text will do, or that are never written.
	freeText        = []string{"environment", "command", "entrypoint", "test", "labels", "content", "options", "driver_opts", "args"}
	pathLike        = regexp.MustCompile(`^(\.{0,2}|~)/`)
	variableMention = regexp.MustCompile(`\$\$|\$\{?([A-Za-z_]\w*)(:?[-+])?`)
)

func (r *composeReader) readDotEnv() error {
	r.environment = map[string]string{}
	name := filepath.Join(r.Folder, dotEnv)
	// A folder of that name is Python's.
	if isFile(name) {
		var err error
		if r.environment, err = readEnvFile(name, "", types.Mapping(r.Environment).Resolve); err != nil {
			return err
		}
	}
	maps.Copy(r.environment, r.Environment)
	return nil
}

// findStructural looks at the file before interpolation, with those that it includes and extends if their paths allow.
func (r *composeReader) findStructural(ctx context.Context) {
	model, err := loader.LoadModelWithContext(ctx, r.details(), r.naming, func(options *loader.Options) {
		options.SkipInterpolation, options.SkipValidation, options.SkipNormalization, options.SkipDefaultValues, options.ResolvePaths = true, true, true, true, false
	})
	if err != nil {
		_ = yaml.Unmarshal(r.Text, &model) // The real load reports what is wrong.
	}
	var search func(value any, depth int)
	search = func(value any, depth int) {
		switch value := value.(type) {
		case string:
			for _, mention := range variableMention.FindAllStringSubmatch(value, -1) {
				// SSL_KEY may well be the path of one.
				name := mention[1]
				r.structural[name] = !credential.IsName(name) || pathLike.MatchString(r.environment[name])
			}
		case []any:
			for _, element := range value {
				search(element, depth+1)
			}
		case map[string]any:
			for key, member := range value {
				const namesDepth = 1 // There, "test" is a service's name.
				if depth == namesDepth || !slices.Contains(freeText, key) && !strings.HasPrefix(key, "x-") {
					search(member, depth+1)
				}
			}
		}
	}
	search(model, 0)
}

// textOf returns what takes the place of a variable that is set.
func (r *composeReader) textOf(name string) string {
	if value := r.environment[name]; value == "" || r.structural[name] || name == projectNameVariable {
		return value
	}
	return r.interpolated(name, r.environment[name])
}

func (r *composeReader) substitute(text string, known template.Mapping) (string, error) {
	hasDefault := map[string]bool{}
	for _, mention := range variableMention.FindAllStringSubmatch(text, -1) {
		hasDefault[mention[1]] = mention[2] != ""
	}
	substituted, err := template.Substitute(text, func(name string) (string, bool) {
		value, set := known(name)
		switch {
		case name == projectNameVariable || !set && hasDefault[name]:
		case r.structural[name]:
			r.fixed[name] = set
		case !set || value != "" && !hasMark(value): // An included file has a .env of its own.
			return r.interpolated(name, value), true
		}
		return value, set
	})
	if invalid, ok := errors.AsType[*template.InvalidTemplateError](err); ok {
		invalid.Template = "" // The parser would quote it, and a stray "$" is likeliest in a password.
	}
	return substituted, err
}

// spelledOut gives a map's keys their values, as only its values can hold variables.
func (r *composeReader) spelledOut(values map[string]string) map[string]string {
	spelled := make(map[string]string, len(values))
	for key, value := range values {
		spelled[replaceMarks(key, func(name string) string {
			_, r.fixed[name] = r.environment[name]
			return r.environment[name]
		})] = value
	}
	return spelled
}

func (r *composeReader) unsetVariables() []string {
	return slices.DeleteFunc(sortedKeys(r.fixed), func(name string) bool { return r.fixed[name] })
}

func (r *composeReader) noteFixedVariables() {
	for _, name := range sortedKeys(r.fixed) {
		if r.fixed[name] {
			r.lose("${%s} is written out with its present value, as the file cannot be read without it.", name)
		} else {
			r.lose("${%s} is not set, so it is taken to be empty.", name)
		}
	}
}

func (r *composeReader) interpolated(name, value string) string {
	return r.variable(name, name+", which the Compose file takes from the environment.", value)
}
