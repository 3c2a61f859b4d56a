package marathon

import (
	"regexp"
	"slices"
	"time"

	"terraform-provider-workload/core"
)

const (
	label   = `[a-z0-9]([a-z0-9-]*[a-z0-9])?`
	segment = label + `(\.` + label + `)*`
)

var portNamePattern = regexp.MustCompile(`^` + label + `$`)

// reservedNames end Marathon's own URLs, so no app may have one.
var reservedNames = []string{"restart", "tasks", "versions"}

// Abilities describes a Marathon app.
func Abilities() *core.Abilities {
	a := &core.Abilities{
		Noun: "Marathon app",
		Effects: map[core.Field]core.Effect{
			core.FieldReplicas: core.Live, core.FieldCondition: core.StateOnly, fieldAllowVolumeLoss: core.StateOnly,
			core.FieldMinHealthyTime: core.StateOnly, core.FieldRollback: core.StateOnly,
		},
		// These are Marathon's own, so that adopting an app that has them restarts nothing.
		Defaults: core.Workload{
			Networks:  []core.Network{{Name: bridgeNetwork}},
			Resources: core.Resources{CPUs: core.Core, Memory: 128 * core.MiB},
			Restart:   core.RestartPolicy{Delay: core.Some(time.Second)},
			Rollout:   core.Rollout{Parallelism: core.Some(0)},
			Settings:  &Settings{BackoffFactor: 1.15, KillSelection: "YOUNGEST_FIRST"},
		},
		AdjustDefaults: adjustDefaults,
		Names: core.NameRule{
			Pattern:     regexp.MustCompile(`^` + segment + `$`),
			Description: `lower-case letters, digits, "-" and ".", starting and ending with a letter or digit (groups go in namespace)`,
		},
		Namespaces: core.NameRule{
			Pattern:     regexp.MustCompile(`^` + segment + `(/` + segment + `)*$`),
			Description: `a group path such as "shop/eu", of lower-case letters, digits, "-" and "."`,
		},
		PortNames: core.NameRule{
			Pattern:     portNamePattern,
			Description: `lower-case letters, digits and "-", starting and ending with a letter or digit`,
		},

		PullPolicies:      []core.PullPolicy{core.PullMissing, core.PullAlways},
		Protocols:         []core.Protocol{core.TCP, core.UDP},
		RestartConditions: []core.RestartCondition{core.RestartAlways, core.RestartUnlessStopped},
		MountTypes:        []core.MountType{core.VolumeMount, core.BindMount, core.TmpfsMount, persistentMount, externalMount},
		Operators:         []core.Operator{core.Equals, core.NotEquals, core.Matches, core.Unique, opUnlike, opCluster, opGroupBy, opMaxPer, opIs},

		MinMemory: 6 * core.MiB, TimeStep: time.Second,
		OrderedPorts: true, SharedPortNumbers: true, SingleWordEntrypoint: true, NativeShell: true,
		ImageOptional: true, ReportsServicePorts: true, ReviewChanges: reviewChanges,
	}
	// Marathon restarts every task for any change but the count.
	for _, field := range []core.Field{
		core.FieldImage, core.FieldPull, core.FieldEntrypoint, core.FieldCommand, core.FieldShell,
		core.FieldUser, core.FieldWorkingDir, core.FieldHostname, core.FieldHosts, core.FieldLabels, core.FieldTriggers,
		core.FieldEnv, core.FieldSecretEnv, core.FieldSecretEnvWO, core.FieldSecretEnvVersion,
		core.FieldPort, core.FieldHealth, core.FieldHealthCommand, core.FieldNetwork, "network.driver_options", core.FieldMount, core.FieldConstraint,
		core.FieldCPUs, core.FieldMemory, core.FieldDelay, core.FieldParallelism, core.FieldOrder,
		core.FieldStop, core.FieldSecurity, fieldPrivileged, core.FieldDNS, core.FieldLogging, "marathon",
	} {
		a.Effects[field] = core.Restart
	}
	a.Check = func(w core.Workload, unknown core.Unknowns) core.Problems {
		return validate(w, a.Canonical(w), unknown)
	}
	return a
}

func adjustDefaults(w core.Workload, defaults *core.Workload) {
	s, settings := settingsOf(w), defaults.Settings.(*Settings)
	settings.Containerizer, settings.Unreachable.Disabled = dockerContainerizer, s.isResident()
	if w.Image == "" {
		settings.Containerizer, defaults.Networks = mesosContainerizer, []core.Network{{Name: core.HostNetwork}}
	}
	if w.Image == "" && len(w.Networks) == 0 || s.holdsVolume() || s.hasFixedHostPort() || slices.ContainsFunc(s.Volumes, Volume.isWritable) {
		defaults.Rollout.Order = core.StopFirst
	}
}
