package coretest

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"terraform-provider-workload/core"
)

// Store is one native object: it writes a canonical workload's changes onto it, and reads it back.
type Store func(w core.Workload, changes core.Changes) *core.Observed

// RoundTrip holds a translation to being lossless: a workload that is created,
// and then updated to another, reads back as itself both times.
func RoundTrip(t *testing.T, a *core.Abilities, newStore func(*rapid.T, core.ID) Store) {
	t.Helper()
	Check(t, func(t *rapid.T) {
		first, second := Workload(a).Draw(t, "first"), Workload(a).Draw(t, "second")
		second.Namespace = first.Namespace
		if a.Diff(first, second, nil).Effect() == core.Replace {
			second = first
		}
		store := newStore(t, a.CanonicalID(first.ID()))

		created := store(a.ForCreate(first), core.Everything())
		readsBack(t, a, first, created)

		changes := a.Diff(first, second, nil)
		if changes.Has(core.FieldSecretEnv) {
			changes = append(changes, core.Change{Field: core.FieldEnv, Effect: core.Restart})
		}
		updated := store(a.ForCreate(second), changes)
		readsBack(t, a, second, updated)
	})
}

func readsBack(t *rapid.T, a *core.Abilities, w core.Workload, observed *core.Observed) {
	if diff := cmp.Diff(w, a.WithDrift(w, core.Record{}, observed)); diff != "" {
		t.Fatalf("a refresh sees drift (-written +read):\n%s", diff)
	}
	adopted := a.Adopted(observed)
	if problems := a.Validate(adopted, nil); len(problems) > 0 {
		t.Fatalf("an import is not valid: %v\n%+v", problems, adopted)
	}
	// Unset, the count is nobody's to compare, and an import leaves secrets out.
	adopted.Replicas, adopted.SecretEnv = w.Replicas, w.SecretEnv
	if changes := a.Diff(adopted, w, nil); changes.Effect() > core.StateOnly {
		t.Fatalf("an import differs in %v (-written +imported):\n%s", changes, cmp.Diff(a.Canonical(w), a.Canonical(adopted)))
	}
}
