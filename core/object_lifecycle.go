package core

import (
	"context"
	"errors"
	"fmt"
	"reflect"
)

// ErrUnread is a write that succeeded, after which the object could not be read. It exists, and belongs in state.
var ErrUnread = errors.New("it was written, but reading it back failed")

// ObjectLifecycle creates, reads, updates and deletes one kind of supporting object.
// Its methods take objects as written, and return them with their computed members.
type ObjectLifecycle[M any] struct {
	Kind    *ObjectKind[M]
	Backend ObjectBackend[M]
}

// Create makes an object, or returns ErrExists.
func (l ObjectLifecycle[M]) Create(ctx context.Context, written M) (M, error) {
	ctx, cancel := withTimeout(ctx, "create", timeoutsOf(written).Create)
	defer cancel()
	if err := writeObject(ctx, func() error { return l.Backend.Create(ctx, l.Kind.Canonical(written)) }, written); err != nil {
		return written, err
	}
	return l.readBack(ctx, written)
}

// Update writes the changes between two objects, if any of them concerns the backend.
func (l ObjectLifecycle[M]) Update(ctx context.Context, prior, written M) (M, error) {
	ctx, cancel := withTimeout(ctx, "update", timeoutsOf(written).Update)
	defer cancel()
	if changes := l.Kind.Diff(prior, written, nil).without(func(c Change) bool { return c.Effect == StateOnly }); len(changes) > 0 {
		update := func() error {
			return l.Backend.Update(ctx, l.Kind.Canonical(prior), l.Kind.Canonical(written), changes)
		}
		if err := writeObject(ctx, update, prior, written); errors.Is(err, ErrNotFound) {
			return prior, deletedSincePlan(err)
		} else if err != nil {
			return prior, err
		}
	}
	return l.readBack(ctx, written)
}

// Delete removes an object, and succeeds when it is already gone.
func (l ObjectLifecycle[M]) Delete(ctx context.Context, last M) error {
	ctx, cancel := withTimeout(ctx, "delete", timeoutsOf(last).Delete)
	defer cancel()
	if err := writeObject(ctx, func() error { return l.Backend.Delete(ctx, l.Kind.Canonical(last)) }, last); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// Refresh returns the object with its drift, or ErrNotFound.
func (l ObjectLifecycle[M]) Refresh(ctx context.Context, written M) (M, error) {
	id := l.Kind.ID(written)
	live, err := l.read(ctx, id)
	if err == nil && l.Kind.ID(live.Object) != id {
		// The backend took the name for another object's ID.
		err = ErrNotFound
	}
	if err != nil {
		return written, err
	}
	return l.Kind.WithDrift(written, live), nil
}

// Import finds an object by its ID or the backend's own form of reference, and returns the shortest configuration that describes it.
func (l ObjectLifecycle[M]) Import(ctx context.Context, reference string) (adopted M, err error) {
	live, err := l.find(ctx, reference)
	if err != nil {
		return adopted, err
	}
	return l.Kind.Adopted(live), RefuseImport(live.Unsupported)
}

// Describe finds an object as Import does, and returns every value that is in force.
func (l ObjectLifecycle[M]) Describe(ctx context.Context, reference string) (described M, err error) {
	live, err := l.find(ctx, reference)
	if err != nil {
		return described, err
	}
	return l.Kind.seenBy(ObservedObject[M]{Object: live.Object}, described), nil
}

func (l ObjectLifecycle[M]) find(ctx context.Context, reference string) (live ObservedObject[M], err error) {
	id := l.Kind.ParseID(reference)
	if err = ErrNotFound; id.Name != "" {
		live, err = l.read(ctx, id)
	}
	if errors.Is(err, ErrNotFound) {
		err = Classify(ErrNotFound, fmt.Errorf("there is no %s %q", l.Kind.Noun, reference))
	}
	return live, err
}

func (l ObjectLifecycle[M]) read(ctx context.Context, id ID) (ObservedObject[M], error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return l.Backend.Read(ctx, id)
}

// readBack adds the computed members to what was written.
func (l ObjectLifecycle[M]) readBack(ctx context.Context, written M) (M, error) {
	o, err := l.read(context.WithoutCancel(ctx), l.Kind.ID(written))
	if err != nil {
		return written, fmt.Errorf("%w: %w", ErrUnread, err)
	}
	live := l.Kind.seenBy(o, written)
	for _, member := range objectLeaves[M]() {
		if member.isOutput() {
			member.in(&written).Set(member.in(&live))
		}
	}
	return written, nil
}

// writeObject waits out conflicts, and keeps the objects' secrets out of the error.
func writeObject[M any](ctx context.Context, write func() error, objects ...M) error {
	_, err := retryConflicts(ctx, func() (struct{}, error) { return struct{}{}, write() })
	var texts []string
	for _, object := range objects {
		for _, l := range objectLeaves[M]() {
			if l.Is(Sensitive) || l.Is(WriteOnly) {
				texts = append(texts, textsIn(l.in(&object))...)
			}
		}
	}
	return secretTexts(texts).redactError(explainEnd(ctx, err))
}

func textsIn(value reflect.Value) (texts []string) {
	switch value.Kind() {
	case reflect.String:
		return []string{value.String()}
	case reflect.Map, reflect.Slice:
		for _, element := range value.Seq2() {
			texts = append(texts, textsIn(element)...)
		}
	}
	return texts
}
