package core

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// translateText keeps the meaning of placeholders and of the source's variables, and keeps all other text literal.
func (d *Dialect) translateText(p *Portable, from *Dialect) {
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		p.Env[name] = d.translate(p, from, FieldEnv, p.Env[name], func(text string) string {
			if open := d.EnvEscape.Open; from != d && open != "" && d.EnvEscape.Literal == "" && strings.Contains(text, open) {
				p.Lose(FieldEnv, "%s holds %q, which a %s expands if a variable's name follows.", name, open, d.Noun)
			}
			return d.EnvEscape.apply(text)
		})
	}
	if from == d {
		return
	}
	p.Hostname = d.translate(p, from, FieldHostname, p.Hostname, strings.Clone)
	// A shell string needs no escapes, so it is the more readable form.
	if c := p.Command; d.CommandEscape != nil && len(c) == 3 && (c[0] == "sh" || c[0] == "/bin/sh") && c[1] == "-c" {
		p.Command, p.Shell = nil, c[2]
	}
	d.translateWords(p, from, FieldEntrypoint, p.Entrypoint)
	d.translateWords(p, from, FieldCommand, p.Command)
	d.provideVariables(p, from)
}

func (d *Dialect) translateWords(p *Portable, from *Dialect, field Field, words []string) {
	for i, word := range words {
		switch {
		case from.CommandEscape != nil && from.CommandUnescape.Replace(word) != word:
			words[i] = from.CommandUnescape.Replace(word)
		case from.CommandEscape != nil:
			words[i] = d.translate(p, from, field, word, strings.Clone)
		case d.CommandEscape != nil:
			words[i] = d.CommandEscape.Replace(word)
		}
	}
}

// translate respells the source's placeholders in a value, and passes the text between them through literal.
func (d *Dialect) translate(p *Portable, from *Dialect, field Field, text string, literal func(string) string) string {
	if from.Placeholder == nil {
		return literal(text)
	}
	var result strings.Builder
	done := 0
	for _, at := range from.Placeholder.FindAllStringSubmatchIndex(text, -1) {
		written := text[at[0]:at[1]]
		if from != d {
			told, _ := d.tell(p, p.Facts[text[at[2]:at[3]]])
			unexpanded := field != FieldEnv && d.CommandEscape == nil && d.Placeholder != nil && d.Placeholder.MatchString(told)
			if told == "" || unexpanded {
				p.Lose(field, "%s stays plain text: a %s has nothing to put in its place.", written, d.Noun)
				told = literal(written)
			}
			written = told
		}
		result.WriteString(literal(text[done:at[0]]) + written)
		done = at[1]
	}
	return result.String() + literal(text[done:])
}

// tell returns text that gives the fact in a variable's value, or else the backend's own variable for it.
func (d *Dialect) tell(p *Portable, fact Fact) (text, variable string) {
	switch fact.Kind {
	case Untranslatable:
		return "", ""
	case Constant:
		return fact.Text, ""
	case PickedPort:
		if number := p.NodePorts[fact.Port].Number; number != 0 {
			return strconv.Itoa(number), ""
		}
	case HostPort:
		if binding, published := p.BindingOf(fact.Port); !published {
			return "", ""
		} else if binding.Host != 0 {
			return strconv.Itoa(binding.Host), ""
		}
	}
	if d.Tell == nil {
		return "", ""
	}
	return d.Tell(p, fact)
}

// Bindings returns the published ports, in their order.
func (p *Portable) Bindings() []Binding { return Bindings(expandPorts(p.Ports)) }

// BindingOf returns how a container port is published.
func (p *Portable) BindingOf(container int) (Binding, bool) {
	for _, binding := range p.Bindings() {
		if binding.Container == container {
			return binding, true
		}
	}
	return Binding{}, false
}

var shellVariable = regexp.MustCompile(`\$\{?(\w+)`)

// provideVariables sets the source's variables that a script reads, under their old names, so that the script stays as it is.
func (d *Dialect) provideVariables(p *Portable, from *Dialect) {
	scripts := slices.Concat([]string{p.Shell}, p.Entrypoint, p.Command)
	for _, check := range p.Health {
		scripts = append(scripts, check.Command...)
	}
	read := map[string]bool{}
	for _, mention := range shellVariable.FindAllStringSubmatch(strings.Join(scripts, " "), -1) {
		read[mention[1]] = true
	}
	for _, name := range slices.Sorted(maps.Keys(p.Facts)) {
		_, plain := p.Env[name]
		if _, secret := p.SecretEnv[name]; plain || secret || !read[name] && !p.Facts[name].Needed {
			continue
		}
		switch text, variable := d.tell(p, p.Facts[name]); {
		case text != "":
			p.Env = Merged(p.Env, map[string]string{name: text})
		case variable != "" && p.Shell != "":
			p.Shell = "export " + name + `="$` + variable + `"; ` + p.Shell
		default:
			p.Lose(FieldEnv, "$%s is not set: a %s has it, and a %s does not.", name, from.Noun, d.Noun)
		}
	}
}
