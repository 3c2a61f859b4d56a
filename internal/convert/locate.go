package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// otherFile is a fault in a file that the input refers to.
type otherFile struct {
	name string
	error
}

var (
	lineNumber = regexp.MustCompile(`\bline (\d+)`)
	// parserPreamble is what the libraries put before a cause. Its line is the document's.
	parserPreamble   = regexp.MustCompile(`^(yaml: construct errors:\s+line \d+:|decoding failed due to the following error\(s\):)`)
	invalidInclusion = regexp.MustCompile(`^validating (/.+?): `)
	missingFile      = regexp.MustCompile(`^open .*/([^/]+): `)
	quotedWord       = regexp.MustCompile(`["']([^"'\s]+)["']`)
	tabIndent        = regexp.MustCompile(`^ *\t`)
	placeLike        = regexp.MustCompile(`[\w.\[\]-]+`)
)

// located starts an error with FILE:LINE.
func (c *conversion) located(err error) error {
	name, message, line := c.Name, readable(err.Error()), 0
	text := c.Text
	if other, elsewhere := err.(otherFile); elsewhere { //nolint:errorlint // It is never wrapped.
		name, text = other.name, nil
	} else if included := invalidInclusion.FindStringSubmatch(message); included != nil && included[1] != name {
		name = included[1]
		text, _ = readText(name) // Without it, there is only no line.
	}
	for _, repeated := range []string{"failed to parse ", "validating ", "failed to read "} {
		message = strings.TrimPrefix(message, repeated+name+": ")
	}
	message = strings.TrimSpace(parserPreamble.ReplaceAllString(message, ""))
	if all := lineNumber.FindAllStringSubmatch(message, 2); all != nil && !strings.HasPrefix(message, "failed to ") {
		found := all[0]
		if strings.HasPrefix(message, "yaml: while") {
			found = all[len(all)-1] // The first is where the enclosing value starts.
		}
		line, _ = strconv.Atoi(found[1]) // It is digits.
		message = strings.TrimPrefix(message, found[0]+": ")
	} else if len(text) > 0 {
		line = lineMentioned(text, message)
	}
	message = strings.Replace(message, " false schema", " is not a key that Compose knows", 1)
	if lines := strings.Split(string(text), "\n"); strings.HasPrefix(message, "yaml: ") && line > 0 && line <= len(lines) && tabIndent.MatchString(lines[line-1]) {
		message += ". YAML is indented with spaces, and this line has a tab"
	}
	if line == 0 {
		return fmt.Errorf("%s: %s", name, message)
	}
	return fmt.Errorf("%s:%d: %s", name, line, message)
}

// lineMentioned finds the place that a message is about, or returns 0. Checks run on decoded values, so
// they name a path such as services.web.ports[0], a service or a value. JSON is YAML too.
func lineMentioned(text []byte, message string) int {
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil || len(document.Content) == 0 {
		return 0
	}
	root := document.Content[0]
	if missing := missingFile.FindStringSubmatch(message); missing != nil {
		return lineWith(root, missing[1])
	}
	var quoted []string
	for _, word := range quotedWord.FindAllStringSubmatch(message, -1) {
		quoted = append(quoted, word[1])
	}
	for i, place := range placeLike.FindAllString(message, -1) {
		steps := strings.FieldsFunc(place, func(r rune) bool { return strings.ContainsRune(".[]", r) })
		if line := lineAt(root, append(steps, quoted...)); line > 0 && (len(steps) > 1 || i == 0) {
			return line
		}
	}
	words := strings.Fields(message)
	return cmp.Or(lineAt(root, quoted), lineAt(child(root, "services"), quoted), lineWith(root, words[len(words)-1]), lineWith(root, append(quoted, "")[0]))
}

// lineAt follows a path as far as it leads.
func lineAt(node *yaml.Node, steps []string) (line int) {
	for _, step := range steps {
		if node == nil {
			break
		}
		key, value := entry(node, step)
		if node = value; key != nil {
			line = key.Line
		}
	}
	return line
}

func child(node *yaml.Node, name string) *yaml.Node {
	_, value := entry(node, name)
	return value
}

func entry(node *yaml.Node, step string) (key, value *yaml.Node) {
	node = cmp.Or(node.Alias, node)
	if i, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && i >= 0 && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

// lineWith returns the line of the only value that holds the text.
func lineWith(root *yaml.Node, text string) int {
	var lines []int
	var search func(*yaml.Node)
	search = func(node *yaml.Node) {
		if text != "" && strings.Contains(node.Value, text) {
			lines = append(lines, node.Line)
		}
		for _, inner := range node.Content {
			search(inner)
		}
	}
	if search(root); len(lines) != 1 {
		return 0
	}
	return lines[0]
}
