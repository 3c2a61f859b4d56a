package nomad_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

const readRules = `namespace "shop" { policy = "read" }`

func supporting(namespace, pool, policy string) string {
	return fmt.Sprintf(`
		resource "workload_nomad_namespace" "it" {
		  name = "shop"
		  %s
		}
		resource "workload_nomad_node_pool" "it" {
		  name = "edge_1"
		  %s
		}
		resource "workload_nomad_acl_policy" "it" {
		  name = "reader"
		  %s
		}
		resource "workload_nomad_jobspec" "it" {
		  namespace = workload_nomad_namespace.it.name
		  jobspec   = file("job.nomad")
		  variables = { pool = workload_nomad_node_pool.it.name }
		}`, namespace, pool, policy)
}

func everyAttribute(word, driver, mode, ttl string) string {
	described := fmt.Sprintf("description = %q\nmeta = { %[1]s = \"yes\" }\n", word)
	return supporting(
		described+fmt.Sprintf("capabilities {\nenabled_task_drivers = [\"docker\", %q]\ndisabled_task_drivers = [%q]\nenabled_network_modes = [\"host\", %q]\ndisabled_network_modes = [%q]\n}", driver, word, mode, "cni/"+word),
		described+fmt.Sprintf("node_identity_ttl = %q", ttl),
		fmt.Sprintf("description = %q\nrules = %q\njob {\nnamespace = %[1]q\nname = %[1]q\ngroup = %[1]q\ntask = %[1]q\n}", word, "# "+word+"\n"+readRules))
}

func TestSupportingObjectsUnderACLs(t *testing.T) {
	f := newJobspecFixture(t, "held-%s")
	agent := startSecuredAgent(t)
	client := agent.client
	f.Folder = agent.folder(t, agent.token)
	f.Setenv("NOMAD_NAMESPACE", "somewhere-else")
	f.jobspec(`variable "pool" {}` + "\n" + idle("node_pool = var.pool", ""))
	held := func() []any {
		namespace, _, err := client.Namespaces().Info("shop", nil)
		f.must(err)
		pool, _, err := client.NodePools().Info("edge_1", nil)
		f.must(err)
		policy, _, err := client.ACLPolicies().Info("reader", nil)
		f.must(err)
		return []any{namespace.Description, fmt.Sprint(namespace.Meta), fmt.Sprint(namespace.Capabilities),
			pool.Description, fmt.Sprint(pool.Meta), pool.NodeIdentityTTL, policy.Description, policy.Rules, fmt.Sprint(policy.JobACL)}
	}

	f.Write(everyAttribute("one", "exec", "none", "60m"))
	wantNoMention(t, "a plan with a namespace and a pool to come", f.Apply(), "Warning:")
	wantSame(t, "set", held(), []any{"one", "map[one:yes]", "&{[docker exec] [one] [host none] [cni/one]}", "one", "map[one:yes]", time.Hour, "one", "# one\n" + readRules, "&{one one one one}"})
	f.ExpectEmptyPlan()

	f.Write(everyAttribute("two", "java", "bridge", "2h"))
	f.Apply()
	wantSame(t, "changed", held(), []any{"two", "map[two:yes]", "&{[docker java] [two] [bridge host] [cni/two]}", "two", "map[two:yes]", 2 * time.Hour, "two", "# two\n" + readRules, "&{two two two two}"})

	importer := agent.folder(t, agent.token)
	var imports strings.Builder
	for kind, id := range map[string]string{"namespace": "shop", "node_pool": "edge_1", "acl_policy": "reader", "jobspec": f.id.Name + "@shop"} {
		fmt.Fprintf(&imports, "import {\nto = workload_nomad_%s.it\nid = %q\n}\n", kind, id)
	}
	importer.Write(imports.String())
	clitest.ExpectMentions(t, importer.Run("plan", "-generate-config-out=generated.tf"), "4 to import, 0 to add, 0 to change", `"cni/two"`, `"2h"`)

	reader, _, err := client.ACLTokens().Create(&api.ACLToken{Type: "client", Policies: []string{"reader"}}, nil)
	f.must(err)
	importer.Setenv("NOMAD_TOKEN", reader.SecretID)
	importer.WriteFile(clitest.GeneratedFile, "")
	importer.WriteFile("job.nomad", f.spell(idle("namespace = \"shop\"\npriority = 60", "")))
	importer.Write(f.importBlock(f.id.Name+"@shop") + f.resource())
	clitest.ExpectMentions(t, importer.Run("plan"), `"Priority" = "50" -> "60"`)

	bare := supporting("", "", "rules = "+clitest.Quote(readRules))
	f.Write(bare)
	f.Apply()
	removed := []any{"", "map[]", "&{[] [] [] []}", "", "map[]", 24 * time.Hour, "", readRules, "<nil>"}
	wantSame(t, "removed", held(), removed)

	_, err = client.Namespaces().Register(&api.Namespace{Name: "shop", Description: "edited"}, nil)
	f.must(err)
	_, err = client.ACLPolicies().Delete("reader", nil)
	f.must(err)
	clitest.ExpectMentions(t, f.Apply(), "1 added, 1 changed")
	wantSame(t, "repaired", held(), removed)

	f.Destroy()
	namespaces, _, err := client.Namespaces().List(nil)
	f.must(err)
	pools, _, err := client.NodePools().List(nil)
	f.must(err)
	policies, _, err := client.ACLPolicies().List(nil)
	f.must(err)
	wantSame(t, "namespaces, pools and policies, built-in ones included", []int{len(namespaces), len(pools), len(policies)}, []int{1, 2, 0})
}

