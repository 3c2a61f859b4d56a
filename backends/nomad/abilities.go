package nomad

import (
	"regexp"
	"slices"
	"time"

	"terraform-provider-workload/core"
)

// Nomad's own defaults for a service job.
var defaultRestart = core.RestartPolicy{Attempts: core.Some(2), Delay: core.Some(15 * time.Second), Window: 30 * time.Minute}

var defaultCSI = CSI{AccessMode: "single-node-writer", AttachmentMode: "file-system"}

// unreadableID matches the job IDs that register but whose URL then names
// something else: a sub-route of the job, or a path that gets cleaned.
var unreadableID = regexp.MustCompile(`(^|/)\.{0,2}(/|$)|/(action|actions|allocations|deployment|deployments|dispatch|dispatch/payload|` +
	`evaluate|evaluations|periodic/force|plan|revert|scale|services|stable|submission|summary|tag|versions)$`)

// Abilities describes a Nomad job.
func Abilities() *core.Abilities {
	a := &core.Abilities{
		Noun: "Nomad job",
		Effects: map[core.Field]core.Effect{
			core.FieldImage: core.Restart, core.FieldPull: core.Restart,
			core.FieldEntrypoint: core.Restart, core.FieldCommand: core.Restart, core.FieldShell: core.Restart,
			core.FieldEnv: core.Restart, core.FieldLabels: core.Restart, core.FieldPort: core.Restart,
			core.FieldCPUs: core.Restart, core.FieldMemory: core.Restart, core.FieldMemoryReserved: core.Restart,
			core.FieldReplicas: core.Live, core.FieldRollout: core.Live,
			// Nomad would update the policy in place, but a running task keeps the one that it started with.
			core.FieldRestart: core.Restart,
			// An unpublished port is reached through a bridge network, which takes new allocations.
			core.FieldHealth: core.Live, core.FieldHealthPort: core.Restart, core.FieldHealthCommand: core.Live,

			core.FieldUser: core.Restart, core.FieldWorkingDir: core.Restart, core.FieldHostname: core.Restart, core.FieldHosts: core.Restart,
			core.FieldSecretEnv: core.Restart, core.FieldSecretEnvWO: core.Restart, core.FieldSecretEnvVersion: core.Restart,
			core.FieldTriggers: core.Restart, core.FieldFile: core.Restart, core.FieldStop: core.Restart,
			core.FieldDNS: core.Restart, core.FieldLogging: core.Restart, core.FieldSecurity: core.Restart, "security.privileged": core.Restart,
			core.FieldMount: core.Restart, "mount.propagation": core.Restart, "mount.no_copy": core.Restart, "mount.labels": core.Restart,
			"mount.driver": core.Restart, "mount.driver_options": core.Restart, "mount.size": core.Restart, "mount.permissions": core.Restart,
			core.FieldNetwork: core.Restart, "network.ipv4_address": core.Restart, "network.ipv6_address": core.Restart, "network.mac_address": core.Restart,
			// Nomad moves only the allocations whose nodes no longer suit, which a plan cannot know.
			core.FieldConstraint: core.Restart,
			// The server refuses a job another type until it is purged.
			core.FieldMode: core.Replace,

			"nomad": core.Restart, fieldRegion: core.Replace, fieldPurge: core.StateOnly, fieldPriority: core.Live,
			fieldService: core.Live, fieldCanaries: core.Live, fieldManualPromotion: core.Live, fieldSchedule: core.Live,
		},
		PresenceReplaces: []core.Field{fieldCron},
		Locating:         []core.Field{fieldRegion},
		AdjustDefaults:   adjustDefaults,
		Defaults: core.Workload{
			Namespace: "default",
			Resources: core.Resources{CPUs: core.Core / 10, Memory: 300 * core.MiB},
			Restart:   defaultRestart,
			Stop:      core.Stop{Timeout: core.Some(5 * time.Second)},
			Settings: &Settings{
				Region: globalRegion, Datacenters: []string{"*"}, NodePool: "default", Priority: 50, Driver: dockerDriver,
				Schedule: Schedule{TimeZone: "UTC"}, CSI: defaultCSI,
			},
		},
		Names:      core.NameRule{Pattern: regexp.MustCompile(`^[^ \x00]+$`), Description: "any text without a space"},
		Namespaces: core.NameRule{Pattern: regexp.MustCompile(`^[a-zA-Z0-9-]{1,128}$`), Description: `up to 128 letters, digits and "-"`},

		PullPolicies:      []core.PullPolicy{core.PullMissing, core.PullAlways},
		Protocols:         []core.Protocol{core.TCP, core.UDP},
		RestartConditions: []core.RestartCondition{core.RestartAlways, core.RestartOnFailure, core.RestartUnlessStopped, core.RestartNever},
		Modes:             []core.Mode{core.Replicated, core.Global, core.Job, core.GlobalJob},
		MountTypes:        []core.MountType{core.VolumeMount, core.BindMount, core.TmpfsMount, hostMount, csiMount},
		Operators:         operators,

		MinMemory: 10 * core.MiB, MemoryStep: core.MiB, TimeStep: time.Second,
		ReservesMemoryLimit: true,
		SharedPortNumbers:   true,
		Placeholders:        []string{"${", "%{"},
		MaxFileSize:         500 << 10,
		// Nomad expands variables in a task's environment, and has no escape for that.
		EnvEscape:     core.Escape{Open: "${"},
		ImageOptional: true,
		RerunsJobs:    true,
	}
	a.Check = func(w core.Workload, unknown core.Unknowns) core.Problems {
		return validate(w, a.Canonical(w), unknown)
	}
	return a
}

func adjustDefaults(w core.Workload, defaults *core.Workload) {
	settings := defaults.Settings.(*Settings)
	settings.Group, settings.Task = labelFor(w.Name), labelFor(w.Name)
	if w.Mode.IsGlobal() || slices.ContainsFunc(settingsOf(w).Volumes, isWritableVolume) {
		defaults.Rollout.Order = core.StopFirst
	}
}
