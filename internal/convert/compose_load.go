package convert

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/sirupsen/logrus"
	"go.yaml.in/yaml/v4"
)

// maxNodes is the most values that a Compose file may have once its aliases are expanded.
const maxNodes = 100_000

// load parses the file as Compose does, except that variables in free text stay variables.
func (r *composeReader) load(ctx context.Context) (project *types.Project, err error) {
	// The library logs its warnings. Those that matter are losses here.
	logrus.SetOutput(io.Discard)
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the Compose parser failed on a value of the wrong type: %v", fault)
		}
	}()
	if err := r.readDotEnv(); err != nil {
		return nil, err
	}
	if err := (fileCheck{r.environment, map[string]bool{}}).text(r.Text, r.Folder); err != nil {
		return nil, err
	}
	r.findStructural(ctx)

	project, err = loader.LoadWithContext(ctx, r.details(), r.naming, func(options *loader.Options) {
		options.Interpolate.Substitute = r.substitute
		options.SkipResolveEnvironment = true
		options.Profiles = strings.FieldsFunc(r.environment["COMPOSE_PROFILES"], func(c rune) bool { return c == ',' })
	})
	if unset := r.unsetVariables(); err != nil && len(unset) > 0 {
		err = fmt.Errorf("%w\n\nThese variables are not set, in the environment or in .env: %s", err, strings.Join(unset, ", "))
	}
	return project, err
}

func (r *composeReader) details() types.ConfigDetails {
	details := types.ConfigDetails{WorkingDir: r.Folder, ConfigFiles: []types.ConfigFile{{Filename: r.Name, Content: r.Text}}, Environment: types.Mapping{}}
	for name := range r.environment {
		details.Environment[name] = r.textOf(name)
	}
	return details
}

func (r *composeReader) naming(options *loader.Options) {
	if name := r.environment[projectNameVariable]; name != "" {
		options.SetProjectName(name, true)
	} else {
		options.SetProjectName(cmp.Or(loader.NormalizeProjectName(filepath.Base(r.Folder)), "compose"), false)
	}
}

// boundedDocuments parses a file, and measures what aliases would make of it without expanding them.
func boundedDocuments(text []byte) ([]*yaml.Node, error) {
	type size struct{ nodes, bytes int }
	sizes := map[*yaml.Node]size{}
	var measure func(*yaml.Node) (size, error)
	measure = func(node *yaml.Node) (size, error) {
		if node.Alias != nil {
			return sizes[node.Alias], nil // An anchor comes before its aliases.
		}
		total := size{1, len(node.Value)}
		for _, inner := range node.Content {
			part, err := measure(inner)
			if total = (size{total.nodes + part.nodes, total.bytes + part.bytes}); err != nil {
				return total, err
			} else if total.nodes > maxNodes || total.bytes > int(MaxSize) {
				return total, fmt.Errorf("line %d: with its aliases expanded, it is over the limit of %d values and %s. Split it", inner.Line, maxNodes, MaxSize)
			}
		}
		if node.Anchor != "" {
			sizes[node] = total
		}
		return total, nil
	}
	var all yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		all.Content = append(all.Content, &document)
	}
	if _, err := measure(&all); err != nil {
		return nil, err
	}
	return all.Content, nil
}
