package nomad_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

const awkwardText = "a \"quoted\" \\ line\r\n${not.a.template} $${twice} %{ if } é\t\n"

func TestJobspecVariablesAndFilesArriveExactly(t *testing.T) {
	f := newJobspecFixture(t, "inputs-%s")
	f.must(os.Mkdir(f.Path("files"), 0o700))
	f.WriteFile("files/app.conf", awkwardText)
	f.jobspec(`
		variable "text" { type = string }
		variable "zones" { type = list(string) }
		variable "limits" { type = object({ memory = number, on = bool }) }
		variable "conf" { default = "app" }
		locals { path = "${var.conf}.conf" }
		` + idle("datacenters = var.zones", `
		env {
		  TEXT  = var.text
		  ON    = var.limits.on
		  EXTRA = fileexists("extra") ? file("extra") : "none"
		}
		resources { memory = var.limits.memory }
		template {
		  data        = file(local.path)
		  destination = "local/app.conf"
		}`))
	f.Write(f.resource(`base_dir = "files"`,
		fmt.Sprintf(`variables = { text = %s, zones = ["a", "b"], limits = { memory = 64, on = true }, conf = null, typo = 1 }`, clitest.Quote(awkwardText))))
	clitest.ExpectMentions(t, f.Apply(), `declares no variable "typo"`)
	wantSame(t, "env", f.task().Env, map[string]string{"TEXT": awkwardText, "ON": "true", "EXTRA": "none"})
	wantSame(t, "the rest", []any{f.job().Datacenters, *f.task().Resources.MemoryMB, *f.task().Templates[0].EmbeddedTmpl}, []any{[]string{"a", "b"}, 64, awkwardText})
	f.ExpectEmptyPlan()

	f.WriteFile("files/app.conf", "edited")
	f.WriteFile("job.nomad", "\uFEFFlocals {\r\nlines = <<EOT\r\ntéxt\r\nEOT\r\n}\r\n"+strings.Replace(f.ReadFile("job.nomad"), `"none"`, "local.lines", 1))
	f.Apply()
	wantSame(t, "a heredoc from Windows", f.task().Env["EXTRA"], "téxt\n")
	wantSame(t, "template", *f.task().Templates[0].EmbeddedTmpl, "edited")

	f.Run("state", "rm", jobspecAddress)
	f.Write(f.importBlock(f.id.Name))
	f.PlanImport().Apply()
	clitest.ExpectMentions(t, f.ReadFile(clitest.GeneratedFile), `zones = ["a", "b"]`, "var.limits.memory")
	f.ExpectEmptyPlan()
}

