package nomad

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
)

// entangled are the edits whose translations share a part of the job: the driver's config, the network, the templates.
var entangled = []func(*core.Workload, *Settings){
	func(w *core.Workload, s *Settings) { w.Image, s.Driver = "", "exec" },
	func(w *core.Workload, s *Settings) { w.Image, s.Driver = "", "raw_exec" },
	func(w *core.Workload, _ *Settings) { w.Command, w.Shell = nil, "echo ${A}" },
	func(w *core.Workload, _ *Settings) { w.Mode = core.Global },
	func(w *core.Workload, _ *Settings) { w.Networks = []core.Network{{Name: core.HostNetwork}} },
	func(w *core.Workload, _ *Settings) {
		w.Networks = []core.Network{{Name: "shop", Aliases: []string{"a"}}}
	},
	func(w *core.Workload, _ *Settings) { w.Hostname = "box" },
	func(w *core.Workload, _ *Settings) { w.DNS.Search = []string{"a.test"} },
	func(w *core.Workload, _ *Settings) {
		w.Ports = []core.Port{{Name: "http", Container: core.OnePort(80)}}
	},
	func(w *core.Workload, _ *Settings) {
		w.Ports = []core.Port{{Container: core.OnePort(80), Host: core.OnePort(80)}}
	},
	func(w *core.Workload, _ *Settings) {
		w.Health = []core.HealthCheck{{TCP: true, Port: core.PortRef{Number: 80}}}
	},
	func(w *core.Workload, _ *Settings) { w.Health = []core.HealthCheck{{Command: []string{"true"}}} },
	func(w *core.Workload, _ *Settings) { w.Mounts = []core.Mount{{Source: "/a", Target: "/a"}} },
	func(w *core.Workload, _ *Settings) {
		w.Mounts = []core.Mount{{Type: csiMount, Source: "a", Target: "/a"}, {Type: csiMount, Source: "a", Target: "/b", ReadOnly: true}}
	},
	func(w *core.Workload, _ *Settings) { w.Files = []core.File{{Path: "/f", Content: core.Some("{{")}} },
	func(w *core.Workload, _ *Settings) { w.Files = []core.File{{Path: "/f", Content: core.Some("")}} },
	func(w *core.Workload, _ *Settings) {
		w.Resources = core.Resources{Memory: 64 * core.MiB, MemoryReserved: 32 * core.MiB}
	},
	func(w *core.Workload, _ *Settings) { w.Rollout.Parallelism = core.Some(2) },
	func(_ *core.Workload, s *Settings) { s.Canaries = 2 },
	func(_ *core.Workload, s *Settings) { s.NetworkMode = bridgeMode },
	func(_ *core.Workload, s *Settings) { s.DynamicPorts = []string{"http"} },
	func(_ *core.Workload, s *Settings) { s.ReservedPorts = map[string]int{"http": 80} },
	func(_ *core.Workload, s *Settings) { s.Volumes = []string{"/a:/v"} },
	func(_ *core.Workload, s *Settings) { s.Task = "other" },
	func(_ *core.Workload, s *Settings) { s.Templates = []Template{{Destination: "local/t", Content: "t"}} },
	func(_ *core.Workload, s *Settings) {
		s.Services = []Service{{Name: "a", Port: "http", Checks: []Check{{Type: "tcp"}}}}
	},
	func(_ *core.Workload, s *Settings) {
		s.Services = []Service{{Name: "a", Port: "80", AddressMode: "driver"}}
	},
}

func TestEntangledSettingsSurviveEachOthersChanges(t *testing.T) {
	a, translator := Abilities(), translator{mhzPerCPU: DefaultMHzPerCPU}
	coretest.Check(t, func(t *rapid.T) {
		job := newJob(core.ID{Name: "web", Namespace: "default"})
		var prior core.Workload
		for step := range 10 {
			w := core.Workload{Name: "web", Image: "a:1", Command: []string{"serve"}, Mode: prior.Mode, Settings: &Settings{}}
			for _, at := range rapid.SliceOfN(rapid.IntRange(0, len(entangled)-1), 2, 12).Draw(t, "edits") {
				edited, settings := w, new(settingsOf(w))
				edited.Settings = settings
				if entangled[at](&edited, settings); len(a.Validate(edited, nil)) == 0 && (step == 0 || edited.Mode == prior.Mode) {
					w = edited
				}
			}
			changes := a.Diff(prior, w, nil)
			if prior = w; step == 0 {
				changes = core.Everything()
			}
			translator.write(job, a.ForCreate(w), changes)
			job.Canonicalize()
			var err error
			if job, err = core.Clone(job); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(w, a.WithDrift(w, core.Record{}, translator.observe(job))); diff != "" {
				t.Fatalf("after %v, a refresh sees drift (-written +read):\n%s", changes, diff)
			}
			adopted := a.Adopted(translator.observe(job))
			if problems := a.Validate(adopted, nil); len(problems) > 0 {
				t.Fatalf("an import is not valid: %v", problems)
			}
		}
	})
}
