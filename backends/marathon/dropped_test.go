package marathon

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

// These tests are about what Marathon takes and then ignores, or refuses only at apply.

func TestAnHTTPCheckStillRunsBesideACommand(t *testing.T) {
	t.Parallel()
	options := running("", simulator.Faults{})
	launches := make(chan simulator.Launch, 1)
	options.Outcome = func(launch simulator.Launch) simulator.Outcome { launches <- launch; return simulator.Outcome{} }
	w := web("nginx")
	w.Health = append(w.Health, core.HealthCheck{Command: []string{"true"}})
	startCluster(t, options).apply(t, nil, core.Record{}, w)
	if launch := <-launches; len(launch.HealthPaths) != 1 || len(launch.HealthCommands) != 1 {
		t.Errorf("the checks that run are %q and %q", launch.HealthPaths, launch.HealthCommands)
	}
}

func TestAnAppWithChecksThatNeverRunImportsAndScales(t *testing.T) {
	const source = `{"id": "/web", "cmd": "serve", "healthChecks": [{"protocol": "COMMAND", "command": {"value": "first"}},
		{"protocol": "COMMAND", "command": {"value": "second"}}, {"protocol": "MESOS_HTTPS", "port": 443}, {"protocol": "TCP", "port": 80}]}`
	onEachVersion(t, func(t *testing.T, version string) {
		c := unlockedCluster(t, version, "/v2/apps", source)
		w, _, err := c.lifecycle().Import(t.Context(), "web")
		check(t, err)
		if len(w.Health) != 1 || !slices.Equal(w.Health[0].Command, []string{"first"}) || len(settingsOf(w).HealthChecks) != 1 {
			t.Errorf("got %+v and %+v", w.Health, settingsOf(w).HealthChecks)
		}
		scaled := w
		scaled.Replicas, scaled.Wait = core.Some(2), core.Some(false)
		c.apply(t, &w, core.Record{}, scaled)

		last, err := c.documents().Import(t.Context(), "web")
		check(t, err)
		_, err = c.documents().Update(t.Context(), last.Document, last.Record, unawaited(`{"instances": 3, `+last.Document.Source[1:]))
		check(t, err)
		if stored := c.stored(t, w.ID()); !strings.Contains(stored, `"second"`) || !strings.Contains(stored, `"instances":3`) {
			t.Errorf("got %s", stored)
		}
	})
}

func TestJSONThatMarathonWouldNotHonourIsRefused(t *testing.T) {
	const command, twoNetworks = `{"protocol": "COMMAND", "command": {"value": "true"}}`, `"networks": [{"name": "a"}, {"name": "b"}]`
	app := func(members string) string { return "{" + members + ", " + plainApp[1:] }
	for want, source := range map[string]string{
		"healthChecks: Mesos runs only one":      app(`"healthChecks": [` + command + `, {"protocol": "MESOS_TCP"}]`),
		"container.docker.privileged":            app(`"container": {"type": "MESOS", "docker": {"image": "a", "privileged": true}}`),
		"container.linuxInfo":                    app(`"container": {"docker": {"image": "a"}, "linuxInfo": {"seccomp": {"unconfined": true}}}`),
		"containers[0].check":                    strings.Replace(plainPod, `"name"`, `"check": {"exec": {"command": {"shell": "true"}}}, "name"`, 1),
		"container.portMappings[0].networkNames": app(twoNetworks + `, "container": {"type": "MESOS", "portMappings": [{"hostPort": 0}]}`),
	} {
		if got := checkOffline(source); len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatOnly14KeepsIsRefusedLaterBeforeAnyWrite(t *testing.T) {
	unlike := []VolumeConstraint{{Operator: "UNLIKE", Value: "a"}}
	for setting, given := range map[string]struct {
		settings *Settings
		members  string
	}{
		"ignoreHttp1xx": {&Settings{HealthChecks: []HealthCheck{{Protocol: "HTTP", Port: 80, IgnoreHTTP1xx: true}}}, `"healthChecks": [{"ignoreHttp1xx": true}]`},
		"UNLIKE": {&Settings{PersistentVolumes: []PersistentVolume{{Name: "d", Size: core.MiB, Constraints: unlike}}},
			`"container": {"type": "MESOS", "volumes": [{"containerPath": "d", "mode": "RW", "persistent": {"size": 1, "constraints": [["path", "UNLIKE", "a"]]}}]}`},
	} {
		onEachVersion(t, func(t *testing.T, version string) {
			c := startCluster(t, frozen(version))
			w, source := workload{Name: "typed", Image: "nginx", Wait: core.Some(false), Settings: given.settings}, unawaited("{"+given.members+", "+plainApp[1:])
			if version == "1.4" {
				c.apply(t, nil, core.Record{}, w)
				_, err := c.documents().Create(t.Context(), source)
				check(t, err)
				_, err = c.documents().Import(t.Context(), "web")
				check(t, err)
				return
			}
			_, err := c.lifecycle().Create(t.Context(), w)
			wantError(t, err, setting, "only on Marathon 1.4")
			_, err = c.documents().Plan(t.Context(), core.Document{}, core.DocumentRecord{}, source, nil)
			if wantError(t, err, setting, "only on Marathon 1.4", "Remove it"); c.simulator.Writes("typed") > 0 {
				t.Error("it was sent")
			}
		})
	}
}

func TestAPublishedPortNamesOneOfSeveralNetworks(t *testing.T) {
	options := frozen("")
	options.Faults.Unlocked = true
	c := startCluster(t, options)
	var prior *workload
	for _, step := range []struct{ networks, want string }{{"b c", "b"}, {"a b", "b"}, {"c d", "c"}, {"e", ""}} {
		w := workload{Name: "web", Image: "nginx", Ports: httpPort, Wait: core.Some(false), Settings: &Settings{Containerizer: mesosContainerizer}}
		w.Networks = each(strings.Fields(step.networks), func(name string) core.Network { return core.Network{Name: name} })
		c.apply(t, prior, core.Record{}, w)
		held, err := c.find(t.Context(), w.ID())
		check(t, err)
		if got := each(listIn(held.document.peek("container").children("portMappings")[0]["networkNames"]), textIn); strings.Join(got, " ") != step.want {
			t.Errorf("on %s the port is on %q, want %q", step.networks, got, step.want)
		}
		prior = &w
	}
}

func TestAResidentDefinitionKeepsItsRole(t *testing.T) {
	resident := func(role string) core.Document {
		return unawaited(`{` + role + `"id": "/shop/db", "cmd": "serve", "container": {"type": "MESOS", "volumes": [{"containerPath": "d", "mode": "RW", "persistent": {"size": 1}}]}}`)
	}
	const shop, other = `"role": "shop", `, `"role": "other", `
	l := startCluster(t, frozen("")).documents()
	last, err := l.Create(t.Context(), resident(shop))
	check(t, err)
	// The role is given, then left open, and then given again.
	for _, role := range []string{"", shop} {
		_, err = l.Plan(t.Context(), last.Document, last.Record, resident(other), nil)
		wantError(t, err, "erase the volume's data")
		last, err = l.Update(t.Context(), last.Document, last.Record, resident(role))
		check(t, err)
	}
}
