package marathon

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-workload/core"
)

const hostnameAttribute = "hostname"

var taskVariables = map[core.FactKind]string{core.NodeAddress: "HOST", core.InstanceID: "MESOS_TASK_ID", core.InstanceFolder: "MESOS_SANDBOX"}

// Dialect carries workloads to and from a Marathon app.
func Dialect() *core.Dialect {
	return &core.Dialect{
		Abilities: Abilities(), Export: exportApp, Import: importApp, Tell: tell,
		Traits: map[core.NodeTrait]string{core.NodeHostname: hostnameAttribute},
	}
}

func exportApp(p *core.Portable) {
	s := core.OwnBlock[Settings](p)
	exportChecks(p, s, exportPorts(p, s))
	for i, c := range p.Constraints {
		p.Constraints[i] = sharedConstraint(c)
	}
	for _, fetch := range s.Fetch {
		p.Downloads = append(p.Downloads, core.Download{URL: fetch.URI, Extract: fetch.Extract.Or(true)})
		if fetch.Executable || fetch.Cache || fetch.Destination != "" {
			p.Lose(fieldFetch, "A download's executable, cache and destPath are left out.")
		}
	}
	if s.Upgrade != (Upgrade{}) {
		p.Rollout = rolloutOf(app{Instances: p.Replicas.Or(1), UpgradeStrategy: upgradeStrategy{s.Upgrade.MinimumHealthCapacity.Value, s.Upgrade.MaximumOverCapacity.Value}})
		p.Lose(core.FieldRollout, "The shares of upgradeStrategy became a count, for the present number of instances.")
	}
	if p.Image != "" && p.Shell != "" && len(p.Entrypoint) == 0 {
		// Marathon's cmd bypasses the image's entrypoint, which shell does not elsewhere. env only runs its arguments.
		p.Entrypoint = []string{"env"}
	}
	if p.Image != "" && s.Containerizer == mesosContainerizer {
		p.Lose(core.FieldImage, "Docker runs the image, where Mesos did.")
	}
	// The reader has turned dependencies into an order of resources.
	s.Fetch, s.Upgrade, s.Containerizer, s.Dependencies = nil, Upgrade{}, "", nil
}

// factsOf lists the variables that Marathon gives a task, whose ports are in this order.
func factsOf(id string, ports []portMapping) map[string]core.Fact {
	facts := map[string]core.Fact{"MARATHON_APP_ID": {Kind: core.Constant, Text: id}}
	for kind, name := range taskVariables {
		facts[name] = core.Fact{Kind: kind}
	}
	for name := range strings.FieldsSeq("PORTS MARATHON_APP_VERSION MARATHON_APP_DOCKER_IMAGE MARATHON_APP_LABELS MARATHON_APP_RESOURCE_CPUS MARATHON_APP_RESOURCE_MEM MESOS_CONTAINER_NAME LIBPROCESS_IP") {
		facts[name] = core.Fact{}
	}
	picked := 0
	for i, port := range ports {
		fact := core.Fact{Kind: core.HostPort, Port: port.ContainerPort}
		if port.ContainerPort == 0 {
			fact = core.Fact{Kind: core.PickedPort, Port: picked}
			picked++
		} else {
			facts["PORT_"+strconv.Itoa(port.ContainerPort)] = fact
		}
		if port.Name != "" {
			facts["PORT_"+strings.ToUpper(port.Name)] = fact
		}
		// Only these tell a program which port to listen on.
		fact.Needed = fact.Kind == core.PickedPort
		if facts["PORT"+strconv.Itoa(i)] = fact; i == 0 {
			facts["PORT"] = fact
		}
	}
	return facts
}

// exportPorts returns how a health block refers to each port, by its index.
func exportPorts(p *core.Portable, s *Settings) (refs []core.PortRef) {
	for _, binding := range p.Bindings() {
		refs = append(refs, core.PortRef{Number: binding.Container})
	}
	for _, port := range s.Ports {
		protocol := map[string]core.Protocol{"udp": core.UDP}[port.Protocol]
		if port.Protocol == "both" {
			p.Lose(core.FieldPort, "A port for both TCP and UDP is now declared for TCP.")
		}
		if port.Container != 0 {
			p.Ports = append(p.Ports, core.Port{Name: port.Name, Container: core.OnePort(port.Container), Protocol: protocol, Publish: core.Some(false)})
			refs = append(refs, core.PortRef{Number: port.Container})
			continue
		}
		name := cmp.Or(port.Name, "port"+strconv.Itoa(len(refs)))
		p.NodePorts, refs = append(p.NodePorts, core.NodePort{Name: name, Number: port.Host, Protocol: protocol}), append(refs, core.PortRef{Name: name})
	}
	// Elsewhere each variable is set by name, so the ports' new order costs nothing.
	s.Ports, p.Losses = nil, slices.DeleteFunc(p.Losses, func(loss core.Problem) bool { return loss.Field == fieldOwnPort })
	return refs
}

