package marathon

import (
	"net/http/httptest"
	"testing"
	"time"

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

// cluster is a simulator, and a connection to it.
type cluster struct {
	*Apps
	simulator *simulator.Server
	url       string
}

func startCluster(t test, options simulator.Options) cluster {
	marathon := simulator.New(options)
	server := httptest.NewServer(marathon)
	t.Cleanup(func() { server.Close(); marathon.Close() })
	apps, err := Connect(Config{URL: server.URL + options.PathPrefix})
	if err != nil {
		t.Fatal(err)
	}
	return cluster{apps, marathon, server.URL}
}

// frozen is a simulator that stores and validates, but launches nothing and so opens no port.
func frozen(version string) simulator.Options {
	return simulator.Options{Version: version, Tick: time.Hour}
}

func onEachVersion(t *testing.T, run func(t *testing.T, version string)) {
	for _, version := range simulator.Versions() {
		t.Run(version, func(t *testing.T) { run(t, version) })
	}
}

func TestTranslationIsLossless(t *testing.T) {
	onEachVersion(t, func(t *testing.T, version string) {
		coretest.RoundTrip(t, Abilities(), func(t *rapid.T, id core.ID) coretest.Store {
			apps, held := startCluster(t, frozen(version)), newApp(id)
			return func(w core.Workload, changes core.Changes) *core.Observed {
				write(held, w, changes)
				_, err := apps.replace(t.Context(), id, held.document, true)
				if err == nil {
					held, err = apps.find(t.Context(), id)
				}
				if err != nil {
					t.Fatal(err)
				}
				return observe(held)
			}
		})
	})
}
