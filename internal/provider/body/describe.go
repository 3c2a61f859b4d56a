package body

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// describer writes descriptions from a backend's abilities, so that the docs cannot disagree with the code.
type describer struct {
	abilities  *core.Abilities
	defaults   core.Workload
	vocabulary map[core.Field]string
}

func newDescriber(a *core.Abilities) describer {
	d := describer{abilities: a, defaults: a.DefaultsFor(core.Workload{})}
	d.vocabulary = d.sharedVocabulary()
	return d
}

// describe gives a member's text, its default, and what changing it takes.
func (d describer) describe(field core.Field, member core.Member) string {
	text, shared := d.vocabulary[field]
	if !shared {
		text = documented(member)
	}
	value, isLeaf := d.abilities.ValueOf(d.defaults, field)
	if isLeaf && !member.IsRepeated() && !strings.Contains(text, "Defaults to") {
		text += orDefault(value)
	}
	switch {
	case member.Is(core.WriteOnly), !isLeaf && field != core.FieldPortName:
		return text
	case slices.Contains(d.abilities.RemovalRestarts, field):
		return text + " A change restarts nothing; removing it does."
	}
	return text + map[core.Effect]string{
		core.StateOnly: " A change writes nothing to the backend.",
		core.Live:      " A change restarts nothing.",
		core.Restart:   " A change restarts the instances.",
		core.Replace:   " A change replaces the workload.",
	}[d.abilities.Effect(field)]
}

// documented is the description of a member that has a doc tag.
func documented(member core.Member) string {
	if len(member.Choices) == 0 {
		return member.Doc
	}
	return member.Doc + " One of " + choices(member.Choices) + "."
}

// orDefault states a default, or nothing when there is none.
func orDefault(value any) string {
	if optional := reflect.ValueOf(value); optional.Kind() == reflect.Struct {
		value = optional.Field(0).Interface()
	}
	if reflect.ValueOf(value).IsZero() {
		return ""
	}
	switch typed := value.(type) {
	case time.Duration:
		value = core.FormatDuration(typed)
	case core.CPUs:
		value = typed.Cores()
	}
	return " Defaults to " + code(fmt.Sprint(value)) + "."
}

func choices[T ~string](values []T) string {
	if len(values) == 0 {
		return ""
	}
	return core.ListChoices(values, code)
}

func code(text string) string { return "`" + text + "`" }
