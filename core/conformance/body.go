package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-workload/internal/clitest"
)

// body maps attributes to HCL expressions. "resources.memory" lies in a block,
// and "port#2.container" in a second block of that type.
type body map[string]string

// verbatim is the key of text that is written as it is, such as a dynamic block.
const verbatim = "verbatim"

// with returns the body with the others laid over it.
func (b body) with(others ...body) body {
	merged := body{}
	for _, layer := range append([]body{b}, others...) {
		maps.Copy(merged, layer)
	}
	return merged
}

func blockType(block string) string {
	name, _, _ := strings.Cut(block, "#")
	return name
}

// listed reports whether the list has the key's attribute, or its whole block.
func listed(list []string, key string) bool {
	block, attribute, _ := strings.Cut(key, ".")
	return slices.Contains(list, blockType(block)) || slices.Contains(list, blockType(block)+"."+attribute)
}

// fitted returns the body without what the backend lacks. Where ports have a
// mode it defaults to "host", as the routing mesh needs more than the lab has.
func (b body) fitted(traits Traits) body {
	modes := body{}
	for key := range b {
		if block, isPort := strings.CutSuffix(key, ".container"); isPort && b[block+".publish"] != "false" {
			modes[block+".mode"] = `"host"`
		}
	}
	fitted := modes.with(b)
	maps.DeleteFunc(fitted, func(key, _ string) bool { return listed(traits.Lacks, key) })
	return fitted
}

// resource writes the body with one attribute on each line.
func (b body) resource(resourceType, label string) string {
	lines := []string{fmt.Sprintf("resource %q %q {", resourceType, label)}
	blocks := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(b)) {
		if block, attribute, nested := strings.Cut(key, "."); nested {
			blocks[block] += fmt.Sprintf("    %s = %s\n", attribute, b[key])
		} else if key != verbatim {
			lines = append(lines, fmt.Sprintf("  %s = %s", key, b[key]))
		}
	}
	for _, block := range slices.Sorted(maps.Keys(blocks)) {
		lines = append(lines, fmt.Sprintf("  %s {\n%s  }", blockType(block), blocks[block]))
	}
	return strings.Join(append(lines, b[verbatim], "}\n"), "\n")
}

// The parts that cases build their bodies from.
var (
	httpPort = body{"port.name": `"http"`, "port.container": "80"}
	// quickCheck passes soon, and has more retries than a busy machine can use up, at the start or later.
	quickCheck = body{"health.http": `"/"`, "health.interval": `"1s"`, "health.start_period": `"0s"`, "health.retries": "120"}
	// neverHealthy keeps an apply waiting, as its failures do not count yet.
	neverHealthy = httpPort.with(quickCheck, body{"health.http": quote(MissingPath), "health.start_period": `"4m"`})
	// crashing must stay up for longer than a busy machine takes to notice that it has not.
	crashing = body{"shell": quote(crash), "restart.delay": `"1s"`, "rollout.min_healthy_time": `"2m"`}
)

const (
	// serve is a script that does what the lab's images do.
	serve = "exec httpd -f -p 80 -h /www"
	// crash computes its last words, so that an error which only quotes the script lacks them.
	crash = "echo last words $((6 * 7)); " + clitest.AwaitNomadLogs + "; exit 17"
)

const mebibyte = int64(1 << 20)
