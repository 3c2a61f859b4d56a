package nomad

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

const (
	// allocAddress makes a check connect to the allocation's own address, where a port is a plain number.
	allocAddress = "alloc"
	// escapedPlaceholder is "${" as a URL may also spell it, which Nomad does not expand.
	escapedPlaceholder = "$%7B"
	scriptCheck        = "script"
	// healthMark starts the names of the checks that health blocks stand for,
	// and is the tag of a service that was added because they need one.
	healthMark = core.ReservedLabelPrefix + "health"
)

func isHealthCheck(check api.ServiceCheck) bool { return strings.HasPrefix(check.Name, healthMark) }

func isCarrier(service *api.Service) bool { return slices.Contains(service.Tags, healthMark) }

func healthChecks(group *api.TaskGroup) (checks []api.ServiceCheck) {
	for _, service := range servicesOf(group) {
		checks = append(checks, service.Checks...)
	}
	return slices.DeleteFunc(checks, func(check api.ServiceCheck) bool { return !isHealthCheck(check) })
}

func healthOf(group *api.TaskGroup) (all []core.HealthCheck) {
	containerPorts := map[string]int{}
	for _, binding := range bindingsOf(portsOf(group).mapped) {
		containerPorts[binding.Label] = binding.Container
	}
	for _, check := range healthChecks(group) {
		number, _ := strconv.Atoi(check.PortLabel)
		if check.AddressMode != allocAddress {
			number = cmp.Or(containerPorts[check.PortLabel], number)
		}
		restart := core.ValueOf(check.CheckRestart)
		all = append(all, core.HealthCheck{
			HTTP: strings.ReplaceAll(check.Path, escapedPlaceholder, "${"), TCP: check.Type == "tcp", Command: commandOf(check),
			Port: core.PortRef{Number: number}, Interval: check.Interval, Timeout: check.Timeout,
			Retries: core.Some(restart.Limit), StartPeriod: core.Some(core.ValueOf(restart.Grace)),
		})
	}
	return all
}

func commandOf(check api.ServiceCheck) []string {
	if check.Type != scriptCheck {
		return nil
	}
	return slices.Concat([]string{check.Command}, check.Args)
}

func writeCommand(check *api.ServiceCheck, command []string, task string) {
	check.Command, check.Args, check.TaskName = "", nil, ""
	if len(command) > 0 {
		check.Type, check.Command, check.Args, check.TaskName = scriptCheck, command[0], command[1:], task
	}
}

func checksFor(w core.Workload) (checks []api.ServiceCheck) {
	bindings := core.Bindings(w.Ports)
	for i, health := range w.Health {
		check := api.ServiceCheck{
			Name: healthMark + "." + strconv.Itoa(i), Type: "tcp", Interval: health.Interval, Timeout: health.Timeout,
			CheckRestart: &api.CheckRestart{Limit: health.Retries.Value, Grace: new(health.StartPeriod.Value)},
		}
		if health.HTTP != "" {
			check.Type, check.Path = "http", strings.ReplaceAll(health.HTTP, "${", escapedPlaceholder)
		}
		switch at := core.TCPBinding(bindings, health.Port.Number); {
		case !health.UsesPort():
			writeCommand(&check, health.Command, settingsOf(w).Task)
		case at >= 0:
			check.PortLabel = bindings[at].Label
		case onHostNetwork(w):
			check.PortLabel = strconv.Itoa(health.Port.Number)
		default:
			check.PortLabel, check.AddressMode = strconv.Itoa(health.Port.Number), allocAddress
		}
		checks = append(checks, check)
	}
	return checks
}
