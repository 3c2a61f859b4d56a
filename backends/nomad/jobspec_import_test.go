package nomad_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

func TestImportFromANamespace(t *testing.T) {
	f := newJobspecFixture(t, "team@shop/web-%s")
	f.id.Namespace = "import-" + rand.Text()
	f.must(f.CreateNamespace(t.Context(), f.id.Namespace))
	t.Cleanup(func() {
		f.must(f.Delete(context.Background(), f.id))
		clitest.Eventually(t, func() error { return f.DeleteNamespace(context.Background(), f.id.Namespace) })
		f.id.Namespace = ""
	})
	f.Setenv("NOMAD_NAMESPACE", "somewhere-else")
	f.jobspec(service(`namespace = "`+f.id.Namespace+`"`, ""))
	f.run(api.JobSubmission{Source: "# As it was submitted.\n" + f.ReadFile("job.nomad")})

	f.Write(f.importBlock(f.id.Name+"@default") + f.resource())
	clitest.ExpectMentions(t, f.RunFails("plan"), "exists in other namespaces", f.id.Name+"@"+f.id.Namespace)

	f.Write(f.importBlock(f.id.Name+"@"+f.id.Namespace) + f.resource("wait = true", "keep_on_destroy = true"))
	plan := f.Plan()
	wantSame(t, "changes", plan.Change(jobspecAddress).Attributes(), []string{"jobspec", "keep_on_destroy", "namespace", "wait"})
	wantSame(t, "revision is known", plan.Change(jobspecAddress).Known("revision"), true)
	plan.Apply()
	f.ExpectEmptyPlan()
	wantSame(t, "version", *f.job().Version, 0)

	f.jobspec(service(`namespace = "`+f.id.Namespace+`"`, `env { MODE = "prod" }`))
	f.Apply()
	f.Destroy()
	wantSame(t, "the kept job", []any{f.task().Env["MODE"], len(f.running())}, []any{"prod", 1})
}

// richJobspec has much that the server fills in, injects or respells.
const richJobspec = `
variable "tier" { type = list(string) }
job JOB_ID {
  meta { tier = join(",", var.tier) }
  update { canary = 1 }
  migrate { max_parallel = 2 }
  reschedule { delay = "10s" }
  constraint { distinct_hosts = true }
  group "web" {
    count = 0
    scaling { max = 3 }
    network {
      mode = "bridge"
      port "http" { to = 80 }
      port "admin" { static = 29999 }
    }
    volume "data" {
      type   = "host"
      source = "data"
    }
    service {
      provider = "nomad"
      port     = "http"
      tags     = ["b", "a"]
      check {
        type     = "tcp"
        interval = "5s"
        timeout  = "1s"
      }
    }
    task "server" {
      driver      = "docker"
      kill_signal = "SIGINT"
      config {
        image = "IMAGE"
        labels { a = "b" }
        pids_limit = 1000000
      }
      identity { env = true }
      artifact { source = "file.tgz" }
      volume_mount {
        volume      = "data"
        destination = "/data"
      }
      service {
        provider = "nomad"
        check {
          type     = "http"
          port     = "http"
          path     = "/"
          interval = "5s"
          timeout  = "1s"
        }
      }
    }
    task "setup" {
      driver = "docker"
      lifecycle { hook = "prestart" }
      config { image = "IMAGE" }
    }
  }
  group "meshed" {
    count = 0
    network { mode = "bridge" }
    service {
      name = "${JOB}-api"
      port = "9000"
      connect {
        sidecar_service {}
      }
      check_restart { limit = 3 }
      check {
        expose   = true
        type     = "http"
        path     = "/"
        interval = "5s"
        timeout  = "1s"
      }
    }
    task "api" {
      driver = "docker"
      config { image = "IMAGE" }
      identity {
        name = "other"
        aud  = ["other"]
      }
    }
  }
  group "native" {
    count = 0
    network {
      port "http" {}
    }
    service {
      name = "native"
      port = "http"
      connect { native = true }
    }
    task "api" {
      driver = "docker"
      config { image = "IMAGE" }
    }
  }
}`

func TestJobspecImportTrustsOnlyASourceThatMatches(t *testing.T) {
	f := newJobspecFixture(t, "source-%s")
	f.jobspec(richJobspec)
	f.run(api.JobSubmission{Source: f.ReadFile("job.nomad"), Variables: `tier = ["front", "edge"]`})
	f.Write(f.importBlock(f.id.Name) + f.resource(`variables = { tier = ["front", "edge"] }`))
	plan := f.Plan()
	if changes := plan.Change(jobspecAddress); !changes.Actions.NoOp() {
		t.Fatalf("the stored source was not taken:\n%s", plan.Text)
	}

	clitest.ExpectMentions(t, plan.Text, "TaskGroups[native].Tasks[api].Config.image")

	// Nomad goes on reporting the source of the first version.
	f.edit(func(job *api.Job) { job.Priority = new(77) })
	f.Write("import {\nto = " + jobspecAddress + "\nidentity = { name = \"" + f.id.Name + "\" }\n}\n")
	f.PlanImport().Apply()
	clitest.ExpectMentions(t, f.ReadFile(clitest.GeneratedFile), "Priority = 77")
	f.ExpectEmptyPlan()

	f.Run("state", "rm", jobspecAddress)
	inspected, err := json.MarshalIndent(map[string]*api.Job{"Job": f.job()}, "", "    ")
	f.must(err)
	f.WriteFile("job.nomad", string(inspected))
	f.WriteFile(clitest.GeneratedFile, f.resource())
	wantNoMention(t, "the plan", f.Apply(), "Warning:")
	wantSame(t, "version after applying what `nomad job inspect` prints", *f.job().Version, 1)
}

func TestJobspecImportsAJobThatNeverHadASource(t *testing.T) {
	f := newJobspecFixture(t, "sourceless-%s")
	f.jobspec(idle("", ""))
	job, err := f.client.Jobs().ParseHCL(f.ReadFile("job.nomad"), false)
	f.must(err)
	_, _, err = f.client.Jobs().Register(job, writing(t.Context(), f.id))
	f.must(err)
	f.Write(f.importBlock(f.id.Name) + f.resource())
	plan := f.Plan()
	wantSame(t, "changes", plan.Change(jobspecAddress).Attributes(), []string{"jobspec"})
	plan.Apply()
	wantSame(t, "version", *f.job().Version, 0)
}
