package nomad_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

const (
	templateA = "template {\ndata = \"a\"\ndestination = \"local/a\"\nchange_mode = \"noop\"\n}\n"
	templateB = "template {\ndata = \"b\"\ndestination = \"local/b\"\n}\n"
)

// service runs one allocation.
func service(jobLines, taskLines string) string {
	return strings.Replace(idle("QUICK\n"+jobLines, "kill_timeout = \"100ms\"\n"+taskLines), "count = 0", "count = 1", 1)
}

func TestJobspecRestartsOnlyWhenThePlanSaysSo(t *testing.T) {
	f := newJobspecFixture(t, "respelt-%s")
	f.jobspec(service("", templateA+templateB))
	f.Write(f.resource())
	f.Apply()
	first, revision := f.running(), f.State(jobspecAddress).Revision
	wantSame(t, "allocations when apply returns", len(first), 1)
	f.ExpectEmptyPlan()

	f.jobspec("# A comment.\n\n" + service("priority = 50\ndatacenters = [\"*\"]", templateB+"\n\n"+templateA))
	plan := f.Plan()
	wantSame(t, "changes of a respelling", plan.Change(jobspecAddress).Attributes(), []string{"jobspec"})
	wantSame(t, "revision is known", plan.Change(jobspecAddress).Known("revision"), true)
	plan.Apply()
	wantSame(t, "version after a respelling", *f.job().Version, 0)

	f.jobspec(service("priority = 60", templateB+templateA))
	clitest.ExpectMentions(t, f.Apply(), `"Priority" = "50" -> "60"`)
	wantSame(t, "priority", *f.job().Priority, 60)
	wantSame(t, "allocations after a live change", f.running(), first)
	f.ExpectEmptyPlan()
	wantSame(t, "revision after a live change", f.State(jobspecAddress).Revision, revision)

	f.jobspec(service("", strings.Replace(templateA, `"a"`, `"edited"`, 1)))
	clitest.ExpectMentions(t, f.Apply(), "will get new allocations", "TaskGroups[g].Tasks[t].Templates[local/a].EmbeddedTmpl")
	second := f.running()
	wantSame(t, "templates and priority", []int{len(f.task().Templates), *f.job().Priority}, []int{1, 50})
	wantSame(t, "the allocation was kept", slices.Equal(first, second), false)
	wantSame(t, "revision was kept", f.State(jobspecAddress).Revision == revision, false)

	f.Write(f.resource(`triggers = { again = 1 }`, "purge_on_destroy = true"))
	f.Apply()
	wantSame(t, "the allocation was kept over a trigger", slices.Equal(second, f.running()), false)
	f.ExpectEmptyPlan()
	f.Destroy()
	wantSame(t, "the job exists", f.exists(), false)
}

func TestJobspecDriftIsRepaired(t *testing.T) {
	f := newJobspecFixture(t, "drift-%s")
	f.jobspec(idle("spread {\nattribute = \"${node.datacenter}\"\nweight = 10\n}", `env { MODE = "prod" }`))
	f.Write(f.resource("wait = false"))
	f.Apply()

	f.edit(func(job *api.Job) {
		// Nomad's own plan overlooks a job's spread.
		job.Spreads[0].Weight, job.TaskGroups[0].Count = new(int8(20)), new(1)
		job.TaskGroups[0].Tasks[0].Env = map[string]string{"MODE": "edited-value", "EMPTY": ""}
		job.Stop = new(true)
	})
	output := f.Apply()
	clitest.ExpectMentions(t, output, `"Spreads[0].Weight" = "20" -> "10"`, `"TaskGroups[g].Count" = "1" -> "0"`, `"Stop" = "true" -> null`, "Env.MODE", "Env.EMPTY")
	wantNoMention(t, "the plan", output, "edited-value")
	job := f.job()
	wantSame(t, "repaired", []any{*job.Stop, *job.Spreads[0].Weight, *job.TaskGroups[0].Count, f.task().Env}, []any{false, int8(10), 0, map[string]string{"MODE": "prod"}})
	f.ExpectEmptyPlan()

	f.must(f.Delete(t.Context(), f.id))
	clitest.ExpectMentions(t, f.Apply(), "1 added")
	wantSame(t, "the job exists", f.exists(), true)
}

