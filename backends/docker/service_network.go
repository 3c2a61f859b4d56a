package docker

import (
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/network"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

func (s serviceWrite) networking() {
	w, process, has := s.w, s.process, s.changes.Has
	assign(has(core.FieldHostname), &process.Hostname, w.Hostname)
	assign(has(core.FieldHosts), &process.Hosts, toHostLines(w.Hosts, process.Hosts))
	assign(has(core.FieldDNS), &process.DNSConfig, &swarm.DNSConfig{Nameservers: core.Convert[string](w.DNS.Servers), Search: w.DNS.Search, Options: w.DNS.Options})
	// Port names are left to the note: Swarm restarts every task when a port's own name changes.
	if has(core.FieldPort) && !s.changes.OnlyRenamePorts() {
		endpoint := core.Ensure(&s.spec.EndpointSpec)
		endpoint.Ports = toPortConfigs(w.Ports, endpoint.Ports)
	}
	if has(fieldEndpointMode) {
		core.Ensure(&s.spec.EndpointSpec).Mode = swarm.ResolutionMode(s.settings.EndpointMode)
	}
	if has(core.FieldNetwork) {
		// A service in a stack has its short name as an alias, however the configuration spells its name.
		id := serviceID(*s.spec)
		w.Name, w.Namespace = id.Name, id.Namespace
		s.task.Networks = toAttachments(w)
		s.spec.Networks = nil //nolint:staticcheck // Old clients put them here.
	}
}

// toPortConfigs keeps the names that another tool gave the held ports.
func toPortConfigs(ports []core.Port, held []swarm.PortConfig) (configs []swarm.PortConfig) {
	for _, port := range core.PublishedPorts(ports) {
		config := swarm.PortConfig{
			Protocol: swarm.PortConfigProtocol(port.Protocol), PublishMode: swarm.PortConfigPublishMode(port.Mode),
			TargetPort: uint32(port.Container.Number()), PublishedPort: uint32(port.Host.Number()),
		}
		for _, was := range held {
			if was.TargetPort == config.TargetPort && was.Protocol == config.Protocol {
				config.Name = was.Name
			}
		}
		configs = append(configs, config)
	}
	return configs
}

// toAttachments sends names, which the engine turns into IDs.
func toAttachments(w core.Workload) (attachments []swarm.NetworkAttachmentConfig) {
	for _, joined := range w.Networks {
		attachment := swarm.NetworkAttachmentConfig{Target: joined.Name, DriverOpts: joined.DriverOptions}
		if !joined.IsSole() {
			attachment.Aliases = w.AliasesOn(joined)
		}
		attachments = append(attachments, attachment)
	}
	return attachments
}

func attachmentsOf(spec swarm.ServiceSpec) []swarm.NetworkAttachmentConfig {
	if len(spec.TaskTemplate.Networks) > 0 {
		return spec.TaskTemplate.Networks
	}
	return spec.Networks //nolint:staticcheck // Old clients put them here.
}

// nameNetworks turns the IDs that Swarm stores into names.
func (s Services) nameNetworks(ctx context.Context, o *core.Observed) error {
	o.NetworkIDs = map[string]string{}
	for i, joined := range o.Workload.Networks {
		held, err := s.API.NetworkInspect(ctx, joined.Name, network.InspectOptions{})
		if err != nil {
			return s.Classify(err)
		}
		o.Workload.Networks[i].Name, o.NetworkIDs[held.Name] = held.Name, joined.Name
	}
	return nil
}

func fromAttachments(attachments []swarm.NetworkAttachmentConfig) (networks []core.Network) {
	for _, attachment := range attachments {
		networks = append(networks, core.Network{Name: attachment.Target, Aliases: attachment.Aliases, DriverOptions: attachment.DriverOpts})
	}
	return networks
}

// toHostLines gives each name a line, as a node reads only a line's first. It keeps the held lines that the model cannot say.
func toHostLines(hosts core.Hosts, held []string) (lines []string) {
	for _, entry := range hosts.Entries() {
		lines = append(lines, entry.Address+" "+entry.Name)
	}
	return append(lines, slices.DeleteFunc(slices.Clone(held), func(line string) bool { return len(hostEntries(line)) > 0 })...)
}

func fromHostLines(lines []string) core.Hosts {
	var entries []core.HostEntry
	for _, line := range lines {
		entries = append(entries, hostEntries(line)...)
	}
	return core.HostsOf(entries)
}

// hostEntries reads "ADDRESS NAME [NAME...]". Swarm stores any text, and other text has no entries.
func hostEntries(line string) (entries []core.HostEntry) {
	line, _, _ = strings.Cut(line, "#")
	words := strings.Fields(line)
	if len(words) < 2 {
		return nil
	}
	address := strings.Trim(words[0], "[]")
	if _, err := core.ParseIP(address); err != nil && address != core.HostGateway {
		return nil
	}
	for _, name := range words[1:] {
		if !strings.ContainsAny(name, ":=") {
			entries = append(entries, core.HostEntry{Name: name, Address: address})
		}
	}
	return entries
}
