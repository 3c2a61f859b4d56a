package nomad_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/faults"
)

// faultKind is a resource whose body, once NAME and VERSION are filled in, puts VERSION into the object at path.
func faultKind(kind, path, body string) faults.Kind {
	resourceType := "workload_nomad_" + kind
	return faults.Kind{Type: resourceType, Open: func(t *testing.T, name string) faults.Resource {
		h, proxy, folder := newHarness(t), faults.NewProxy(t), clitest.New(t, clitest.Terraform)
		folder.Setenv("NOMAD_ADDR", "http://"+proxy.Before(h.client.Address()))
		t.Cleanup(func() {
			// It may be gone, which some of these answer with an error.
			_, _ = h.client.Raw().Delete(path+name+"?purge=true", nil, writing(context.Background(), conformance.ID{}))
		})
		mark := func(version int) string { return fmt.Sprintf("version-%d-", version) }
		return faults.Resource{
			Folder: folder, Proxy: proxy,
			Write: func(version int) {
				text := strings.NewReplacer("NAME", name, "VERSION", mark(version), "IMAGE", h.registry+"/lab/web:1").Replace(body)
				folder.Write(fmt.Sprintf("resource %q \"it\" {\n%s\n}\n", resourceType, text))
			},
			Expect: func(version int) {
				var held json.RawMessage
				_, err := h.client.Raw().Query(path+name, &held, reading(t.Context(), conformance.ID{}))
				if isNotFound(err) && version == faults.Gone {
					return
				}
				if err != nil || !strings.Contains(string(held), mark(version)) {
					t.Errorf("want version %d, and Nomad holds %s (%v)", version, held, err)
				}
			},
		}
	}}
}

func TestObjectFaults(t *testing.T) {
	t.Parallel()
	const described = "name = \"NAME\"\ndescription = \"VERSION\""
	namespace, pool := faultKind("namespace", "/v1/namespace/", described), faultKind("node_pool", "/v1/node/pool/", described)
	namespace.Unguarded, pool.Unguarded = true, true
	jobspec := strings.Replace(idle(`meta { version = "VERSION" }`, ""), "JOB_ID", `"NAME"`, 1)
	faults.RunKinds(t, namespace, pool,
		faultKind("variable", "/v1/var/", "name = \"NAME\"\nitems = { version = \"VERSION\" }"),
		faultKind("jobspec", "/v1/job/", "purge_on_destroy = true\njobspec = <<EOT\n"+jobspec+"EOT"))
}