func TestJobspecLeavesCountsToTheAutoscaler(t *testing.T) {
	f := newJobspecFixture(t, "scaled-%s")
	// No node matches, so the counts cost nothing.
	scaled := func(mode string, fixedCount int) string {
		spec := idle("datacenters = [\"nowhere\"]\nupdate {\nmax_parallel = 0\n}", fmt.Sprintf("env { MODE = %q }", mode))
		spec = strings.Replace(spec, "count = 0", "count = 1\nscaling {\nmin = 1\nmax = 9\n}", 1)
		fixed := fmt.Sprintf("group \"fixed\" {\ncount = %d\ntask \"t\" {\ndriver = \"docker\"\nconfig { image = \"IMAGE\" }\n}\n}\n", fixedCount)
		return strings.TrimSuffix(spec, "}\n") + fixed + "}\n"
	}
	f.jobspec(scaled("one", 1))
	f.Write(f.resource("wait = false"))
	clitest.ExpectMentions(t, f.Apply(), `the group "fixed" cannot be placed`)
	f.must(f.Scale(t.Context(), f.id, 3))
	f.ExpectEmptyPlan()

	f.jobspec(scaled("two", 2))
	plan := f.Plan()
	f.must(f.Scale(t.Context(), f.id, 5))
	plan.Apply()
	wantSame(t, "counts and mode", []any{*f.group().Count, *f.job().TaskGroups[1].Count, f.task().Env["MODE"]}, []any{5, 2, "two"})

	f.jobspec(scaled("three", 2))
	f.Run("plan", "-out=stale.tfplan")
	f.edit(func(job *api.Job) { job.Priority = new(70) })
	clitest.ExpectMentions(t, f.ApplyFails("stale.tfplan"), "changed these fields since the plan", "- Priority")
	wantSame(t, "mode", f.task().Env["MODE"], "two")
}

func TestJobspecFailedUpdateIsUndoneOrRetried(t *testing.T) {
	f := newJobspecFixture(t, "failing-%s")
	f.jobspec(service("", ""))
	f.Write(f.resource())
	f.Apply()

	f.jobspec(strings.Replace(service("", "restart {\nattempts = 0\n}"), "config {", "config {\nno_such_key = true", 1))
	clitest.ExpectMentions(t, f.ApplyFails(), "no_such_key", "The previous version was restored")
	wantSame(t, "the restored job", []any{f.task().Config["no_such_key"], len(f.running())}, []any{nil, 1})

	f.Write(f.resource("rollout {\nrollback = false\n}"))
	clitest.ExpectMentions(t, f.ApplyFails(), "left in place")
	failed := *f.job().Version
	clitest.ExpectMentions(t, f.ApplyFails(), "no_such_key")
	wantSame(t, "version after another try", *f.job().Version, failed+1)
}

func TestJobspecThatNomadRevertsFailsAndIsPlannedAgain(t *testing.T) {
	f := newJobspecFixture(t, "reverted-%s")
	// Without a progress deadline, the first unhealthy allocation fails the deployment.
	spec := strings.Replace(service("", "restart {\nattempts = 0\n}"), "QUICK", "update {\nauto_revert = true\nprogress_deadline = \"0s\"\nmin_healthy_time = \"200ms\"\n}", 1)
	f.jobspec(spec)
	f.Write(f.resource("rollout {\nrollback = false\n}"))
	f.Apply()
	// Nomad must not call the task healthy before it has noticed the exit.
	f.jobspec(strings.NewReplacer("config {", "config {\ncommand = \"false\"", `"200ms"`, `"4m"`).Replace(spec))
	clitest.ExpectMentions(t, f.ApplyFails(), "rolling back to job version 0")
	wantSame(t, "version and command", []any{*f.job().Version, f.task().Config["command"]}, []any{uint64(2), nil})
	clitest.ExpectMentions(t, f.Run("plan"), "1 to change", "Config.command")
}

