package marathon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"terraform-provider-workload/core"
)

// mesosPrefix opens the protocols of checks that run beside the task, and so reach
// unpublished ports. Mesos runs one check of an app; any others are made by Marathon itself.
const mesosPrefix = "MESOS_"

func runsInMesos(protocol string) bool {
	return protocol == "COMMAND" || strings.HasPrefix(protocol, mesosPrefix)
}

// markIdleChecks marks the Mesos checks after the first. Marathon stores them, never runs them, and gives them the
// first one's result. They are not read, so that an import is valid and says what is really checked.
func markIdleChecks(checks []healthCheck) {
	taken := false
	for i, check := range checks {
		if runsInMesos(check.Protocol) {
			checks[i].idle, taken = taken, true
		}
	}
}

// runningChecks returns the native checks that are not idle.
func (held heldApp) runningChecks() (checks []document) {
	for i, check := range held.document.children("healthChecks") {
		if i >= len(held.HealthChecks) || !held.HealthChecks[i].idle {
			checks = append(checks, check)
		}
	}
	return checks
}

// mesosOnlyChecks counts the shared checks of a canonical workload that Marathon itself cannot make.
func mesosOnlyChecks(w core.Workload) int {
	count := w.UnpublishedChecks()
	for _, health := range w.Health {
		if !health.UsesPort() {
			count++
		}
	}
	return count
}

// heldChecks are an app's checks: those that the shared block describes, with their positions among all, and the rest.
type heldChecks struct {
	health    []core.HealthCheck
	positions []int
	own       []HealthCheck
}

func (h HealthCheck) byMesos() bool { return strings.HasPrefix(h.Protocol, mesosPrefix) }

// probe tells the check from the app's others in a note.
func (h HealthCheck) probe() string {
	return core.Revision(h.Protocol, h.Path, h.PortIndex, h.Port)
}

func (check healthCheck) own() HealthCheck {
	own := HealthCheck{
		Protocol: check.Protocol, Path: check.Path, PortIndex: check.PortIndex, Port: check.Port,
		Interval: seconds(check.IntervalSeconds), Timeout: seconds(check.TimeoutSeconds),
		Retries: core.Some(check.MaxConsecutiveFailures), StartPeriod: core.Some(seconds(check.GracePeriodSeconds)),
		IgnoreHTTP1xx: check.IgnoreHTTP1xx, IPv6: check.IPProtocol == "IPv6",
	}
	if own.byMesos() {
		own.Delay = seconds(check.DelaySeconds)
	}
	return own
}

func modelledChecks(held app) (checks heldChecks) {
	ports := held.ports()
	for i, check := range held.HealthChecks {
		if check.idle {
			continue
		}
		own := check.own()
		health := core.HealthCheck{Interval: own.Interval, Timeout: own.Timeout, Retries: own.Retries, StartPeriod: own.StartPeriod}
		switch at := check.PortIndex; {
		case own.IPv6 || isNoted(held.Labels, ownChecksLabel, own.probe()):
		case check.Port != 0 && own.byMesos():
			health.Port.Number = check.Port
		case check.Port == 0 && at >= 0 && at < len(ports) && ports[at].isShared() && ports[at].Protocol != "udp":
			health.Port.Number = ports[at].ContainerPort
		}
		switch protocol := strings.TrimPrefix(check.Protocol, mesosPrefix); {
		case protocol == "COMMAND":
			health.Command, health.Port = commandOf(check.Command.Value), core.PortRef{}
		case protocol == "HTTP" && health.Port.Number != 0:
			health.HTTP = "/" + strings.TrimPrefix(check.Path, "/")
		case protocol == "TCP" && health.Port.Number != 0:
			health.TCP = true
		default:
			checks.own = append(checks.own, own)
			continue
		}
		checks.health, checks.positions = append(checks.health, health), append(checks.positions, i)
	}
	return checks
}

// commandOf reads a shell line as a list only if it is just that list, quoted.
func commandOf(line string) []string {
	if words, err := shellquote.Split(line); err == nil && len(words) > 0 && shellquote.Join(words...) == line {
		return words
	}
	return core.ShellCommand(line)
}

