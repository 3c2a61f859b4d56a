package marathon

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

func observe(held heldApp) *core.Observed {
	id, docker, checks := idOf(held.ID), held.Container.Docker, modelledChecks(held.app)
	s, inherited := observeSettings(held.app), &Settings{}
	s.HealthChecks = checks.own
	o := &core.Observed{
		Workload: core.Workload{
			Name: id.Name, Namespace: id.Namespace, Image: core.Image(docker.Image), Pull: core.PullMissing,
			Command: held.Args, Shell: held.Cmd, Labels: core.UserLabels(held.Labels),
			Replicas:    core.Some(held.Instances),
			Health:      checks.health,
			Networks:    each(held.Networks, network.modelled),
			Constraints: each(held.Constraints, constraintOf),
			Resources:   core.Resources{CPUs: core.CPUsOf(held.CPUs), Memory: sizeOf(held.Mem)},
			Restart:     core.RestartPolicy{Delay: core.Some(seconds(held.BackoffSeconds))},
			Security:    core.Security{Privileged: docker.Privileged},
			Settings:    s,
		},
		Inherited:   core.Workload{Settings: inherited},
		SecretNames: core.NotedSecrets(held.Labels),
		SecretMark:  core.NotedSecretMark(held.Labels),
		MoveMark:    core.NotedMove(held.Labels),
		Unsupported: held.lost,
		Revision:    held.VersionInfo.LastConfigChangeAt.Format(time.RFC3339Nano),
		Listeners:   listenersOf(held.app),

		WriteRestarts: held.document.lacksCheckPort(),
	}
	w := &o.Workload
	if docker.ForcePullImage {
		w.Pull = core.PullAlways
	}
	if grace := held.TaskKillGracePeriodSeconds; grace != nil {
		w.Stop.Timeout = core.Some(seconds(*grace))
	}
	if s.Containerizer == dockerContainerizer {
		s.SandboxUser = held.User
	} else {
		w.User = held.User
	}
	for _, parameter := range docker.Parameters {
		if readParameter(w, parameter) == fieldParameter {
			s.Parameters = append(s.Parameters, parameter)
		}
	}
	readEnv(held.Env, w, s)
	readPorts(held.app, w, s, inherited)
	o.ServicePorts = maps.Clone(s.ServicePorts)
	readVolumes(held.Container.Volumes, w, s)
	o.HoldsData = s.holdsVolume() || slices.ContainsFunc(s.Volumes, Volume.isWritable)
	readStrategy(held.app, o, s, inherited)

	if s.MaxLaunchDelay.Value == held.server.defaultMaxLaunchDelay() {
		inherited.MaxLaunchDelay = s.MaxLaunchDelay
	}
	// A top-level group may enforce its name as the role.
	group, _, _ := strings.Cut(id.Namespace, "/")
	if s.Role == held.server.Config.MesosRole || s.Role == group && !isNoted(held.Labels, roleLabel, s.Role) {
		inherited.Role = s.Role
	}
	if held.document["executorResources"] != nil {
		o.Unsupported = append(o.Unsupported, "executorResources, which Marathon drops on every update")
	}
	return o
}

func observeSettings(held app) *Settings {
	s := &Settings{
		Containerizer: mesosContainerizer, Disk: sizeOf(held.Disk), GPUs: int(held.GPUs),
		Role: held.Role, AcceptedRoles: held.AcceptedResourceRoles, Dependencies: held.Dependencies,
		BackoffFactor: held.BackoffFactor, MaxLaunchDelay: core.Some(seconds(held.MaxLaunchDelaySeconds)), KillSelection: held.KillSelection,
		PullSecret:      held.Container.Docker.PullConfig.Secret,
		ReadinessChecks: each(held.ReadinessChecks, readinessCheck.modelled),
		Fetch: each(held.Fetch, func(a artifact) Fetch {
			return Fetch{URI: a.URI, Destination: a.DestPath, Extract: core.Some(a.Extract), Executable: a.Executable, Cache: a.Cache}
		}),
	}
	if held.Container.Type == "DOCKER" {
		s.Containerizer = dockerContainerizer
	}
	for name, secret := range held.Secrets {
		put(&s.Secrets, name, secret.Source)
	}
	var timeouts struct{ InactiveAfterSeconds, ExpungeAfterSeconds float64 }
	if json.Unmarshal(held.UnreachableStrategy, &timeouts) == nil {
		s.Unreachable = Unreachable{InactiveAfter: seconds(timeouts.InactiveAfterSeconds), ExpungeAfter: seconds(timeouts.ExpungeAfterSeconds)}
	}
	s.Unreachable.Disabled = string(held.UnreachableStrategy) == `"disabled"`
	return s
}

func readEnv(held map[string]json.RawMessage, w *core.Workload, s *Settings) {
	for name, value := range held {
		var text string
		var reference struct{ Secret string }
		if json.Unmarshal(value, &text) == nil {
			put(&w.Env, name, text)
		} else if json.Unmarshal(value, &reference) == nil {
			put(&s.EnvFromSecrets, name, reference.Secret)
		}
	}
}
