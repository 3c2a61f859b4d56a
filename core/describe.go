package core

import (
	"context"
	"errors"
)

// Describe returns a workload that someone else manages, with its defaults filled in and without its secrets.
func (l Lifecycle) Describe(ctx context.Context, id ID) (Workload, Outputs, error) {
	live, err := l.readToShow(ctx, id)
	if errors.Is(err, ErrNotFound) {
		err = l.Abilities.miss(ctx, l.Backend, l.Abilities.FormatID(id), id)
	}
	if err != nil {
		return Workload{}, Outputs{}, err
	}
	w := l.Abilities.Canonical(l.Abilities.Adopted(live))
	w.Replicas = l.Abilities.seenBy(live, w).Replicas
	return w, l.outputs(w, live), nil
}