func TestJobspecBatchJobStaysDone(t *testing.T) {
	f := newJobspecFixture(t, "batch-%s")
	batch := func(script string) string {
		spec := idle("type = \"batch\"\nreschedule {\nattempts = 0\n}", "restart {\nattempts = 0\n}")
		return strings.NewReplacer("count = 0", "", "config {", fmt.Sprintf("config {\ncommand = \"sh\"\nargs = [\"-c\", %q]", script)).Replace(spec)
	}
	f.jobspec(batch("true"))
	f.Write(f.resource())
	f.Apply()
	wantSame(t, "completed allocations", len(f.allocationsThatAre("complete")), 1)
	f.must(f.Delete(t.Context(), f.id))
	f.jobspec("# Done.\n" + batch("true"))
	f.Apply()
	wantSame(t, "the job was run again", f.exists(), false)

	f.Write(f.resource(`triggers = { run = 2 }`))
	f.Apply()
	wantSame(t, "completed allocations after a trigger", len(f.allocationsThatAre("complete")), 1)

	f.jobspec(batch("echo broken $((1+1)); " + clitest.AwaitNomadLogs + "; exit 3"))
	clitest.ExpectMentions(t, f.ApplyFails(), "exited with code 3", "broken 2", "never rolled back")
}

func TestAKeptJobOutlivesARenameThatThePlanTookForAnUpdate(t *testing.T) {
	f := newJobspecFixture(t, "kept-%s")
	f.jobspec(idle("", ""))
	f.Write(f.resource("keep_on_destroy = true"))
	f.Apply()
	renamed := conformance.ID{Name: f.id.Name + "-renamed"}
	t.Cleanup(func() { f.must(f.Delete(context.Background(), renamed)) })
	f.jobspec(strings.Replace(idle("", ""), "JOB_ID", clitest.Quote(renamed.Name), 1))
	clitest.ExpectMentions(t, f.Apply("-refresh=false"), "1 changed")
	wantSame(t, "the name in state", f.State(jobspecAddress).ID, renamed.Name)
	wantSame(t, "the old job is stopped", *f.job().Stop, false)
}

func TestJobspecThatNeedsAPurgeIsReplaced(t *testing.T) {
	f := newJobspecFixture(t, "purged-%s")
	f.jobspec(idle("", ""))
	f.Write(f.resource("keep_on_destroy = true"))
	f.Apply()
	f.jobspec(idle("type = \"batch\"\nparameterized {}", ""))
	clitest.ExpectMentions(t, f.RunFails("plan"), "has to be destroyed", "ParameterizedJob", "keep_on_destroy")

	f.jobspec(idle("", ""))
	f.Write(f.resource())
	f.Apply()
	f.jobspec(idle("type = \"batch\"\nparameterized {}", ""))
	clitest.ExpectMentions(t, f.Apply(), "must be replaced", "will be purged and created again")
	wantSame(t, "parameterized", f.job().IsParameterized(), true)

	f.jobspec(idle("type = \"batch\"\nperiodic {\ncrons = [\"0 0 1 1 *\"]\n}", ""))
	clitest.ExpectMentions(t, f.Apply(), "must be replaced")
	wantSame(t, "periodic", f.job().IsPeriodic(), true)
	f.ExpectEmptyPlan()
	f.Destroy()
	wantSame(t, "stopped and not purged", *f.job().Stop, true)
}

