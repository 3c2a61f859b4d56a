package marathon

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

const maxPort = 65535

func (v *validation) ports() {
	for i, network := range v.written.Networks {
		v.refuseAt(len(network.Aliases) > 0, core.FieldNetwork, i, `Marathon has no aliases. Remove them, or use a %s with the key "network-alias".`, fieldParameter)
		v.refuseAt(network.IsSole() && network.Name != core.HostNetwork, core.FieldNetwork, i, `Marathon cannot use %q. Write "host", "bridge" or a container network's name.`, network.Name)
		v.refuseAt(network.Name == bridgeNetwork && len(v.written.Networks) > 1, core.FieldNetwork, i, "The bridge allows no other network. Keep one or the other.")
		v.refuseAt(network.Name == core.HostNetwork && len(network.DriverOptions) > 0, core.FieldNetwork, i, "The host network has no options. Remove them.")
	}
	if !v.known(core.FieldNetwork, core.FieldImage) {
		return
	}
	onHost := v.w.SoleNetwork() == core.HostNetwork
	published := slices.IndexFunc(v.written.Ports, core.Port.Published)
	v.refuseAt(onHost && published >= 0, core.FieldPort, published, `A bare command is on the host network, where Marathon would drop this mapping. Use a %s block, or add network { name = "bridge" }.`, fieldOwnPort)
	for i, port := range v.s.Ports {
		unpublished := !port.Publish.Or(true)
		v.refuseAt(port.Name != "" && !portNamePattern.MatchString(port.Name), fieldOwnPort, i, `%q is not a port's name. Use lower-case letters, digits and "-".`, port.Name)
		v.refuseAt(max(port.Host, port.Container) > maxPort, fieldOwnPort, i, "A port's number is at most %d.", maxPort)
		v.refuseAt(unpublished && (onHost || v.w.Networks[0].Name == bridgeNetwork || port.Host != 0), fieldOwnPort, i, "publish = false needs a container network, and no host.")
		v.refuseAt(!unpublished && port.Container != 0, fieldOwnPort, i, "A published container port belongs in the shared port block, and the host network has none. Move it there, or remove container.")
		v.refuseAt(requiresPorts(v.w) && port.Host == 0, fieldOwnPort, i, "On the host network, Marathon fixes all ports or none. Set host here too.")
	}
}

func (v *validation) portReferences() {
	if !v.known(core.FieldPort, fieldOwnPort, core.FieldNetwork) {
		return
	}
	ports := wantedPorts(v.w)
	keys, names := portKeys(ports), each(ports, func(m portMapping) string { return m.Name })
	for i, name := range names {
		v.refuseAt(name != "" && slices.Index(names, name) < i, fieldOwnPort, max(0, i-len(ports)+len(v.s.Ports)), "Another port is already named %q. Give each its own name.", name)
	}
	const noSuchPort = "No port is named %q. The ports are %q."
	for _, key := range slices.Sorted(maps.Keys(v.s.ServicePorts)) {
		v.refuse(!slices.Contains(keys, key), fieldServicePorts, noSuchPort, key, keys)
		v.refuse(v.s.ServicePorts[key] < 1 || v.s.ServicePorts[key] > maxPort, fieldServicePorts, "%s must be from 1 to %d. Leave it out to have one assigned.", key, maxPort)
		v.refuse(requiresPorts(v.w), fieldServicePorts, "On the host network, a fixed host port is the service port too. Remove %s.", key)
	}
	for i, labels := range v.s.PortLabels {
		v.refuseAt(!slices.Contains(keys, labels.Port), fieldPortLabels, i, noSuchPort, labels.Port, keys)
		repeated := slices.IndexFunc(v.s.PortLabels, func(l PortLabels) bool { return l.Port == labels.Port }) < i
		v.refuseAt(repeated || len(labels.Labels) == 0, fieldPortLabels, i, "Give a port one block, with at least one label.")
	}
	for i, check := range v.s.ReadinessChecks {
		v.refuseAt(check.Port == "" || !slices.Contains(names, check.Port), fieldReadinessCheck, i, noSuchPort, check.Port, names)
	}
	for i, check := range v.s.HealthChecks {
		v.refuseAt(check.Port == 0 && check.PortIndex >= len(ports), fieldHealthCheck, i, "There is no port at index %d. Add a port, or set port to a number.", check.PortIndex)
	}
}

func (v *validation) checks() {
	byMesos := 0
	if v.known(core.FieldPort, core.FieldHealth) {
		byMesos = mesosOnlyChecks(v.w)
		v.refuse(byMesos > 1, core.FieldHealth, "Mesos runs only one check, and each command or port that is not published needs it. Publish the ports, or check it all with one command.")
	}
	for i, check := range v.s.HealthChecks {
		refuse := func(broken bool, message string) { v.refuseAt(broken, fieldHealthCheck, i, "%s", message) }
		if check.byMesos() {
			byMesos++
			refuse(byMesos > 1, "Mesos runs only one check, and a health block with a command or on an unpublished port is one too. Use HTTP, HTTPS or TCP here.")
		}
		isHTTP := strings.Contains(check.Protocol, "HTTP")
		refuse(check.Path != "" && !isHTTP, "A TCP check has no path. Remove it.")
		refuse(check.Port != 0 && check.PortIndex != 0 || check.Port > maxPort, "Set either port_index, or port from 1 to 65535.")
		refuse(!check.byMesos() && (check.Delay != 0 || check.IPv6), "delay and ipv6 need a MESOS_ protocol. Use one, or remove them.")
		refuse(check.IgnoreHTTP1xx && (check.byMesos() || !isHTTP), "ignore_http_1xx needs the protocol HTTP or HTTPS. Use one, or remove it.")
		v.wholeSeconds(fieldHealthCheck, i, check.Interval, check.Timeout, check.StartPeriod.Value, check.Delay)
	}
	for i, check := range v.s.ReadinessChecks {
		check = check.withDefaults()
		v.refuseAt(i > 0, fieldReadinessCheck, i, "An app has at most one. Remove the others.")
		v.refuseAt(check.Timeout >= check.Interval, fieldReadinessCheck, i, "The timeout of %s must be less than the interval of %s.", check.Timeout, check.Interval)
		v.wholeSeconds(fieldReadinessCheck, i, check.Interval, check.Timeout)
	}
}
