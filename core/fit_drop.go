package core

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// takeOwn carries each member of the source's blocks to a member of the same name and type, if the backend's block has one.
func (d *Dialect) takeOwn(p *Portable) {
	block := reflect.ValueOf(p.Settings).Elem()
	for _, own := range p.Own {
		source := reflect.ValueOf(own).Elem()
		for _, member := range MembersOf(source.Type()) {
			value := source.Field(member.Index)
			if isUnset(value) {
				continue
			}
			_, place := memberNamed(block, member.Name)
			if flag, optional := value.Interface().(Optional[bool]); optional && place.Kind() == reflect.Bool {
				value = reflect.ValueOf(flag.Value)
			}
			if place.IsValid() && place.Type() == value.Type() {
				place.Set(value)
			} else {
				p.Lose(own.Block().Child(member.Name), "Left out%s: a %s has no such setting.", namesIn(value), d.Noun)
			}
		}
	}
	p.Own = nil
}

// dropUnsupported clears the members of a block that the backend's schema lacks.
func (d *Dialect) dropUnsupported(p *Portable, block reflect.Value, prefix Field, index int) {
	for _, member := range MembersOf(block.Type()) {
		field, value := prefix.Child(member.Name), block.Field(member.Index)
		switch {
		case isUnset(value):
			value.SetZero() // An empty map is not worth writing.
		case !d.Supports(field):
			p.Losses.AddAt(field, index, "Left out%s: a %s has no such setting.", namesIn(value), d.Noun)
			value.SetZero()
		case member.IsBlock():
			d.dropUnsupported(p, value, field, index)
		case member.IsRepeated():
			for i := range value.Len() {
				d.dropUnsupported(p, value.Index(i), field, i)
			}
		}
	}
}

// repair takes out what the backend refuses, one thing at a time, as each can be the cause of other problems.
func (d *Dialect) repair(p *Portable, check func(Workload) Problems) {
	for {
		problems := d.Validate(p.Workload, nil)
		if len(problems) == 0 {
			problems = check(p.Workload)
		}
		// Some checks range over maps, and the result must not depend on their order.
		slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Field, b.Field) })
		if !slices.ContainsFunc(problems, func(problem Problem) bool { return probeInstead(p, problem) || remove(p, problem) }) {
			for _, problem := range problems {
				p.Lose(problem.Field, "It will not validate until this is put right: %s", problem.Message)
			}
			return
		}
	}
}

// localRequest matches a command that does nothing but fetch a page from its own instance.
var localRequest = regexp.MustCompile(`^(?:curl|wget)(?: +-[\w=-]*(?: +(?:\d+|/dev/null))?)* +["']?(?:http://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::(\d+))?(/[\w./?=-]*)?["']?(?: +-[\w=-]*)*(?: *\|\| *exit 1)?$`)

// probeInstead turns a refused command check into an HTTP check, where that is all it does.
func probeInstead(p *Portable, problem Problem) bool {
	if problem.Field != FieldHealthCommand {
		return false
	}
	check := &p.Health[problem.Index]
	script, isScript := ShellScript(check.Command)
	if !isScript {
		script = strings.Join(check.Command, " ")
	}
	request := localRequest.FindStringSubmatch(strings.TrimSpace(script))
	if request == nil {
		return false
	}
	check.Command, check.HTTP = nil, cmp.Or(request[2], "/")
	check.Port, _ = ParsePortRef(cmp.Or(request[1], "80")) // A number out of range leaves the default port.
	p.Losses.AddAt(FieldHealth, problem.Index, "The command became an HTTP check, which comes from outside the container.")
	return true
}

// remove clears what a problem is about, or else the block around it. It reports whether there was anything to clear.
func remove(p *Portable, problem Problem) bool {
	names, value, field := strings.Split(string(problem.Field), "."), reflect.ValueOf(&p.Workload).Elem(), Field("")
	if problem.Field == FieldName || problem.Field == FieldImage {
		return false
	}
	// A mode that is refused is the lesser loss only once nothing else is in its way.
	if problem.Field == FieldMode && p.Mode.IsJob() && p.Rollout != (Rollout{}) {
		names = []string{string(FieldRollout)}
	}
	if own := p.Settings.Block(); problem.Field.Block() == own {
		names, value, field = names[1:], reflect.ValueOf(p.Settings).Elem(), own
	}
	for depth, name := range names {
		member, inner := memberNamed(value, name)
		switch {
		case !inner.IsValid() || isUnset(inner) && depth == 0:
			return false
		case isUnset(inner):
			return clearField(p, value, field, NoBlock, problem)
		}
		if value, field = inner, field.Child(name); member.IsRepeated() {
			return removeFromList(p, value, field, names[depth+1:], problem)
		}
	}
	return clearField(p, value, field, NoBlock, problem)
}

func clearField(p *Portable, value reflect.Value, field Field, index int, problem Problem) bool {
	if isUnset(value) {
		return false
	}
	p.Losses.AddAt(field, index, "Left out%s: %s", namesIn(value), problem.Message)
	value.SetZero()
	return true
}

// identifying are the members without which a block would mean something else.
var identifying = []Field{FieldHealthPort, FieldHealthCommand, fieldHealthHTTP, "constraint.operator", "constraint.value",
	fieldPortProtocol, fieldPortPublish, fieldMountSource, "mount.type", "file.source"}

func removeFromList(p *Portable, list reflect.Value, field Field, rest []string, problem Problem) bool {
	at := min(problem.Index, list.Len()-1)
	if len(rest) > 0 && !slices.Contains(identifying, problem.Field) {
		if member, value := memberNamed(list.Index(at), rest[0]); value.IsValid() && !member.Is(Required) && clearField(p, value, problem.Field, at, problem) {
			return true
		}
	}
	// What was said of the block's members no longer matters, and the blocks after it move up.
	p.Losses = slices.DeleteFunc(p.Losses, func(loss Problem) bool { return loss.Field.Within(field) && loss.Index == at })
	for i, loss := range p.Losses {
		if loss.Field.Within(field) && loss.Index > at {
			p.Losses[i].Index--
		}
	}
	p.Lose(field, "Left out%s: %s", namesIn(list.Slice(at, at+1)), problem.Message)
	setElements(list, slices.Delete(elementsOf(list), at, at+1))
	return true
}

func memberNamed(block reflect.Value, name string) (Member, reflect.Value) {
	for _, member := range MembersOf(block.Type()) {
		if member.Name == name {
			return member, block.Field(member.Index)
		}
	}
	return Member{}, reflect.Value{}
}

func isUnset(value reflect.Value) bool {
	return value.IsZero() || (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
}

// namesIn tells which blocks a list holds. It shows no other value, as any could be a secret.
func namesIn(list reflect.Value) string {
	if list.Kind() != reflect.Slice {
		return ""
	}
	var names []string
	for _, block := range list.Seq2() {
		for _, name := range []string{"target", "path", "container", "container_path", "name", "attribute", "key", "destination"} {
			if _, value := memberNamed(block, name); value.IsValid() && !value.IsZero() {
				names = append(names, fmt.Sprint(value))
				break
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}
