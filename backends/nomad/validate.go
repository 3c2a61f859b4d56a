package nomad

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/hcltext"
)

// validation holds a workload to what Nomad would refuse, ignore or never run.
type validation struct {
	// Problems point at blocks as they were written. The canonical form has the defaults.
	written, canonical core.Workload
	settings           Settings
	unknown            core.Unknowns
	core.Problems
}

func validate(written, canonical core.Workload, unknown core.Unknowns) core.Problems {
	v := &validation{written: written, canonical: canonical, settings: settingsOf(written), unknown: unknown}
	if written.Name != "" && unreadableID.MatchString(written.Name) {
		v.Add(core.FieldName, `Nomad would register %q but could never read or delete it, as its URL names something else. Change the last part, and leave no part empty, "." or "..".`, written.Name)
	}
	for _, part := range []func(){v.driver, v.network, v.storage, v.restart, v.rollout, v.mode, v.placement, v.services, v.templates} {
		part()
	}
	return v.Problems
}

func (v *validation) driver() {
	w := v.written
	switch {
	case v.unknown.Has(fieldDriver):
	case !v.settings.usesDocker():
		v.bareCommand()
	case w.Image == "" && !v.unknown.Has(core.FieldImage):
		v.Add(core.FieldImage, `The Docker driver needs an image. Set one, or run a bare command with nomad { driver = "exec" }.`)
	}
	if len(w.Logging.Options) > 0 && w.Logging.Driver == "" && !v.unknown.Has(core.FieldLogging) {
		v.Add(core.FieldLogging, "Nomad drops logging options that come without a driver. Set driver too.")
	}
}

func (v *validation) bareCommand() {
	w, driver := v.written, v.settings.Driver
	for field, set := range map[core.Field]bool{
		core.FieldImage: w.Image != "", core.FieldPull: w.Pull == core.PullAlways, core.FieldEntrypoint: len(w.Entrypoint) > 0,
		core.FieldHosts: len(w.Hosts) > 0, core.FieldFile: len(w.Files) > 0, core.FieldNetwork: len(w.Networks) > 0,
		core.FieldLogging: w.Logging.Driver != "", fieldVolumes: len(v.settings.Volumes) > 0,
		"security.privileged": w.Security.Privileged, "security.read_only": w.Security.ReadOnly,
		core.FieldSecurity: driver == "raw_exec" && len(w.Security.CapAdd)+len(w.Security.CapDrop) > 0,
		core.FieldHostname: w.Hostname != "" && onHostNetwork(w) && !v.unknown.Has(fieldNetworkMode),
	} {
		if set {
			v.Add(field, "The %s driver cannot honour it. Remove it, or use the Docker driver.", driver)
		}
	}
	for i, mount := range w.Mounts {
		if (driver == "raw_exec" || !isGroupVolume(mount)) && !v.unknown.Has(core.FieldMount) {
			v.AddAt(core.FieldMount, i, `The exec driver mounts only "host" and "csi" volumes, and raw_exec none. Change the mount, or the driver.`)
		}
	}
	if len(w.Arguments()) == 0 && !v.unknown.Has(core.FieldCommand, core.FieldShell) {
		v.Add(fieldDriver, "The %s driver has no image to take a command from. Set command or shell.", driver)
	}
	if script, _ := core.ShellScript(w.Command); hcltext.Unescape.Replace(script) != script {
		v.Add(core.FieldCommand, "Write this script as shell, which escapes what Nomad would expand.")
	}
}

func (v *validation) network() {
	w, mode := v.written, settingsOf(v.canonical).NetworkMode
	if mode != "" && mode != bridgeMode && mode != "none" && !strings.HasPrefix(string(mode), "cni/") {
		v.Add(fieldNetworkMode, `%q is not a network mode. Write "host", "bridge", "none" or "cni/NAME".`, mode)
	}
	if len(w.Networks) > 1 || len(w.Networks) == 1 && mode != "" {
		v.AddAt(core.FieldNetwork, len(w.Networks)-1, "A Nomad task joins one network: that of one network block, or of nomad.network_mode. Remove the others.")
	}
	if v.unknown.Has(core.FieldPort, core.FieldHealth, core.FieldNetwork, fieldNetworkMode, fieldDriver) {
		return
	}
	unpublished := v.canonical.UnpublishedChecks() > 0 && !onHostNetwork(w)
	if unpublished && (len(w.Networks) > 0 || v.settings.NetworkMode == "host") {
		v.Add(core.FieldHealthPort, `Nomad checks from the node, and cannot reach an unpublished port on this network. Publish the port, or use nomad { network_mode = "bridge" }.`)
	}
	if (unpublished || mode != "") && slices.ContainsFunc(w.Hosts.Entries(), func(e core.HostEntry) bool { return e.Address == core.HostGateway }) {
		v.Add(core.FieldHosts, "Only Docker knows %q, and this job is on a network of Nomad's. Give an address.", core.HostGateway)
	}
	for i, port := range w.Ports {
		if onHostNetwork(w) && port.Published() && port.Host != port.Container {
			v.AddAt(core.FieldPort, i, `On the node's own network no port is mapped. Set host to the same number, use nomad.dynamic_ports, or set nomad.network_mode = "bridge".`)
		}
	}
	if len(v.settings.ReservedPorts) > 0 && (unpublished || mode != "" || !v.settings.usesDocker()) {
		v.Add(fieldReservedPorts, "Here Nomad maps or opens every port that it reserves. Use a port block with host set.")
	}
	for label, number := range v.settings.ReservedPorts {
		if (number < 1 || number > math.MaxUint16) && !v.unknown.Has(fieldReservedPorts) {
			v.Add(fieldReservedPorts, "%s must be from 1 to 65535. For a port that Nomad picks, use dynamic_ports.", label)
		}
	}
	if labels := v.portLabels(); len(slices.Compact(slices.Clone(labels))) < len(labels) && !v.unknown.Has(fieldDynamicPorts) {
		v.Add(fieldDynamicPorts, "Two ports have the same label, among port blocks, dynamic_ports and reserved_ports. Rename one of them.")
	}
}

