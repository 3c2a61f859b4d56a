package marathon

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-workload/core"
)

const (
	// restartLabel gets a new value to exchange instances, as a pod has no call for that.
	restartLabel = core.ReservedLabelPrefix + "restart"
	// kindField tells a pod from an app in a plan, and lostField names what only 1.4 can hold. Neither is sent.
	kindField, lostField = "kind", "unsupported"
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
			Ignored: core.MatchPaths(regexp.QuoteMeta("labels." + restartLabel)),
			Literal: core.MatchPaths(counts, userData, `args|cpus|mem|.*\.(argv|hostPort|portIndex|extract|overrideEntrypoint)|.*(Seconds|Capacity|Failures)`),
			Keys:    map[string]string{"containers": "name"},
			Open:    core.MatchPaths(counts, `role|portDefinitions\.port|container\.portMappings\.servicePort`),
			Shown: core.MatchPaths(`id|kind|unsupported|role|user|dependencies|constraints|container\.(type|docker\.image)|containers\.(name|user|image\.(id|kind))`,
				`(scheduling\.)?(killSelection|unreachableStrategy)|(scheduling\.placement\.)?(acceptedResourceRoles|constraints\.\w+)|scaling\.kind|residency\.\w+|resourceLimits\.\w+`,
				`(networks|portDefinitions|container\.portMappings|containers\.endpoints|(health|readiness)Checks)\.(name|mode|protocol|ipProtocol|portName|networkNames)`,
				`(container\.volumes|volumes|containers\.volumeMounts)\.(name|mode|host|\w+Path|persistent\.\w+|external\.(name|provider))`),
			Restarts: core.MatchPaths(`.*`), Live: core.MatchPaths(counts), Replaces: core.MatchPaths(kindField, `(container\.)?volumes\.persistent\..*`),
		},
		Check: func(source string) []string {
			_, faults := parseNative(source, serverInfo{Version: "1.10"})
			return faults
		},
		Guard: guardReservations,
	}
}

// guardReservations refuses what Marathon can do to a resident app or pod only by deleting it, and its volumes with it.
func guardReservations(from core.Fields, changes core.Changes) error {
	persistent := regexp.MustCompile(`^((container\.)?volumes\[\d+\]\.)persistent\.size$`)
	reserved := []string{`name|kind|cpus|mem|disk|gpus|requirePorts|.*\]\.hostPort|containers\[.*\]\.resources\.\w+|(container\.)?volumes\[\d+\]\.persistent\..*`}
	for _, path := range slices.Sorted(maps.Keys(from)) {
		if volume := persistent.FindStringSubmatch(path); volume != nil {
			reserved = append(reserved, regexp.QuoteMeta(volume[1])+`.*`)
		}
	}
	if len(reserved) == 1 {
		return nil
	}
	// A host port is reserved for each port definition, though its number counts only with requirePorts.
	if from["requirePorts"] != "" {
		reserved = append(reserved, `portDefinitions\[\d+\]\.port`)
	}
	pattern := regexp.MustCompile(`^(` + strings.Join(reserved, "|") + `)$`)
	refused := slices.DeleteFunc(slices.Clone(changes), func(c core.Change) bool { return !pattern.MatchString(string(c.Field)) })
	if len(refused) == 0 {
		return nil
	}
	return fmt.Errorf("it has a persistent volume, so Marathon would have to delete it, and erase the volume's data, to change:\n%s\n\n"+
		"Undo the edit. If the data may go, destroy the resource first, with -destroy and -target", refused.List(core.Live))
}
