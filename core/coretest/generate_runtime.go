package coretest

import (
	"time"

	"terraform-provider-workload/core"
)

func (g generator) mode(w *core.Workload) {
	w.Mode = pick(g, core.FieldMode, append([]core.Mode{"", "", ""}, g.abilities.Modes...)...)
}

func (g generator) identity(w *core.Workload) {
	w.User = pick(g, core.FieldUser, "", "1000:1000")
	w.WorkingDir = pick[core.Path](g, core.FieldWorkingDir, "", "/srv/app")
	w.Hostname = pick(g, core.FieldHostname, "", "front")
	w.Hosts = pick(g, core.FieldHosts, nil, core.Hosts{"db": "10.0.0.1"}, core.Hosts{"db": "FD00::1, 10.0.0.1", "cache": "10.0.0.1"})
}

func (g generator) secrets(w *core.Workload) {
	w.SecretEnv = pick(g, core.FieldSecretEnv, nil, map[string]string{"TOKEN": Awkward().Draw(g.t, "secret")})
}

func (g generator) mount(w *core.Workload) {
	m := pick(g, core.FieldMount, core.Mount{}, core.Mount{Source: "data"}, core.Mount{Source: "/srv/../etc"}, core.Mount{Type: core.TmpfsMount})
	m.Target, m.ReadOnly = pick[core.Path](g, core.FieldMount, "/a", "/b"), pick(g, core.FieldMount, false, true)
	switch {
	case m.Target == "":
		return
	case m.Type == core.TmpfsMount:
		m.Size = pick(g, "mount.size", 0, core.MiB)
	case m.Source == "data":
		m.NoCopy = pick(g, "mount.no_copy", false, true)
	default:
		m.Propagation, m.Relabel = pick(g, "mount.propagation", "", "rprivate", "rslave"), pick(g, "mount.selinux_relabel", "", "private")
	}
	w.Mounts = append(w.Mounts[:len(w.Mounts):len(w.Mounts)], m)
}

func (g generator) network(w *core.Workload) {
	network := core.Network{
		Name:        pick(g, core.FieldNetwork, "", "", "front", "back", core.HostNetwork),
		Aliases:     pick(g, "network.aliases", nil, nil, []string{"web", "api"}),
		IPv4Address: pick[core.IP](g, "network.ipv4_address", "", "", "10.0.0.7"),
		MACAddress:  pick[core.MAC](g, "network.mac_address", "", "", "0a:00:00:00:00:01"),
	}
	if network.Name != "" {
		w.Networks = append(w.Networks[:len(w.Networks):len(w.Networks)], network)
	}
}

func (g generator) constraint(w *core.Workload) {
	if operator := pick(g, core.FieldConstraint, "", core.Equals, core.NotEquals); operator != "" {
		w.Constraints = []core.Constraint{{Attribute: "node.role", Operator: operator, Value: "worker"}}
	}
}

func (g generator) runtime(w *core.Workload) {
	w.Stop = core.Stop{Signal: pick[core.Signal](g, "stop.signal", "", "SIGQUIT"), Timeout: maybe(g, "stop.timeout", 0, 1500*time.Millisecond, time.Minute)}
	w.Security = core.Security{
		Privileged: pick(g, "security.privileged", false, true), ReadOnly: pick(g, "security.read_only", false, true),
		CapAdd: pick(g, "security.cap_add", nil, []core.Capability{"sys_time", "CAP_NET_ADMIN"}), CapDrop: pick(g, "security.cap_drop", nil, []core.Capability{"ALL"}),
	}
	w.DNS = core.DNS{Servers: pick(g, "dns.servers", nil, []core.IP{"10.0.0.2", "10.0.0.1"}), Search: pick(g, "dns.search", nil, []string{"b.test", "a.test"})}
	w.Logging = pick(g, core.FieldLogging, core.Logging{}, core.Logging{Driver: "local", Options: map[string]string{"max-size": "1m"}})
}
