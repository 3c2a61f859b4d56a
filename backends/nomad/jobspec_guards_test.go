package nomad_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

func TestJobspecRefusesAWriteOnlyValueAmongTags(t *testing.T) {
	f := newJobspecFixture(t, "tags-%s")
	f.jobspec("variable \"pw\" {}\n" + idle("", "service {\nname = \"s\"\nprovider = \"nomad\"\ntags = [\"a\", base64encode(var.pw)]\n}"))
	f.Write(f.resource(`secret_variables_wo = { pw = "s3cret" }`, "secret_variables_wo_version = 1"))
	clitest.ExpectMentions(t, f.RunFails("plan"), "whose order does not count", "Services[s].Tags", "to secret_variables")
}

func TestJobspecKeepsTheOrderOfEnvTemplates(t *testing.T) {
	f := newJobspecFixture(t, "ranked-%s")
	template := func(name string) string {
		return fmt.Sprintf("template {\ndata = \"MODE=%s\"\ndestination = %[1]q\nenv = true\n}\n", name)
	}
	f.Write(f.resource())
	f.jobspec(idle("", template("a")+template("b")))
	f.Apply()
	f.jobspec(idle("", template("b")+template("a")))
	clitest.ExpectMentions(t, f.Apply(), "will get new allocations", "Templates[a].order")
	wantSame(t, "the last template", *f.task().Templates[1].DestPath, "a")
}

func TestJobspecIsNotDestroyedForACreateThatMustFail(t *testing.T) {
	f := newJobspecFixture(t, "doomed-%s")
	f.jobspec(idle("", ""))
	f.Write(f.resource())
	f.Apply()

	invalid := func(jobLines string) string {
		return strings.Replace(idle("type = \"system\"\n"+jobLines, ""), "count = 0", "count = 2", 1)
	}
	f.jobspec(invalid(""))
	clitest.ExpectMentions(t, f.ApplyFails(), "could not be created", "Count cannot exceed 1")

	other := jobspecFixture{new(*f.fixture)}
	other.id.Name += "-other"
	other.run(api.JobSubmission{Source: other.spell(idle("", ""))})
	defer func() { f.must(f.Delete(t.Context(), other.id)) }()
	other.jobspec(idle("", ""))
	clitest.ExpectMentions(t, f.ApplyFails(), "its new name belongs to another")
	wantSame(t, "stopped", *f.job().Stop, false)

	f.jobspec(idle("namespace = \"not-yet\"\nnode_pool = \"not-yet\"", ""))
	clitest.ExpectMentions(t, f.Run("plan"), "must be replaced")
}

func TestJobspecThatDecodesASecretIsImported(t *testing.T) {
	f := newJobspecFixture(t, "decoded-%s")
	f.jobspec("variable \"pw\" {}\n" + idle("", "env { PW = jsondecode(var.pw).p }\nuser = jsondecode(var.pw).u"))
	resource := f.resource(`secret_variables = { pw = jsonencode({ p = "s3cret", u = "some-user" }) }`)
	f.Write(resource)
	f.Apply()
	f.Run("state", "rm", jobspecAddress)
	f.Run("import", jobspecAddress, f.id.Name)
	wantNoMention(t, "state", f.ReadFile(clitest.StateFile), "s3cret", "some-user")
	wantNoMention(t, "the apply", f.Apply(), "new allocations")
	wantSame(t, "version", *f.job().Version, 0)
	f.ExpectEmptyPlan()
}

func TestJobspecCreateStopsOverAFileEditedSinceThePlan(t *testing.T) {
	f := newJobspecFixture(t, "edited-%s")
	f.jobspec(idle("", `env { C = file("c.txt") }`))
	f.Write(f.resource())
	f.WriteFile("c.txt", "planned")
	f.Run("plan", "-out=saved.tfplan")
	f.WriteFile("c.txt", "edited")
	clitest.ExpectMentions(t, f.ApplyFails("saved.tfplan"), "inconsistent final plan", "files_digest")
	wantSame(t, "the job exists", f.exists(), false)
}