// writeChecks edits the check that each shared one succeeds, so that it keeps its other settings.
func writeChecks(held heldApp, w core.Workload, ports []portMapping, labels map[string]string) {
	before, modelled, own := held.document.children("healthChecks"), modelledChecks(held.app), settingsOf(w).HealthChecks
	after := each(own, HealthCheck.native)
	note(labels, ownChecksLabel, each(own, HealthCheck.probe))
	portIndex := func(health core.HealthCheck) int {
		return slices.IndexFunc(ports, func(m portMapping) bool {
			return m.isShared() && m.ContainerPort == health.Port.Number && m.Protocol != "udp"
		})
	}
	mesosTaken := slices.ContainsFunc(own, HealthCheck.byMesos) ||
		slices.ContainsFunc(w.Health, func(h core.HealthCheck) bool { return !h.UsesPort() || portIndex(h) < 0 })

	for i, predecessor := range core.PairChecks(w.Health, modelled.health) {
		health, check, wasMesos := w.Health[i], document{}, true
		if predecessor >= 0 {
			at := modelled.positions[predecessor]
			check, wasMesos = before[at], strings.HasPrefix(held.HealthChecks[at].Protocol, mesosPrefix)
		}
		writeCheck(check, health)
		switch index := portIndex(health); {
		case !health.UsesPort():
		case index < 0:
			check["protocol"], check["port"] = mesosPrefix+protocolFor(health), health.Port.Number
		case wasMesos && !mesosTaken:
			check["protocol"], check["portIndex"], mesosTaken = mesosPrefix+protocolFor(health), index, true
		default:
			check["portIndex"] = index
		}
		after = append(after, check)
	}
	held.document.setChildren("healthChecks", after)
}

func protocolFor(health core.HealthCheck) string {
	switch {
	case health.HTTP != "":
		return "HTTP"
	case health.TCP:
		return "TCP"
	}
	return "COMMAND"
}

func writeCheck(check document, health core.HealthCheck) {
	delete(check, "port")
	delete(check, "portIndex")
	check["protocol"] = protocolFor(health)
	if health.HTTP != "" {
		check["path"] = health.HTTP
	} else if len(health.Command) > 0 {
		check["command"] = document{"value": shellquote.Join(health.Command...)}
	}
	check["intervalSeconds"], check["timeoutSeconds"] = health.Interval.Seconds(), health.Timeout.Seconds()
	check["maxConsecutiveFailures"], check["gracePeriodSeconds"] = health.Retries.Value, health.StartPeriod.Value.Seconds()
	// Mesos waits 15s before a first check unless told otherwise, which every apply would wait too.
	check["delaySeconds"] = cmp.Or(check["delaySeconds"], any(0))
}

// native always names a port: left out, a later write would add it and so restart the app.
func (h HealthCheck) native() document {
	check := document{"delaySeconds": h.Delay.Seconds()}
	writeCheck(check, core.HealthCheck{
		HTTP: h.Path, Interval: cmp.Or(h.Interval, core.DefaultHealthInterval), Timeout: cmp.Or(h.Timeout, core.DefaultHealthTimeout),
		Retries: core.Some(h.Retries.Or(core.DefaultHealthRetries)), StartPeriod: core.Some(h.StartPeriod.Or(core.DefaultHealthStartPeriod)),
	})
	check["protocol"] = h.Protocol
	check.set("ignoreHttp1xx", h.IgnoreHTTP1xx)
	if check.set("port", h.Port); h.Port == 0 {
		check["portIndex"] = h.PortIndex
	}
	if h.IPv6 {
		check["ipProtocol"] = "IPv6"
	}
	return check
}

type readinessCheck struct {
	Name, Protocol, Path, PortName  string
	IntervalSeconds, TimeoutSeconds float64
	HTTPStatusCodesForReady         []int
	PreserveLastResponse            bool
}

func (r readinessCheck) modelled() ReadinessCheck {
	return ReadinessCheck{
		Port: r.PortName, Name: r.Name, Protocol: r.Protocol, Path: r.Path, Interval: seconds(r.IntervalSeconds), Timeout: seconds(r.TimeoutSeconds),
		StatusCodes: r.HTTPStatusCodesForReady, PreserveLastResponse: r.PreserveLastResponse,
	}
}

func (r ReadinessCheck) native() document {
	r = r.withDefaults()
	return document{
		"name": r.Name, "protocol": r.Protocol, "path": r.Path, "portName": r.Port, "intervalSeconds": r.Interval.Seconds(), "timeoutSeconds": r.Timeout.Seconds(),
		"httpStatusCodesForReady": r.StatusCodes, "preserveLastResponse": r.PreserveLastResponse,
	}
}

// failure words a failed check, of either block.
func (checks heldChecks) failure(output string) string {
	if len(checks.own) == 0 {
		return core.CheckFailure(checks.health, output)
	}
	probes := append(each(checks.health, core.HealthCheck.Probe), each(checks.own, func(h HealthCheck) string { return strings.TrimSpace(h.Protocol + " " + h.Path) })...)
	return fmt.Sprintf("its health check (%s) failed: %s\n\nIf it only starts slowly, raise the check's start_period", strings.Join(probes, ", or "), output)
}

// lacksCheckPort reports whether a network check names no port. Marathon stores that from a create, adds
// portIndex at any later write, even of the count alone, and restarts the app over it.
func (d document) lacksCheckPort() bool {
	return slices.ContainsFunc(d.children("healthChecks"), func(check document) bool {
		return check["protocol"] != "COMMAND" && check["port"] == nil && check["portIndex"] == nil
	})
}
