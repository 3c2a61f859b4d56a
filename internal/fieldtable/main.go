// Command fieldtable prints docs/fields.md from the backends' declared abilities.
package main

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
)

const introduction = `# Shared fields on each orchestrator

<!-- Written by make docs from each backend's abilities. Do not edit. -->

Each cell says what the field becomes, what a change to it takes, and which values and default it has there.
A dash means that the resource lacks the field: validate refuses it, and [convert](guides/convert.md) reports it as a loss.
An empty cell is supported, as its block says. [Backends](backends.md) has the details.

| A change | Means |
|---|---|
| state | Nothing is written to the orchestrator. |
| live | It reaches the running instances. |
| restart | New instances take the place of the old. |
| replace | The workload is destroyed and created. |

`

type backend struct {
	*core.Abilities
	native map[core.Field]string
}

func main() {
	backends := []backend{
		{docker.ContainerAbilities(), docker.ContainerNativeNames()}, {docker.ServiceAbilities(), docker.ServiceNativeNames()},
		{nomad.Abilities(), nomad.NativeNames()}, {marathon.Abilities(), marathon.NativeNames()},
	}
	fmt.Print(introduction + "| Field |")
	for _, b := range backends {
		fmt.Printf(" %s%s |", strings.ToUpper(b.Noun[:1]), b.Noun[1:])
	}
	fmt.Println("\n|---|" + strings.Repeat("---|", len(backends)))
	for _, field := range fieldsOf(reflect.TypeFor[core.Workload](), "") {
		cells := make([]string, len(backends))
		for i, b := range backends {
			cells[i] = b.cell(field)
		}
		if strings.Join(cells, "") != "" {
			fmt.Printf("| `%s` | %s |\n", field, strings.Join(cells, " | "))
		}
	}
}

func fieldsOf(block reflect.Type, prefix core.Field) (fields []core.Field) {
	for _, member := range core.MembersOf(block) {
		if member.Is(core.Computed) {
			continue
		}
		field, inner := prefix.Child(member.Name), member.Type
		if member.IsRepeated() {
			inner = inner.Elem()
		}
		fields = slices.Concat(fields, []core.Field{field}, fieldsOf(inner, field))
	}
	return fields
}

var effects = map[core.Effect]string{core.StateOnly: "state", core.Live: "live", core.Restart: "restart", core.Replace: "replace"}

func (b backend) cell(field core.Field) string {
	if !b.Supports(field) {
		return "–"
	}
	parts := []string{b.native[field], b.effect(field), b.choices(field), b.fallback(field)}
	if block := field.Block(); block != field && b.effect(block) == parts[1] {
		parts[1] = ""
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

// effect is empty for a block that has none of its own.
func (b backend) effect(field core.Field) string {
	_, listed := b.Effects[field]
	for other := range b.Effects {
		if !listed && other.Within(field) {
			return ""
		}
	}
	return effects[b.Effect(field)]
}

func code(text string) string { return "`" + text + "`" }

func (b backend) choices(field core.Field) string {
	choices := map[core.Field][]string{
		core.FieldPull: core.Convert[string](b.PullPolicies), core.FieldMode: core.Convert[string](b.Modes),
		core.FieldCondition: core.Convert[string](b.RestartConditions), "port.protocol": core.Convert[string](b.Protocols),
		"mount.type": core.Convert[string](b.MountTypes), "constraint.operator": core.Convert[string](b.Operators),
	}[field]
	if field == core.FieldFile {
		return fmt.Sprintf("up to %d bytes", b.MaxFileSize)
	} else if len(choices) == 0 {
		return ""
	}
	return core.ListChoices(choices, code)
}

// fallback describes the default of a replicated workload that has an image.
func (b backend) fallback(field core.Field) string {
	value, _ := b.ValueOf(b.DefaultsFor(core.Workload{Image: "any"}), field)
	if value == nil || reflect.ValueOf(value).IsZero() {
		return ""
	}
	var text string
	switch value := value.(type) {
	case core.CPUs:
		text = fmt.Sprint(value.Cores())
	case time.Duration:
		text = core.FormatDuration(value)
	case core.Optional[time.Duration]:
		text = core.FormatDuration(value.Value)
	case core.Optional[int]:
		text = fmt.Sprint(value.Value)
	case core.Optional[bool]:
		text = fmt.Sprint(value.Value)
	case []core.Network:
		text = value[0].Name
	}
	return "default " + code(cmp.Or(text, fmt.Sprint(value)))
}
