package docker

import (
	"context"
	"regexp"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// ServiceAbilities describes a Swarm service.
func ServiceAbilities() *core.Abilities {
	a := sharedAbilities("Swarm service", core.NameRule{
		Pattern:     regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9_-]*[a-zA-Z0-9])?$`),
		Description: `letters, digits, "_" and "-", starting and ending with a letter or digit`,
	})
	for effect, fields := range map[core.Effect][]core.Field{
		core.Live: {core.FieldLabels, core.FieldPortName, core.FieldRollout, fieldUpdatePolicy, fieldRollbackPolicy},
		core.Restart: append([]core.Field{
			core.FieldUser, core.FieldWorkingDir, core.FieldHostname, core.FieldHosts, core.FieldTriggers,
			core.FieldSecretEnv, core.FieldSecretEnvWO, core.FieldSecretEnvVersion,
			core.FieldPortMode, core.FieldMount, core.FieldFile, core.FieldNetwork, "network.driver_options", core.FieldConstraint,
			core.FieldResources, core.FieldRestart, core.FieldStop, core.FieldSecurity, core.FieldDNS, core.FieldLogging, "swarm",
		}, mountOptions...),
		core.Replace: {core.FieldMode},
	} {
		for _, field := range fields {
			a.Effects[field] = effect
		}
	}
	a.Defaults = core.Workload{
		Restart: core.RestartPolicy{Attempts: core.Some(0), Delay: core.Some(swarmRestartDelay)},
		Stop:    core.Stop{Timeout: core.Some(swarmStopGrace)},
		Settings: &SwarmSettings{
			Isolation: "default", EndpointMode: string(swarm.ResolutionModeVIP),
			Update: UpdatePolicy{FailureAction: swarm.UpdateFailureActionPause}, Rollback: fromRollbackConfig(nil),
		},
	}
	// A node asks the registry for a tag whenever it starts a task, and cannot be told not to.
	a.PullPolicies = []core.PullPolicy{core.PullMissing, core.PullAlways}
	a.Modes = []core.Mode{core.Replicated, core.Global, core.Job, core.GlobalJob}
	a.MountTypes = mountTypes
	a.Operators = []core.Operator{core.Equals, core.NotEquals}
	a.MaxFileSize = maxObjectSize
	a.EnvEscape = core.Escape{Open: "{{", Literal: `{{"{{"}}`}
	a.RerunsJobs = true
	a.Check = checkService
	return a
}

// requireServiceAPI refuses the settings that an older engine would silently drop.
func (s Services) requireServiceAPI(ctx context.Context, w core.Workload) error {
	settings := core.SettingsOf[SwarmSettings](w)
	for _, need := range []struct {
		setting core.Field
		used    bool
	}{
		{core.FieldMode, w.Mode.IsJob()},
		{"security.cap_add", len(w.Security.CapAdd) > 0},
		{"security.cap_drop", len(w.Security.CapDrop) > 0},
		{"swarm.ulimit", len(settings.Ulimits) > 0},
		{"swarm.pids_limit", settings.PidsLimit > 0},
	} {
		if !need.used {
			continue
		}
		if err := s.RequireAPI(ctx, "1.41", need.setting); err != nil {
			return err
		}
	}
	return s.requireSharedAPI(ctx, w)
}
