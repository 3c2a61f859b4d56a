package marathon

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

// byImage lets an app's image choose what its tasks do.
func byImage(launch simulator.Launch) simulator.Outcome {
	if strings.Contains(launch.Image, "missing") {
		return simulator.Outcome{LaunchError: "Failed to launch container: no such image"}
	}
	return simulator.Outcome{Unhealthy: strings.Contains(launch.Image, "sick")}
}

func running(version string, faults simulator.Faults) simulator.Options {
	return simulator.Options{Version: version, Tick: 2 * time.Millisecond, Faults: faults, Outcome: byImage}
}

func web(image core.Image) workload {
	return workload{
		Name: "web", Image: image, Ports: httpPort, Rollout: core.Rollout{MinHealthyTime: core.Some[time.Duration](0)},
		Health: []core.HealthCheck{{HTTP: "/", Retries: core.Some(1), StartPeriod: core.Some[time.Duration](0)}},
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestADeploymentThatIsListedLateIsNotTakenAsDone(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, good := startCluster(t, running(version, simulator.Faults{ListingDelay: 100 * time.Millisecond})), web("nginx")
		c.apply(t, nil, core.Record{}, good)
		before := c.stored(t, good.ID())
		_, err := c.lifecycle().Update(t.Context(), good, core.Record{}, web("sick"))
		wantError(t, err, "health check", "previous version was restored")
		if after := c.stored(t, good.ID()); after != before {
			t.Errorf("got %s, want %s", after, before)
		}
	})
}

func TestALockThatOutlivesItsDeploymentIsWaitedOut(t *testing.T) {
	t.Parallel()
	c, first := startCluster(t, running("", simulator.Faults{LockLinger: 300 * time.Millisecond})), web("nginx:1")
	c.apply(t, nil, core.Record{}, first)
	c.apply(t, &first, core.Record{}, web("nginx:2"))
}

func TestOldStepsAndAnUndecodableAppBreakNoOtherApp(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, w := startCluster(t, running(version, simulator.Faults{OldSteps: true, Undecodable: "/odd/web"})), web("nginx")
		check(t, c.call(t.Context(), http.MethodPost, "/v2/apps", nil, document{"id": "/odd/web", "cmd": "true", "instances": 0}, nil))
		_, err := c.Read(t.Context(), idOf("/odd/web"))
		if err == nil || errors.Is(err, core.ErrNotFound) {
			t.Errorf("reading the odd app got %v", err)
		}
		c.apply(t, nil, core.Record{}, w)
		_, _, err = c.lifecycle().Import(t.Context(), "web@elsewhere")
		wantError(t, err, "web@odd")
		check(t, c.lifecycle().Delete(t.Context(), w))
	})
}

func TestAnAppWithNothingButAnIDIsRead(t *testing.T) {
	var held heldApp
	check(t, held.UnmarshalJSON([]byte(`{"id":"/a","container":null,"upgradeStrategy":null,"healthChecks":[{}],"constraints":[[]]}`)))
	if w := Abilities().Adopted(observe(held)); w.Name != "a" {
		t.Errorf("got %+v", w)
	}
}

func TestAssignedPortsAndMirrorsAreNoChange(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, w := startCluster(t, running(version, simulator.Faults{})), web("nginx")
		w.Settings = &Settings{Fetch: []Fetch{{URI: "file:///a.tgz"}}, Ports: []Port{{Name: "admin"}}}
		created := c.apply(t, nil, core.Record{}, w)
		if c.apply(t, &w, created.Record, w); c.simulator.Writes("web") != 1 {
			t.Errorf("%d writes", c.simulator.Writes("web"))
		}
		// The tasks answer on their real ports, and nothing does on a service port.
		for _, name := range []string{"http", "admin"} {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+created.Endpoints[name][0], nil)
			response, err := http.DefaultClient.Do(request)
			check(t, err)
			check(t, response.Body.Close())
		}

		scaled := w
		scaled.Replicas = core.Some(2)
		if c.apply(t, &w, created.Record, scaled).Revision != created.Revision {
			t.Error("scaling restarted it")
		}
		triggered := scaled
		triggered.Triggers = texts{"a": "b"}
		if c.apply(t, &scaled, created.Record, triggered).Revision == created.Revision {
			t.Error("a trigger restarted nothing")
		}
		added := triggered
		added.Ports = append([]core.Port{{Container: core.OnePort(81)}}, httpPort...)
		c.apply(t, &triggered, created.Record, added)
		if got, want := c.stored(t, w.ID()), `"name":"http","protocol":"tcp","servicePort":10000`; !strings.Contains(got, want) {
			t.Errorf("want %s in %s", want, got)
		}
	})
}

func TestWhatAnOldServerWouldDropIsRefused(t *testing.T) {
	c := startCluster(t, frozen("1.4"))
	for field, s := range map[core.Field]*Settings{fieldRole: {Role: "shop"}, core.FieldNetwork: {Containerizer: "mesos"}} {
		_, err := c.lifecycle().Create(t.Context(), workload{Name: "web", Image: "nginx", Settings: s})
		if core.ConcernOf(err) != field || c.simulator.Writes("web") > 0 {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestAnUpdateKeepsTheResidencyOfAnOldServer(t *testing.T) {
	options := frozen("1.5")
	options.Faults.Unlocked = true
	c := startCluster(t, options)
	check(t, c.call(t.Context(), http.MethodPost, "/v2/apps", nil, document{
		"id": "/db", "cmd": "true", "residency": document{"taskLostBehavior": "RELAUNCH_AFTER_TIMEOUT"},
		"container": document{"type": "MESOS", "volumes": []document{PersistentVolume{Name: "d", Size: core.MiB}.native()}},
	}, nil))
	imported, _, err := c.lifecycle().Import(t.Context(), "db")
	check(t, err)
	edited := imported
	edited.Shell, edited.Wait = "false", core.Some(false)
	c.apply(t, &imported, core.Record{}, edited)
	if held, _ := c.find(t.Context(), edited.ID()); held.residency["taskLostBehavior"] != "RELAUNCH_AFTER_TIMEOUT" {
		t.Errorf("got %v", held.residency)
	}
}

func TestNothingOfTheOldDefinitionSurvivesItsRemoval(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		c, contained := startCluster(t, running(version, simulator.Faults{})), web("nginx")
		contained.Command = []string{"serve"}
		c.apply(t, nil, core.Record{}, contained)
		bare := workload{Name: "web", Shell: "sleep 600", Rollout: contained.Rollout}
		c.apply(t, &contained, core.Record{}, bare)
		if got := c.stored(t, bare.ID()); regexp.MustCompile(`"container"|"serve"|MESOS_HTTP|bridge`).MatchString(got) {
			t.Errorf("got %s", got)
		}
	})
}

func TestAVolumeWithoutAMountBlockCountsAsData(t *testing.T) {
	for volume, want := range map[string]bool{
		`{"containerPath":"d","mode":"RW","persistent":{"size":1}}`: true,
		`{"containerPath":"d","mode":"RW","hostPath":"/d"}`:         true,
		`{"containerPath":"d","mode":"RO","hostPath":"/d"}`:         false,
	} {
		var held heldApp
		check(t, held.UnmarshalJSON([]byte(`{"id":"/a","container":{"type":"MESOS","volumes":[`+volume+`]}}`)))
		if observe(held).HoldsData != want {
			t.Errorf("%s: want %t", volume, want)
		}
	}
}
