package marathon

import (
	"errors"
	"reflect"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

func TestABulkReadAnswersAsASingleOne(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, listed, later := startCluster(t, running(version, simulator.Faults{})), web("nginx"), web("httpd")
		listed.Namespace, later.Namespace, later.Name = "shop/eu", "shop/eu", "later"
		c.apply(t, nil, core.Record{}, listed)
		apps := c.lifecycle().Backend.(*Apps)
		readApp, err := apps.ReadInBulk(t.Context(), "shop/eu")
		check(t, err)
		readDefinition, err := Definitions{apps}.ReadInBulk(t.Context(), "shop/eu")
		check(t, err)
		c.apply(t, nil, core.Record{}, later)

		for _, id := range []core.ID{listed.ID(), later.ID()} {
			expectSameRead(t, id, readApp, apps.Read)
			expectSameRead(t, id, readDefinition, Definitions{apps}.Read)
		}
		if _, err := readApp(t.Context(), core.ID{Name: "web", Namespace: "shop"}); !errors.Is(err, core.ErrNotFound) {
			t.Errorf("an app that never existed gave %v", err)
		}
	})
}

func expectSameRead[T any](t *testing.T, id core.ID, inBulk, singly core.ReadFunc[*T]) {
	t.Helper()
	got, err := inBulk(t.Context(), id)
	check(t, err)
	want, err := singly(t.Context(), id)
	check(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%v in bulk:\n%+v\nsingly:\n%+v", id, got, want)
	}
}
