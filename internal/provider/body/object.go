package body

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-workload/core"
)

// objectVocabulary describes the members that all supporting objects share, where they have no doc tag.
var objectVocabulary = map[core.Field]string{
	core.FieldID:            "The import ID.",
	core.FieldKeepOnDestroy: "Whether destroy only forgets it, and leaves it in place. It counts once it has been applied.",
	core.FieldTimeouts:      "How long each operation may take.",
	"timeouts.create":       "The limit for creating it." + orDefault(core.DefaultWriteTimeout),
	"timeouts.update":       "The limit for updating it." + orDefault(core.DefaultWriteTimeout),
	"timeouts.delete":       "The limit for deleting it." + orDefault(core.DefaultDeleteTimeout),
}

// NewObjectModel binds a supporting object, and notes in the descriptions which changes replace it.
func NewObjectModel[M any](kind *core.ObjectKind[M]) Model[M] {
	describe := func(field core.Field, member core.Member) string {
		if member.Doc == "" {
			return objectVocabulary[field]
		}
		if field == field.Block() && !member.Is(core.Computed) && !member.Is(core.WriteOnly) && kind.Effect(field) == core.Replace {
			return documented(member) + " A change replaces the " + kind.Noun + "."
		}
		return documented(member)
	}
	return Model[M]{catalogue{supports: func(core.Field) bool { return true }, describe: describe}.object(reflect.TypeFor[M](), "")}
}

// PlanObject returns the configuration with the computed members of known. Those in pending are unknown.
func (m Model[M]) PlanObject(config, prior tftypes.Value, known M, pending core.Unknowns) tftypes.Value {
	computed := attributesOf(m.Encode(known, prior))
	for _, n := range m.root.nodes {
		if n.Is(core.Computed) && pending.Has(n.field) {
			computed[n.Name] = tftypes.NewValue(n.typ, tftypes.UnknownValue)
		}
	}
	return m.Plan(config, prior, func(field core.Field, _ int) tftypes.Value { return computed[string(field)] })
}

// Applied returns the plan with its unknown members filled in from the result, as Terraform requires.
func (m Model[M]) Applied(plan tftypes.Value, result M) tftypes.Value {
	return tftypes.NewValue(m.root.typ, map[string]tftypes.Value(Outputs(attributesOf(plan)).Or(attributesOf(m.Encode(result, plan)))))
}
