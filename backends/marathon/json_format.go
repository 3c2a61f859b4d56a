package marathon

import (
	"regexp"

	"terraform-provider-workload/core"
)

const (
	// restartLabel gets a new value to exchange instances, as a pod has no call for that.
	restartLabel = core.ReservedLabelPrefix + "restart"
	// kindField tells a pod from an app in a plan. lostField names the live settings that an update
	// would lose, and foreignField holds those that it keeps without knowing them. None is sent.
	kindField, lostField, foreignField = "kind", "unsupported", "foreign"
)

// JSONFormat describes Marathon's own JSON for an app or a pod.
func JSONFormat() *core.DocumentFormat {
	naming := *Abilities()
	naming.Noun = "Marathon app or pod"
	const counts, userData = `instances|scaling\.instances`, `(.*\.)?(env|environment|labels|options)\..*`
	return &core.DocumentFormat{
		Attribute:   "json",
		Description: "One app or pod, as Marathon's API takes it. It is compared by meaning, and its `id` gives the name and the group.",
		Instances:   "tasks",
		Naming:      &naming,
		Lacks: []core.Field{
			core.FieldNamespace, core.FieldVariables, core.FieldSecretVariables, core.FieldSecretVariablesWO,
			core.FieldSecretVersion, core.FieldBaseDir, "purge_on_destroy",
		},
		Rules: core.FieldRules{
			Ignored: core.MatchPaths(regexp.QuoteMeta("labels."+restartLabel), foreignField),
			Literal: core.MatchPaths(counts, userData, `args|cpus|mem|.*\.(argv|hostPort|portIndex|extract|overrideEntrypoint)|.*(Seconds|Capacity|Failures)`),
			Keys:    map[string]string{"containers": "name"},
			Open:    core.MatchPaths(counts, `role|portDefinitions\.port|container\.portMappings\.servicePort`),
			Shown: core.MatchPaths(`id|kind|unsupported|role|user|dependencies|constraints|container\.(type|docker\.image)|containers\.(name|user|image\.(id|kind))`,
				`(scheduling\.)?(killSelection|unreachableStrategy)|(scheduling\.placement\.)?(acceptedResourceRoles|constraints\.\w+)|scaling\.kind|residency\.\w+|resourceLimits\.\w+`,
				`(networks|portDefinitions|container\.portMappings|containers\.endpoints|(health|readiness)Checks)\.(name|mode|protocol|ipProtocol|portName|networkNames)`,
				`(container\.volumes|volumes|containers\.volumeMounts)\.(name|mode|host|\w+Path|persistent\.\w+|external\.(name|provider))`),
			Restarts: core.MatchPaths(`.*`), Live: core.MatchPaths(counts), Replaces: core.MatchPaths(kindField),
		},
		Check: checkOffline, ReviewChanges: reviewReservations, HoldsVolumes: holdsVolumes,
	}
}

func checkOffline(source string) []string {
	_, faults := parseNative(source, latestServer)
	return faults
}