func TestNamespaceWithRunningJobsInOneRun(t *testing.T) {
	f := newJobspecFixture(t, "tenant-%s")
	name := f.id.Name
	f.jobspec(service("", "shutdown_delay = \"1s\""))
	f.Write(fmt.Sprintf("resource \"workload_nomad_namespace\" \"it\" { name = %q }\n", name) + f.resource("namespace = workload_nomad_namespace.it.name"))
	f.Apply()
	inside := jobspecFixture{new(*f.fixture)}
	inside.id.Namespace = name
	wantSame(t, "allocations", len(inside.running()), 1)

	f.Run("state", "rm", "workload_nomad_namespace.it")
	clitest.ExpectMentions(t, f.ApplyFails(), "already exists", "to = workload_nomad_namespace.")
	f.Run("import", "workload_nomad_namespace.it", name)
	f.Destroy()
	if _, _, err := f.client.Namespaces().Info(name, nil); err == nil {
		t.Fatal("the namespace still exists")
	}
}

func TestVariableItems(t *testing.T) {
	f := newJobspecFixture(t, "vars-%s")
	const variable = "workload_nomad_variable.it"
	namespace, path := f.id.Name, "nomad/jobs/web"
	inside := &api.WriteOptions{Namespace: namespace}
	t.Cleanup(func() {
		_, _ = f.client.Variables().Delete("other", inside)
		_ = f.DeleteNamespace(context.Background(), namespace)
	})
	configure := func(lines ...string) {
		f.Write(fmt.Sprintf("resource \"workload_nomad_namespace\" \"it\" { name = %q }\n"+
			"resource \"workload_nomad_variable\" \"it\" {\nname = %q\nnamespace = workload_nomad_namespace.it.name\n%s\n}\n", namespace, path, strings.Join(lines, "\n")))
	}
	all := func(plain, secret, writeOnly string, version int) {
		configure(fmt.Sprintf("items = { plain = %s }\nsecret_items = { secret = %q }\nsecret_items_wo = { wo = %q }\nsecret_items_wo_version = %d", clitest.Quote(plain), secret, writeOnly, version))
	}
	items := func() map[string]string {
		held, _, err := f.client.Variables().Read(path, &api.QueryOptions{Namespace: namespace})
		f.must(err)
		return held.Items
	}

	all(awkwardText, "s3cret-1", "s3cret-wo-1", 1)
	f.Apply()
	wantSame(t, "set", items(), map[string]string{"plain": awkwardText, "secret": "s3cret-1", "wo": "s3cret-wo-1"})
	f.ExpectEmptyPlan()
	all("visible", "s3cret-2", "s3cret-wo-2", 1)
	clitest.ExpectMentions(t, f.Apply(), "visible")
	wantSame(t, "changed", items(), map[string]string{"plain": "visible", "secret": "s3cret-2", "wo": "s3cret-wo-1"})
	all("visible", "s3cret-2", "s3cret-wo-2", 2)
	f.Apply()
	changed := map[string]string{"plain": "visible", "secret": "s3cret-2", "wo": "s3cret-wo-2"}
	wantSame(t, "a new version", items(), changed)
	wantNoMention(t, "state", f.ReadFile(clitest.StateFile), "s3cret-wo")

	_, _, err := f.client.Variables().Update(&api.Variable{Path: path, Items: api.VariableItems{"plain": "edited", "extra": "s3cret-3"}}, inside)
	f.must(err)
	f.Apply()
	wantSame(t, "repaired", items(), changed)

	importer := clitest.New(t, clitest.OpenTofu)
	importer.Setenv("NOMAD_ADDR", clitest.NomadAddress(t))
	importer.Write(fmt.Sprintf("import {\nto = %s\nid = \"%s@%s\"\n}", variable, path, namespace))
	importer.PlanImport().Apply()
	importer.ExpectEmptyPlan()
	wantNoMention(t, "an import", importer.ReadFile(clitest.StateFile), "s3cret")
	importer.WriteFile("data.tf", fmt.Sprintf("data \"workload_nomad_variable\" \"it\" {\nname = %q\nnamespace = %q\n}\n"+
		"output \"plain\" { value = nonsensitive(data.workload_nomad_variable.it.items.plain) }", path, namespace))
	clitest.ExpectMentions(t, importer.Run("plan"), `plain = "visible"`)

	configure(`items = { only = "this" }`)
	f.Apply()
	wantSame(t, "removed", items(), map[string]string{"only": "this"})
	wantNoMention(t, "the output", f.Transcript(), "s3cret")

	_, _, err = f.client.Variables().Create(&api.Variable{Path: "other", Items: api.VariableItems{"a": "b"}}, inside)
	f.must(err)
	clitest.ExpectMentions(t, f.ApplyFails("-destroy"), `It still holds: - the variable "other"`)
	wantSame(t, "the variable is in state", f.State(variable) != nil, false)
}

