package conformance

import (
	"fmt"
	"maps"
	"time"

	"terraform-provider-workload/internal/clitest"
)

// setting is one attribute's value, and the mark that it must leave on what the backend holds.
type setting struct {
	key, expression string
	mark            func(want *Held)
}

// tour takes a workload from a base body through some steps and back. Each step
// replaces the one before, so the first sets attributes, the next change them,
// and the way back removes them.
type tour struct {
	// part is the attribute or block that the steps are about.
	part  string
	base  body
	steps [][]setting
	// view picks what the steps decide.
	view func(*Held) any
}

func processTour(*fixture) tour {
	entrypoint := func(expression string, words ...string) setting {
		return setting{"entrypoint", expression, func(h *Held) { h.Process = words }}
	}
	command := func(word string) setting {
		return setting{"command", "[" + quote(word) + "]", func(h *Held) { h.Process = append(h.Process, word) }}
	}
	shell := func(script string) setting {
		return setting{"shell", quote(script), func(h *Held) { h.Process = []string{"/bin/sh", "-c", script} }}
	}
	return tour{part: "command", view: func(h *Held) any { return h.Process }, steps: [][]setting{
		{entrypoint(`["/bin/sh", "-c"]`, "/bin/sh", "-c"), command(serve)},
		{entrypoint(`["sleep"]`, "sleep"), command("600")},
		{shell(serve)},
		{shell("exec sleep 600")},
	}}
}

// mapTour adds, changes and drops keys of env or labels.
func mapTour(attribute string, of func(*Held) *map[string]string) func(*fixture) tour {
	step := func(expression string, entries map[string]string) []setting {
		return []setting{{attribute, expression, func(h *Held) {
			*of(h) = maps.Collect(maps.All(*of(h)))
			maps.Copy(*of(h), entries)
		}}}
	}
	return func(*fixture) tour {
		return tour{part: attribute, view: func(h *Held) any { return *of(h) }, steps: [][]setting{
			step(`{ CHANGED = "a=b", DROPPED = "1" }`, map[string]string{"CHANGED": "a=b", "DROPPED": "1"}),
			step(`{ CHANGED = "", ADDED = 2 }`, map[string]string{"CHANGED": "", "ADDED": "2"}),
		}}
	}
}

func pullTour(*fixture) tour {
	return tour{part: "pull", view: func(h *Held) any { return h.AlwaysPulls }, steps: [][]setting{
		{{"pull", `"always"`, func(h *Held) { h.AlwaysPulls = true }}},
	}}
}

func portTour(f *fixture) tour {
	step := func(p Port) []setting {
		return []setting{
			{"port.container", fmt.Sprint(p.Container), func(h *Held) { h.Ports = []Port{{Container: p.Container}} }},
			{"port.host", fmt.Sprint(p.Host), func(h *Held) { h.Ports[0].Host = p.Host }},
			{"port.protocol", quote(p.Protocol), func(h *Held) { h.Ports[0].Protocol = p.Protocol }},
			{"port.host_ip", quote(p.HostIP), func(h *Held) { h.Ports[0].HostIP = p.HostIP }},
			{"port.mode", quote(p.Mode), func(h *Held) { h.Ports[0].Mode = p.Mode }},
		}
	}
	return tour{part: "port", view: func(h *Held) any { return h.Ports }, steps: [][]setting{
		step(Port{Container: 80, Host: clitest.ReservePort(f.t), Protocol: "tcp", HostIP: "127.0.0.1", Mode: "host"}),
		step(Port{Container: 53, Host: clitest.ReservePort(f.t), Protocol: "udp", HostIP: "127.0.0.2", Mode: "ingress"}),
	}}
}

