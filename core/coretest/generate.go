// Package coretest generates workloads for property tests, and holds the
// property that every backend's translation must have.
package coretest

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"terraform-provider-workload/core"
)

// Check runs a property with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Awkward is text that a careless translation would split, expand or unquote.
func Awkward() *rapid.Generator[string] {
	return rapid.OneOf(
		rapid.SampledFrom([]string{"a", "two words", "k=v=w", "${HOME}", "$${x}", "%{if}", "{{.Task}}", `"q" 'q' \`, "$(id);", "né\n世界", "-c", "/bin/sh"}),
		rapid.StringMatching(`[a-z${}% '"\\=]{2,6}`))
}

// Workload generates valid workloads, as written, from what the backend honours.
func Workload(a *core.Abilities) *rapid.Generator[core.Workload] {
	return rapid.Custom(func(t *rapid.T) core.Workload {
		g := generator{t, a}
		w := core.Workload{Name: "web", Namespace: pick(g, core.FieldNamespace, "", "shop")}
		w.Image = pick[core.Image](g, core.FieldImage, "nginx:latest", "127.0.0.1:5000/a/b:2", core.Image(fmt.Sprintf("nginx:1@sha256:%064d", 7)))
		// Each part is kept only if it leaves the workload valid.
		for _, part := range []func(*core.Workload){g.process, g.maps, g.port, g.port, g.port, g.check, g.check, g.mode, g.resources, g.restart, g.rollout,
			g.identity, g.secrets, g.mount, g.mount, g.network, g.network, g.constraint, g.runtime} {
			extended := w
			if part(&extended); len(a.Validate(extended, nil)) == 0 {
				w = extended
			}
		}
		return w
	})
}

type generator struct {
	t         *rapid.T
	abilities *core.Abilities
}

// pick draws one of the values, or leaves a field that the backend lacks unset.
func pick[T any](g generator, field core.Field, values ...T) (value T) {
	if !g.abilities.Supports(field) {
		return value
	}
	return rapid.SampledFrom(values).Draw(g.t, string(field))
}

func maybe[T comparable](g generator, field core.Field, values ...T) core.Optional[T] {
	if !pick(g, field, false, true) {
		return core.Optional[T]{}
	}
	return core.Some(pick(g, field, values...))
}

func (g generator) words(label string) []string {
	return rapid.SliceOfN(Awkward(), 0, 3).Draw(g.t, label)
}

func (g generator) process(w *core.Workload) {
	w.Pull = pick(g, core.FieldPull, append([]core.PullPolicy{""}, g.abilities.PullPolicies...)...)
	w.Entrypoint = pick(g, core.FieldEntrypoint, nil, nil, []string{""}, g.words("entrypoint"))
	script := Awkward().Draw(g.t, "script")
	if w.Command = pick(g, core.FieldCommand, nil, g.words("command"), core.ShellCommand(script)); w.Command == nil {
		w.Shell = pick(g, core.FieldShell, "", script)
	}
	w.Replicas = maybe(g, core.FieldReplicas, 0, 1, 3, 10)
}

func (g generator) maps(w *core.Workload) {
	texts := rapid.MapOfN(rapid.StringMatching(`[A-C][a-c._]?`), rapid.OneOf(Awkward(), rapid.Just("")), 0, 3)
	w.Env, w.Labels = texts.Draw(g.t, "env"), texts.Draw(g.t, "labels")
}

func (g generator) port(w *core.Workload) {
	if pick(g, core.FieldPort, true, false, false) {
		return
	}
	first, extra := pick(g, core.FieldPort, 53, 80, 81, 8000), 0
	if first == 8000 {
		extra = pick(g, core.FieldPort, 0, 1, 3)
	}
	port := core.Port{
		Name:      pick(g, core.FieldPortName, "", "", "http", "dns", "81"),
		Container: core.PortRange{First: first, Last: first + extra},
		HostIP:    pick[core.IP](g, core.FieldPortHostIP, "", "", "127.0.0.1", "::"),
		Protocol:  pick(g, core.FieldPort, append([]core.Protocol{""}, g.abilities.Protocols...)...),
		Publish:   maybe(g, core.FieldPort, true, false),
		Mode:      pick(g, core.FieldPortMode, "", core.HostMode, core.IngressMode),
	}
	if host := pick(g, core.FieldPort, 0, 0, first, 9000); host != 0 {
		port.Host = core.PortRange{First: host, Last: host + extra}
	}
	w.Ports = append(w.Ports[:len(w.Ports):len(w.Ports)], port)
}

func (g generator) check(w *core.Workload) {
	check := pick(g, core.FieldHealth, core.HealthCheck{}, core.HealthCheck{TCP: true},
		core.HealthCheck{HTTP: pick(g, core.FieldHealth, "/", "/a?b=${c}&d='e'")},
		core.HealthCheck{Command: pick(g, core.FieldHealthCommand, g.words("check"), core.ShellCommand("test -e /up || exit 1"))})
	if check.UsesPort() {
		check.Port = pick(g, core.FieldHealth, core.PortRef{}, core.PortRef{Name: "http"}, core.PortRef{Number: 80}, core.PortRef{Number: 9090})
	}
	check.Interval = pick(g, core.FieldHealth, 0, 1500*time.Millisecond, 30*time.Second)
	check.Timeout = pick(g, core.FieldHealth, 0, time.Second)
	check.Retries = maybe(g, core.FieldHealth, 0, 1, 3)
	check.StartPeriod = maybe(g, core.FieldHealth, 0, time.Millisecond, time.Minute)
	w.Health = append(w.Health[:len(w.Health):len(w.Health)], check)
}

func (g generator) resources(w *core.Workload) {
	w.Resources = core.Resources{
		CPUs:           pick[core.CPUs](g, core.FieldCPUs, 0, 100, 333, 2000),
		CPUsReserved:   pick[core.CPUs](g, core.FieldCPUsReserved, 0, 100, 333),
		Memory:         pick(g, core.FieldMemory, 0, 64*core.MiB, 100_000_001, 2*core.GiB),
		MemoryReserved: pick(g, core.FieldMemoryReserved, 0, 32*core.MiB, 64*core.MiB),
	}
}

func (g generator) restart(w *core.Workload) {
	w.Restart = core.RestartPolicy{
		Condition: pick(g, core.FieldCondition, append([]core.RestartCondition{""}, g.abilities.RestartConditions...)...),
		Attempts:  maybe(g, core.FieldAttempts, 0, 2, 5),
		Delay:     maybe(g, core.FieldDelay, 0, 2500*time.Millisecond, 5*time.Second),
		Window:    pick(g, core.FieldWindow, 0, 0, time.Hour),
	}
}

func (g generator) rollout(w *core.Workload) {
	w.Rollout = core.Rollout{
		Parallelism:    maybe(g, core.FieldParallelism, 0, 1, 2, 7),
		Order:          pick(g, core.FieldOrder, "", core.StopFirst, core.StartFirst),
		MinHealthyTime: maybe(g, core.FieldMinHealthyTime, 0, time.Second, 10*time.Minute),
		Rollback:       maybe(g, core.FieldRollback, true, false),
	}
}
