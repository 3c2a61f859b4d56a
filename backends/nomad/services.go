package nomad

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

const nativeProvider, consulProvider = "nomad", "consul"

// Service is a service block.
type Service struct {
	Name        string            `field:"name,required" doc:"The name to register."`
	Provider    string            `field:"provider" choices:"consul,nomad" doc:"Where to register it. Defaults to consul, as in a jobspec."`
	Port        string            `field:"port" doc:"The name of a port block, or a label in dynamic_ports or reserved_ports. With an address_mode other than auto it may be a number."`
	Tags        []string          `field:"tags" doc:"Its tags."`
	CanaryTags  []string          `field:"canary_tags" doc:"The tags of a canary, in place of tags."`
	Meta        map[string]string `field:"meta" doc:"Its metadata, in Consul."`
	AddressMode string            `field:"address_mode" choices:"auto,host,alloc,alloc_ipv6,driver" doc:"Which address to register. Defaults to auto."`
	Checks      []Check           `field:"check" doc:"A check with Nomad's own options. Unlike a health block, by default it restarts nothing."`
}

// Normalize implements core.Normalizer.
func (s *Service) Normalize() {
	core.UnsetIf(&s.Provider, consulProvider)
	core.UnsetIf(&s.AddressMode, "auto")
	for i := range s.Checks {
		core.UnsetIf(&s.Checks[i].Name, generatedCheckName(s.Name))
	}
}

func generatedCheckName(service string) string { return fmt.Sprintf("service: %q check", service) }

// Check is a service's check block.
type Check struct {
	Type          string                       `field:"type,required" choices:"http,tcp,grpc,script" doc:"The kind of probe. Only Consul has grpc and script."`
	Name          string                       `field:"name" doc:"Its name. Defaults to one made from the service's."`
	Port          string                       `field:"port" doc:"The port to check. Defaults to the service's."`
	AddressMode   string                       `field:"address_mode" choices:"host,alloc,alloc_ipv6,driver" doc:"Which address to check. Defaults to host."`
	Path          string                       `field:"path" doc:"For http: the path."`
	Protocol      string                       `field:"protocol" choices:"http,https" doc:"For http: the protocol."`
	Method        string                       `field:"method" doc:"For http: the method. Defaults to GET."`
	Headers       map[string]string            `field:"headers" doc:"For http: headers to send."`
	TLSSkipVerify bool                         `field:"tls_skip_verify" doc:"Whether any certificate is accepted."`
	Command       []string                     `field:"command" doc:"For script: the command, which runs in the task."`
	Interval      time.Duration                `field:"interval,positive" doc:"Time between checks. Defaults to 5s."`
	Timeout       time.Duration                `field:"timeout,positive" doc:"Time that one check may take. Defaults to 3s."`
	RestartAfter  int                          `field:"restart_after" doc:"Failures in a row that restart the task. Defaults to 0, which is never."`
	Grace         core.Optional[time.Duration] `field:"grace" doc:"Time after a start in which failures restart nothing. Defaults to 1s."`
}

const defaultGrace = time.Second

// Normalize implements core.Normalizer.
func (c *Check) Normalize() {
	core.UnsetIf(&c.AddressMode, "host")
	core.UnsetIf(&c.Protocol, "http")
	core.UnsetIf(&c.Method, "GET")
	core.UnsetIf(&c.Interval, core.DefaultHealthInterval)
	core.UnsetIf(&c.Timeout, core.DefaultHealthTimeout)
	core.UnsetIf(&c.Grace, core.Some(defaultGrace))
}

func servicesOf(group *api.TaskGroup) []*api.Service {
	services := slices.Clone(group.Services)
	for _, task := range group.Tasks {
		services = append(services, task.Services...)
	}
	return services
}

// usesDriverAddress is true of the services that Nomad accepts only in a task.
func (s Service) usesDriverAddress() bool {
	return s.AddressMode == "driver" || slices.ContainsFunc(s.Checks, func(c Check) bool { return c.AddressMode == "driver" })
}

