package nomad

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hcltext"
)

// writeDriver writes the changed fields that are keys of the driver's config, and nothing else.
func (c driverConfig) writeDriver(w core.Workload, changes core.Changes) {
	if changes.Has(core.FieldImage) {
		c.setText("image", string(w.Image))
	}
	if changes.Has(core.FieldPull) {
		c.set("force_pull", true, w.Pull == core.PullAlways)
	}
	if changes.HasProcess() {
		c.writeProcess(w)
	}
	if changes.Has(core.FieldWorkingDir) {
		c.setText("work_dir", string(w.WorkingDir))
	}
	if changes.Has(core.FieldHosts) {
		var hosts []string
		for _, entry := range w.Hosts.Entries() {
			hosts = append(hosts, entry.Name+":"+entry.Address)
		}
		c.setTexts("extra_hosts", hosts)
	}
	if changes.Has(core.FieldSecurity) {
		c.set("privileged", true, w.Security.Privileged)
		c.set("readonly_rootfs", true, w.Security.ReadOnly)
		c.setTexts("cap_add", core.Convert[string](w.Security.CapAdd))
		c.setTexts("cap_drop", core.Convert[string](w.Security.CapDrop))
	}
	if changes.Has(core.FieldLogging) {
		logging := sparse(driverConfig{"type": w.Logging.Driver})
		logging.setTextMap("config", w.Logging.Options)
		c.setBlocks("logging", logging)
	}
	if changes.Has(core.FieldNetwork) {
		var network core.Network
		if len(w.Networks) > 0 {
			network = w.Networks[0]
		}
		c.setText("network_mode", network.Name)
		c.setTexts("network_aliases", network.Aliases)
		c.setText("ipv4_address", string(network.IPv4Address))
		c.setText("ipv6_address", string(network.IPv6Address))
		c.setText("mac_address", string(network.MACAddress))
	}
	if changes.Has(core.FieldMount) {
		writeDriverMounts(c, w.Mounts)
	}
	if changes.Has(fieldVolumes) {
		c.setTexts("volumes", settingsOf(w).Volumes)
	}
}

func (c driverConfig) readDriver(w *core.Workload, settings *Settings) {
	w.Image, w.WorkingDir, settings.Volumes = core.Image(c.text("image")), core.Path(c.text("work_dir")), c.texts("volumes")
	if c.flag("force_pull") {
		w.Pull = core.PullAlways
	}
	c.readProcess(w)
	var hosts []core.HostEntry
	for _, entry := range c.texts("extra_hosts") {
		name, address, _ := strings.Cut(entry, ":")
		hosts = append(hosts, core.HostEntry{Name: name, Address: address})
	}
	w.Hosts = core.HostsOf(hosts)
	w.Security = core.Security{
		Privileged: c.flag("privileged"), ReadOnly: c.flag("readonly_rootfs"),
		CapAdd: core.Convert[core.Capability](c.texts("cap_add")), CapDrop: core.Convert[core.Capability](c.texts("cap_drop")),
	}
	logging := c.block("logging")
	w.Logging = core.Logging{Driver: cmp.Or(logging.text("type"), logging.text("driver")), Options: logging.textMap("config")}
	if name := c.text("network_mode"); name != "" {
		w.Networks = []core.Network{{
			Name: name, Aliases: c.texts("network_aliases"),
			IPv4Address: core.IP(c.text("ipv4_address")), IPv6Address: core.IP(c.text("ipv6_address")), MACAddress: core.MAC(c.text("mac_address")),
		}}
	}
}

// writeProcess gives Docker the "command" key only for a shell string, which is how readProcess tells one from a list.
func (c driverConfig) writeProcess(w core.Workload) {
	command, words := "", w.Command
	if w.Shell != "" {
		// A shell string's ${...} belongs to the shell. Nomad would refuse or expand it, unless it is escaped.
		words = core.ShellCommand(hcltext.Escape.Replace(w.Shell))
	}
	if len(words) > 0 && (w.Shell != "" || !settingsOf(w).usesDocker()) {
		command, words = words[0], words[1:]
	}
	c.setTexts("entrypoint", w.Entrypoint)
	c.setText("command", command)
	c.setTexts("args", words)
}

func (c driverConfig) readProcess(w *core.Workload) {
	w.Entrypoint, w.Command = c.texts("entrypoint"), c.texts("args")
	if c.text("command") == "" {
		return
	}
	w.Command = slices.Insert(w.Command, 0, c.text("command"))
	if escaped, ok := core.ShellScript(w.Command); ok {
		if script := hcltext.Unescape.Replace(escaped); hcltext.Escape.Replace(script) == escaped {
			w.Command, w.Shell = nil, script
		}
	}
}
