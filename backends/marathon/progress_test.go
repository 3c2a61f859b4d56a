package marathon

import (
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

func TestAStoppedResidentTaskIsNeitherAwaitedNorAnEndpoint(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, two := startCluster(t, running(version, simulator.Faults{})), web("nginx")
		two.Replicas, two.Settings = core.Some(2), &Settings{PersistentVolumes: []PersistentVolume{{Name: "d", Size: core.MiB}}}
		created, one := c.apply(t, nil, core.Record{}, two), two
		one.Replicas = core.Some(1)
		scaled := c.apply(t, &two, created.Record, one)
		held, err := c.find(t.Context(), one.ID())
		check(t, err)
		if len(held.Tasks) != 2 || len(scaled.Endpoints["http"]) != 1 {
			t.Errorf("the tasks are %+v, and the endpoints %v", held.Tasks, scaled.Endpoints)
		}
	})
}

func TestAPodRestartsForEditsThatMarathonTakesForNoUpgrade(t *testing.T) {
	t.Parallel()
	c := startCluster(t, running("", simulator.Faults{}))
	instance := func() string {
		status, err := c.findPod(t.Context(), core.ID{Name: "web"})
		if check(t, err); len(status.Instances) != 1 {
			t.Fatalf("the instances are %+v", status.Instances)
		}
		return status.Instances[0].ID
	}
	last, err := c.documents().Create(t.Context(), core.Document{Source: plainPod})
	check(t, err)
	before := instance()
	const edits = `{"executorResources": {"mem": 64}, "legacySharedCgroups": true, "scheduling": {"killSelection": "OLDEST_FIRST", "unreachableStrategy": "disabled"}, `
	_, err = c.documents().Update(t.Context(), last.Document, last.Record, core.Document{Source: edits + plainPod[1:]})
	if check(t, err); instance() == before {
		t.Error("the old instance still runs")
	}
}

func TestEachCrashOfAPodCountsOnce(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		// The scheduler stands still at each launch until the instance has been looked at.
		launched, seen := make(chan struct{}), make(chan struct{})
		options := running(version, simulator.Faults{})
		options.Outcome = func(simulator.Launch) simulator.Outcome {
			select {
			case launched <- struct{}{}:
				select {
				case <-seen:
				case <-t.Context().Done():
				}
			case <-t.Context().Done():
			}
			return simulator.Outcome{ExitCode: 3}
		}
		definition, err := decodeNative(`{"scheduling": {"backoff": {"backoff": 0}}, ` + plainPod[1:])
		check(t, err)
		written, err := startCluster(t, options).writePod(t.Context(), core.ID{Name: "web"}, definition, nil, false)
		check(t, err)
		failures := map[string]string{}
		for crashes := range 4 {
			<-launched
			progress, err := written.Progress(t.Context())
			check(t, err)
			for _, failure := range progress.Failures {
				failures[failure.ID] = failure.Reason
			}
			if len(failures) != crashes {
				t.Fatalf("after %d crashes, the failures are %q", crashes, failures)
			}
			seen <- struct{}{}
		}
	})
}