func TestJobspecPlansWithUnknownValues(t *testing.T) {
	f := newJobspecFixture(t, "unknown-%s")
	late := func(address, name string) {
		f.WriteFile("job.nomad", `variable "late" {}`+"\n"+strings.Replace(f.spell(idle("", `env { LATE = var.late }`)), f.id.Name, name, 1))
		f.Write(fmt.Sprintf(`
			resource "terraform_data" "address" { input = %q }
			resource "terraform_data" "late" { input = { name = %q, jobspec = file("job.nomad") } }
			provider "workload" {
			  nomad { address = terraform_data.address.output }
			}
			resource "workload_nomad_jobspec" "it" {
			  jobspec   = terraform_data.late.output.jobspec
			  variables = { late = terraform_data.late.output.name }
			}`, address, name))
	}
	const nobody = "unix:///no/such/nomad.sock"
	f.Setenv("NOMAD_ADDR", nobody)
	f.jobspec(idle("", ""))
	f.Write(f.resource())
	clitest.ExpectMentions(t, f.Run("plan"), "1 to add", "not checked until apply")

	old := jobspecFixture{new(*f.fixture)}
	old.id.Name += "-old"
	late(clitest.NomadAddress(t), old.id.Name)
	f.Apply()
	wantSame(t, "variable", old.task().Env["LATE"], old.id.Name)

	late(clitest.NomadAddress(t), f.id.Name)
	f.Apply()
	wantSame(t, "the old and the new job are stopped", []bool{*old.job().Stop, *f.job().Stop}, []bool{true, false})
	f.must(f.Delete(t.Context(), old.id))
	wantSame(t, "ID", f.State(jobspecAddress).ID, f.id.Name)
	f.ExpectEmptyPlan()
}

func TestJobspecBadInputFailsThePlan(t *testing.T) {
	f := newJobspecFixture(t, "bad-%s")
	cases := []struct{ jobspec, settings, want string }{
		{idle(`namespace = "one"`, ""), `namespace = "other"`, `is "other", but the jobspec says "one"`},
		{strings.Replace(idle("", ""), "JOB_ID", `"shop/plan"`, 1), "", `"shop/plan" but could never read or delete it`},
		{"variable \"tag\" {}\n" + idle("", ""), "", `Unset variable "tag"`},
		{idle("\n\nprioritee = 1", ""), "", "line 4: Unsupported argument"},
		{idle(`meta { a = file("absent.txt") }`, ""), "", "line 2: file(): open absent.txt"},
		{idle("meta {\na = file(\n\"main.tf\")\n}\ntypo = 1", ""), "", "line 6: Unsupported argument"},
		{idle(`meta { a = abspath(".") }`, ""), "", "such as abspath(), in Terraform"},
		{"{\n\"ID\": \"a\",\n}", "", "line 3: it is not valid JSON"},
		{"{\"Job\": {\n\"Priority\": \"high\"}}", "", "line 2: Job.Priority cannot be this string"},
		{`{"ID": "a", "TaskGroups": [null]}`, "", "job is incomplete"},
		{`{"name": "a"}`, "", "at least one group"},
		{"variable \"json\" {}\n" + idle(`meta { a = jsondecode(var.json).a }`, ""),
			"secret_variables_wo = { json = jsonencode({ a = \"b\" }) }\nsecret_variables_wo_version = 1", "cannot decode or validate them"},
	}
	var config strings.Builder
	for i, bad := range cases {
		fmt.Fprintf(&config, "resource \"workload_nomad_jobspec\" \"case%d\" {\njobspec = %s\n%s\n}\n", i, clitest.Quote(f.spell(bad.jobspec)), bad.settings)
	}
	f.Write(config.String())
	output := f.RunFails("plan")
	for _, bad := range cases {
		clitest.ExpectMentions(t, output, bad.want)
	}

	f.WriteFile("job.nomad", " \n")
	f.Write(f.resource(`namespace = "a b"`, `variables = ["a"]`, `secret_variables = { a = "1" }`, `secret_variables_wo = { a = "2" }`))
	clitest.ExpectMentions(t, f.RunFails("plan"), "It is empty", "not a valid namespace", "must be an object", "a is set twice", "Set secret_variables_wo_version too")
}