// writeServices leaves a service in the task if it is there. The health checks join the first service.
func writeServices(job *api.Job, w core.Workload) {
	settings, group, task := settingsOf(w), job.TaskGroups[0], job.TaskGroups[0].Tasks[0]
	inTask, health := task.Services, checksFor(w)
	services := successors(settings.Services, servicesOf(group), func(s Service, held *api.Service) bool { return held.Name == s.Name && !isCarrier(held) })
	group.Services, task.Services = nil, nil
	for i, s := range settings.Services {
		held := services[i]
		held.Name, held.Provider, held.PortLabel, held.AddressMode = s.Name, cmp.Or(s.Provider, consulProvider), s.Port, s.AddressMode
		held.Tags, held.CanaryTags, held.Meta = s.Tags, s.CanaryTags, s.Meta
		if held.Provider == nativeProvider {
			held.Identity = nil // The server injects one for Consul.
		}
		if held.TaskName != "" {
			held.TaskName = settings.Task
		}
		writeChecks(held, s.Checks, settings.Task)
		if slices.Contains(inTask, held) || s.usesDriverAddress() {
			task.Services = append(task.Services, held)
		} else {
			group.Services = append(group.Services, held)
		}
	}
	switch {
	case len(health) == 0:
	// Only a group's service can reach the allocation's own address.
	case len(group.Services) > 0 || len(services) > 0 && w.UnpublishedChecks() == 0:
		first := servicesOf(group)[0]
		first.Checks = append(first.Checks, health...)
	default:
		carrier := &api.Service{
			Name: labelFor(*job.ID), Provider: nativeProvider, Tags: []string{healthMark},
			PortLabel: health[0].PortLabel, AddressMode: health[0].AddressMode, Checks: health,
		}
		if len(services) > 0 {
			carrier.Provider = services[0].Provider // A group's services have one provider.
		}
		group.Services = []*api.Service{carrier}
	}
}

func writeChecks(service *api.Service, wanted []Check, task string) {
	var candidates []*api.ServiceCheck
	for _, check := range service.Checks {
		candidates = append(candidates, &check)
	}
	service.Checks = nil
	for i, held := range successors(wanted, candidates, func(c Check, held *api.ServiceCheck) bool {
		return held.Name == cmp.Or(c.Name, generatedCheckName(service.Name)) && held.Type == c.Type
	}) {
		c := wanted[i]
		held.Type, held.Name, held.PortLabel, held.AddressMode = c.Type, c.Name, c.Port, c.AddressMode
		held.Path, held.Protocol, held.Method, held.TLSSkipVerify = c.Path, c.Protocol, c.Method, c.TLSSkipVerify
		held.Interval, held.Timeout = cmp.Or(c.Interval, core.DefaultHealthInterval), cmp.Or(c.Timeout, core.DefaultHealthTimeout)
		held.Header = map[string][]string{}
		for name, value := range c.Headers {
			held.Header[name] = []string{value}
		}
		writeCommand(held, c.Command, task)
		if held.CheckRestart != nil || c.RestartAfter > 0 || c.Grace.Set {
			restart := core.Ensure(&held.CheckRestart)
			restart.Limit, restart.Grace = c.RestartAfter, new(c.Grace.Or(defaultGrace))
		}
		service.Checks = append(service.Checks, *held)
	}
}

// declaredServices leaves out what health blocks stand for.
func declaredServices(group *api.TaskGroup) (services []Service) {
	for _, s := range slices.DeleteFunc(servicesOf(group), isCarrier) {
		service := Service{Name: s.Name, Provider: s.Provider, Port: s.PortLabel, Tags: s.Tags, CanaryTags: s.CanaryTags, Meta: s.Meta, AddressMode: s.AddressMode}
		for _, c := range slices.DeleteFunc(slices.Clone(s.Checks), isHealthCheck) {
			check := Check{
				Type: c.Type, Name: c.Name, Port: c.PortLabel, AddressMode: c.AddressMode, Path: c.Path, Protocol: c.Protocol, Method: c.Method,
				Headers: map[string]string{}, TLSSkipVerify: c.TLSSkipVerify, Command: commandOf(c), Interval: c.Interval, Timeout: c.Timeout,
			}
			for name, values := range c.Header {
				check.Headers[name] = strings.Join(values, ", ")
			}
			if restart := c.CheckRestart; restart != nil {
				check.RestartAfter, check.Grace = restart.Limit, core.Some(core.ValueOf(restart.Grace))
			}
			service.Checks = append(service.Checks, check)
		}
		services = append(services, service)
	}
	return services
}
