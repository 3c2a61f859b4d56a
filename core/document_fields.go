package core

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Fields is the comparable form of a native document: each value by its path, as in "Groups[web].Env.MODE".
type Fields map[string]string

// Paths selects fields by their shape, which is a path without its brackets: "Groups.Env.MODE".
type Paths struct{ pattern *regexp.Regexp }

// MatchPaths selects the shapes that one of the regular expressions matches in full.
func MatchPaths(patterns ...string) Paths {
	return Paths{regexp.MustCompile("^(?:" + strings.Join(patterns, "|") + ")$")}
}

func (p Paths) has(shape string) bool { return p.pattern != nil && p.pattern.MatchString(shape) }

// FieldRules says what the fields of one format mean. A null, a zero and an absent field are the same, unless a rule says otherwise.
type FieldRules struct {
	// Ignored is the server's own bookkeeping.
	Ignored Paths
	// Filled lists what the server adds by itself, which is the same as nothing.
	Filled []Filled
	// Literal values count even when they are zero, and Marked objects even when they are empty.
	Literal, Marked Paths
	// Unordered lists are compared as sets.
	Unordered Paths
	// Keys gives, by the name of an unordered list, the member that identifies an element.
	Keys map[string]string
	// Ranked gives, by the name of a list with Keys, the flag of the elements whose order among themselves counts.
	Ranked map[string]string
	// Ceded names members that someone else owns while the flag at the given path, from the same object, is true.
	Ceded map[string]string
	// Shown text is harmless in a plan. Numbers and flags always are.
	Shown Paths
	// Restarts and Replaces are the fields that cannot be changed live.
	Restarts, Replaces Paths
	// Live makes exceptions to Restarts.
	Live Paths
	// Open fields may have any value while the source leaves them out. The backend keeps that value when it writes.
	Open Paths
	// Stopped is the field that is set while the workload is stopped.
	Stopped string
}

// Filled is a value, or an element of a list, that the server adds.
type Filled struct {
	At Paths
	// Value matches plain text, or else the Members of an object, joined by spaces.
	Members []string
	Value   *regexp.Regexp
}

func (r *FieldRules) isFilled(shape string, value any) bool {
	return slices.ContainsFunc(r.Filled, func(f Filled) bool {
		text, isText := value.(string)
		object, isObject := value.(Tree)
		if isText == (len(f.Members) > 0) || !isText && !isObject || !f.At.has(shape) {
			return false
		}
		for _, member := range f.Members {
			text += fmt.Sprint(object[member]) + " "
		}
		return f.Value.MatchString(strings.TrimSpace(text))
	})
}

var (
	brackets = regexp.MustCompile(`\[("(\\.|[^"\\])*"|[^\]]*)\]`)
	plainKey = regexp.MustCompile(`^[\w./:@-]+$`)
	oneWord  = regexp.MustCompile(`^[A-Za-z]+$`)
)

// effect returns what it takes to change the field at a path.
func (r *FieldRules) effect(path string) Effect {
	switch shape := brackets.ReplaceAllString(path, ""); {
	case r.Replaces.has(shape):
		return Replace
	case r.Restarts.has(shape) && !r.Live.has(shape) || path == r.Stopped:
		return Restart
	}
	return Live
}

// Diff returns the paths at which two documents differ, in order.
func (r *FieldRules) Diff(from, to Fields) (changes Changes) {
	for _, path := range slices.Sorted(maps.Keys(Merged(from, to))) {
		if from[path] != to[path] {
			changes = append(changes, Change{Field(path), r.effect(path)})
		}
	}
	return changes
}
