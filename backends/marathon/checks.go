package marathon

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"terraform-provider-workload/core"
)

// mesosPrefix opens the protocols of checks that run beside the task, and so reach
// unpublished ports. An app may have one; any others are made by Marathon itself.
const mesosPrefix = "MESOS_"

// heldChecks are the checks that the model can express, and their positions among all of the app's.
type heldChecks struct {
	health    []core.HealthCheck
	positions []int
}

// modelledChecks leaves out HTTPS checks, and those on a port outside the model. They are kept as they are.
func modelledChecks(held app) (checks heldChecks) {
	mappings := held.Container.PortMappings
	for i, check := range held.HealthChecks {
		health := core.HealthCheck{
			Interval: seconds(check.IntervalSeconds), Timeout: seconds(check.TimeoutSeconds),
			Retries: core.Some(check.MaxConsecutiveFailures), StartPeriod: core.Some(seconds(check.GracePeriodSeconds)),
		}
		if check.Port != 0 && strings.HasPrefix(check.Protocol, mesosPrefix) {
			health.Port.Number = check.Port
		} else if check.Port == 0 && check.PortIndex >= 0 && check.PortIndex < len(mappings) && mappings[check.PortIndex].isModelled() {
			health.Port.Number = mappings[check.PortIndex].ContainerPort
		}
		switch protocol := strings.TrimPrefix(check.Protocol, mesosPrefix); {
		case protocol == "COMMAND":
			health.Command, health.Port = commandOf(check.Command.Value), core.PortRef{}
		case protocol == "HTTP" && health.Port.Number != 0:
			health.HTTP = "/" + strings.TrimPrefix(check.Path, "/")
		case protocol == "TCP" && health.Port.Number != 0:
			health.TCP = true
		default:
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

// writeChecks edits the check that each wanted one succeeds, so that it keeps its other settings.
func writeChecks(held heldApp, wanted []core.HealthCheck, mappings []portMapping) {
	before, modelled := held.document.children("healthChecks"), modelledChecks(held.app)
	var after []document
	mesosTaken := false
	for i, check := range held.HealthChecks {
		if !slices.Contains(modelled.positions, i) {
			after, mesosTaken = append(after, before[i]), mesosTaken || strings.HasPrefix(check.Protocol, mesosPrefix)
		}
	}
	portIndex := func(health core.HealthCheck) int {
		return slices.IndexFunc(mappings, func(m portMapping) bool {
			return m.isModelled() && m.ContainerPort == health.Port.Number && strings.Contains(m.Protocol, "tcp")
		})
	}
	mesosTaken = mesosTaken || slices.ContainsFunc(wanted, func(h core.HealthCheck) bool { return h.UsesPort() && portIndex(h) < 0 })

	for i, predecessor := range core.PairChecks(wanted, modelled.health) {
		health, check, wasMesos := wanted[i], document{}, true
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
	} else if !health.TCP {
		check["command"] = document{"value": shellquote.Join(health.Command...)}
	}
	check["intervalSeconds"], check["timeoutSeconds"] = health.Interval.Seconds(), health.Timeout.Seconds()
	check["maxConsecutiveFailures"], check["gracePeriodSeconds"] = health.Retries.Value, health.StartPeriod.Value.Seconds()
	// Mesos waits 15s before a first check unless told otherwise, which every apply would wait too.
	check["delaySeconds"] = cmp.Or(check["delaySeconds"], any(0))
}
