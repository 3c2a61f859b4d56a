package nomad

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// Variable is a workload_nomad_variable.
type Variable struct {
	Name          string            `field:"name,required" doc:"The variable's path, such as nomad/jobs/web."`
	Namespace     string            `field:"namespace" doc:"The namespace."`
	Items         map[string]string `field:"items" doc:"Items that a plan may show."`
	SecretItems   map[string]string `field:"secret_items,sensitive" doc:"Items that stay out of plans and errors."`
	SecretItemsWO map[string]string `field:"secret_items_wo,writeonly" doc:"Secret items that stay out of state too. Needs Terraform or OpenTofu 1.11."`
	SecretVersion string            `field:"secret_items_wo_version" doc:"Any text. Change it to send new write-only values."`
	KeepOnDestroy bool              `field:"keep_on_destroy" doc:"Whether destroy only forgets the variable. It counts once it has been applied."`
	WriteOnlyKeys []string          `field:"write_only_keys,computed,planned" doc:"The keys of the write-only items."`
	ID            string            `field:"id,computed" doc:"The import ID: NAME, or NAME@NAMESPACE."`

	// held has all items of a variable that was read. Nomad does not know which of them are secret.
	held map[string]string
}

const (
	fieldItems         core.Field = "items"
	fieldSecretItems   core.Field = "secret_items"
	fieldSecretItemsWO core.Field = "secret_items_wo"
	fieldItemsVersion  core.Field = "secret_items_wo_version"
	fieldWriteOnlyKeys core.Field = "write_only_keys"
)

// VariableKind describes variables.
func VariableKind() *core.ObjectKind[Variable] {
	return &core.ObjectKind[Variable]{
		Noun: "Nomad variable", Namespaces: Abilities().Namespaces,
		Names:      core.NameRule{Pattern: regexp.MustCompile(`^[a-zA-Z0-9_~-]+(/[a-zA-Z0-9_~-]+)*$`), Description: `letters, digits, "_", "~" and "-", in parts joined by "/"`},
		Effects:    liveEffects(fieldItems, fieldSecretItems, fieldSecretItemsWO, fieldItemsVersion, fieldWriteOnlyKeys),
		Unreadable: []core.Field{fieldItemsVersion},
		Defaults:   Variable{Namespace: api.DefaultNamespace},
		Check:      checkVariable,
		Prepare: func(v Variable, unknown core.Unknowns) (Variable, core.Unknowns, core.Problems) {
			if unknown.Has(fieldSecretItemsWO) {
				return v, core.Unknowns{fieldWriteOnlyKeys}, nil
			}
			if len(v.SecretItemsWO) > 0 {
				v.WriteOnlyKeys = slices.Sorted(maps.Keys(v.SecretItemsWO))
			}
			return v, nil, nil
		},
		Withheld: func(prior, v Variable) Variable {
			if v.SecretVersion != "" && v.SecretVersion == prior.SecretVersion {
				v.WriteOnlyKeys = prior.WriteOnlyKeys
			}
			return v
		},
		Seen: sortItems,
		Refuse: func(prior *Variable, want Variable, unknown core.Unknowns, changes core.Changes) (problems core.Problems) {
			leftAlone := prior != nil && len(prior.keys()) == 0 && changes.Effect() < core.Replace
			if len(want.keys()) == 0 && !leftAlone && !unknown.Has(fieldItems, fieldSecretItems, fieldSecretItemsWO) {
				problems.Add(fieldItems, "Nomad stores no empty variable. Set items, secret_items or secret_items_wo.")
			}
			return problems
		},
	}
}

func (v Variable) keys() []string {
	return slices.Concat(slices.Collect(maps.Keys(v.Items)), slices.Collect(maps.Keys(v.SecretItems)), v.WriteOnlyKeys)
}

var reservedPath = regexp.MustCompile(`^nomad(/jobs(/.*)?|/job-templates/[^/]+)$`)

func checkVariable(v Variable, unknown core.Unknowns) (problems core.Problems) {
	const maxPathLength, maxSize = 128, 64 << 10
	if len(v.Name) > maxPathLength {
		problems.Add(core.FieldName, "It has %d characters, and Nomad takes %d. Shorten it.", len(v.Name), maxPathLength)
	}
	if strings.HasPrefix(v.Name+"/", "nomad/") && !reservedPath.MatchString(v.Name) {
		problems.Add(core.FieldName, `Under "nomad", only nomad/jobs, the paths below it and nomad/job-templates/NAME are allowed. Choose another path.`)
	}
	problems.NeedVersion(fieldSecretItemsWO, v.SecretItemsWO, fieldItemsVersion, v.SecretVersion, unknown)
	// A plan could not tell this from ignore_changes, and would keep the items.
	if len(v.SecretItemsWO) == 0 && v.SecretVersion != "" && !unknown.Has(fieldSecretItemsWO) {
		problems.Add(fieldItemsVersion, "%s, so this goes with %s. Where that has no items, remove this or make it null.", core.WriteOnlyReason, fieldSecretItemsWO)
	}
	size, seen := 0, map[string]bool{}
	for _, items := range []map[string]string{v.Items, v.SecretItems, v.SecretItemsWO} {
		for key, value := range items {
			if seen[key] {
				problems.Add(fieldItems, "%s is set twice among items, secret_items and secret_items_wo. Keep it in one of them.", key)
			}
			size, seen[key] = size+len(key)+len(value), true
		}
	}
	if size > maxSize {
		problems.Add(fieldItems, "The items have %d bytes, and Nomad takes %d. Split them over several variables.", size, maxSize)
	}
	return problems
}

