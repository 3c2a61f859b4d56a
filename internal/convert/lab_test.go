package convert_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/convert"
)

const example = "../../examples/migration/compose-to-swarm/"

func TestTheComposeExampleIsWhatConvertWrites(t *testing.T) {
	input := inputOf(t, example+"compose.yaml")
	input.Environment = map[string]string{"COMPOSE_PROJECT_NAME": "shop"}
	if c := run(t, input, convert.Swarm); c.text != string(inputOf(t, example+"main.tf").Text) || len(c.Losses) > 0 {
		t.Errorf("main.tf should have no loss, and be:\n%s", c.text)
	}
}

func TestTheComposeExampleRunsBeforeAndAfter(t *testing.T) {
	t.Parallel()
	host, stack, f := clitest.DockerHost(t), clitest.UniqueName("convert-"), clitest.New(t, clitest.OpenTofu)
	forLab := strings.NewReplacer("nginx:1.27-alpine", clitest.Registry(t)+"/lab/web:1", `= "shop`, `= "`+stack)
	for _, name := range []string{"compose.yaml", "web.env", "main.tf"} {
		f.WriteFile(name, forLab.Replace(string(inputOf(t, example+name).Text)))
	}
	removeVersions(t, f)
	docker := func(args ...string) (string, error) {
		command := exec.Command("docker", args...)
		command.Env = []string{"DOCKER_HOST=" + host, "DOCKER_CONFIG=" + f.Path(".docker"), "API_PASSWORD=word"}
		output, err := command.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("docker %q: %w: %s", args, err, output)
		}
		return strings.TrimSpace(string(output)), err
	}
	expectIn := func(service, script, want string) {
		t.Helper()
		clitest.Eventually(t, func() error {
			running, _ := docker("ps", "--quiet", "--filter", "label=com.docker.swarm.service.name="+stack+"_"+service)
			container, _, _ := strings.Cut(running, "\n")
			if got, err := docker("exec", container, "sh", "-c", script); err != nil || got != want {
				return fmt.Errorf("%s gives %q, and not %q: %w", script, got, want, err)
			}
			return nil
		})
	}
	removeStack := func() error {
		_, _ = docker("stack", "rm", stack) // What remains is what counts.
		_, _ = docker("network", "rm", stack+"_default")
		networks, err := docker("network", "ls", "--quiet", "--filter", "name="+stack)
		if containers, _ := docker("ps", "--all", "--quiet", "--filter", "name="+stack); networks+containers != "" {
			return fmt.Errorf("%q and %q remain", networks, containers)
		}
		return err
	}
	t.Cleanup(func() {
		clitest.Eventually(t, removeStack)
		_, _ = docker("volume", "rm", stack+"_data") // A test that failed early has none.
	})
	const request, answer = "echo $MODE $API_URL; timeout 10 wget -qO- http://tasks.api/", "production http://shop:word@api/\nweb 1"

	if _, err := docker("stack", "deploy", "--resolve-image", "never", "-c", f.Path("compose.yaml"), stack); err != nil {
		t.Fatal(err)
	}
	expectIn("web", request, answer)
	expectIn("api", "echo before > /data/note; cat /data/note", "before")
	clitest.Eventually(t, removeStack)

	f.Setenv("DOCKER_HOST", host)
	f.Setenv("TF_VAR_api_password", "word")
	f.Apply()
	expectIn("web", request, answer)
	expectIn("api", "cat /data/note; echo $PASSWORD", "before\nword")
	f.ExpectEmptyPlan()
	f.Destroy()
}

// removeVersions leaves it to the converted file to require the provider.
func removeVersions(t *testing.T, f *clitest.Folder) {
	if err := os.Remove(f.Path("versions.tf")); err != nil {
		t.Fatal(err)
	}
}

