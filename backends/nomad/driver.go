package nomad

import (
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

// driverConfig is the Docker driver's config, which the server stores unchecked: any key may hold any type.
type driverConfig map[string]any

func (c driverConfig) text(key string) string {
	text, _ := c[key].(string)
	return text
}

func (c driverConfig) number(key string) int {
	number, _ := c[key].(float64)
	return int(number)
}

func (c driverConfig) texts(key string) (texts []string) {
	elements, _ := c[key].([]any)
	for _, element := range elements {
		text, _ := element.(string)
		texts = append(texts, text)
	}
	return texts
}

func (c driverConfig) set(key string, value any, present bool) {
	if present {
		c[key] = value
	} else {
		delete(c, key)
	}
}

// setTexts stores a list as decoded JSON would, so that texts reads it back.
func (c driverConfig) setTexts(key string, texts []string) {
	elements := make([]any, len(texts))
	for i, text := range texts {
		elements[i] = text
	}
	c.set(key, elements, len(elements) > 0)
}

// A shell string's ${...} belongs to the shell. Nomad would refuse or expand it, unless it is escaped.
var (
	escapeTemplate   = strings.NewReplacer("${", "$${", "%{", "%%{")
	unescapeTemplate = strings.NewReplacer("$${", "${", "%%{", "%{")
)

// writeProcess uses the "command" key only for a shell string, which is how readProcess tells one from a list.
func (c driverConfig) writeProcess(w core.Workload) {
	c.setTexts("entrypoint", w.Entrypoint)
	c.setTexts("args", w.Command)
	delete(c, "command")
	if w.Shell != "" {
		command := core.ShellCommand(escapeTemplate.Replace(w.Shell))
		c["command"] = command[0]
		c.setTexts("args", command[1:])
	}
}

func (c driverConfig) readProcess(w *core.Workload) {
	w.Entrypoint, w.Command = c.texts("entrypoint"), c.texts("args")
	if c.text("command") == "" {
		return
	}
	w.Command = slices.Insert(w.Command, 0, c.text("command"))
	if escaped, ok := core.ShellScript(w.Command); ok {
		if script := unescapeTemplate.Replace(escaped); escapeTemplate.Replace(script) == escaped {
			w.Command, w.Shell = nil, script
		}
	}
}