// sortItems puts each live item where the configuration has it, and takes any other for a secret. After
// an import it has none, and they stay out of state and as they are until the configuration sets its own.
func sortItems(live, last Variable) Variable {
	live.Items, live.SecretItems, live.WriteOnlyKeys = map[string]string{}, map[string]string{}, nil
	for _, key := range slices.Sorted(maps.Keys(live.held)) {
		switch _, plain := last.Items[key]; {
		case plain:
			live.Items[key] = live.held[key]
		case slices.Contains(last.WriteOnlyKeys, key):
			live.WriteOnlyKeys = append(live.WriteOnlyKeys, key)
		case len(last.keys()) > 0:
			live.SecretItems[key] = live.held[key]
		}
	}
	return live
}

// VariableBackend implements core.ObjectBackend.
type VariableBackend struct{ Jobs *Jobs }

// find does without the library's own call, which takes any 404 for a missing variable.
func (b VariableBackend) find(ctx context.Context, id core.ID) (held api.Variable, err error) {
	if !VariableKind().Names.Pattern.MatchString(id.Name) {
		return held, core.ErrNotFound
	}
	_, err = b.Jobs.client.Raw().Query("/v1/var/"+id.Name, &held, query(ctx, id.Namespace))
	return held, b.Jobs.classifyMiss(err)
}

// Read implements core.ObjectBackend.
func (b VariableBackend) Read(ctx context.Context, id core.ID) (core.ObservedObject[Variable], error) {
	held, err := b.find(ctx, id)
	return core.ObservedObject[Variable]{Object: Variable{Name: held.Path, Namespace: held.Namespace, held: held.Items}}, err
}

// Create implements core.ObjectBackend.
func (b VariableBackend) Create(ctx context.Context, want Variable) error {
	// After a lost answer, someone else's variable with the same items could not be told from this one.
	if _, err := b.find(ctx, core.ID{Name: want.Name, Namespace: want.Namespace}); !errors.Is(err, core.ErrNotFound) {
		return cmp.Or(err, core.ErrExists)
	}
	return b.store(ctx, api.Variable{Path: want.Name, Namespace: want.Namespace}, core.ErrExists, want.Items, want.SecretItems, want.SecretItemsWO)
}

// Update implements core.ObjectBackend. It removes only the items whose removal the plan has shown.
func (b VariableBackend) Update(ctx context.Context, prior, want Variable, changes core.Changes) error {
	held, err := b.find(ctx, core.ID{Name: want.Name, Namespace: want.Namespace})
	if err != nil {
		return err
	}
	// An ephemeral value may differ on every run, so only a new version sends it.
	writeOnly := map[string]string{}
	for _, key := range want.WriteOnlyKeys {
		if value, present := held.Items[key]; present && slices.Contains(prior.WriteOnlyKeys, key) && !changes.Has(fieldItemsVersion) {
			writeOnly[key] = value
		} else if value, given := want.SecretItemsWO[key]; given {
			writeOnly[key] = value
		}
	}
	unseen := maps.Clone(held.Items)
	for _, key := range prior.keys() {
		delete(unseen, key)
	}
	return b.store(ctx, held, core.ErrConflict, unseen, want.Items, want.SecretItems, writeOnly)
}

// store writes the items, provided that the variable is still as held. If not, the error is of the kind ifChanged.
func (b VariableBackend) store(ctx context.Context, held api.Variable, ifChanged error, items ...map[string]string) error {
	held.Items = api.VariableItems{}
	for _, some := range items {
		maps.Copy(held.Items, some)
	}
	return b.Jobs.contact.WriteOnce(ctx, func(ctx context.Context) error {
		_, _, err := b.Jobs.client.Variables().CheckedUpdate(&held, write(ctx, held.Namespace))
		if _, conflict := errors.AsType[api.ErrCASConflict](err); conflict {
			return core.Classify(ifChanged, errors.New("someone else has written or locked the variable"))
		}
		return b.Jobs.classify(err)
	}, func(ctx context.Context) (bool, error) {
		now, err := b.find(ctx, core.ID{Name: held.Path, Namespace: held.Namespace})
		return maps.Equal(now.Items, held.Items), err
	})
}

// Delete implements core.ObjectBackend.
func (b VariableBackend) Delete(ctx context.Context, last Variable) error {
	_, err := b.Jobs.client.Variables().Delete(last.Name, write(ctx, last.Namespace))
	return b.Jobs.classify(err)
}

// VariableItems is the data source workload_nomad_variable.
type VariableItems struct {
	Name      string            `field:"name,required" doc:"The variable's path."`
	Namespace string            `field:"namespace" doc:"The namespace. Defaults to default."`
	Items     map[string]string `field:"items,sensitive" doc:"All of its items. They are stored in state."`
}

// LookUp reads a variable by its canonical ID.
func (b VariableBackend) LookUp(ctx context.Context, id core.ID) (VariableItems, error) {
	held, err := b.find(ctx, id)
	if errors.Is(err, core.ErrNotFound) {
		err = fmt.Errorf("there is no variable %q in the namespace %q", id.Name, id.Namespace)
	}
	return VariableItems{id.Name, id.Namespace, held.Items}, err
}
