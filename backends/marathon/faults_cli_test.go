package marathon_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/faults"
)

func TestFaults(t *testing.T) {
	t.Parallel()
	conformance.RunFaults(t, newHarness(t), conformance.FaultTraits{
		Claims: "^POST",
		Usual: map[string]map[faults.Fault]string{
			"Create": {faults.KillAfter: "^POST"},
			"Update": {faults.InterruptAfter: "^PUT"},
		},
	})
}

// jsonKind is a definition with room for its ID and a label, which the simulator serves under collection.
func jsonKind(collection, definition string) faults.Kind {
	var sites sync.Map // Rivals for a name share a simulator.
	return faults.Kind{Type: jsonType, Open: func(t *testing.T, name string) faults.Resource {
		s, proxy := newJSONSite(t, clitest.Terraform, ""), faults.NewProxy(t)
		first, _ := sites.LoadOrStore(name, s)
		s.marathon, s.url = first.(jsonSite).marathon, first.(jsonSite).url
		s.Setenv("MARATHON_URL", "http://"+proxy.Before(s.url))
		return faults.Resource{
			Folder: s.Folder, Proxy: proxy,
			Write: func(version int) { s.define(map[string]string{"it": fmt.Sprintf(definition, name, version)}) },
			Expect: func(version int) {
				status, reply := s.send(http.MethodGet, collection+name, "")
				if gone := status == http.StatusNotFound; gone != (version == faults.Gone) || !gone && !strings.Contains(reply, fmt.Sprintf(`"v%d"`, version)) {
					t.Errorf("want version %d, and Marathon answers %d %s", version, status, reply)
				}
				s.awaitDeployments()
			},
		}
	}}
}

func TestJSONAppFaults(t *testing.T) {
	t.Parallel()
	faults.RunKinds(t, jsonKind("/v2/apps/", `{"id": "/%s", "cmd": "sleep 600", "labels": {"version": "v%d"}}`))
}

func TestJSONPodFaults(t *testing.T) {
	t.Parallel()
	faults.RunKinds(t, jsonKind("/v2/pods/", `{"id": "/%s", "labels": {"version": "v%d"}, "networks": [{"mode": "host"}],
		"containers": [{"name": "main", "resources": {"cpus": 0.1, "mem": 32}, "image": {"kind": "DOCKER", "id": "web:1"}}]}`))
}
