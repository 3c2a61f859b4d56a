package provider

import (
	"os"
	"runtime/debug"
	"slices"
)

// TuneProcess makes the two process-wide settings that a plan's time depends on.
// Each gives way to the user's own environment.
func TuneProcess() {
	isSet := func(name string) bool { return os.Getenv(name) != "" }

	// Unless told otherwise, the SDK encodes trace logs that the CLI then parses and drops.
	sdkLogs := []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO"}
	if !isSet("TF_LOG") && !isSet("TF_LOG_PROVIDER") && !slices.ContainsFunc(sdkLogs, isSet) {
		for _, name := range sdkLogs {
			_ = os.Setenv(name, "off") // It fails only for a malformed name.
		}
	}
	// Nearly all that a call allocates is garbage by its end, so the heap stays small all the same.
	if !isSet("GOGC") {
		debug.SetGCPercent(400)
	}
}
