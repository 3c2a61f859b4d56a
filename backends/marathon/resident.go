package marathon

import (
	"cmp"
	"slices"

	"terraform-provider-workload/core"
)

func (s Settings) isResident() bool { return len(s.PersistentVolumes) > 0 }

// DeleteNeeds implements core.Guarding.
func (s *Settings) DeleteNeeds() core.Field {
	if s.isResident() && !s.AllowVolumeLoss {
		return fieldAllowVolumeLoss
	}
	return ""
}

// holdsVolume reports whether Marathon allows the app no extra task.
func (s Settings) holdsVolume() bool { return s.isResident() || len(s.ExternalVolumes) > 0 }

func (v Volume) isWritable() bool { return v.HostPath != "" && !v.ReadOnly }

// reviewChanges makes a replacement of what Marathon refuses to change on an app that is or becomes
// resident, and refuses one that erases volumes unless that is allowed.
func reviewChanges(from, to core.Workload, unknown core.Unknowns, changes core.Changes) (core.Changes, core.Problems) {
	erases := settingsOf(from).isResident()
	if !erases && !settingsOf(to).isResident() {
		return changes, nil
	}
	reserved := []core.Field{core.FieldCPUs, core.FieldMemory, fieldDisk, fieldGPUs, fieldPersistent}
	// An unset role may be the very one that is written out. If it is not, Marathon refuses the write.
	if settingsOf(from).Role != "" && settingsOf(to).Role != "" {
		reserved = append(reserved, fieldRole)
	}
	if unknown.Has("port.host", "port.publish", "marathon.port.host") || requiresPorts(from) != requiresPorts(to) || !slices.Equal(hostPorts(from), hostPorts(to)) {
		reserved = append(reserved, core.FieldPort, fieldOwnPort, fieldServicePorts, core.FieldNetwork)
	}
	// A delete sees only what is in state.
	allowed := settingsOf(from).AllowVolumeLoss && settingsOf(to).AllowVolumeLoss
	var problems core.Problems
	changes = slices.Clone(changes)
	for i, change := range changes {
		if slices.Contains(reserved, change.Field) {
			changes[i].Effect = core.Replace
		}
		if changes[i].Effect == core.Replace && erases && !allowed {
			problems.Add(change.Field, "Marathon cannot change %s on an app with a persistent volume, and replacing the app erases the volume. "+
				"Undo the edit. If the data may go, first apply %s = true without it.", change.Field, fieldAllowVolumeLoss)
		}
	}
	return changes, problems
}

// hostPorts returns the host ports as Marathon compares them: as a set, with 0 for any that Mesos picks.
// On the host network it compares service ports too, and each port has its own.
func hostPorts(w core.Workload) (numbers []int) {
	ports := wantedPorts(w)
	for i, key := range portKeys(ports) {
		if host := ports[i].HostPort; host != nil && w.SoleNetwork() == core.HostNetwork {
			numbers = append(numbers, cmp.Or(*host, settingsOf(w).ServicePorts[key], -1-i))
		} else if host != nil {
			numbers = append(numbers, *host)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