// portLabels returns the labels of all ports, sorted.
func (v *validation) portLabels() []string {
	labels := slices.AppendSeq(slices.Clone(settingsOf(v.canonical).DynamicPorts), maps.Keys(v.settings.ReservedPorts))
	for _, binding := range core.Bindings(v.canonical.Ports) {
		labels = append(labels, binding.Label)
	}
	slices.Sort(labels)
	return labels
}

func (v *validation) storage() {
	for i, file := range v.written.Files {
		if strings.Contains(string(file.Path), "${") || strings.Contains(string(file.Path), "%{") {
			v.AddAt("file.path", i, "Nomad would expand a part of this path. Choose another, or use a template block.")
		}
	}
	for i, mount := range v.written.Mounts {
		if mount.Permissions == core.Some[core.Permissions](0) {
			v.AddAt("mount.permissions", i, "Docker takes the mode 0 for its default. Remove it, or give another.")
		}
	}
	for _, volume := range v.settings.Volumes {
		if !strings.Contains(volume, ":") && !v.unknown.Has(fieldVolumes) {
			v.Add(fieldVolumes, `%q has no target. Write "SOURCE:TARGET".`, volume)
		}
	}
	claims := slices.ContainsFunc(v.written.Mounts, func(m core.Mount) bool { return m.Type == csiMount })
	if !claims && !v.unknown.Has(core.FieldMount) && !reflect.DeepEqual(settingsOf(v.canonical).CSI, defaultCSI) {
		v.Add(fieldCSI, `No mount has the type "csi". Add one, or remove this block.`)
	}
}

func (v *validation) restart() {
	const minWindow = 5 * time.Second
	policy := v.written.Restart
	if v.unknown.Has(core.FieldRestart, core.FieldMode) || v.canonical.Restart.Condition == core.RestartNever {
		return
	}
	attempts, delay := policy.Attempts.Or(defaultRestart.Attempts.Value), policy.Delay.Or(defaultRestart.Delay.Value)
	if attempts == 0 && (policy.Condition == core.RestartOnFailure || v.written.Mode.IsGlobal()) {
		v.Add(core.FieldAttempts, `On Nomad, 0 means no restart. Give a number, or use the condition "never".`)
	}
	if window := cmp.Or(policy.Window, defaultRestart.Window); window < minWindow || window.Seconds() < float64(attempts)*delay.Seconds() {
		v.Add(core.FieldWindow, "Nomad needs a window of at least %s that fits %d attempts, %s apart, and this one is %s. Lengthen it.",
			minWindow, attempts, core.FormatDuration(delay), core.FormatDuration(window))
	}
}

func (v *validation) rollout() {
	w, rollout := v.written, v.canonical.Rollout
	canaries := v.settings.Canaries > 0 || v.settings.ManualPromotion
	switch {
	case v.unknown.Has(core.FieldOrder, core.FieldPort, core.FieldMode, core.FieldMount, core.FieldNetwork, fieldVolumes):
	case w.Mode.IsJob():
		if w.Rollout != (core.Rollout{}) || canaries {
			v.Add(core.FieldMode, "A batch job has no rollout. Remove the rollout block and the canaries, or change the mode.")
		}
	case w.Mode.IsGlobal() && rollout.Order == core.StartFirst:
		v.Add(core.FieldOrder, `A node runs one allocation of a system job at a time. Use "stop-first".`)
	case rollout.Parallelism == core.Some(0) && rollout.Order == core.StartFirst:
		v.Add(core.FieldParallelism, `Nomad exchanges all allocations at once only with order = "stop-first". Set that, or give the number of replicas here.`)
	case canaries && rollout.Order == core.StopFirst:
		v.Add(fieldCanaries, `Canaries run beside the old allocations, and this job stops those first. Set rollout { order = "start-first" }, or remove canaries and manual_promotion.`)
	}
}

func (v *validation) mode() {
	if v.unknown.Has(core.FieldMode, fieldCron) {
		return
	}
	schedule := settingsOf(v.canonical).Schedule
	if len(schedule.Cron) > 0 && !v.written.Mode.IsJob() {
		v.Add(fieldCron, `Only a job that completes can be on a schedule. Set mode = "job".`)
	}
	if len(schedule.Cron) == 0 && !reflect.DeepEqual(schedule, Schedule{TimeZone: "UTC"}) {
		v.Add(fieldSchedule, `A schedule needs cron, such as ["0 3 * * *"].`)
	}
	if v.written.Mode.IsGlobal() && len(v.settings.Affinities)+len(v.settings.Spreads) > 0 {
		v.Add(core.FieldMode, "A job on every node takes no affinity or spread. Remove them, or use a constraint.")
	}
}