func exportChecks(p *core.Portable, s *Settings, ports []core.PortRef) {
	s.HealthChecks = slices.DeleteFunc(s.HealthChecks, func(own HealthCheck) bool {
		check := core.HealthCheck{Port: core.PortRef{Number: own.Port}, Interval: own.Interval, Timeout: own.Timeout, Retries: own.Retries, StartPeriod: own.StartPeriod}
		if own.Port == 0 && own.PortIndex >= len(ports) {
			return false
		} else if own.Port == 0 {
			check.Port = ports[own.PortIndex]
		}
		protocol := strings.TrimPrefix(own.Protocol, mesosPrefix)
		if check.TCP = protocol != "HTTP"; !check.TCP {
			check.HTTP = "/" + strings.TrimPrefix(own.Path, "/")
		}
		if protocol == "HTTPS" {
			p.Lose(core.FieldHealth, "The HTTPS check became a TCP check.")
		}
		if own.IPv6 || own.IgnoreHTTP1xx || own.Delay != 0 && own.Delay != seconds(defaultCheckDelay) {
			p.Lose(core.FieldHealth, "A check's ipProtocol, ignoreHttp1xx and delaySeconds are left out.")
		}
		p.Health = append(p.Health, check)
		return true
	})
}

func sharedConstraint(c core.Constraint) core.Constraint {
	if c.Attribute == "@"+hostnameAttribute {
		c.Attribute = hostnameAttribute
	}
	switch {
	case c.Operator == core.Matches:
		c.Value = "^(?:" + c.Value + ")$"
	case c.Operator == opIs:
		c.Operator = ""
	case c.Operator == opMaxPer:
		c.Operator = core.Unique
	case c.Operator == opGroupBy:
		c.Operator, c.Value = core.Spread, ""
	case c.Operator == opUnlike && !strings.ContainsAny(c.Value, `\*+?()[]{}|^$`):
		c.Operator = core.NotEquals
	}
	return c
}

func importApp(p *core.Portable) {
	s := p.Settings.(*Settings)
	for i, c := range p.Constraints {
		switch {
		case c.Operator == core.Matches:
			c.Value = ".*(?:" + c.Value + ").*"
		case c.Operator == core.Spread:
			c.Operator = opGroupBy
		case c.Operator == core.Unique && c.Value != "":
			c.Operator = opMaxPer
		}
		p.Constraints[i] = c
	}
	for i, network := range p.Networks {
		if len(network.Aliases) > 0 {
			p.Networks[i].Aliases = nil
			p.Losses.AddAt("network.aliases", i, "Left out: Marathon has no aliases, so others cannot reach it by name.")
		}
	}
	for _, download := range p.Downloads {
		s.Fetch = append(s.Fetch, core.Normalized(Fetch{URI: download.URL, Extract: core.Some(download.Extract)}))
		p.Lose(fieldFetch, "A download lands in $MESOS_SANDBOX. Check the paths that use it.")
	}
	p.Downloads = nil
	if p.Image != "" && p.Shell != "" {
		p.Command, p.Shell = p.Arguments(), "" // Here shell would bypass the image's entrypoint.
	}
	if p.Image != "" && p.SoleNetwork() != core.HostNetwork {
		return // A container of its own can have a fixed port, which placeholders can be turned into.
	}
	for i, port := range p.NodePorts {
		p.NodePorts[i].Placed = true
		s.Ports = append(s.Ports, Port{Name: port.Name, Host: port.Number, Protocol: string(port.Protocol)})
		p.Health = slices.DeleteFunc(p.Health, func(check core.HealthCheck) bool {
			if check.Port.Name != port.Name {
				return false
			}
			own := HealthCheck{Protocol: "HTTP", Path: check.HTTP, PortIndex: i, Interval: check.Interval, Timeout: check.Timeout, Retries: check.Retries, StartPeriod: check.StartPeriod}
			if check.TCP {
				own.Protocol = "TCP"
			}
			s.HealthChecks = append(s.HealthChecks, own)
			return true
		})
	}
}

// tell has only variables to offer, as Marathon expands nothing.
func tell(_ *core.Portable, fact core.Fact) (placeholder, variable string) {
	switch fact.Kind {
	case core.PickedPort:
		return "", "PORT" + strconv.Itoa(fact.Port)
	case core.HostPort:
		return "", "PORT_" + strconv.Itoa(fact.Port)
	}
	return "", taskVariables[fact.Kind]
}
