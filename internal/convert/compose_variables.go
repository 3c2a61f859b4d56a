package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/docker/cli/pkg/kvfile"
	"go.yaml.in/yaml/v4"

	"terraform-provider-workload/internal/credential"
	"terraform-provider-workload/internal/hclgen"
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

func readEnvFile(name, format string, lookUp dotenv.LookupFn) (map[string]string, error) {
	values := map[string]string{}
	text, err := readText(name)
	if err == nil && format == "raw" {
		var lines []string
		lines, err = kvfile.ParseFromReader(bytes.NewReader(text), lookUp)
		values = types.NewMapping(lines)
	} else if err == nil {
		err = dotenv.ParseWithFormat(bytes.NewReader(text), name, values, lookUp, format)
		// The library's message quotes the line, which may hold a secret.
		if line := lineNumber.FindString(fmt.Sprint(err)); line != "" {
			err = errors.New(line + ": it is not NAME=VALUE, or a quote is not closed")
		}
	}
	if err != nil {
		return nil, otherFile{name, err}
	}
	return values, nil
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
	return template.Substitute(text, func(name string) (string, bool) {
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

// env merges a service's env_file and environment.
func (s *serviceReader) env() error {
	env := map[string]string{}
	lookUp := func(name string) (string, bool) {
		if _, set := s.environment[name]; set {
			return s.textOf(name), true
		}
		value, set := env[name]
		return value, set
	}
	for _, file := range take(&s.service.EnvFiles) {
		if _, err := os.Stat(file.Path); errors.Is(err, fs.ErrNotExist) && !bool(file.Required) {
			continue
		} else if err != nil {
			return fmt.Errorf("services.%s.env_file: %w", s.Key, err)
		}
		values, err := readEnvFile(file.Path, file.Format, lookUp)
		if err != nil {
			return err
		}
		for name, value := range values {
			if env[name] = value; filepath.Base(file.Path) == dotEnv && value != "" && !s.structural[name] {
				env[name] = s.fromDotEnv(name, value)
			}
		}
	}
	environment := take(&s.service.Environment)
	for _, name := range sortedKeys(environment) {
		if value := environment[name]; value != nil {
			env[name] = *value
		} else if value, set := lookUp(name); set {
			env[name] = value
		} else {
			s.Lose("env", "%s is left out: it takes its value from the environment, where it is not set.", name)
		}
	}
	s.Env = s.spelledOut(env)
	return nil
}

// fromDotEnv shares the variable that interpolation uses, if that has the same value.
func (r *composeReader) fromDotEnv(name, value string) string {
	value = replaceMarks(value, func(other string) string { return r.environment[other] })
	if r.environment[name] == value {
		return r.textOf(name)
	}
	// The number tells it from other variables of that name.
	return r.mark(fmt.Sprint(name, " ", len(r.marked)), func() hclgen.Expression { return r.declare(value, name, name+" in a .env file.", value) })
}

func (r *composeReader) interpolated(name, value string) string {
	return r.variable(name, name+", which the Compose file takes from the environment.", value)
}
