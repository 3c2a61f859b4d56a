package convert

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"

	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"go.yaml.in/yaml/v4"
)

// otherFiles holds the keys whose files the parser opens by itself, with no limit and no line in its errors.
type otherFiles struct {
	Include  []inclusion
	Services map[string]struct {
		Extends   struct{ File string }
		LabelFile pathList `yaml:"label_file"`
	}
}

type inclusion struct {
	Paths    pathList `yaml:"path"`
	Folder   string   `yaml:"project_directory"`
	EnvFiles pathList `yaml:"env_file"`
}

// UnmarshalYAML takes the short form too.
func (i *inclusion) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&i.Paths)
	}
	type longForm inclusion
	return node.Decode((*longForm)(i))
}

type pathList []string

// UnmarshalYAML takes a single path too.
func (p *pathList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = pathList{node.Value}
		return nil
	}
	return node.Decode((*[]string)(p))
}

// fileCheck holds a Compose file, and all that it leads to, to the limits before the parser reads any.
type fileCheck struct {
	environment types.Mapping
	seen        map[string]bool
}

// text checks a Compose file whose relative paths start in folder.
func (c fileCheck) text(text []byte, folder string) error {
	documents, err := boundedDocuments(text)
	for _, document := range documents {
		var others otherFiles
		_ = document.Decode(&others) // The parser reports a value of the wrong type.
		for _, included := range others.Include {
			err = cmp.Or(err, c.inclusion(included, folder))
		}
		for _, name := range sortedKeys(others.Services) {
			base := c.resolve(others.Services[name].Extends.File, folder)
			err = cmp.Or(err, c.file(base, filepath.Dir(base)), c.envFiles(others.Services[name].LabelFile, folder))
		}
	}
	return err
}

func (c fileCheck) inclusion(included inclusion, folder string) error {
	if len(included.Paths) == 0 {
		return nil
	}
	own := c.resolve(cmp.Or(included.Folder, filepath.Dir(included.Paths[0])), folder)
	if len(included.EnvFiles) == 0 {
		included.EnvFiles = pathList{filepath.Join(own, dotEnv)}
	}
	err := c.envFiles(included.EnvFiles, folder)
	for _, path := range included.Paths {
		err = cmp.Or(err, c.file(c.resolve(path, folder), own))
	}
	return err
}

func (c fileCheck) file(name, folder string) error {
	if !isFile(name) || c.seen[name] {
		return nil // Whether it may be missing, or named twice, is for the parser to say.
	}
	c.seen[name] = true
	text, err := readText(name)
	if err == nil {
		err = c.text(text, folder)
	}
	if _, placed := err.(otherFile); err != nil && !placed { //nolint:errorlint // It is never wrapped.
		return otherFile{name, err}
	}
	return err
}

func (c fileCheck) envFiles(paths pathList, folder string) error {
	// A variable that one of them requires may come from another.
	anything := func(string) (string, bool) { return "set", true }
	for _, path := range paths {
		if name := c.resolve(path, folder); isFile(name) {
			if _, err := readEnvFile(name, "", anything); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c fileCheck) resolve(path, folder string) string {
	if path, _ = template.Substitute(path, c.environment.Resolve); filepath.IsAbs(path) { // The parser reports a bad variable.
		return path
	}
	return filepath.Join(folder, path)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

var defaultFileName = regexp.MustCompile(`^(docker-)?compose\.ya?ml$`)

// noteOverride tells of the file that Compose merges in when it is given no file's name.
func (r *composeReader) noteOverride() {
	name := filepath.Base(r.Name)
	if !defaultFileName.MatchString(name) {
		return
	}
	for _, override := range []string{"compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml"} {
		if isFile(filepath.Join(r.Folder, override)) {
			r.lose("%s is not read. To merge it, convert a file beside it that holds: include: [{path: [%s, %[1]s]}]", override, name)
			return
		}
	}
}
