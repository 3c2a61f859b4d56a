package convert

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/docker/cli/pkg/kvfile"

	"terraform-provider-workload/internal/hclgen"
)

// readEnvFile words its own errors where the libraries' quote the line, which may hold a secret.
func readEnvFile(name, format string, lookUp dotenv.LookupFn) (map[string]string, error) {
	text, err := readText(name)
	if err != nil {
		return nil, otherFile{name, err}
	}
	if format == "raw" {
		lines, err := kvfile.ParseFromReader(bytes.NewReader(text), lookUp)
		if err != nil {
			return nil, otherFile{name, errors.New("a line is not NAME=VALUE, has a space in its name, or is too long")}
		}
		return types.NewMapping(lines), nil
	}
	values := map[string]string{}
	if err = dotenv.ParseWithFormat(bytes.NewReader(text), name, values, lookUp, format); err == nil {
		return values, nil
	}
	if _, invalid := errors.AsType[*template.InvalidTemplateError](err); invalid {
		err = errors.New(`a value has a "${" that starts no variable. Put that value in single quotes`)
	} else if line := lineNumber.FindString(err.Error()); line != "" {
		err = errors.New(line + ": it is not NAME=VALUE, or a quote is not closed")
	}
	return nil, otherFile{name, err}
}

const takenFromNowhere = "%s is left out: it takes its value from the environment, where it is not set."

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
		s.noteUnset(file, values, lookUp)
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
			s.Lose("env", takenFromNowhere, name)
		}
	}
	s.Env = s.spelledOut(env)
	return nil
}

// noteUnset reads an env_file again with every variable set, to tell which values lack one. It does not
// name that variable, which may be the rest of a password after a "$".
func (s *serviceReader) noteUnset(file types.EnvFile, values map[string]string, lookUp dotenv.LookupFn) {
	const standIn = "\x00" // No file holds it.
	complete, _ := readEnvFile(file.Path, file.Format, func(name string) (string, bool) {
		value, set := lookUp(name)
		if _, own := values[name]; set || own {
			return value, set
		}
		return standIn, true
	})
	for _, name := range sortedKeys(complete) {
		value, kept := values[name]
		_, overridden := s.service.Environment[name]
		switch {
		case overridden:
		case !kept:
			s.Lose("env", takenFromNowhere, name)
		case complete[name] != value && strings.ReplaceAll(complete[name], standIn, "") == value:
			s.Lose("env", `%s in %s refers to a variable that is not set, which is taken to be empty. Set that, or write "$$" for a "$".`, name, filepath.Base(file.Path))
		}
	}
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
