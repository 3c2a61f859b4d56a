package docker

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// checkService reports what Swarm would refuse, or accept and then ignore.
func checkService(w core.Workload, unknown core.Unknowns) core.Problems {
	problems, settings := checkHealth(w), core.SettingsOf[SwarmSettings](w)
	checkServiceNames(w, settings, &problems)
	checkServiceNetworks(w, settings, unknown, &problems)
	checkPlacement(w, settings, unknown, &problems)
	checkServiceFiles(w, settings, unknown, &problems)
	checkPolicies(w, settings, unknown, &problems)
	if !unknown.Has(core.FieldMode) {
		checkServiceMode(w, settings, &problems)
	}
	if settings.CredentialSpec.File != "" && settings.CredentialSpec.Registry != "" {
		problems.Add("swarm.credential_spec.file", "A credential spec is in a file or in the registry. Keep one of the two.")
	}
	return problems
}

func checkServiceNames(w core.Workload, settings SwarmSettings, problems *core.Problems) {
	const maxName = 63
	if name := w.ID().Joined(separator); len(name) > maxName {
		problems.Add(core.FieldName, "%q has %d characters, and Swarm allows %d. Shorten the name or the namespace.", name, len(name), maxName)
	}
	for field, labels := range map[core.Field]map[string]string{core.FieldLabels: w.Labels, "swarm.container_labels": settings.ContainerLabels} {
		if stack, set := labels[stackLabel]; set && w.Namespace != "" && stack != w.Namespace {
			problems.Add(field, "%s holds the namespace, which is %q. Remove the label.", stackLabel, w.Namespace)
		}
	}
	for i, mount := range w.Mounts {
		if _, set := mount.Labels[stackLabel]; set {
			problems.AddAt("mount.labels", i, "%s belongs to `docker stack deploy`, and stays on a mount that has it. Remove the label.", stackLabel)
		}
	}
}

func checkServiceNetworks(w core.Workload, settings SwarmSettings, unknown core.Unknowns, problems *core.Problems) {
	for i, network := range w.Networks {
		if network.IsSole() && network.Name != core.HostNetwork {
			problems.AddAt("network.name", i, `A service cannot join %q. Name an overlay network, or "host".`, network.Name)
		}
	}
	if settings.EndpointMode != string(swarm.ResolutionModeDNSRR) || unknown.Has(core.FieldPort) {
		return
	}
	if at := slices.IndexFunc(w.Ports, func(p core.Port) bool { return p.Published() && p.Mode != core.HostMode }); at >= 0 {
		problems.AddAt(core.FieldPortMode, at, `The ingress mesh needs a virtual address, which endpoint_mode = "dnsrr" does without. Set mode = "host".`)
	}
}

// What swarmkit's scheduler understands. Any other attribute matches no node.
var (
	nodeAttribute   = regexp.MustCompile(`^(?i)(node\.(id|hostname|ip|role|platform\.(os|arch))|(node|engine)\.labels\.[a-z0-9_.-]+)$`)
	nodeLabel       = regexp.MustCompile(`^(?i)(node|engine)\.labels\..`)
	constraintValue = regexp.MustCompile(`^(?i)[a-z0-9:\-_\s.*()?+\[\]\\^$|/]+$`)
)

func checkPlacement(w core.Workload, settings SwarmSettings, unknown core.Unknowns, problems *core.Problems) {
	for i, constraint := range w.Constraints {
		if !nodeAttribute.MatchString(constraint.Attribute) && !unknown.Has("constraint.attribute") {
			problems.AddAt("constraint.attribute", i, "Swarm has no attribute %q. Use node.id, node.hostname, node.ip, node.role, node.platform.os, node.platform.arch, node.labels.KEY or engine.labels.KEY.", constraint.Attribute)
		}
		valid := constraintValue.MatchString(constraint.Value) && constraint.Value == strings.TrimSpace(constraint.Value)
		if !valid && !unknown.Has("constraint.value") {
			problems.AddAt("constraint.value", i, `Swarm cannot compare with %q. Give a value of letters, digits, inner spaces and :-_.*()?+[]\^$|/.`, constraint.Value)
		}
	}
	for _, label := range settings.Spread {
		if !nodeLabel.MatchString(label) && !unknown.Has("swarm.spread") {
			problems.Add("swarm.spread", "Swarm spreads only over labels, and would ignore %q. Write node.labels.KEY or engine.labels.KEY.", label)
		}
	}
}

func checkServiceFiles(w core.Workload, settings SwarmSettings, unknown core.Unknowns, problems *core.Problems) {
	taken := map[string]bool{}
	claim := func(field core.Field, i int, folder string, file objectReference) {
		if file.Permissions.Value > 0o777 {
			problems.AddAt(field.Child("permissions"), i, "Swarm sets no setuid, setgid or sticky bit. Use at most 0777.")
		}
		if unknown.Has(field) {
			return
		}
		target := cmp.Or(file.Target, file.Name)
		if !path.IsAbs(target) {
			target = folder + target
		}
		if taken[target] {
			problems.AddAt(field, i, "Another file, secret or config is at %s. Give each a path of its own.", target)
		}
		taken[target] = true
	}
	for i, file := range w.Files {
		claim(core.FieldFile, i, "", objectReference{Target: string(file.Path), Permissions: file.Permissions})
	}
	for i, secret := range settings.Secrets {
		claim(fieldSwarmSecret, i, secretsFolder, objectReference(secret))
	}
	for i, config := range settings.Configs {
		claim(fieldSwarmConfig, i, configsFolder, objectReference(config))
	}
}

func checkPolicies(w core.Workload, settings SwarmSettings, unknown core.Unknowns, problems *core.Problems) {
	for policy, ratio := range map[core.Field]Ratio{fieldUpdatePolicy: settings.Update.MaxFailureRatio, fieldRollbackPolicy: settings.Rollback.MaxFailureRatio} {
		if ratio < 0 || ratio > 1 {
			problems.Add(policy.Child("max_failure_ratio"), "%g is not from 0 to 1. Write 0.25 for a quarter of the tasks.", ratio)
		}
	}
	if settings.Update.FailureAction == swarm.UpdateFailureActionContinue && w.Rollout.Rollback.Or(true) && !unknown.Has(core.FieldRollback) {
		problems.Add(fieldUpdatePolicy.Child("failure_action"), "An update that continues is not rolled back. Set rollback = false in the rollout block too.")
	}
}

func checkServiceMode(w core.Workload, settings SwarmSettings, problems *core.Problems) {
	if settings.MaxConcurrent > 0 && w.Mode != core.Job {
		problems.Add(fieldMaxConcurrent, `It is only for mode = "job". Remove it, or change the mode.`)
	}
	if settings.MaxReplicasPerNode > 0 && w.Mode.IsGlobal() {
		problems.Add(fieldMaxPerNode, "The mode %q runs one task on each node. Remove it, or change the mode.", w.Mode)
	}
	for block, set := range map[core.Field]bool{
		core.FieldRollout: w.Rollout != core.Rollout{}, fieldUpdatePolicy: settings.Update != UpdatePolicy{}, fieldRollbackPolicy: settings.Rollback != RollbackPolicy{},
	} {
		if set && w.Mode.IsJob() {
			problems.Add(block, "Swarm runs a job again as a whole, and takes no policy for that. Remove the block, or change the mode.")
		}
	}
}
