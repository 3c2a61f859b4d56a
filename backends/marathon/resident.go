package marathon

import (
	"slices"

	"terraform-provider-workload/core"
)

func (s Settings) isResident() bool { return len(s.PersistentVolumes) > 0 }

// holdsVolume reports whether Marathon allows the app no extra task.
func (s Settings) holdsVolume() bool { return s.isResident() || len(s.ExternalVolumes) > 0 }

// reviewChanges makes a replacement of what Marathon refuses to change on a resident app,
// whose resources are reserved, and refuses it unless the loss of the volumes is allowed.
func reviewChanges(from, to core.Workload, unknown core.Unknowns, changes core.Changes) (core.Changes, core.Problems) {
	if !settingsOf(from).isResident() {
		return changes, nil
	}
	reserved := []core.Field{core.FieldCPUs, core.FieldMemory, fieldDisk, fieldGPUs, fieldPersistent}
	if unknown.Has("port.host", "port.publish", "marathon.port.host") || requiresPorts(from) != requiresPorts(to) || !slices.Equal(hostPorts(from), hostPorts(to)) {
		reserved = append(reserved, core.FieldPort, fieldOwnPort, core.FieldNetwork)
	}
	var problems core.Problems
	changes = slices.Clone(changes)
	for i, change := range changes {
		if slices.Contains(reserved, change.Field) {
			changes[i].Effect = core.Replace
		}
		if changes[i].Effect == core.Replace && !settingsOf(to).AllowVolumeLoss {
			problems.Add(change.Field, "Marathon cannot change %s on an app with a persistent volume, and replacing the app erases the volume. "+
				"Undo the edit, or save the data and set %s = true.", change.Field, fieldAllowVolumeLoss)
		}
	}
	return changes, problems
}

// hostPorts lists the host ports that a task reserves, with 0 for one that Mesos picks.
func hostPorts(w core.Workload) (numbers []int) {
	for _, port := range wantedPorts(w) {
		if port.HostPort != nil {
			numbers = append(numbers, *port.HostPort)
		}
	}
	return numbers
}
