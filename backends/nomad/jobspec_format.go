package nomad

import (
	"regexp"
	"strings"

	"terraform-provider-workload/core"
)

// The shapes of a group's and a task's fields start with these.
const (
	inGroup = `TaskGroups\.`
	inTask  = inGroup + `Tasks\.`
)

// JobspecFormat describes jobspecs.
func JobspecFormat() *core.DocumentFormat {
	return &core.DocumentFormat{
		Attribute:   "jobspec",
		Description: "The job, in HCL or in the API's JSON. In HCL, `file()`, `filebase64()` and `fileexists()` read from `base_dir`.",
		Instances:   "allocations",
		Naming:      Abilities(),
		Rules:       jobRules(),
		Check:       checkLimits,
		Expand: func(d core.Document) string {
			source := readHCL(core.DocumentInput{Source: d.Source, Variables: d.Variables, Secrets: d.SecretVariables, BaseDir: core.Some(d.BaseDir)})
			if source.expanded == cleanSource(d.Source) {
				return d.Source // It reads no file.
			}
			return source.expanded
		},
	}
}

// bookkeeping names the members of a stored job that no jobspec sets.
const bookkeeping = `Status|StatusDescription|Stable|Version|VersionTag|SubmitTime|CreateIndex|ModifyIndex|JobModifyIndex|NomadTokenID`

// exposedPort is the label of the port that Nomad adds for a check that is exposed through a proxy.
const exposedPort = `svc_.*_ck_[0-9a-f]{6}`

func jobRules() core.FieldRules {
	filled := func(members, value string, at ...string) core.Filled {
		return core.Filled{At: core.MatchPaths(at...), Members: strings.Fields(members), Value: regexp.MustCompile("^(?:" + value + ")$")}
	}
	const service = inGroup + `(Tasks\.)?Services`
	return core.FieldRules{
		Ignored: core.MatchPaths(bookkeeping, `ID|Namespace|Region|ConsulToken|VaultToken`,
			// The groups' copies of these are the ones in force.
			`Migrate|Reschedule|Update\.(HealthCheck|MinHealthyTime|HealthyDeadline|ProgressDeadline|AutoRevert|AutoPromote|Canary)`,
			`(TaskGroups\.)?Meta\.`+regexp.QuoteMeta(core.ReservedLabelPrefix)+`.*`,
			inGroup+`(Scaling|Tasks\.ScalingPolicies)\.(ID|Namespace|Target\.(Namespace|Job|Group|Task)|CreateIndex|ModifyIndex)`,
			// The checks' copies of this are the ones in force.
			service+`\.CheckRestart`,
			service+`\.Namespace`, inTask+`Services(\.Checks)?\.TaskName`, inTask+`LogConfig\.Enabled`),
		Filled: []core.Filled{
			filled("", `nomadproject\.io`, inTask+`Identity\.Audience`),
			filled("", `default`, `NodePool`, `.*Ports\.HostNetwork`, service+`\.Cluster`, inGroup+`(Tasks\.)?(Consul|Vault)\.Cluster`, inTask+`Identity\.Name`),
			filled("", `optional`, `ParameterizedJob\.Payload`),
			filled("", `service: ".*" check`, service+`\.Checks\.Name`),
			filled("LTarget Operand RTarget", injectedConstraints, inGroup+`(Tasks\.)?Constraints`),
			// A proxy's or a gateway's task is all the server's. A native one is the user's, and only gets its kind.
			filled("Kind Name", `connect-(proxy|ingress|terminating|mesh):\S+ connect-.*`, inGroup+`Tasks`),
			filled("", `connect-native:.*`, inTask+`Kind`),
			filled("Label", exposedPort, inGroup+`Networks\.DynamicPorts`),
			filled("", exposedPort, service+`\.Checks\.PortLabel`),
			filled("ListenerPort", exposedPort, service+`\.Connect\.SidecarService\.Proxy\.Expose\.Paths`),
			filled("Label", `connect-(proxy|ingress|terminating|mesh)-.*`, inGroup+`Networks\.DynamicPorts`),
		},
		Literal:   core.MatchPaths(inGroup+`Count`, `.*\b(Env|Meta|Config)\..*`),
		Marked:    core.MatchPaths(`Periodic|ParameterizedJob`, `.*\.SidecarService`),
		Unordered: core.MatchPaths(`Datacenters`, `(.*\.)?(Constraints|Affinities|Spreads|SpreadTarget|Checks|Tags|CanaryTags|MetaRequired|MetaOptional)`),
		Keys: map[string]string{
			"TaskGroups": "Name", "Tasks": "Name", "Services": "Name", "Identities": "Name", "Actions": "Name",
			"DynamicPorts": "Label", "ReservedPorts": "Label", "Templates": "DestPath", "VolumeMounts": "Destination",
		},
		// Where two templates set one variable, the later wins.
		Ranked: map[string]string{"Templates": "Envvars"},
		Ceded:  map[string]string{"Count": "Scaling.Enabled"},
		Shown: core.MatchPaths(`Name|NodePool|Datacenters|Periodic\..*|ParameterizedJob\..*`, inTask+`(Driver|User|KillSignal|Config\.(image|ports|network_mode))`,
			inGroup+`(Tasks\.)?Name`, `(.*\.)?(Constraints|Affinities|Spreads|Networks|Volumes|VolumeMounts|Update|Migrate|RestartPolicy|ReschedulePolicy|Lifecycle)\..*`,
			service+`(\.Checks)?\.(Name|Type|Provider|PortLabel|AddressMode|OnUpdate)`, inTask+`Templates\.(DestPath|ChangeMode|ChangeSignal|Perms|LeftDelim|RightDelim)`),
		Restarts: core.MatchPaths(`Meta\..*|NodePool`, inGroup+`(Name|(Meta|Networks|EphemeralDisk|Volumes|Consul|Services\.Connect)\..*)`,
			inTask+`(Name|Driver|User|LogConfig\.Disabled|RestartPolicy\.RenderTemplates)`,
			inTask+`(Config|Env|Meta|Artifacts|Templates|Vault|Consul|Secrets|Resources|VolumeMounts|CSIPluginConfig|Identity|Identities)\..*`),
		Replaces: core.MatchPaths(`Type|Periodic|ParameterizedJob`),
		Stopped:  "Stop",
	}
}
