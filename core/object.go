package core

import (
	"cmp"
	"context"
	"reflect"
	"slices"
)

// FieldID is a supporting object's import ID, which the core fills in.
const FieldID Field = "id"

// Planned members are computed ones that ObjectKind.Prepare works out for the plan. They are compared, and no backend holds them.
const Planned Option = "planned"

// ObjectKind describes one kind of supporting object, such as a network, as data.
//
// M is a struct tagged as [Member] explains. It has the members name and id (computed), and may
// have namespace, keep_on_destroy and timeouts (a [Timeouts]). Computed members are at its top level.
type ObjectKind[M any] struct {
	// Noun is what the backend calls the object, in messages: "Docker network".
	Noun              string
	Names, Namespaces NameRule
	// Effects says what changing each field takes. A block's entry covers its fields, and a
	// field with no entry replaces the object. Computed members stay known through a Live
	// change, and not through a Restart. A StateOnly member is never read from the backend.
	Effects map[Field]Effect
	// Unreadable lists the other fields that Read cannot report, which keep their last value.
	Unreadable []Field
	Defaults   M
	// RestartWarning is what a plan says of a Restart change that reaches beyond the object.
	RestartWarning string

	// Any of the functions may be nil. They get canonical objects unless they say otherwise.

	// Check reports what is wrong with an object as written, in which a value that is not yet known is unset.
	Check func(written M, unknown Unknowns) Problems
	// Prepare reads local files into the Planned members of an object as written, and lists those that it cannot know yet.
	Prepare func(written M, unknown Unknowns) (M, Unknowns, Problems)
	// Withheld comes before Prepare in a plan that has no write-only value, as when ignore_changes covers them.
	// It returns written with the Planned members that still hold. Both objects are as written.
	Withheld func(prior, written M) M
	// Seen returns live without what the backend chose where last left the choice to it.
	Seen func(live, last M) M
	// Needless reports whether the object already is what a changed field asks for, so that nothing need be written.
	Needless func(prior, want M, changed Field) bool
	// Refuse reports why a plan must not go ahead. For a create, prior is nil.
	Refuse func(prior *M, want M, unknown Unknowns, changes Changes) Problems
}

// ObjectBackend translates between a model and one API. It gets valid, canonical
// objects, with their write-only members, and owes classified errors.
type ObjectBackend[M any] interface {
	// Read never writes. It returns ErrNotFound only on the backend's own word. For an import,
	// the name may be anything that the user typed; the object's own name is what counts.
	Read(ctx context.Context, id ID) (ObservedObject[M], error)
	// Create returns ErrExists, and touches nothing, when the name is taken. Any error means that nothing was made.
	Create(ctx context.Context, want M) error
	// Update gets the Live and Restart changes. After ErrConflict the core calls it again.
	Update(ctx context.Context, prior, want M, changes Changes) error
	// Delete may return ErrNotFound.
	Delete(ctx context.Context, last M) error
}

// ObservedObject is an object as its backend holds it.
type ObservedObject[M any] struct {
	// Object holds every value that is in force, in any spelling, and the computed members.
	Object M
	// Inherited holds those values of Object that the backend supplies by itself.
	// They agree with a configuration that has them and with one that does not.
	Inherited M
	// Unsupported describes the settings that the model cannot express. They refuse an import.
	Unsupported []string
}

func objectLeaves[M any]() []leaf { return leavesOf(reflect.TypeFor[M](), "") }

// in returns the leaf's place in the struct that object points to.
func (l leaf) in(object any) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByIndex(l.index)
}

// isOutput is true of the members that only the backend knows.
func (l leaf) isOutput() bool { return l.Is(Computed) && !l.Is(Planned) }

// memberOf returns a top-level member, or a zero T that belongs to nothing when M has none of that name.
func memberOf[T, M any](object *M, field Field) reflect.Value {
	for _, member := range MembersOf(reflect.TypeFor[M]()) {
		if Field(member.Name) == field {
			return reflect.ValueOf(object).Elem().Field(member.Index)
		}
	}
	return reflect.ValueOf(new(T)).Elem()
}

// Namespaced reports whether objects of this kind have a namespace.
func (k *ObjectKind[M]) Namespaced() bool {
	return slices.ContainsFunc(MembersOf(reflect.TypeFor[M]()), func(m Member) bool { return Field(m.Name) == FieldNamespace })
}

// naming gives objects the identity rules of workloads.
func (k *ObjectKind[M]) naming() *Abilities {
	namespace := memberOf[string](&k.Defaults, FieldNamespace).String()
	return &Abilities{Noun: k.Noun, Names: k.Names, Namespaces: k.Namespaces, Defaults: Workload{Namespace: namespace}}
}

// ID returns an object's canonical identity.
func (k *ObjectKind[M]) ID(object M) ID {
	object = k.Canonical(object)
	return ID{memberOf[string](&object, FieldName).String(), memberOf[string](&object, FieldNamespace).String()}
}

// ParseID reads NAME, or NAME@NAMESPACE where the kind has namespaces.
func (k *ObjectKind[M]) ParseID(text string) ID {
	if !k.Namespaced() {
		return ID{Name: text}
	}
	return k.naming().ParseID(text)
}

// FormatID returns the shortest text that ParseID reads back as id.
func (k *ObjectKind[M]) FormatID(id ID) string {
	if !k.Namespaced() {
		return id.Name
	}
	return k.naming().FormatID(id)
}

// Effect returns what it takes to change the field.
func (k *ObjectKind[M]) Effect(field Field) Effect {
	if effect, listed := (&Abilities{Effects: k.Effects}).lookUp(field); listed {
		return effect
	}
	return Replace
}

// Validate returns everything that can be known to be wrong with an object as written.
func (k *ObjectKind[M]) Validate(written M, unknown Unknowns) Problems {
	problems := k.naming().validateID(k.ID(written), unknown)
	if k.Check != nil {
		problems = append(problems, k.Check(written, unknown)...)
	}
	return problems
}

// Canonical returns the one spelling of an object's meaning, with its defaults filled in.
func (k *ObjectKind[M]) Canonical(object M) M {
	for _, l := range objectLeaves[M]() {
		if normalize(l.in(&object), l.Is(Unordered)); l.in(&object).IsZero() {
			l.in(&object).Set(l.in(&k.Defaults))
		}
	}
	return object
}

// Kept reports whether destroy only forgets the object.
func (k *ObjectKind[M]) Kept(object M) bool {
	return memberOf[bool](&object, FieldKeepOnDestroy).Bool()
}

func timeoutsOf[M any](object M) Timeouts {
	timeouts := memberOf[Timeouts](&object, FieldTimeouts).Interface().(Timeouts)
	return Timeouts{cmp.Or(timeouts.Create, DefaultWriteTimeout), cmp.Or(timeouts.Update, DefaultWriteTimeout), cmp.Or(timeouts.Delete, DefaultDeleteTimeout)}
}
