package marathon

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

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

// retry repeats an update, as the core would, until the deployment in its way is listed.
func retry(t *testing.T, apps *Apps, w core.Workload, changes ...core.Change) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return core.Poll(ctx, func() (bool, error) {
		_, err := apps.Update(ctx, w, append(changes, core.Retry, core.Change{Field: core.FieldUnfinished}))
		if errors.Is(err, core.ErrConflict) {
			return false, nil
		}
		return true, err
	})
}

func TestAnUpdateDoesNotForceSomeoneElsesDeployment(t *testing.T) {
	apps, w := stuckCluster(t), Abilities().Canonical(core.Workload{Name: "web", Image: "nginx:1"})
	if _, err := apps.Create(t.Context(), w); err != nil {
		t.Fatal(err)
	}
	w.Image = "nginx:2"
	change := core.Change{Field: core.FieldImage, Effect: core.Restart}
	if _, err := apps.Update(t.Context(), w, core.Changes{change}); !errors.Is(err, core.ErrConflict) {
		t.Errorf("an update got %v", err)
	}
	if err := retry(t, apps, w, change); err != nil {
		t.Errorf("a retry got %v", err)
	}
}
