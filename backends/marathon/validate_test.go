package marathon

import (
	"strings"
	"testing"

	"terraform-provider-workload/core"
)

func TestBadInputFailsValidateAtItsAttribute(t *testing.T) {
	disk := []PersistentVolume{{Name: "d", Size: core.MiB}}
	constraint := func(operator core.Operator, value string) func(*workload, *Settings) {
		return func(w *workload, _ *Settings) {
			w.Constraints = []core.Constraint{{Attribute: "a", Operator: operator, Value: value}}
		}
	}
	for want, edit := range map[string]func(*workload, *Settings){
		`name: "Web" is not`:                  func(w *workload, _ *Settings) { w.Name = "Web" },
		"shell: shell takes the place":        func(w *workload, _ *Settings) { w.Shell, w.Command = "true", []string{"true"} },
		"image: There is nothing to run":      func(w *workload, _ *Settings) { w.Image = "" },
		`port: On the network "host"`:         func(w *workload, _ *Settings) { onHost(w); w.Ports = httpPort },
		"port: A bare command is on the host": func(w *workload, _ *Settings) { w.Image, w.Shell, w.Ports = "", "true", httpPort },
		"hostname: This needs an image":       func(w *workload, s *Settings) { w.Hostname, s.Containerizer = "h", "mesos" },
		"security.privileged: This needs":     func(w *workload, s *Settings) { w.Security.Privileged, s.Containerizer = true, "mesos" },
		"health: Mesos runs only one": func(w *workload, _ *Settings) {
			w.Health = []core.HealthCheck{{Command: []string{"a"}}, {Command: []string{"b"}}}
		},
		"marathon.health_check: Mesos runs only one": func(w *workload, s *Settings) {
			w.Health, s.HealthChecks = []core.HealthCheck{{Command: []string{"a"}}}, []HealthCheck{{Protocol: "MESOS_TCP", Port: 80}}
		},
		"network: Docker joins one":                   func(w *workload, _ *Settings) { w.Networks = []core.Network{{Name: "a"}, {Name: "b"}} },
		"constraint: unique takes no value":           constraint(core.Unique, "x"),
		"constraint: MAX_PER takes a whole":           constraint(opMaxPer, "x"),
		`constraint: "matches" needs a value`:         constraint(core.Matches, ""),
		`constraint: Write this as the operator "=="`: constraint(opCluster, "x"),
		"mount: Add a marathon.persistent_volume": func(w *workload, _ *Settings) {
			w.Mounts = []core.Mount{{Type: persistentMount, Source: "d", Target: "/d"}}
		},
		"mount: Without a type": func(w *workload, s *Settings) {
			w.Mounts, s.PersistentVolumes = []core.Mount{{Source: "d", Target: "/d"}}, disk
		},
		"rollout.order: With a persistent":         func(w *workload, s *Settings) { w.Rollout.Order, s.PersistentVolumes = core.StartFirst, disk },
		"marathon.gpus: Docker does not":           func(_ *workload, s *Settings) { s.GPUs = 1 },
		"marathon.upgrade: Set both":               func(_ *workload, s *Settings) { s.Upgrade.MaximumOverCapacity = core.Some(0.0) },
		"marathon.unreachable: expunge_after":      func(_ *workload, s *Settings) { s.Unreachable.InactiveAfter = secs(1) },
		"marathon.env_from_secrets: No secret":     func(_ *workload, s *Settings) { s.EnvFromSecrets = texts{"A": "s"} },
		"marathon.service_ports: No port":          func(_ *workload, s *Settings) { s.ServicePorts = map[string]int{"http": 1} },
		"marathon.readiness_check: No port":        func(_ *workload, s *Settings) { s.ReadinessChecks = []ReadinessCheck{{Port: "http"}} },
		"marathon.health_check: There is no port":  func(_ *workload, s *Settings) { s.HealthChecks = []HealthCheck{{Protocol: "TCP"}} },
		"marathon.port: On the host network":       func(w *workload, s *Settings) { onHost(w); s.Ports = []Port{{Host: 80}, {}} },
		"marathon.docker_parameter: The parameter": func(_ *workload, s *Settings) { s.Parameters = []Parameter{{"dns", "10.0.0.1"}} },
		"marathon.volume: Write this as a mount":   func(_ *workload, s *Settings) { s.Volumes = []Volume{{ContainerPath: "/a", HostPath: "/b"}} },
	} {
		s := &Settings{}
		w := workload{Name: "web", Image: "nginx", Settings: s}
		edit(&w, s)
		if got := Abilities().Validate(w, nil).Strings(); len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEditsThatEraseAVolumeAreRefusedUnlessAllowed(t *testing.T) {
	resident := func(edit func(*workload, *Settings)) workload {
		s := &Settings{Role: "shop", PersistentVolumes: []PersistentVolume{{Name: "d", Size: core.MiB}}}
		w := workload{Name: "db", Image: "redis", Ports: httpPort, Settings: s}
		edit(&w, s)
		return w
	}
	a := Abilities()
	for name, c := range map[string]struct {
		edit   func(*workload, *Settings)
		erases bool
	}{
		"image":          {func(w *workload, _ *Settings) { w.Image = "redis:7" }, false},
		"container port": {func(w *workload, _ *Settings) { w.Ports = []core.Port{{Container: core.OnePort(81)}} }, false},
		"another picked port": {func(w *workload, _ *Settings) {
			w.Ports = append([]core.Port{{Container: core.OnePort(81)}}, httpPort...)
		}, false},
		"host network":   {func(w *workload, s *Settings) { onHost(w); w.Ports, s.Ports = nil, []Port{{}} }, true},
		"host ports":     {func(w *workload, _ *Settings) { w.Ports = nil }, true},
		"name":           {func(w *workload, _ *Settings) { w.Name = "other" }, true},
		"memory":         {func(w *workload, _ *Settings) { w.Resources.Memory = core.GiB }, true},
		"role":           {func(_ *workload, s *Settings) { s.Role = "other" }, true},
		"role left open": {func(_ *workload, s *Settings) { s.Role = "" }, false},
		"volume":         {func(_ *workload, s *Settings) { s.PersistentVolumes = nil }, true},
	} {
		for _, allowed := range []bool{false, true} {
			prior := resident(func(_ *workload, s *Settings) { s.AllowVolumeLoss = allowed })
			w := resident(func(w *workload, s *Settings) { c.edit(w, s); s.AllowVolumeLoss = allowed })
			changes := a.Plan(prior, core.Record{}, w, nil)
			if refusals := a.Refusals(prior, w, nil, changes); (changes.Effect() == core.Replace) != c.erases || (len(refusals) > 0) != (c.erases && !allowed) {
				t.Errorf("%s, allowed=%t: planned %v, and refused %v", name, allowed, changes, refusals)
			}
		}
	}
}

func TestAFirstPersistentVolumeReplacesTheAppWithoutConsent(t *testing.T) {
	a, prior := Abilities(), workload{Name: "db", Image: "redis"}
	w := prior
	w.Settings = &Settings{PersistentVolumes: []PersistentVolume{{Name: "d", Size: core.MiB}}}
	changes := a.Plan(prior, core.Record{}, w, nil)
	if refusals := a.Refusals(prior, w, nil, changes); changes.Effect() != core.Replace || len(refusals) > 0 {
		t.Errorf("planned %v, and refused %v", changes, refusals)
	}
}