func TestJobspecSecretsStaySecret(t *testing.T) {
	f := newJobspecFixture(t, "secret-%s")
	const sensitive, first, second, marked = "sensitive-s3cret", "first-s3cret", "second-s3cret", "marked-s3cret"
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	configure := func(priority, version int, writeOnly string) {
		f.jobspec("variable \"s\" {}\nvariable \"wo\" {}\nvariable \"marked\" {}\n" + idle(fmt.Sprint("priority = ", priority),
			"user = var.s\nenv {\nWO = var.wo\nENCODED = base64encode(var.wo)\nMARKED = var.marked\n}"))
		f.Write(f.resource(fmt.Sprintf("variables = { marked = sensitive(\"%s%d\") }\nsecret_variables = { s = \"%s%[2]d\" }\nsecret_variables_wo = { wo = %[4]q }\nsecret_variables_wo_version = %[2]d",
			marked, version, sensitive, writeOnly)))
	}
	// This is the source that Nomad reports for any later version that has none.
	f.jobspec(idle("", ""))
	f.Write(f.resource())
	f.Apply()
	configure(50, 1, first)
	f.Apply()
	configure(50, 1, second)
	f.ExpectEmptyPlan()
	configure(60, 1, second)
	f.Apply()
	wantSame(t, "before a new version", []any{*f.job().Priority, f.task().Env["WO"], f.task().Env["ENCODED"]}, []any{60, first, encoded(first)})

	configure(60, 2, second)
	f.Apply()
	wantSame(t, "after a new version", []string{f.task().User, f.task().Env["WO"], f.task().Env["ENCODED"]}, []string{sensitive + "2", second, encoded(second)})
	f.edit(func(job *api.Job) { delete(job.TaskGroups[0].Tasks[0].Env, "WO") })
	f.Apply()
	wantSame(t, "after a removal", f.task().Env["WO"], second)
	wantNoMention(t, "the output", f.Transcript(), "s3cret", encoded(first), encoded(second))
	wantNoMention(t, "state", f.ReadFile(clitest.StateFile), first, second, encoded(second))
	submission, _, err := f.client.Jobs().Submission(f.id.Name, int(*f.job().Version), nil)
	f.must(err)
	wantNoMention(t, "the submission", fmt.Sprint(*submission), sensitive, second)

	f.jobspec("variable \"s\" {}\n" + idle("", "kill_timeout = var.s"))
	wantNoMention(t, "an error", strings.ReplaceAll(f.RunFails("plan"), "secret_variables", ""), sensitive)

	f.edit(func(job *api.Job) { job.Priority = new(61) })
	f.edit(func(job *api.Job) { job.Priority = new(60) })
	f.Run("state", "rm", jobspecAddress)
	f.Write(f.importBlock(f.id.Name))
	f.PlanImport().Apply()
	f.ExpectEmptyPlan()
	wantNoMention(t, "the import", f.ReadFile(clitest.StateFile)+f.ReadFile(clitest.GeneratedFile), sensitive, second, encoded(second))

	// Nomad forgets every source that named the secrets.
	for priority := 61; priority <= 67; priority++ {
		f.edit(func(job *api.Job) { job.Priority = new(priority) })
	}
	f.Run("state", "rm", jobspecAddress)
	f.must(os.Remove(f.Path(clitest.GeneratedFile)))
	f.Run("plan", "-generate-config-out="+clitest.GeneratedFile)
	f.Run("import", jobspecAddress, f.id.Name)
	clitest.ExpectMentions(t, f.ReadFile(clitest.GeneratedFile), "no longer has this job's source")
	wantNoMention(t, "a late import", f.Transcript()+f.ReadFile(clitest.StateFile)+f.ReadFile(clitest.GeneratedFile), sensitive, second, encoded(second))

	f.Run("state", "rm", jobspecAddress)
	f.WriteFile(clitest.GeneratedFile, "")
	for _, typed := range []string{strings.Replace(f.importBlock(f.id.Name), jobspecAddress, address, 1), fmt.Sprintf(`data "workload_nomad_job" "it" { name = %q }`, f.id.Name)} {
		f.Write(typed)
		output := f.RunFails("plan", "-generate-config-out=refused.tf")
		clitest.ExpectMentions(t, output, "secret variables (s, wo)", "Use workload_nomad_jobspec")
		wantNoMention(t, "the refusal", output, "s3cret")
	}
}

func TestJobspecInJSON(t *testing.T) {
	f := newJobspecFixture(t, "json-%s")
	f.Folder = clitest.New(t, clitest.OpenTofu)
	f.Setenv("NOMAD_ADDR", clitest.NomadAddress(t))
	const job = `{"ID": JOB_ID, "TaskGroups": [{"Name": "g", "Count": 0, "NewerThanAnyServer": 1, "Tasks": [{"Name": "t", "Driver": "docker", "Config": {"image": "IMAGE"}}]}]}`
	f.jobspec(`{"Job": ` + job + `}`)
	f.Write(f.resource())
	clitest.ExpectMentions(t, f.Apply(), "does not know either: NewerThanAnyServer.")
	wantSame(t, "image", f.task().Config["image"], any(f.image("1")))
	f.ExpectEmptyPlan()
	for _, respelt := range []string{"\uFEFF" + strings.Replace(job, "TaskGroups", "taskgroups", 1) + "\r\n", job} {
		f.jobspec(respelt)
		f.Apply()
	}
	wantSame(t, "version", *f.job().Version, 0)

	f.Run("state", "rm", jobspecAddress)
	clitest.ExpectMentions(t, f.ApplyFails(), "already exists", "to = workload_nomad_jobspec.")
}
