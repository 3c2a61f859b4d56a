package nomad_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/internal/clitest"
)

const scaledJob = `job "it" {
  group "it" {
    count = 0
    scaling {
      min = 0
      max = 3
    }
    task "it" {
      driver = "docker"
      config { image = "web:1" }
      secret "db" {
        provider = "nomad"
        path     = "nomad/jobs/it"
      }
    }
  }
}`

func TestWhatNomadKeepsBesideAJobStaysRightThroughWrites(t *testing.T) {
	t.Parallel()
	agent := startSecuredAgent(t)
	f, jobs := agent.folder(t, agent.token), agent.client.Jobs()
	job, err := jobs.ParseHCL(scaledJob, false)
	clitest.Must(t, err)
	_, _, err = jobs.Register(job, nil)
	clitest.Must(t, err)
	configure := func(lines ...string) {
		f.Write(fmt.Sprintf("resource \"workload_nomad_job\" \"it\" {\nname = \"it\"\nimage = \"web:1\"\nwait = false\n%s\n}", strings.Join(lines, "\n")))
	}
	configure()
	f.Run("import", address, "it")
	_, err = jobs.TagVersion("it", 0, "golden", "", nil)
	clitest.Must(t, err)

	configure("replicas = 1")
	f.Apply()
	f.ExpectEmptyPlan()
	wantSame(t, "the new version's tag", agent.held(t, "it", "Version VersionTag"), "1 -")
	clitest.ExpectContains(t, agent.held(t, "it", "group.Constraints"), "plugins.secrets.nomad")

	_, _, err = jobs.DeregisterOpts("it", &api.DeregisterOptions{}, nil)
	clitest.Must(t, err)
	wantSame(t, "the stopped job", agent.held(t, "it", "Stop group.Scaling.Enabled"), "true false")
	f.Apply()
	wantSame(t, "the job that was started again", agent.held(t, "it", "Stop group.Scaling.Enabled"), "false true")
}

func TestAGlobalJobIsPacedWhereOlderServersLook(t *testing.T) {
	f := newFixture(t, "t%s")
	f.configure(`mode = "global"`, "wait = false", "rollout {\nparallelism = 2\nmin_healthy_time = \"1m\"\n}", "constraint {\nattribute = \"$${meta.absent}\"\nvalue = 1\n}")
	f.Apply()
	f.ExpectEmptyPlan()
	update := f.job().Update
	wantSame(t, "the job's own policy", fmt.Sprint(*update.MaxParallel, " ", *update.Stagger), "2 1m0s")

	staggerWith := func(minHealthyTime string) string {
		f.Write(regexp.MustCompile(`min_healthy_time = .*`).ReplaceAllString(f.ReadFile("main.tf"), "min_healthy_time = "+clitest.Quote(minHealthyTime)))
		f.Apply()
		return f.job().Update.Stagger.String()
	}
	wantSame(t, "the stagger of a shorter policy", staggerWith("1s"), "10s")
	jobspecFixture{f}.edit(func(job *api.Job) { job.Update.Stagger = new(5 * time.Minute) })
	wantSame(t, "the job's own stagger", staggerWith("2s"), "5m0s")
}

func TestALogTailNeverStartsInsideASecret(t *testing.T) {
	f := newFixture(t, "t%s")
	// One line of the secret, over and over, is longer than the tail. The task exits once Nomad has collected all of it.
	f.configure(`mode = "job"`, `secret_env = { S = "${join("-", range(100, 200))}" }`,
		`shell = "for i in $(seq 100); do printf %s $S; done; echo; echo last $((6 * 7)); until grep -qs 'last 42' /alloc/logs/*.stdout.0; do sleep 0.1; done; exit 3"`)
	output := f.ApplyFails()
	if f.expectIn(output, "last 42"); strings.Contains(output, "198-199") {
		t.Errorf("the end of the secret shows:\n%s", output)
	}
}

