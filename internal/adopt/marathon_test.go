package adopt_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/internal/clitest"
)

func marathonWith(t *testing.T, definitions ...string) orchestrator {
	return readOnly(t, "MARATHON_URL", simulatorWith(t, definitions...))
}

// simulatorWith starts a simulator that holds the apps and pods, and returns its URL.
func simulatorWith(t *testing.T, definitions ...string) string {
	cluster := simulator.New(simulator.Options{})
	server := httptest.NewServer(cluster)
	t.Cleanup(func() { server.Close(); cluster.Close() })
	for _, definition := range definitions {
		path := "/v2/apps"
		if strings.Contains(definition, `"containers"`) {
			path = "/v2/pods"
		}
		reply, err := http.Post(server.URL+path, "application/json", strings.NewReader(definition))
		clitest.Must(t, err)
		text, _ := io.ReadAll(reply.Body)
		if reply.Body.Close(); reply.StatusCode != http.StatusCreated {
			t.Fatalf("%s: %s", reply.Status, text)
		}
	}
	return server.URL
}

const appWithPassword = `{"id": "/shop/web", "cmd": "serve $PORT0", "instances": 2, "env": {"MODE": "prod", "TOKEN": "` + password + `"}, "labels": {"team": "a"}}`

func TestMarathonAppsAndPods(t *testing.T) {
	t.Parallel()
	marathon := marathonWith(t, appWithPassword,
		`{"id": "/shop/eu/api", "secrets": {"dbSecret": {"source": "/shop/db"}}, "env": {"DB_PASSWORD": {"secret": "dbSecret"}},
		  "container": {"type": "DOCKER", "docker": {"image": "nginx:1.27"}, "portMappings": [{"containerPort": 80}]}, "networks": [{"mode": "container/bridge"}]}`,
		`{"id": "/shop/pod", "labels": {"team": "a"}, "environment": {"URL": "amqp://a:`+password+`@b"},
		  "containers": [{"name": "a", "exec": {"command": {"shell": "echo ${A}"}}, "resources": {"cpus": 0.1, "mem": 32}}]}`,
		`{"id": "/shop/unreadable", "cmd": "serve"}`, `{"id": "/other", "cmd": "serve"}`)

	got := marathon.adopt(1, "--from", "marathon", "--namespace", "/shop", "--namespace", "shop/*")
	clitest.ExpectMentions(t, got.notes, `"unreadable@shop" is left out`)
	clitest.ExpectMentions(t, got.config, `dbSecret = "/shop/db"`, `DB_PASSWORD = "dbSecret"`)
	marathon.expectImports(got, "workload_marathon_app.shop_web", "workload_marathon_app.shop_eu_api", "workload_marathon_json.shop_pod")
	printed := marathon.expectQuery(`labels = { team = "a", unset = null }`+withCredentials, map[string]int{"workload_marathon_app": 1, "workload_marathon_json": 1})
	clitest.ExpectMentions(t, printed, "List workload_marathon_json to find them: pod@shop")
}

func TestAQueryLeavesCredentialsOnTheWorkload(t *testing.T) {
	t.Parallel()
	address := simulatorWith(t, appWithPassword)
	folder := orchestrator{t, "MARATHON_URL", address}.folder(clitest.Terraform)
	folder.WriteFile("main.tfquery.hcl", "provider \"workload\" {}\nlist \"workload_marathon_app\" \"all\" {\nprovider = workload\n}")
	folder.Run("query", "-generate-config-out="+clitest.GeneratedFile)
	generated := folder.ReadFile(clitest.GeneratedFile)
	clitest.ExpectMentions(t, folder.Apply(), "1 imported, 0 added, 0 changed")

	// The first edit leaves the variables alone, and the second writes them.
	for _, edit := range [][2]string{{"serve", "listen"}, {"prod", "test"}} {
		generated = strings.Replace(generated, edit[0], edit[1], 1)
		folder.WriteFile(clitest.GeneratedFile, generated)
		folder.Apply()
		folder.ExpectEmptyPlan()
		reply, err := http.Get(address + "/v2/apps/shop/web")
		clitest.Must(t, err)
		app, _ := io.ReadAll(reply.Body)
		reply.Body.Close()
		clitest.ExpectMentions(t, string(app), edit[1], password)
	}
	if all := generated + folder.Transcript() + folder.ReadFile(clitest.StateFile); strings.Contains(all, password) {
		t.Errorf("the credential shows:\n%s", all)
	}
}

func TestImportRefusesBadSecretEnv(t *testing.T) {
	t.Parallel()
	folder := marathonWith(t, appWithPassword,
		`{"id": "/own", "cmd": "serve", "env": {"A": "b", "TOKEN": "c"}, "labels": {"terraform.workload.secrets": "[\"A\"]"}}`).folder(clitest.Terraform)
	folder.Write(`
		import {
			to = workload_marathon_app.web
			id = "web@shop?secret_env=TOKNE"
		}
		import {
			to = workload_marathon_app.own
			id = "own?secret_env=TOKEN"
		}`)
	clitest.ExpectMentions(t, folder.RunFails("plan", "-generate-config-out="+clitest.GeneratedFile), `no variable "TOKNE"`, "secret variables already")
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	marathon := marathonWith(t, appWithPassword)
	clitest.ExpectMentions(t, marathon.workload(0, "--version").config, "workload version dev")
	clitest.ExpectMentions(t, marathon.workload(0, "adopt", "--help").config, "Examples: workload adopt --from docker")
	for args, want := range map[string]string{
		"":                                      "name a command",
		"adpot":                                 "Did you mean this? adopt",
		"adopt":                                 "--from must be one of",
		"adopt --from kubernetes":               "--from must be one of",
		"adopt --from marathon web":             `"web"`,
		"adopt --from marathon --nmae web":      "unknown flag",
		"adopt --from marathon --label =a":      "KEY=VALUE",
		"adopt --from marathon --var-file a.tf": ".tfvars",
	} {
		clitest.ExpectMentions(t, marathon.workload(2, strings.Fields(args)...).notes, want, "--help")
	}

	taken := filepath.Join(t.TempDir(), varFile)
	clitest.Must(t, os.WriteFile(taken, []byte("mine"), 0o600))
	got := marathon.workload(1, "adopt", "--from", "marathon", "--var-file", taken)
	if content, _ := os.ReadFile(taken); string(content) != "mine" || got.config != "" {
		t.Errorf("the file now holds %q, and the output is %q", content, got.config)
	}
	marathon.address = ""
	clitest.ExpectMentions(t, marathon.workload(1, "adopt", "--from", "marathon").notes, "MARATHON_URL")
}

func TestAQueryLeavesOutWhatWouldSpellOutACredential(t *testing.T) {
	t.Parallel()
	marathon := orchestrator{t, "MARATHON_URL", simulatorWith(t, appWithPassword,
		`{"id": "/fetcher", "cmd": "serve", "fetch": [{"uri": "https://a:`+password+`@files.example/b"}]}`,
		`{"id": "/pointer", "cmd": "serve", "secrets": {"dbSecret": {"source": "/shop/db"}}, "env": {"DB_PASSWORD": {"secret": "dbSecret"}}}`)}
	clitest.ExpectMentions(t, marathon.expectQuery("", map[string]int{"workload_marathon_app": 2}), `"fetcher" is left out`)
}
