package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// modelCases has one random walk for each seed in MODEL_SEEDS, of MODEL_STEPS applies.
func modelCases(t *testing.T) (cases []testCase) {
	number := func(text string) uint64 {
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			t.Fatalf("MODEL_STEPS is a whole number, and MODEL_SEEDS a comma-separated list of them: %v", err)
		}
		return n
	}
	steps := number(cmp.Or(os.Getenv("MODEL_STEPS"), "8"))
	for text := range strings.SplitSeq(cmp.Or(os.Getenv("MODEL_SEEDS"), "1"), ",") {
		seed := number(text)
		cases = append(cases, testCase{name: "Seed" + text, handsOverPort: true, run: func(f *fixture) { f.walk(seed, steps) }})
	}
	return cases
}

// pick is a part's place in the configuration. The zero value leaves it out.
type pick struct{ choice, spelling int }

// model knows what the backend must hold for any configuration that it draws.
type model struct {
	*fixture
	random *rand.Rand
	parts  []part
	picks  map[string]pick
	// original is the definition of the minimal body.
	original *Held
	history  []string
}

// walk takes steps of outside drift, edits and an apply, and checks the backend and the next plan after each.
func (f *fixture) walk(seed, steps uint64) {
	m := &model{fixture: f, random: rand.New(rand.NewPCG(seed, 0)), parts: f.modelParts(clitest.ReservePort(f.t)), picks: map[string]pick{}}
	defer func() {
		if f.t.Failed() {
			f.t.Logf("repeat with MODEL_SEEDS=%d MODEL_STEPS=%d\n%s\n%s", seed, steps, strings.Join(m.history, "\n"), f.ReadFile("main.tf"))
		}
	}()
	m.original = modelled(f.deploy())
	for step := range steps {
		m.note("step %d", step+1)
		if m.step(); f.t.Failed() {
			return
		}
		f.t.Logf("step %d passed", step+1)
	}
	f.Destroy()
	f.expectGone()
}

func (m *model) note(format string, args ...any) {
	m.history = append(m.history, fmt.Sprintf(format, args...))
}

func (m *model) step() {
	drifted := m.drift()
	previous := maps.Clone(m.picks)
	for range m.random.IntN(5) {
		m.edit()
	}
	before := m.inspect()
	want := m.want(before)
	m.write(m.body())
	m.Apply()

	after := m.awaitInstances(want.Replicas)
	m.expectDefinition(after, want)
	if !drifted && !slices.ContainsFunc(m.parts, func(p part) bool { return m.picks[p.name].choice != previous[p.name].choice }) {
		// Not the version, which Swarm moves by itself as an update ends.
		expect(m.fixture, "instances after nothing but respellings", after.Instances, before.Instances)
	}
	m.ExpectEmptyPlan()
}

// edit sets, changes, respells or removes one part.
func (m *model) edit() {
	for {
		p := m.parts[m.random.IntN(len(m.parts))]
		old := m.picks[p.name]
		next := pick{choice: m.random.IntN(len(p.choices))}
		next.spelling = m.random.IntN(len(p.choices[next.choice].spellings))
		if m.picks[p.name] = next; next != old && m.canRun() {
			m.note("  %s: %v", p.name, p.choices[next.choice].spellings[next.spelling])
			return
		}
		m.picks[p.name] = old
	}
}

func (m *model) sets(part string) bool { return m.picks[part].choice != 0 }

func hasFixedPort(h *Held) bool {
	return slices.ContainsFunc(h.Ports, func(p Port) bool { return p.Host != 0 })
}

// canRun leaves out what is invalid, and what needs a second node.
func (m *model) canRun() bool {
	want := m.want(nil)
	alone := m.traits.SingleInstance || m.sets("replicas") && want.Replicas <= 1
	overlaps := m.body()["rollout.order"] == `"start-first"`
	return (!hasFixedPort(want) || alone && !overlaps) &&
		(!m.sets("health") || m.sets("port")) &&
		(!m.sets("resources.memory_reserved") || m.sets("resources.memory"))
}

