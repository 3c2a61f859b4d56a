package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// modelPrefix starts the names of the model's variables and labels, which sets them apart from an image's.
const modelPrefix = "MODEL_"

// choice is one meaning that a part of the body can have.
type choice struct {
	spellings []body
	// mark is what it does to the definition of a minimal body, and is nil for nothing.
	mark func(want *Held)
}

// part is something that the model edits independently. Its first choice is to leave it out.
type part struct {
	name    string
	choices []choice
}

// spelt is a choice for one attribute. An empty expression leaves the attribute out.
func spelt(key string, mark func(*Held), expressions ...string) choice {
	c := choice{mark: mark}
	for _, expression := range expressions {
		spelling := body{}
		if expression != "" {
			spelling[key] = expression
		}
		c.spellings = append(c.spellings, spelling)
	}
	return c
}

// quantity is an attribute that sets one field. Each value's key is its meaning.
func quantity[T cmp.Ordered](key string, field func(*Held) *T, values map[T][]string) part {
	p := part{key, []choice{spelt(key, nil, "", "null")}}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		p.choices = append(p.choices, spelt(key, func(h *Held) { *field(h) = value }, values[value]...))
	}
	return p
}

// entries is a map attribute, whose keys are its own.
func entries(key string, field func(*Held) map[string]string) part {
	first, second := modelPrefix+key+"_1", modelPrefix+key+"_2"
	adds := func(added map[string]string) func(*Held) { return func(h *Held) { maps.Copy(field(h), added) } }
	return part{key, []choice{
		spelt(key, nil, "", "{}", fmt.Sprintf("{ %s = null }", first)),
		spelt(key, adds(map[string]string{first: "4242"}), fmt.Sprintf("{ %s = 4242 }", first), fmt.Sprintf(`{ %s = "4242", %s = null }`, first, second)),
		spelt(key, adds(map[string]string{first: "a=b c", second: "true"}), fmt.Sprintf(`{ %s = "a=b c", %s = true }`, first, second)),
		spelt(key, adds(map[string]string{second: ""}), fmt.Sprintf(`{ %s = "" }`, second)),
	}}
}

// toured takes its choices from a tour's steps.
func (f *fixture) toured(t tour) part {
	p := part{t.part, []choice{{spellings: []body{{}}}}}
	for _, step := range t.steps {
		b, mark := f.taking(step)
		p.choices = append(p.choices, choice{[]body{b}, mark})
	}
	return p
}

func (f *fixture) modelParts(fixedPort int) []part {
	env := func(h *Held) map[string]string { return h.Env }
	parts := []part{
		{"image", []choice{
			{spellings: []body{{}}},
			{[]body{f.running("web:2")}, func(h *Held) { h.Image = f.image("web:2") }},
		}},
		{"triggers", []choice{spelt("triggers", nil, "", "{}"), spelt("triggers", nil, "{ run = 1 }", `{ run = "1" }`)}},
		processPart(), f.portPart(fixedPort), healthPart(), f.toured(pullTour(f)), f.toured(restartTour(f)),
		entries("env", env), entries("secret_env", env), entries("labels", func(h *Held) map[string]string { return h.Labels }),
		quantity("replicas", func(h *Held) *int { return &h.Replicas },
			map[int][]string{0: {"0"}, 1: {"1", `"1"`}, f.atMost(2): {fmt.Sprint(f.atMost(2))}}),
		quantity("resources.cpus", func(h *Held) *float64 { return &h.Resources.CPUs },
			map[float64][]string{0.5: {"0.5", `"0.50"`}, 0.75: {"0.75"}}),
		quantity("resources.cpus_reserved", func(h *Held) *float64 { return &h.Resources.CPUsReserved },
			map[float64][]string{0.125: {"0.125", `".125"`}}),
		quantity("resources.memory", func(h *Held) *int64 { return &h.Resources.Memory },
			map[int64][]string{128 * mebibyte: {`"128m"`, `"128MiB"`, "134217728"}, 256 * mebibyte: {`"256m"`, `"0.25GiB"`}}),
		quantity("resources.memory_reserved", func(h *Held) *int64 { return &h.Resources.MemoryReserved },
			map[int64][]string{32 * mebibyte: {`"32m"`, "33554432"}, 48 * mebibyte: {`"48MiB"`}}),
		quantity("rollout.order", func(h *Held) *string { return &h.Rollout.Order },
			map[string][]string{"stop-first": {`"stop-first"`}, "start-first": {`"start-first"`}}),
		quantity("rollout.parallelism", func(h *Held) *int { return &h.Rollout.Parallelism }, map[int][]string{1: {"1"}, 2: {"2", `"2"`}}),
		{"rollout.rollback", []choice{
			spelt("rollout.rollback", nil, "", "true"),
			spelt("rollout.rollback", func(h *Held) { h.Rollout.Rollback = false }, "false", `"false"`),
		}},
		quantity("rollout.min_healthy_time", func(h *Held) *time.Duration { return &h.Rollout.MinHealthyTime },
			map[time.Duration][]string{500 * time.Millisecond: {`"500ms"`, `"0.5s"`}}),
	}
	return slices.DeleteFunc(parts, func(p part) bool { return listed(f.traits.Lacks, p.name) })
}

