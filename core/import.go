package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Import finds a workload by NAME, NAME@NAMESPACE or the backend's own form of
// reference, and returns the shortest configuration that describes it.
func (l Lifecycle) Import(ctx context.Context, reference string) (Workload, Outputs, error) {
	reference, secretEnv := cutNames(reference, secretEnvSuffix)
	imported, err := l.importWorkload(ctx, reference)
	if err == nil {
		imported.Workload, err = l.Abilities.Conceal(imported, secretEnv...)
	}
	return imported.Workload, imported.Outputs, err
}

// Imported is the shortest configuration that describes a live workload, and its outputs.
type Imported struct {
	Workload Workload
	Outputs  Outputs
	// HidesSecrets is set when it has secret variables, which Workload leaves out.
	HidesSecrets bool
}

func (l Lifecycle) importWorkload(ctx context.Context, reference string) (Imported, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()

	live, err := findByReference(ctx, l.Abilities, l.Backend, reference, l.readToShow)
	if err != nil {
		return Imported{}, err
	}
	w := l.Abilities.Adopted(live)
	return Imported{w, l.outputs(w, live), len(live.SecretNames) > 0}, RefuseImport(live.Unsupported)
}

// ImportWarner is a Backend that can tell what a workload which another tool made stands to lose.
type ImportWarner interface {
	// ImportWarnings returns whole sentences. It never writes.
	ImportWarnings(ctx context.Context, id ID) ([]string, error)
}

// ImportWarnings returns what the user should know before changing an imported workload.
func (l Lifecycle) ImportWarnings(ctx context.Context, id ID) ([]string, error) {
	warner, warns := l.Backend.(ImportWarner)
	if !warns {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return warner.ImportWarnings(ctx, l.Abilities.CanonicalID(id))
}

// readToShow reads a workload for which no configuration says what is secret.
func (l Lifecycle) readToShow(ctx context.Context, id ID) (*Observed, error) {
	live, err := l.read(ctx, id)
	if guard, guards := l.Backend.(SecretGuard); guards && err == nil {
		err = guard.CheckShowable(ctx, id)
	}
	return live, err
}

func findByReference[T any](ctx context.Context, a *Abilities, finder Finder, reference string, read func(context.Context, ID) (T, error)) (live T, err error) {
	id := a.ParseID(reference)
	if err = ErrNotFound; len(a.validateID(id, nil)) == 0 {
		live, err = read(ctx, id)
	}
	if errors.Is(err, ErrNotFound) {
		var resolved ID
		if resolved, err = finder.Resolve(ctx, reference); err == nil {
			live, err = read(ctx, resolved)
		}
	}
	if errors.Is(err, ErrNotFound) {
		err = a.miss(ctx, finder, reference, id)
	}
	return live, err
}

// RefuseImport returns an error that names the settings, or nil if there are none.
func RefuseImport(settings []string) error {
	if len(settings) == 0 {
		return nil
	}
	reason := fmt.Errorf("it has settings that this resource cannot express or keep:\n%s", bullets(settings))
	return fmt.Errorf("%w\n\nChange them, or leave it to another tool", refusal{reason})
}

// refusal says that a workload was read, and does not suit the resource.
type refusal struct{ reason error }

func (r refusal) Error() string { return r.reason.Error() }

// Refuse marks the reason why a workload does not suit a resource, so that a search tries the backend's native format.
func Refuse(reason error) error { return refusal{reason} }

// miss says where else the name exists.
func (a *Abilities) miss(ctx context.Context, finder Finder, reference string, id ID) error {
	message := fmt.Sprintf("there is no %s %q. The ID is NAME or NAME@NAMESPACE", a.Noun, reference)
	// The hint is a courtesy: credentials that cannot list still get the miss itself.
	namespaces, _ := finder.Namespaces(ctx, id.Name)
	slices.Sort(namespaces)
	var others []string
	for _, namespace := range slices.Compact(namespaces) {
		others = append(others, a.FormatID(ID{Name: id.Name, Namespace: namespace}))
	}
	if len(others) > 0 {
		message += ".\n\nThe name exists in other namespaces, under these IDs:\n" + bullets(others)
	}
	return Classify(ErrNotFound, errors.New(message))
}
