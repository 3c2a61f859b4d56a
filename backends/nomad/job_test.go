package nomad_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/docker/docker/client"
	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

const address = "workload_nomad_job.it"

// fixture is one job for a test of what only Nomad does.
type fixture struct {
	*clitest.Folder
	harness
	t  *testing.T
	id conformance.ID
}

func newFixture(t *testing.T, nameFormat string) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{harness: newHarness(t), t: t, id: conformance.ID{Name: fmt.Sprintf(nameFormat, strings.ToLower(rand.Text()[:10]))}}
	f.Folder = clitest.New(t, clitest.Terraform)
	f.Setenv("NOMAD_ADDR", clitest.NomadAddress(t))
	t.Cleanup(func() { f.must(f.Delete(context.Background(), f.id)) })
	return f
}

func (f *fixture) must(err error) { f.t.Helper(); clitest.Must(f.t, err) }

func (f *fixture) image(tag string) string { return clitest.Registry(f.t) + "/lab/web:" + tag }

func (f *fixture) configure(lines ...string) {
	f.Write(fmt.Sprintf("resource \"workload_nomad_job\" \"it\" {\nname = %s\nimage = %q\n%s\n}\n", clitest.Quote(f.id.Name), f.image("1"), strings.Join(lines, "\n")))
}

// health passes soon after the task has started, however long that takes.
func health(probe string) string {
	return "health {\n" + probe + "\ninterval = \"1s\"\nstart_period = \"4m\"\n}"
}

func (f *fixture) register(groups string) {
	f.t.Helper()
	job, err := f.client.Jobs().ParseHCL(fmt.Sprintf("job %q {\n%s\n}", f.id.Name, strings.ReplaceAll(groups, "IMAGE", f.image("1"))), false)
	f.must(err)
	_, _, err = f.client.Jobs().Register(job, writing(f.t.Context(), f.id))
	f.must(err)
}

func (f *fixture) group() *api.TaskGroup {
	f.t.Helper()
	return f.job().TaskGroups[0]
}

func (f *fixture) importAs(reference string) {
	f.t.Helper()
	f.Write("import {\nto = " + address + "\nid = " + clitest.Quote(reference) + "\n}")
	f.PlanImport().Apply()
	f.ExpectEmptyPlan()
}

func TestAJobIDMayHoldAlmostAnything(t *testing.T) {
	f := newFixture(t, "team/%s@é?#%%")
	f.configure("port { container = 80 }", health("tcp = true"))
	f.Apply()
	f.ExpectEmptyPlan()
	id := f.State(address).ID
	if id != f.id.Name+"@default" {
		t.Errorf("the ID is %q", id)
	}
	f.Run("state", "rm", address)
	f.importAs(id)
	f.Destroy()
	if held, err := f.Inspect(t.Context(), f.id); held != nil || err != nil {
		t.Errorf("after destroy: %+v, %v", held, err)
	}
}

func TestACheckOnAnUnpublishedPortPublishesNothing(t *testing.T) {
	f := newFixture(t, "t%s")
	f.configure(health("http = \"/\"\nport = 80"))
	f.Apply()
	f.ExpectEmptyPlan()
	if network := f.group().Networks[0]; network.Mode != "bridge" || len(network.DynamicPorts)+len(network.ReservedPorts) > 0 {
		t.Errorf("the network is %+v", network)
	}
}

func TestMemoryIsTheHardLimitBesideAReservation(t *testing.T) {
	f := newFixture(t, "t%s")
	f.configure("resources {\nmemory = \"96m\"\nmemory_reserved = \"32m\"\n}")
	f.Apply()
	allocations, _, err := f.client.Jobs().Allocations(f.id.Name, false, reading(t.Context(), f.id))
	f.must(err)
	engine, err := client.NewClientWithOpts(client.WithHost(clitest.DockerHost(t)), client.WithAPIVersionNegotiation())
	f.must(err)
	defer engine.Close()
	held, err := engine.ContainerInspect(t.Context(), f.id.Name+"-"+allocations[0].ID)
	f.must(err)
	if limits := held.HostConfig; limits.Memory != 96<<20 || limits.MemoryReservation != 32<<20 {
		t.Errorf("the container's limit is %d and its reservation %d", limits.Memory, limits.MemoryReservation)
	}
}

func TestAnImportedJobKeepsItsServiceAndTemplateThroughARenamedPort(t *testing.T) {
	f := newFixture(t, "t%s")
	f.register(`group "front" {
		update { min_healthy_time = "1s" }
		network {
			port "http" { to = 80 }
			port "unmapped" {}
		}
		service {
			provider = "nomad"
			port     = "http"
			tags     = ["public"]
			check {
				name     = "alive"
				type     = "http"
				path     = "/"
				interval = "1s"
				timeout  = "1s"
				header { X-Probe = ["yes"] }
			}
		}
		task "server" {
			driver = "docker"
			config {
				image   = "IMAGE"
				ports   = ["http"]
				command = "httpd"
				args    = ["-f"]
			}
			template {
				data        = "text"
				destination = "local/file"
			}
		}
	}`)
	f.importAs(f.id.Name)
	f.WriteFile(clitest.GeneratedFile, strings.NewReplacer(`"/"`, `"/index.html"`).Replace(
		regexp.MustCompile(`((name|port) +=) "http"`).ReplaceAllString(f.ReadFile(clitest.GeneratedFile), `$1 "web"`)))
	f.Apply()
	f.ExpectEmptyPlan()

	group := f.group()
	service := group.Services[0]
	got := fmt.Sprint(service.PortLabel, service.Tags, service.Checks[0].Name, service.Checks[0].Header, service.Checks[0].Path, len(group.Tasks[0].Templates), len(group.Networks[0].DynamicPorts))
	if want := fmt.Sprint("web", []string{"public"}, "alive", map[string][]string{"X-Probe": {"yes"}}, "/index.html", 1, 2); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestImportRefusesAJobWithTwoTasks(t *testing.T) {
	f := newFixture(t, "t%s")
	const task = "{\ndriver = \"docker\"\nconfig { image = \"IMAGE\" }\n}\n"
	f.register("group \"g\" {\ncount = 0\ntask \"a\" " + task + "task \"b\" " + task + "}")
	f.configure()
	if output := f.RunFails("import", address, f.id.Name); !strings.Contains(output, "more than one group or task (workload_nomad_jobspec") {
		t.Error(output)
	}
}
