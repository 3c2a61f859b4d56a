package nomad

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

const (
	nativeProvider = "nomad"
	// allocAddress makes a check connect to the allocation's own address, where a port is a plain number.
	allocAddress = "alloc"
	// escapedPlaceholder is "${" as a URL may also spell it, which Nomad does not expand.
	escapedPlaceholder = "$%7B"
)

// heldCheck is a service's check that the model can express.
type heldCheck struct {
	service *api.Service
	index   int
	health  core.HealthCheck
}

func servicesOf(group *api.TaskGroup) []*api.Service {
	services := slices.Clone(group.Services)
	for _, task := range group.Tasks {
		services = append(services, task.Services...)
	}
	return services
}

// modelledChecks returns the plain http and tcp checks. The others are left as they are.
func modelledChecks(group *api.TaskGroup) (checks []heldCheck) {
	containerPorts := map[string]int{}
	for _, binding := range bindingsOf(modelledPorts(group)) {
		containerPorts[binding.Label] = binding.Container
	}
	for _, service := range servicesOf(group) {
		for i, check := range service.Checks {
			label := check.PortLabel
			if label == "" {
				label = service.PortLabel
			}
			port := containerPorts[label]
			if port == 0 && check.AddressMode == allocAddress {
				port, _ = strconv.Atoi(label)
			}
			restart := core.ValueOf(check.CheckRestart)
			health := core.HealthCheck{
				TCP: check.Type == "tcp", Port: core.PortRef{Number: port},
				Interval: check.Interval, Timeout: check.Timeout,
				Retries: core.Some(restart.Limit), StartPeriod: core.Some(core.ValueOf(restart.Grace)),
			}
			if check.Type == "http" && check.Protocol != "https" && strings.HasPrefix(check.Path, "/") {
				health.HTTP = strings.ReplaceAll(check.Path, escapedPlaceholder, "${")
			}
			if health.UsesPort() && port != 0 {
				checks = append(checks, heldCheck{service, i, health})
			}
		}
	}
	return checks
}

func healthOf(checks []heldCheck) (health []core.HealthCheck) {
	for _, check := range checks {
		health = append(health, check.health)
	}
	return health
}

// writeChecks edits each held check where it is, so that it keeps its name, headers and service.
func writeChecks(job *api.Job, held []heldCheck, wanted []core.HealthCheck) {
	group := job.TaskGroups[0]
	bindings := bindingsOf(modelledPorts(group))
	kept := make([]bool, len(held))
	for i, predecessor := range core.PairChecks(wanted, healthOf(held)) {
		var at heldCheck
		if predecessor >= 0 {
			at, kept[predecessor] = held[predecessor], true
		} else {
			at.service = serviceForChecks(job)
			at.index, at.service.Checks = len(at.service.Checks), append(at.service.Checks, api.ServiceCheck{})
		}
		writeCheck(&at.service.Checks[at.index], at.health, wanted[i], bindings)
	}
	for i, check := range slices.Backward(held) {
		if !kept[i] {
			check.service.Checks = slices.Delete(check.service.Checks, check.index, check.index+1)
		}
	}
	// The service that exists only to carry checks follows the first of them, and goes with the last.
	group.Services = slices.DeleteFunc(group.Services, func(service *api.Service) bool {
		return isCarrier(service) && len(service.Checks) == 0
	})
	for _, service := range group.Services {
		if isCarrier(service) {
			service.PortLabel, service.AddressMode = service.Checks[0].PortLabel, service.Checks[0].AddressMode
		}
	}
}

// carrierTag marks the service that was added because checks need one.
const carrierTag = core.ReservedLabelPrefix + "health"

func isCarrier(service *api.Service) bool { return slices.Contains(service.Tags, carrierTag) }

func serviceForChecks(job *api.Job) *api.Service {
	group := job.TaskGroups[0]
	if len(servicesOf(group)) == 0 {
		group.Services = []*api.Service{{Name: labelFor(*job.ID), Provider: nativeProvider, Tags: []string{carrierTag}}}
	}
	return servicesOf(group)[0]
}

func writeCheck(check *api.ServiceCheck, was, health core.HealthCheck, bindings []core.Binding) {
	if health.TCP {
		check.Type = "tcp"
	} else if health.HTTP != was.HTTP {
		check.Type, check.Path = "http", strings.ReplaceAll(health.HTTP, "${", escapedPlaceholder)
	}
	if at := core.TCPBinding(bindings, health.Port.Number); at < 0 {
		check.PortLabel, check.AddressMode = strconv.Itoa(health.Port.Number), allocAddress
	} else if check.PortLabel = bindings[at].Label; check.AddressMode == allocAddress {
		check.AddressMode = ""
	}
	check.Interval, check.Timeout = health.Interval, health.Timeout
	restart := core.Ensure(&check.CheckRestart)
	restart.Limit, restart.Grace = health.Retries.Value, new(health.StartPeriod.Value)
}