func healthTour(f *fixture) tour {
	step := func(key, expression string, want Health) []setting {
		return []setting{
			{key, expression, func(h *Held) { h.Health.Probe = want.Probe }},
			{"health.interval", quote(want.Interval.String()), func(h *Held) { h.Health.Interval = want.Interval }},
			{"health.timeout", quote(want.Timeout.String()), func(h *Held) { h.Health.Timeout = want.Timeout }},
			{"health.retries", fmt.Sprint(want.Retries), func(h *Held) { h.Health.Retries = want.Retries }},
			{"health.start_period", quote(want.StartPeriod.String()), func(h *Held) { h.Health.StartPeriod = want.StartPeriod }},
		}
	}
	steps := [][]setting{
		step("health.http", `"/index.html"`, Health{Probe: "/index.html", Interval: time.Second, Timeout: 4 * time.Second, Retries: 100, StartPeriod: 20 * time.Second}),
		step("health.tcp", "true", Health{Probe: "tcp", Interval: 2 * time.Second, Timeout: 5 * time.Second, Retries: 60, StartPeriod: 30 * time.Second}),
	}
	if !listed(f.traits.Lacks, "health.command") && !f.traits.CommandChecksNeedMore {
		steps = append(steps, step("health.command", `["test", "-d", "/www"]`, Health{Probe: "test -d /www", Interval: time.Second, Timeout: 6 * time.Second, Retries: 70, StartPeriod: 40 * time.Second}))
	}
	return tour{part: "health", base: httpPort, steps: steps, view: func(h *Held) any { return h.Health }}
}

func resourcesTour(*fixture) tour {
	step := func(want Resources) []setting {
		return []setting{
			{"resources.cpus", fmt.Sprint(want.CPUs), func(h *Held) { h.Resources.CPUs = want.CPUs }},
			{"resources.memory", fmt.Sprint(want.Memory), func(h *Held) { h.Resources.Memory = want.Memory }},
			{"resources.cpus_reserved", fmt.Sprint(want.CPUsReserved), func(h *Held) { h.Resources.CPUsReserved = want.CPUsReserved }},
			{"resources.memory_reserved", fmt.Sprint(want.MemoryReserved), func(h *Held) { h.Resources.MemoryReserved = want.MemoryReserved }},
		}
	}
	return tour{part: "resources", view: func(h *Held) any { return h.Resources }, steps: [][]setting{
		step(Resources{CPUs: 0.5, Memory: 64 * mebibyte, CPUsReserved: 0.125, MemoryReserved: 32 * mebibyte}),
		step(Resources{CPUs: 0.75, Memory: 256 * mebibyte, CPUsReserved: 0.25, MemoryReserved: 48 * mebibyte}),
	}}
}

func restartTour(f *fixture) tour {
	step := func(want Restart) []setting {
		settings := []setting{
			{"restart.attempts", fmt.Sprint(want.Attempts), func(h *Held) { h.Restart.Attempts = want.Attempts }},
			{"restart.delay", quote(want.Delay.String()), func(h *Held) { h.Restart.Delay = want.Delay }},
			{"restart.window", quote(want.Window.String()), func(h *Held) { h.Restart.Window = want.Window }},
		}
		if f.traits.AlwaysRestarts {
			return settings
		}
		return append(settings, setting{"restart.condition", `"on-failure"`, func(h *Held) { h.Restart.Condition = "on-failure" }})
	}
	steps := [][]setting{
		step(Restart{Attempts: 3, Delay: 2 * time.Second, Window: time.Minute}),
		step(Restart{Attempts: 4, Delay: 3 * time.Second, Window: 2 * time.Minute}),
	}
	if !f.traits.AlwaysRestarts {
		steps = append(steps, []setting{{"restart.condition", `"never"`, func(h *Held) { h.Restart.Condition, h.Restart.Attempts = "never", 0 }}})
	}
	return tour{part: "restart", steps: steps, view: func(h *Held) any { return h.Restart }}
}

func rolloutTour(f *fixture) tour {
	step := func(want Rollout) []setting {
		return []setting{
			{"rollout.parallelism", fmt.Sprint(want.Parallelism), func(h *Held) { h.Rollout.Parallelism = want.Parallelism }},
			{"rollout.order", quote(want.Order), func(h *Held) { h.Rollout.Order = want.Order }},
			{"rollout.min_healthy_time", quote(want.MinHealthyTime.String()), func(h *Held) { h.Rollout.MinHealthyTime = want.MinHealthyTime }},
			{"rollout.rollback", fmt.Sprint(want.Rollback), func(h *Held) { h.Rollout.Rollback = want.Rollback }},
		}
	}
	// Marathon stores parallelism as a share of the count.
	base := body{"replicas": fmt.Sprint(f.atMost(3))}
	return tour{part: "rollout", base: base, view: func(h *Held) any { return h.Rollout }, steps: [][]setting{
		step(Rollout{Parallelism: 2, Order: "start-first", MinHealthyTime: 500 * time.Millisecond, Rollback: true}),
		step(Rollout{Parallelism: 3, Order: "stop-first", MinHealthyTime: 2 * time.Second, Rollback: false}),
	}}
}