// processPart always serves, so that any health check passes.
func processPart() part {
	runs := func(script string) func(*Held) {
		return func(h *Held) { h.Process = []string{"/bin/sh", "-c", script} }
	}
	return part{"command", []choice{
		{spellings: []body{{}, {"entrypoint": "[]", "command": "[]"}}},
		{[]body{{"entrypoint": `["/bin/sh", "-c"]`, "command": "[" + quote(serve) + "]"}}, runs(serve)},
		spelt("shell", runs("true; "+serve), quote("true; "+serve)),
	}}
}

func (f *fixture) portPart(fixed int) part {
	publishes := func(ports ...Port) func(*Held) {
		for i := range ports {
			if !listed(f.traits.Unstored, "port.protocol") {
				ports[i].Protocol = "tcp"
			}
			if !listed(f.traits.Lacks, "port.mode") {
				ports[i].Mode = "host"
			}
		}
		return func(h *Held) { h.Ports = ports }
	}
	return part{"port", []choice{
		{spellings: []body{{}}},
		{[]body{httpPort, httpPort.with(body{"port.host": "0", "port.protocol": `"tcp"`})}, publishes(Port{Container: 80})},
		{[]body{{"port.container": "80"}, {"port.container": `"80"`, "port.name": `"80"`}}, publishes(Port{Container: 80})},
		{[]body{httpPort.with(body{"port.host": fmt.Sprint(fixed)})}, publishes(Port{Container: 80, Host: fixed})},
		{
			[]body{httpPort.with(body{"port#2.container": `"8000-8001"`}), httpPort.with(body{"port#2.container": "8000", "port#3.container": "8001"})},
			publishes(Port{Container: 80}, Port{Container: 8000}, Port{Container: 8001}),
		},
	}}
}

// healthPart allows so many retries that a busy machine does not use them up.
func healthPart() part {
	often := body{"health.interval": `"1s"`, "health.retries": "60"}
	checks := func(probe string, timeout, startPeriod time.Duration) func(*Held) {
		return func(h *Held) {
			h.Health = Health{Probe: probe, Interval: time.Second, Timeout: timeout, StartPeriod: startPeriod, Retries: 60}
		}
	}
	http := often.with(body{"health.http": `"/index.html"`})
	tcp := often.with(body{"health.tcp": "true", "health.timeout": `"60s"`, "health.start_period": `"20s"`})
	return part{"health", []choice{
		{spellings: []body{{}}},
		{[]body{http, http.with(body{"health.timeout": `"3s"`, "health.port": "80"})}, checks("/index.html", 3*time.Second, 10*time.Second)},
		{[]body{tcp, tcp.with(body{"health.timeout": `"1m"`, "health.interval": `"1000ms"`})}, checks("tcp", time.Minute, 20*time.Second)},
	}}
}
