package nomad_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

const jobspecAddress = "workload_nomad_jobspec.it"

// jobspecFixture is one job whose jobspec is the file job.nomad.
type jobspecFixture struct{ *fixture }

func newJobspecFixture(t *testing.T, nameFormat string) jobspecFixture {
	t.Helper()
	return jobspecFixture{newFixture(t, nameFormat)}
}

// spell fills in JOB_ID, IMAGE, and QUICK for an update block that judges an allocation at once.
func (f jobspecFixture) spell(text string) string {
	return strings.NewReplacer("JOB_ID", clitest.Quote(f.id.Name), "IMAGE", f.image("1"),
		"QUICK", "update {\nmin_healthy_time = \"200ms\"\n}").Replace(text)
}

func (f jobspecFixture) jobspec(text string) { f.WriteFile("job.nomad", f.spell(text)) }

func (f jobspecFixture) resource(lines ...string) string {
	return fmt.Sprintf("resource \"workload_nomad_jobspec\" \"it\" {\njobspec = file(\"job.nomad\")\n%s\n}\n", strings.Join(lines, "\n"))
}

func (f jobspecFixture) importBlock(reference string) string {
	return "import {\nto = " + jobspecAddress + "\nid = " + clitest.Quote(reference) + "\n}\n"
}

// idle is a service that runs nothing, for the tests that need only its definition.
func idle(jobLines, taskLines string) string {
	return fmt.Sprintf("job JOB_ID {\n%s\ngroup \"g\" {\ncount = 0\ntask \"t\" {\ndriver = \"docker\"\nconfig {\nimage = \"IMAGE\"\n}\n%s\n}\n}\n}\n", jobLines, taskLines)
}

func (f jobspecFixture) job() *api.Job {
	f.t.Helper()
	job, _, err := f.client.Jobs().Info(f.id.Name, reading(f.t.Context(), f.id))
	f.must(err)
	return job
}

func (f jobspecFixture) task() *api.Task { f.t.Helper(); return f.job().TaskGroups[0].Tasks[0] }

// edit registers the live job again behind Terraform's back, without a source.
func (f jobspecFixture) edit(change func(*api.Job)) {
	f.t.Helper()
	job := f.job()
	change(job)
	_, _, err := f.client.Jobs().Register(job, writing(f.t.Context(), f.id))
	f.must(err)
}

// run does what `nomad job run` does.
func (f jobspecFixture) run(submission api.JobSubmission) {
	f.t.Helper()
	job, err := f.client.Jobs().ParseHCLOpts(&api.JobsParseRequest{JobHCL: submission.Source, Variables: submission.Variables})
	f.must(err)
	submission.Format = "hcl2"
	_, _, err = f.client.Jobs().RegisterOpts(job, &api.RegisterOptions{Submission: &submission}, writing(f.t.Context(), f.id))
	f.must(err)
}

func (f jobspecFixture) allocationsThatAre(status string) (ids []string) {
	f.t.Helper()
	allocations, _, err := f.client.Jobs().Allocations(f.id.Name, false, reading(f.t.Context(), f.id))
	f.must(err)
	for _, allocation := range allocations {
		if allocation.ClientStatus == status {
			ids = append(ids, allocation.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func (f jobspecFixture) running() []string { f.t.Helper(); return f.allocationsThatAre("running") }

func (f jobspecFixture) exists() bool {
	f.t.Helper()
	jobs, _, err := f.client.Jobs().List(&api.QueryOptions{Prefix: f.id.Name, Namespace: cmp.Or(f.id.Namespace, "default")})
	f.must(err)
	return slices.ContainsFunc(jobs, func(job *api.JobListStub) bool { return job.ID == f.id.Name })
}

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
		t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

func wantNoMention(t *testing.T, where, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%s shows %q:\n%s", where, part, text)
		}
	}
}
