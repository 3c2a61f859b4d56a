package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// ParallelReads is how many objects a search reads at a time.
const ParallelReads = 8

// Discovery finds what runs on one backend, and reads each workload as an import would. It never writes.
type Discovery struct {
	// Typed has a Backend that is a Lister.
	Typed Lifecycle
	// Validate returns what the typed resource would say of a workload as its configuration.
	Validate func(Workload) Problems
	// Native takes what the typed resource refuses. It is nil where the backend has no format of its own.
	Native *DocumentLifecycle
}

// Found is a workload, or else a document, or else an error.
type Found struct {
	ID ID
	Imported
	Warnings []string

	Document *DocumentOutcome
	// Refusal says why it takes a document.
	Refusal error

	Err error
}

// Find returns the workloads that the filter chooses, by namespace and name. One that cannot be read has an Err, and spoils no other.
func (d Discovery) Find(ctx context.Context, filter Filter) ([]Found, error) {
	listed, err := d.list(ctx, filter)
	if err != nil {
		return nil, err
	}
	found := make([]Found, len(listed))
	var reads errgroup.Group
	reads.SetLimit(ParallelReads)
	for i, each := range listed {
		reads.Go(func() error {
			found[i] = d.read(ctx, each)
			return ctx.Err()
		})
	}
	err = reads.Wait()
	// What has gone since it was listed does not run.
	return slices.DeleteFunc(found, func(f Found) bool { return errors.Is(f.Err, ErrNotFound) }), err
}

func (d Discovery) list(ctx context.Context, filter Filter) ([]Listed, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	lister, lists := d.Typed.Backend.(Lister)
	if !lists {
		return nil, fmt.Errorf("a %s cannot be searched for", d.Typed.Abilities.Noun)
	}
	listed, err := lister.List(ctx)
	matches := d.Typed.Abilities.matcher(filter)
	listed = slices.DeleteFunc(listed, func(l Listed) bool { return !matches(l) })
	slices.SortFunc(listed, func(a, b Listed) int {
		return cmp.Or(cmp.Compare(a.ID.Namespace, b.ID.Namespace), cmp.Compare(a.ID.Name, b.ID.Name))
	})
	return listed, err
}

func (d Discovery) read(ctx context.Context, listed Listed) Found {
	found, reference := Found{ID: listed.ID}, d.Typed.Abilities.FormatID(listed.ID)
	if listed.Native != "" {
		found.Err = Refuse(errors.New("it is " + listed.Native))
	} else if found.Imported, found.Err = d.Typed.importWorkload(ctx, reference); found.Err == nil {
		found.Err = RefuseImport(d.Validate(found.Workload).Strings())
	}
	if found.Err == nil {
		found.Warnings, found.Err = d.Typed.ImportWarnings(ctx, listed.ID)
	}
	if refused, is := errors.AsType[refusal](found.Err); is && d.Native != nil {
		outcome, err := d.Native.Import(ctx, reference)
		if found.Refusal, found.Err = refused.reason, err; err == nil {
			found.Document = &outcome
		}
	}
	return found
}
