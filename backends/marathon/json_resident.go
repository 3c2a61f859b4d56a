package marathon

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"terraform-provider-workload/core"
)

// reservedPaths match the fields behind what Mesos reserves for a resident app or pod.
var reservedPaths = sync.OnceValue(func() (paths struct{ volume, resource, hostPort, definition *regexp.Regexp }) {
	paths.volume = regexp.MustCompile(`^((?:container\.)?volumes\[\d+\])\.(.*)$`)
	paths.resource = regexp.MustCompile(`^(cpus|mem|disk|gpus|role|requirePorts|containers\[[^\]]*\]\.resources\.\w+)$`)
	paths.hostPort = regexp.MustCompile(`^(container\.portMappings|containers\[[^\]]*\]\.endpoints)\[\d+\]\.hostPort$`)
	paths.definition = regexp.MustCompile(`^portDefinitions\[\d+\]\.(port|protocol)$`)
	return paths
})

// persistentVolumes describes each persistent volume, by its path among the fields.
func persistentVolumes(fields core.Fields) map[string]string {
	volumes := map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		if at := reservedPaths().volume.FindStringSubmatch(path); at != nil && fields[at[1]+".persistent.size"] != "" {
			volumes[at[1]] += at[2] + "=" + fields[path] + "\n"
		}
	}
	return volumes
}

func holdsVolumes(fields core.Fields) bool { return len(persistentVolumes(fields)) > 0 }

// valuesAt returns the sorted values of the fields that match.
func valuesAt(fields core.Fields, pattern *regexp.Regexp, suffix string) (values []string) {
	for path, value := range fields {
		if pattern.MatchString(path) && strings.HasSuffix(path, suffix) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// reviewReservations makes a replacement of what Marathon refuses to change on an app or pod that is or becomes
// resident. Like Marathon, it compares persistent volumes and host ports as sets, wherever they are in their lists.
func reviewReservations(from, to core.Fields, changes core.Changes) core.Changes {
	before, after := persistentVolumes(from), persistentVolumes(to)
	if len(before)+len(after) == 0 {
		return changes
	}
	paths := reservedPaths()
	volumesDiffer := !slices.Equal(slices.Sorted(maps.Values(before)), slices.Sorted(maps.Values(after)))
	hostPortsDiffer := !slices.Equal(slices.Compact(valuesAt(from, paths.hostPort, "")), slices.Compact(valuesAt(to, paths.hostPort, "")))
	// Every port definition has a protocol, while its number may be left to Marathon.
	countDiffers := len(valuesAt(from, paths.definition, "protocol")) != len(valuesAt(to, paths.definition, "protocol"))
	numbers := valuesAt(from, paths.definition, "port")

	changes = slices.Clone(changes)
	for i, change := range changes {
		path := string(change.Field)
		reserved := paths.resource.MatchString(path) || hostPortsDiffer && paths.hostPort.MatchString(path)
		if at := paths.volume.FindStringSubmatch(path); at != nil {
			reserved = volumesDiffer && before[at[1]] != after[at[1]]
		} else if paths.definition.MatchString(path) {
			reserved = countDiffers || strings.HasSuffix(path, "port") && !slices.Contains(numbers, to[path])
		}
		if reserved {
			changes[i].Effect = core.Replace
		}
	}
	return changes
}
