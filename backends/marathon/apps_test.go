package marathon

import (
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform-provider-workload/core"
)

func TestAStrategyExchangesExactlyTheParallelism(t *testing.T) {
	for instances := 1; instances <= 200; instances++ {
		for parallelism := 1; parallelism <= instances; parallelism++ {
			// This is Marathon's arithmetic for a rolling restart.
			n := float64(instances)
			stopped := instances - int(math.Ceil(n*strategyFor(core.StopFirst, parallelism, instances).MinimumHealthCapacity))
			extra := int(n*(1+strategyFor(core.StartFirst, parallelism, instances).MaximumOverCapacity)) - instances
			if stopped != parallelism || extra != parallelism {
				t.Fatalf("%d of %d: stops %d first, or starts %d first", parallelism, instances, stopped, extra)
			}
		}
	}
}

func TestAServerBefore14IsRefusedBeforeAnyWrite(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("%s %s", r.Method, r.URL)
		}
		_, _ = w.Write([]byte(`{"version":"1.3.14"}`))
	}))
	defer server.Close()
	apps, err := Connect(Config{URL: server.URL})
	if err == nil {
		_, err = apps.Create(t.Context(), Abilities().Canonical(core.Workload{Name: "web", Image: "nginx"}))
	}
	if err == nil || !strings.Contains(err.Error(), "1.4 or later") {
		t.Errorf("got %v", err)
	}
}