func TestIgnoredChangesSurviveAnUpdateOfAJobspecOrAVariable(t *testing.T) {
	f := newJobspecFixture(t, "t%s")
	f.jobspec("variable \"word\" { default = \"unset\" }\n" + idle("meta { word = var.word }", ""))
	configure := func(variables, word string) {
		f.Write(f.resource("variables = "+variables, "timeouts { update = \"9m"+fmt.Sprint(len(word))+"s\" }", "lifecycle { ignore_changes = [variables] }") +
			fmt.Sprintf("resource \"workload_nomad_variable\" \"it\" {\nname = %q\nitems = { ignored = %q }\nsecret_items = { followed = %[2]q }\n"+
				"lifecycle { ignore_changes = [items] }\n}", f.id.Name, word))
	}
	// This null has a type, which the state has to keep.
	configure(`false ? { word = "never" } : null`, "one")
	f.Apply()
	configure(`{ word = "three" }`, "three")
	f.Apply()
	f.ExpectEmptyPlan()
	items, _, err := f.client.Variables().GetVariableItems(f.id.Name, reading(t.Context(), f.id))
	f.must(err)
	wantSame(t, "what Nomad holds", fmt.Sprint(f.job().Meta["word"], " ", items), "unset map[followed:three ignored:one]")
	f.Destroy()
}

// With ignore_changes = all, Terraform leaves write-only values out of the plan.
func TestIgnoringAllKeepsWriteOnlyValues(t *testing.T) {
	f := newJobspecFixture(t, "t%s")
	f.jobspec("variable \"token\" { type = string }\n" + idle("priority = 40\nmeta { token = var.token }", ""))
	const ignoring = "lifecycle { ignore_changes = all }"
	f.Write(f.resource(`secret_variables_wo = { token = "s3cret" }`, "secret_variables_wo_version = 1", ignoring) +
		fmt.Sprintf("resource \"workload_nomad_variable\" \"it\" {\nname = %q\nsecret_items_wo = { token = \"s3cret\" }\nsecret_items_wo_version = 1\n%s\n}", f.id.Name, ignoring))
	f.Apply()
	f.edit(func(job *api.Job) { job.Priority = new(60) })
	clitest.ExpectMentions(t, f.Apply(), "0 added, 1 changed")
	f.ExpectEmptyPlan()
	wantSame(t, "the job", fmt.Sprint(*f.job().Priority, " ", f.job().Meta["token"]), "40 s3cret")
	wantNoMention(t, "state", f.ReadFile(clitest.StateFile), "s3cret")
	f.Destroy()
}

func TestWriteOnlyItemsAreKeptOrRemovedButNeverLeftByMistake(t *testing.T) {
	f := newFixture(t, "t%s")
	configure := func(lines ...string) {
		f.Write(fmt.Sprintf("resource \"workload_nomad_variable\" \"it\" {\nname = %q\n%s\n}", f.id.Name, strings.Join(lines, "\n")))
	}
	held := func() string {
		items, _, err := f.client.Variables().GetVariableItems(f.id.Name, reading(t.Context(), f.id))
		f.must(err)
		return fmt.Sprint(items)
	}
	const version = "secret_items_wo_version = 1"
	configure("items = { a = 1 }", version, `secret_items_wo = { token = "first" }`)
	f.Apply()
	configure("items = { a = 2 }", version, `secret_items_wo = { token = "second" }`, "lifecycle { ignore_changes = [secret_items_wo] }")
	f.Apply()
	wantSame(t, "the items", held(), "map[a:2 token:first]")

	configure("items = { a = 2 }", version)
	clitest.ExpectMentions(t, f.RunFails("plan"), "remove this or make it null")
	configure("items = { a = 2 }")
	f.Apply()
	wantSame(t, "the items after the removal", held(), "map[a:2]")
	f.Destroy()
}

func TestAJobspecWithANullInsideAVariableImportsWithoutAChange(t *testing.T) {
	f := newJobspecFixture(t, "t%s")
	f.jobspec("variable \"db\" { type = object({ name = string, tls = string }) }\n" + idle("meta { db = var.db.name }", ""))
	resource := f.resource(`variables = { db = { name = "shop", tls = null } }`)
	f.Write(resource)
	f.Apply()
	f.Run("state", "rm", jobspecAddress)
	f.Write(f.importBlock(f.id.Name) + resource)
	clitest.ExpectMentions(t, f.Apply(), "1 imported, 0 added, 0 changed")
}