func TestAnAppThatListensOnPORT0AnswersOnNomad(t *testing.T) {
	t.Parallel()
	address, name := clitest.NomadAddress(t), clitest.UniqueName("convert-")
	app := fmt.Sprintf(`{"id": %q, "cpus": 0.05, "mem": 32, "taskKillGracePeriodSeconds": 1, "networks": [{"mode": "container/bridge"}],
		"cmd": "mkdir /site; echo ${MARATHON_APP_ID} $PORT0 > /site/index.html; exec httpd -f -h /site -p ${PORT0}",
		"container": {"docker": {"image": "%s/lab/web:1"}, "portMappings": [{"containerPort": 0, "name": "web-ui"}]},
		"healthChecks": [{"path": "/", "intervalSeconds": 1, "timeoutSeconds": 5}]}`, name, clitest.Registry(t))
	f := clitest.New(t, clitest.Terraform)
	removeVersions(t, f)
	f.Setenv("NOMAD_ADDR", address)
	f.Write(run(t, convert.Input{Text: []byte(app)}, convert.Nomad).text)
	defer f.Destroy()
	f.Apply()
	f.ExpectEmptyPlan()

	client, err := api.NewClient(&api.Config{Address: address})
	if err != nil {
		t.Fatal(err)
	}
	clitest.Eventually(t, func() error {
		services, _, err := client.Services().Get(name, nil)
		if err != nil || len(services) == 0 {
			return fmt.Errorf("there is no service: %w", err)
		}
		reply, err := http.Get("http://" + net.JoinHostPort(services[0].Address, strconv.Itoa(services[0].Port)))
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		if page, _ := io.ReadAll(reply.Body); string(page) != fmt.Sprintf("/%s %d\n", name, services[0].Port) {
			return fmt.Errorf("the page is %q", page)
		}
		return nil
	})
}

func TestAJobspecIsParsedByTheServer(t *testing.T) {
	t.Parallel()
	const jobspec = `variable "tag" {}
job "web" {
  group "web" {
    network {
      port "http" { to = 80 }
    }
    task "web" {
      driver = "docker"
      config {
        image = "nginx:${var.tag}"
        ports = ["http"]
      }
      logs { max_files = 2 }
    }
  }
}`
	input := convert.Input{Name: "in", Folder: t.TempDir(), Text: []byte(jobspec), Nomad: nomad.Config{Address: clitest.NomadAddress(t)}}
	if _, err := convert.Convert(t.Context(), input, convert.Nomad); !strings.HasPrefix(fmt.Sprint(err), "in:1: ") || !strings.Contains(err.Error(), "--var") {
		t.Errorf("an unset variable gives: %v", err)
	}
	input.Variables = core.Variables{"tag": "1.27"}
	c := run(t, input, convert.Nomad)
	c.writes(`image = "nginx:1.27"`, `name = "http" container = 80`)
	if c.loses("Task.LogConfig is left out"); len(c.Losses) != 1 {
		t.Errorf("more than the logs are lost: %v", c.Losses)
	}

	// What the server adds to a job that it stores is no loss.
	client, err := api.NewClient(&api.Config{Address: input.Nomad.Address})
	if err != nil {
		t.Fatal(err)
	}
	job, err := client.Jobs().ParseHCLOpts(&api.JobsParseRequest{JobHCL: jobspec, Variables: `tag = "1.27"`})
	if err != nil {
		t.Fatal(err)
	}
	name := clitest.UniqueName("convert-")
	job.ID, job.Name, job.TaskGroups[0].Count = &name, &name, new(0)
	if _, _, err := client.Jobs().Register(job, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = client.Jobs().Deregister(name, true, nil) })
	var stored json.RawMessage
	if _, err := client.Raw().Query("/v1/job/"+name, &stored, nil); err != nil {
		t.Fatal(err)
	}
	if c := run(t, convert.Input{Text: stored}, convert.Nomad); len(c.Losses) != 1 {
		t.Errorf("more than the logs are lost from the stored job: %v", c.Losses)
	}
}
