package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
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
	for _, path := range slices.Sorted(maps.Keys(merged(from, to))) {
		if from[path] != to[path] {
			changes = append(changes, Change{Field(path), r.effect(path)})
		}
	}
	return changes
}

// view turns trees into fields that are safe to show.
type view struct {
	*FieldRules
	// salt keeps whoever reads a plan from guessing the text behind a digest.
	salt   string
	hidden secrets
}

// treeLeaf is one value in a tree.
type treeLeaf struct {
	value any
	shown string
	set   func(any)
}

type treeLeaves map[string]treeLeaf

func (l treeLeaves) fields() Fields {
	fields := make(Fields, len(l))
	for path, leaf := range l {
		fields[path] = leaf.shown
	}
	return fields
}

func (v view) leaves(tree Tree) treeLeaves {
	found := treeLeaves{}
	v.walkObject(tree, "", "", found)
	return found
}

func (v view) fields(tree Tree) Fields { return v.leaves(tree).fields() }

func (v view) walk(value any, path, shape string, set func(any), found treeLeaves) {
	if value == nil || v.Ignored.has(shape) || v.isFilled(shape, value) {
		return
	}
	switch value := value.(type) {
	case Tree:
		v.walkObject(value, path, shape, found)
	case []any:
		v.walkList(value, path, shape, found)
	default:
		if isZero := value == "" || value == false || plainly(value) == json.Number("0"); !isZero || v.Literal.has(shape) {
			found[path] = treeLeaf{value, v.show(value, shape), set}
		}
	}
}

func (v view) walkObject(object Tree, path, shape string, found treeLeaves) {
	if v.Marked.has(shape) {
		found[path] = treeLeaf{shown: "(present)", set: func(any) {}}
	}
	for name, member := range object {
		if flag, ceded := v.Ceded[name]; ceded && memberAt(object, flag) == true {
			continue
		}
		step := "." + v.key(name)
		if !plainKey.MatchString(name) {
			step = "[" + v.key(name) + "]"
		}
		v.walk(member, strings.TrimPrefix(path+step, "."), strings.TrimPrefix(shape+"."+name, "."), func(value any) { object[name] = value }, found)
	}
}

func (v view) walkList(list []any, path, shape string, found treeLeaves) {
	order := make([]int, 0, len(list))
	for i, element := range list {
		if !v.isFilled(shape, element) {
			order = append(order, i)
		}
	}
	if len(order) > 1 && (v.Unordered.has(shape) || v.keyMember(shape) != "") {
		contents := make([]string, len(list))
		for _, i := range order {
			inside := treeLeaves{}
			v.walk(list[i], "element", shape, nil, inside)
			contents[i] = fmt.Sprint(inside.fields())
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(contents[a], contents[b]) })
	}
	seen := map[string]int{}
	for position, i := range order {
		key := strconv.Itoa(position)
		if name, named := memberAt(list[i], v.keyMember(shape)).(string); named {
			key = v.key(name)
		}
		if seen[key]++; seen[key] > 1 {
			key += "#" + strconv.Itoa(seen[key])
		}
		v.walk(list[i], path+"["+key+"]", shape, func(value any) { list[i] = value }, found)
	}
}

func (r *FieldRules) keyMember(shape string) string {
	return r.Keys[shape[strings.LastIndex(shape, ".")+1:]]
}

// key spells a name for a path.
func (v view) key(name string) string {
	switch {
	case slices.Contains(v.hidden, name):
		return Revision(v.salt, name)
	case !plainKey.MatchString(name):
		return strconv.Quote(name)
	}
	return name
}

func (v view) show(value any, shape string) string {
	text := fmt.Sprint(plainly(value))
	_, isText := value.(string)
	switch {
	case text == "":
		return `""`
	case v.Replaces.has(shape):
		// A secret that happened to be part of it would otherwise make it look changed.
		return text
	case isText && !v.Shown.has(shape), v.hidden.redact(text) != text:
		return "(digest " + Revision(v.salt, shape, text) + ")"
	}
	return text
}

// plainly spells 1.0 and 1e0 as 1.
func plainly(value any) any {
	if number, isNumber := value.(json.Number); isNumber && strings.ContainsAny(string(number), ".eE") {
		nearest, _ := number.Float64()
		return json.Number(strconv.FormatFloat(nearest, 'f', -1, 64))
	}
	return value
}

// memberAt follows a dotted path through objects, and returns nil where it ends early.
func memberAt(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(Tree)
		value = object[name]
	}
	return value
}

// alignOrder gives the named elements in wanted the order that they have in live, as a server may restart instances over a new order.
func (r *FieldRules) alignOrder(wanted, live any, name string) {
	switch wanted := wanted.(type) {
	case Tree:
		held, _ := live.(Tree)
		for name, member := range wanted {
			r.alignOrder(member, held[name], name)
		}
	case []any:
		held, _ := live.([]any)
		position := func(element any) int {
			key, keyed := memberAt(element, r.Keys[name]).(string)
			if at := slices.IndexFunc(held, func(other any) bool { return memberAt(other, r.Keys[name]) == key }); keyed && at >= 0 {
				return at
			}
			return len(held)
		}
		slices.SortStableFunc(wanted, func(a, b any) int { return cmp.Compare(position(a), position(b)) })
		for i, element := range wanted {
			if at := position(element); at < len(held) {
				r.alignOrder(element, held[at], "")
			} else if r.Keys[name] == "" && i < len(held) {
				r.alignOrder(element, held[i], "")
			}
		}
	}
}
