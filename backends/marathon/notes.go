package marathon

import (
	"encoding/json"
	"slices"

	"terraform-provider-workload/core"
)

// These labels note what a configuration chose, where the app alone would not tell that from the server's choice.
const (
	servicePortsLabel = core.ReservedLabelPrefix + "service-ports"
	ownChecksLabel    = core.ReservedLabelPrefix + "checks"
	roleLabel         = core.ReservedLabelPrefix + "role"
)

func note(labels map[string]string, key string, items []string) {
	delete(labels, key)
	if len(items) > 0 {
		text, _ := json.Marshal(slices.Sorted(slices.Values(items))) // Strings always encode.
		labels[key] = string(text)
	}
}

func isNoted(labels map[string]string, key, item string) bool {
	var items []string
	return json.Unmarshal([]byte(labels[key]), &items) == nil && slices.Contains(items, item)
}
