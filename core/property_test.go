package core_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
)

var (
	container = docker.ContainerAbilities()
	service   = docker.ServiceAbilities()
	job       = nomad.Abilities()
	app       = marathon.Abilities()
)

func onEveryBackend(t *testing.T, property func(*rapid.T, *core.Abilities)) {
	for _, a := range []*core.Abilities{container, service, job, app} {
		t.Run(a.Noun, func(t *testing.T) { coretest.Check(t, func(t *rapid.T) { property(t, a) }) })
	}
}

func TestNormalisingIsIdempotentAndLeavesItsInputAlone(t *testing.T) {
	onEveryBackend(t, func(t *rapid.T, a *core.Abilities) {
		written := coretest.Workload(a).Draw(t, "workload")
		before, err := core.Clone(written)
		if err != nil {
			t.Fatal(err)
		}
		once := a.Canonical(written)
		if diff := cmp.Diff(once, a.Canonical(once)); diff != "" {
			t.Fatalf("(-once +twice):\n%s", diff)
		}
		if diff := cmp.Diff(before, written); diff != "" {
			t.Fatalf("the input changed:\n%s", diff)
		}
	})
}

func TestTheMinimalSpellingMeansTheSame(t *testing.T) {
	onEveryBackend(t, func(t *rapid.T, a *core.Abilities) {
		canonical := a.Canonical(coretest.Workload(a).Draw(t, "workload"))
		if diff := cmp.Diff(canonical, a.Canonical(a.Minimal(canonical))); diff != "" {
			t.Fatalf("(-canonical +minimal):\n%s", diff)
		}
	})
}

// A plan compares the configuration with the refreshed state, so drift that a refresh dropped would never be repaired.
func TestAPlanAfterARefreshShowsAllDrift(t *testing.T) {
	onEveryBackend(t, func(t *rapid.T, a *core.Abilities) {
		written, other := coretest.Workload(a).Draw(t, "written"), coretest.Workload(a).Draw(t, "live")
		written.Replicas, other.Replicas = core.Some(written.Replicas.Or(1)), core.Some(other.Replicas.Or(1))
		other.Namespace = written.Namespace
		live := a.ForCreate(other)

		planned := a.Diff(a.WithDrift(written, core.Record{}, &core.Observed{Workload: live, SecretNames: live.SecretNames}), written, nil)
		for _, change := range a.Diff(other, written, nil) {
			// A secret that only the live object has came with an import, or is unknown to the configuration.
			if change.Effect > core.StateOnly && change.Field != core.FieldSecretEnv && !planned.Has(change.Field.Block()) {
				t.Fatalf("drift in %s is missing from the plan %v", change.Field, planned)
			}
		}
	})
}

func TestAnImportIDRoundTripsAnyLegalName(t *testing.T) {
	onEveryBackend(t, func(t *rapid.T, a *core.Abilities) {
		names := rapid.OneOf(rapid.StringMatching(a.Names.Pattern.String()), rapid.StringMatching(`[a@/]{1,5}`).Filter(a.Names.Pattern.MatchString))
		id := a.CanonicalID(core.ID{
			Name:      names.Draw(t, "name"),
			Namespace: rapid.OneOf(rapid.Just(""), rapid.StringMatching(a.Namespaces.Pattern.String())).Draw(t, "namespace"),
		})
		if text := a.FormatID(id); a.ParseID(text) != id {
			t.Fatalf("%+v was written as %q and read as %+v", id, text, a.ParseID(text))
		}
	})
}
