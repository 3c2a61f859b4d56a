package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// view turns trees into fields that are safe to show.
type view struct {
	*FieldRules
	// salt keeps whoever reads a plan from guessing the text behind a digest.
	salt   string
	hidden secrets
	// veiled shows no text, for when the secrets are not known.
	veiled bool
	// floating is set while a walk is inside an element that is numbered by its contents.
	floating bool
}

// treeLeaf is one value in a tree.
type treeLeaf struct {
	value any
	shown string
	set   func(any)
	// floating is set when the path may lead to another element once any value in the list differs.
	floating bool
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
			found[path] = treeLeaf{value, v.show(value, shape), set, v.floating}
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
		v.walk(member, strings.TrimPrefix(path+v.step(shape, name), "."), strings.TrimPrefix(shape+"."+name, "."), func(value any) { object[name] = value }, found)
	}
}

// step spells a member of the object at shape for a path.
func (v view) step(shape, name string) string {
	switch {
	case !plainKey.MatchString(name):
		return "[" + v.key(name) + "]"
	case oneWord.MatchString(name) && !v.Literal.has(shape+".") && !slices.Contains(v.hidden, name):
		// The rules go by the format's own names, so those stay even if a short secret happens to be part of one.
		return "." + name
	}
	return "." + v.key(name)
}

func (v view) walkList(list []any, path, shape string, found treeLeaves) {
	order := make([]int, 0, len(list))
	for i, element := range list {
		if !v.isFilled(shape, element) {
			order = append(order, i)
		}
	}
	listName := shape[strings.LastIndex(shape, ".")+1:]
	keyMember := v.Keys[listName]
	unordered := v.Unordered.has(shape) || keyMember != ""
	if len(order) > 1 && unordered {
		contents := make([]string, len(list))
		for _, i := range order {
			inside := treeLeaves{}
			v.walk(list[i], "element", shape, nil, inside)
			contents[i] = fmt.Sprint(inside.fields())
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(contents[a], contents[b]) })
	}
	namesakes, seen, ranked := map[string]int{}, map[string]int{}, v.ranked(list, listName)
	for _, i := range order {
		if name, named := memberAt(list[i], keyMember).(string); named {
			namesakes[name]++
		}
	}
	for position, i := range order {
		key := strconv.Itoa(position)
		name, named := memberAt(list[i], keyMember).(string)
		if named {
			key = v.key(name)
		}
		if seen[key]++; seen[key] > 1 {
			key += "#" + strconv.Itoa(seen[key])
		}
		within, elementPath := v, path+"["+key+"]"
		within.floating = v.floating || unordered && (!named || namesakes[name] > 1)
		within.walk(list[i], elementPath, shape, func(value any) { list[i] = value }, found)
		if rank := slices.Index(ranked, i); rank >= 0 && len(ranked) > 1 {
			found[elementPath+".order"] = treeLeaf{shown: strconv.Itoa(rank + 1), set: func(any) {}}
		}
	}
}

// key spells a name for a path.
func (v view) key(name string) string {
	switch {
	case v.hidden.within(name):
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
	case isText && (v.veiled || !v.Shown.has(shape)), v.hidden.within(text):
		return "(digest " + Revision(v.salt, shape, text) + ")"
	}
	return text
}

func (s secrets) within(text string) bool {
	return slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(text, secret) })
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