// drift may act behind Terraform's back, and waits until the backend has caught up.
func (m *model) drift() (drifted bool) {
	action, count, before := m.random.IntN(10), m.random.IntN(3), m.held()
	// A stopped job keeps its count, and neither an edit nor a scale starts it.
	stopped := len(before.Instances) != before.Replicas
	switch {
	case action == 0:
		m.note("  outside: delete")
		clitest.Eventually(m.t, func() error { return m.harness.Delete(m.t.Context(), m.id) })
	case action == 1 && len(before.Instances) > 0:
		m.note("  outside: stop")
		clitest.Eventually(m.t, func() error { return m.harness.Stop(m.t.Context(), m.id) })
		m.awaitInstances(0)
	case action == 2 && !stopped:
		m.note("  outside: edit")
		byHand := func(key string) map[string]string {
			return map[string]string{modelPrefix + key + "_1": "by hand", modelPrefix + "added": "by hand"}
		}
		edit := Edit{Env: byHand("env"), Labels: byHand("labels"), Memory: 96 * mebibyte}
		clitest.Eventually(m.t, func() error { return m.harness.Edit(m.t.Context(), m.id, edit) })
		m.await("the edited instances alone", func(h *Held) bool { return len(h.Instances) == h.Replicas && survivors(before, h) == 0 })
	case action == 3 && !stopped && !m.traits.SingleInstance:
		if hasFixedPort(before) {
			count = min(count, 1)
		}
		m.note("  outside: scale to %d", count)
		m.scale(count)
	default:
		return false
	}
	return true
}

func (m *model) body() body {
	b := body{}
	for _, p := range m.parts {
		picked := m.picks[p.name]
		b = b.with(p.choices[picked.choice].spellings[picked.spelling])
	}
	return b
}

// want returns the definition that an apply must leave, given what the backend holds before it.
func (m *model) want(before *Held) *Held {
	want := modelled(m.original)
	if before != nil && !m.traits.SingleInstance {
		want.Replicas = before.Replicas
	}
	for _, p := range m.parts {
		if mark := p.choices[m.picks[p.name].choice].mark; mark != nil && !listed(m.traits.Unstored, p.name) {
			mark(want)
		}
	}
	if hasFixedPort(want) && !listed(m.traits.Unstored, "rollout") {
		want.Rollout.Order = "stop-first"
	}
	// A backend that always reserves memory reserves the limit.
	if m.original.Resources.MemoryReserved != 0 && !m.sets("resources.memory_reserved") {
		want.Resources.MemoryReserved = want.Resources.Memory
	}
	return want
}

// modelled returns a copy of the definition, without the variables and labels of the image.
func modelled(held *Held) *Held {
	d := definition(held)
	d.Env, d.Labels = Merged(d.Env, nil), Merged(d.Labels, nil)
	for _, entries := range []map[string]string{d.Env, d.Labels} {
		maps.DeleteFunc(entries, func(key, _ string) bool { return !strings.HasPrefix(key, modelPrefix) })
	}
	d.Ports = slices.SortedFunc(slices.Values(d.Ports), func(a, b Port) int { return a.Container - b.Container })
	return d
}

func (m *model) expectDefinition(held, want *Held) {
	m.t.Helper()
	got := modelled(held)
	got.Replicas = len(held.Instances)
	got.Health.Probe = probeAs(got, want)
	if m.traits.RolloutIsAShare {
		// A share is exact only at the count that it was written for, and the default is the backend's own.
		want.Rollout.Parallelism = min(want.Rollout.Parallelism, want.Replicas)
		if want.Replicas == 0 || !m.sets("replicas") {
			got.Rollout = want.Rollout
		} else if !m.sets("rollout.parallelism") {
			got.Rollout.Parallelism = want.Rollout.Parallelism
		}
	}
	expect(m.fixture, "the definition", got, want)
}
