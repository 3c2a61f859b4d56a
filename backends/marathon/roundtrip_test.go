package marathon

import (
	"net/http/httptest"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
)

// test is what testing.T and rapid.T have in common.
type test interface {
	Cleanup(func())
	Fatal(...any)
}

// stuckCluster is a simulator that stores and validates, but on which no task ever starts.
func stuckCluster(t test) *Apps {
	cluster := simulator.New(simulator.Options{Outcome: func(simulator.Launch) simulator.Outcome { return simulator.Outcome{LaunchError: "no"} }})
	server := httptest.NewServer(cluster)
	t.Cleanup(func() { server.Close(); cluster.Close() })
	apps, err := Connect(Config{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return apps
}

func TestTranslationIsLossless(t *testing.T) {
	coretest.RoundTrip(t, Abilities(), func(t *rapid.T, id core.ID) coretest.Store {
		apps, held := stuckCluster(t), newApp(id)
		return func(w core.Workload, changes core.Changes) *core.Observed {
			err := write(held, w, changes)
			if err == nil {
				_, err = apps.replace(t.Context(), id, held.document, true)
			}
			if err == nil {
				held, err = apps.find(t.Context(), id)
			}
			if err != nil {
				t.Fatal(err)
			}
			return observe(held.app)
		}
	})
}
