package body

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// describer writes descriptions from a backend's abilities, so that the docs cannot disagree with the code.
type describer struct {
	abilities *core.Abilities
	// Workload holds the defaults.
	core.Workload
}

func newDescriber(a *core.Abilities) describer { return describer{a, a.DefaultsFor(core.Workload{})} }

// field joins sentences, and adds what changing the field takes.
func (d describer) field(field core.Field, sentences ...string) string {
	change := map[core.Effect]string{
		core.StateOnly: "A change writes nothing to the backend.",
		core.Live:      "A change restarts nothing.",
		core.Restart:   "A change restarts the instances.",
		core.Replace:   "A change replaces the workload.",
	}[d.abilities.Effect(field)]
	if slices.Contains(d.abilities.RemovalRestarts, field) {
		change = "A change restarts nothing; removing it does."
	}
	return strings.Join(append(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), change), " ")
}

func (d describer) replicas() string {
	if d.Replicas.Set {
		return "1 to run, or 0 to keep the " + d.abilities.Noun + " stopped. " + orDefault(d.Replicas.Value)
	}
	return "The number of instances. Unset starts 1, and then leaves the count to whoever scales it."
}

func (d describer) attempts() string {
	if d.Restart.Attempts.Value == 0 {
		return "Restarts before giving up. Unset or 0 means no limit."
	}
	return "Restarts on one node. After them `always` moves the instance to another, and `on-failure` gives up. " + orDefault(d.Restart.Attempts.Value)
}

func (d describer) parallelism() string {
	if d.Rollout.Parallelism.Value == 0 {
		return "Defaults to `0` with `start-first`, and to `1` with `stop-first`."
	}
	return orDefault(d.Rollout.Parallelism.Value)
}

// orDefault states a default, or nothing when there is none.
func orDefault[T comparable](value T) string {
	if isZero(value) {
		return ""
	}
	text := fmt.Sprint(value)
	if length, ok := any(value).(time.Duration); ok {
		text = core.FormatDuration(length)
	}
	return "Defaults to " + code(text) + "."
}

func choices[T ~string](values []T) string { return core.ListChoices(values, code) }

func code(text string) string { return "`" + text + "`" }
