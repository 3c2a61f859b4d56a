package adopt_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

func TestNomadJobs(t *testing.T) {
	t.Parallel()
	id, engine := clitest.UniqueName("adopt"), newLabEngine(t)
	client, err := api.NewClient(&api.Config{Address: clitest.NomadAddress(t), Namespace: id})
	clitest.Must(t, err)
	_, err = client.Namespaces().Register(&api.Namespace{Name: id}, nil)
	clitest.Must(t, err)
	t.Cleanup(func() {
		clitest.Eventually(t, func() error {
			jobs, _, _ := client.Jobs().List(nil) // The namespace cannot go until all is well.
			for _, job := range jobs {
				_, _, _ = client.Jobs().Deregister(job.ID, true, nil)
			}
			_, err := client.Namespaces().Delete(id, nil)
			return err
		})
	})

	group := func(name string, count int, env string) string {
		return fmt.Sprintf(`
  group %q {
    count = %d
    network { mode = "bridge" }
    task %[1]q {
      driver = "docker"
      config { image = %[3]q }
      env { %s }
      resources {
        cpu    = 20
        memory = 16
      }
    }
  }`, name, count, engine.image, env)
	}
	register := func(name, content string, keepSource bool) {
		source := fmt.Sprintf("job %q {\n%s\n}\n", name, content)
		job, err := client.Jobs().ParseHCL(source, false)
		clitest.Must(t, err)
		options := &api.RegisterOptions{}
		if job.Namespace = &id; keepSource {
			options.Submission = &api.JobSubmission{Source: source, Format: "hcl2"}
		}
		_, _, err = client.Jobs().RegisterOpts(job, options, nil)
		clitest.Must(t, err)
	}
	secret := fmt.Sprintf("DB_PASSWORD = %q", password)
	register("web", `meta { role = "web" }`+group(id, 1, secret), false)
	register("pair", group("a", 0, `PORT = "${NOMAD_PORT_http}"`)+group("b", 0, secret), true)
	register("bare", group("a", 0, `A = "b"`)+group("b", 0, `A = "c"`), false)
	register("unreadable", group("a", 0, secret), false)
	register("report", "type = \"batch\"\nparameterized {}"+group("a", 0, `A = "b"`), true)
	_, _, err = client.Jobs().Dispatch("report", nil, nil, "", nil)
	clitest.Must(t, err)
	nomad := readOnly(t, "NOMAD_ADDR", clitest.NomadAddress(t))

	got := nomad.adopt(1, "--from", "nomad", "--namespace", id)
	clitest.ExpectMentions(t, got.notes, `"unreadable@`+id+`" is left out`, "left out 1 object;")
	clitest.ExpectMentions(t, got.config, `jobspec = <<-EOT job "pair" {`, "# workload_nomad_job cannot take this")
	nomad.expectImports(got, "workload_nomad_job."+id+"_web", "workload_nomad_jobspec."+id+"_pair", "workload_nomad_jobspec."+id+"_bare", "workload_nomad_jobspec."+id+"_report")
	clitest.ExpectMentions(t, nomad.workload(0, "adopt", "--from", "nomad", "--namespace", id, "--label", "role=w*").notes, "Described 1 workload ")
	nomad.expectQuery(fmt.Sprintf("namespace = %q", id), map[string]int{"workload_nomad_job": 1, "workload_nomad_jobspec": 2})

	engine.awaitContainer(id)
	docker := readOnly(t, "DOCKER_HOST", clitest.DockerHost(t))
	clitest.ExpectMentions(t, docker.workload(1, "adopt", "--from", "docker", "--name", id+"*", "--name", "nomad_init_*").notes, "found nothing")
}