func TestSupportingObjectsRefuseBadInput(t *testing.T) {
	f := newJobspecFixture(t, "refused-%s")
	cases := [][3]string{
		{"namespace", `name = "a_b"`, `"a_b" is not a valid name`},
		{"namespace", fmt.Sprintf("name = \"a\"\ndescription = %q", strings.Repeat("x", 257)), "It has 257 bytes"},
		{"node_pool", `name = "all"`, "built into Nomad"},
		{"acl_policy", "name = \"a\"\nrules = \"\"\njob { task = \"t\" }", "Set group too"},
		{"variable", `name = "a.b"`, `"a.b" is not a valid name`},
		{"variable", `name = "nomad/other"`, "only nomad/jobs"},
		{"variable", "name = \"a\"\nitems = { k = 1 }\nsecret_items_wo = { k = 2 }", "k is set twice"},
	}
	var config strings.Builder
	for i, bad := range cases {
		fmt.Fprintf(&config, "resource \"workload_nomad_%s\" \"case%d\" {\n%s\n}\n", bad[0], i, bad[1])
	}
	f.Write(config.String())
	output := f.RunFails("validate")
	for _, bad := range cases {
		clitest.ExpectMentions(t, output, bad[2])
	}
	f.Write(`resource "workload_nomad_variable" "it" { name = "empty" }`)
	clitest.ExpectMentions(t, f.RunFails("plan"), "no empty variable")
}
