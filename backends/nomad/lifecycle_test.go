package nomad_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

func (f *fixture) job() *api.Job {
	f.t.Helper()
	job, _, err := f.client.Jobs().Info(f.id.Name, reading(f.t.Context(), f.id))
	f.must(err)
	return job
}

// allocationsOf returns a job's allocations that have the client status, newest first.
func (f *fixture) allocationsOf(job, status string) []*api.AllocationListStub {
	f.t.Helper()
	allocations, _, err := f.client.Jobs().Allocations(job, false, reading(f.t.Context(), f.id))
	f.must(err)
	return slices.DeleteFunc(allocations, func(a *api.AllocationListStub) bool { return a.ClientStatus != status })
}

func (f *fixture) expectIn(text string, parts ...string) {
	f.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestABatchJobGetsItsFilesAndSecretsRunsOnceAndStaysDone(t *testing.T) {
	f := newFixture(t, "t%s")
	const secret, writeOnly = "hush-{{ stored }}", "hush-write-only"
	f.WriteFile("variables.tf", "variable \"stored\" { sensitive = true }\nvariable \"passing\" { ephemeral = true }\n")
	f.Setenv("TF_VAR_stored", secret)
	f.Setenv("TF_VAR_passing", writeOnly)
	configure := func(exitCode, trigger int) {
		f.configure(fmt.Sprintf(`mode = "job"
			shell = "echo $A $B $(cat /run/a /run/b /etc/plain /local/t) $(od -An -tx1 /bytes) $(stat -c '%%a %%u' /etc/plain) $(id -u) $(hostname) $(grep db /etc/hosts) $(grep -c /scratch /proc/mounts); %s; exit %d"
			triggers = { run = %d }
			user = "7"
			hostname = "box"
			hosts = { db = "10.0.0.7" }
			secret_env = { A = var.stored }
			secret_env_wo = { B = var.passing }
			secret_env_wo_version = 1
			file {
				path = "/run/a"
				secret_content = var.stored
			}
			file {
				path = "/run/b"
				secret_content_wo = var.passing
				secret_content_wo_version = 1
			}
			file {
				path = "/etc/plain"
				content = " $${NOMAD_JOB_ID} "
				permissions = "600"
				uid = 7
			}
			file {
				path = "/bytes"
				content_base64 = "AP8K"
			}
			mount {
				type = "tmpfs"
				target = "/scratch"
				size = "64m"
			}
			logging {
				driver = "json-file"
				options = { max-size = "1m" }
			}
			security { cap_drop = ["ALL"] }
			nomad {
				task = "main"
				template {
					destination = "local/t"
					content = "{{ env \"NOMAD_TASK_NAME\" }}"
				}
			}`, clitest.AwaitNomadLogs, exitCode, trigger))
	}
	configure(3, 1)
	f.expectIn(f.ApplyFails(), "exited with code 3", "(sensitive) (sensitive)", "00 ff 0a")

	configure(0, 1)
	f.Apply()
	completed := f.allocationsOf(f.id.Name, api.AllocClientStatusComplete)
	if len(completed) != 1 {
		t.Fatalf("%d allocations have completed", len(completed))
	}
	logs, err := f.client.Raw().Response("/v1/client/fs/cat/"+completed[0].ID+"?path=alloc/logs/main.stdout.0", nil)
	f.must(err)
	defer logs.Close()
	output, err := io.ReadAll(logs)
	f.must(err)
	f.expectIn(string(output), secret+" "+writeOnly+" "+secret+writeOnly+" ${NOMAD_JOB_ID} main 00 ff 0a 600 7 7 box 10.0.0.7 db 1")

	configure(0, 2)
	f.Apply()
	if runs := len(f.allocationsOf(f.id.Name, api.AllocClientStatusComplete)); runs != 2 {
		t.Errorf("after a new trigger it has run %d times", runs)
	}
	f.WriteFile("import.tf", jobspecFixture{f}.importBlock(f.id.Name))
	clitest.ExpectMentions(t, f.RunFails("plan", "-generate-config-out=refused.tf"), "gave it secrets (A, B, /run/a, /run/b)", "Import it as workload_nomad_job")
	f.WriteFile("import.tf", "")
	f.must(f.Stop(t.Context(), f.id))
	f.ExpectEmptyPlan()
	f.must(f.Delete(t.Context(), f.id))
	f.ExpectEmptyPlan()
	if strings.Contains(f.Transcript(), "hush") || strings.Contains(f.ReadFile(clitest.StateFile), writeOnly) {
		t.Errorf("a secret shows:\n%s\n%s", f.Transcript(), f.ReadFile(clitest.StateFile))
	}
}

func TestDestroyStopsChildrenAndCreateTakesOverOnlyWhatWasDestroyed(t *testing.T) {
	f := newFixture(t, "t%s")
	f.configure("replicas = 0")
	f.Apply()
	scheduled := func(purge bool) {
		f.configure(`mode = "job"`, `command = ["sleep", "600"]`, `stop { timeout = "1s" }`,
			fmt.Sprintf("nomad {\npurge_on_destroy = %t\nschedule { cron = [\"0 0 29 2 *\"] }\n}", purge))
	}
	scheduled(false)
	f.expectIn(f.Apply(), "must be replaced")
	evaluationID, _, err := f.client.Jobs().PeriodicForce(f.id.Name, writing(t.Context(), f.id))
	f.must(err)
	evaluation, _, err := f.client.Evaluations().Info(evaluationID, reading(t.Context(), f.id))
	f.must(err)
	child := conformance.ID{Name: evaluation.JobID}
	t.Cleanup(func() { f.must(f.Delete(context.Background(), child)) })
	clitest.Eventually(t, func() error {
		if len(f.allocationsOf(child.Name, api.AllocClientStatusRunning)) == 0 {
			return fmt.Errorf("%s does not run", child.Name)
		}
		return nil
	})

	f.Destroy()
	if ended := len(f.allocationsOf(child.Name, api.AllocClientStatusComplete)); ended != 1 || !*f.job().Stop {
		t.Errorf("after destroy, %d of the child's allocations have ended, and Stop is %t", ended, *f.job().Stop)
	}

	// Someone runs it again, with our mark still in its meta, and stops it.
	job := f.job()
	job.Stop = new(false)
	_, _, err = f.client.Jobs().Register(job, writing(t.Context(), f.id))
	f.must(err)
	f.must(f.Stop(t.Context(), f.id))
	f.expectIn(f.ApplyFails(), "already exists")

	f.must(f.Delete(t.Context(), f.id))
	scheduled(true)
	f.Apply()
	f.must(f.Delete(t.Context(), f.id))
	f.expectIn(f.Apply(), "1 added") // Unlike a job that has completed, one on a schedule is missed.
	f.Destroy()
	if left, _, err := f.client.Jobs().PrefixList(f.id.Name); err != nil || len(left) > 0 {
		t.Errorf("after a purge, %d jobs are left: %v", len(left), err)
	}
}

func TestASystemJobOnTheHostNetworkIsStartedAgainWhenStopped(t *testing.T) {
	f := newFixture(t, "t%s")
	port := clitest.ReservePort(t)
	f.configure(`mode = "global"`, `network { name = "host" }`, `stop { timeout = "0s" }`,
		fmt.Sprintf(`command = ["httpd", "-f", "-h", "/www", "-p", "%d"]`, port), health(fmt.Sprint("http = \"/\"\nport = ", port)))
	for range 2 {
		f.Apply()
		if running := len(f.allocationsOf(f.id.Name, api.AllocClientStatusRunning)); running != 1 || *f.job().Stop {
			t.Fatalf("%d allocations run, and Stop is %t", running, *f.job().Stop)
		}
		f.ExpectEmptyPlan()
		f.must(f.Stop(t.Context(), f.id))
	}
}

func TestASystemJobThatNoNodeTakesIsNoSuccess(t *testing.T) {
	f := newFixture(t, "t%s")
	// Each of the provider's looks at a rollout begins with the evaluations.
	var evaluated atomic.Bool
	var looksSince atomic.Int64
	proxy, _ := proxyTo(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if evaluated.Load() && strings.HasSuffix(r.URL.Path, "/evaluations") && !r.URL.Query().Has("index") {
			looksSince.Add(1)
		}
		return true
	})
	f.Setenv("NOMAD_ADDR", proxy)
	f.configure(`mode = "global"`, `timeouts { create = "10m" }`, "constraint {\nattribute = \"$${attr.kernel.name}\"\nvalue = \"plan9\"\n}")
	f.expectIn(f.InterruptApply(func() error {
		evaluations, _, err := f.client.Jobs().Evaluations(f.id.Name, reading(t.Context(), f.id))
		evaluated.Store(slices.ContainsFunc(evaluations, func(e *api.Evaluation) bool { return e.Status == api.EvalStatusComplete }))
		if looksSince.Load() < 2 {
			return errors.Join(errors.New("the provider has not seen the evaluation and looked again"), err)
		}
		return nil
	}), "Not placed", "plan9")
}

func TestAnApplyReturnsOnceManualCanariesAreHealthy(t *testing.T) {
	f := newFixture(t, "t%s")
	for version := range 2 {
		f.configure(fmt.Sprintf("env = { V = %d }", version), "nomad { manual_promotion = true }", "rollout { rollback = false }")
		f.Apply()
	}
	deployment, _, err := f.client.Jobs().LatestDeployment(f.id.Name, reading(t.Context(), f.id))
	f.must(err)
	if state := deployment.TaskGroups[f.id.Name]; state.Promoted || state.HealthyAllocs != 1 || len(f.allocationsOf(f.id.Name, api.AllocClientStatusRunning)) != 2 {
		t.Errorf("the deployment is at %+v", state)
	}
	f.expectRetryOfAFailedDeployment()
}

// expectRetryOfAFailedDeployment turns down the canaries that are waiting, and applies.
func (f *fixture) expectRetryOfAFailedDeployment() {
	f.t.Helper()
	latest := func() *api.Deployment {
		deployment, _, err := f.client.Jobs().LatestDeployment(f.id.Name, reading(f.t.Context(), f.id))
		f.must(err)
		return deployment
	}
	failed := latest()
	_, _, err := f.client.Deployments().Fail(failed.ID, writing(f.t.Context(), f.id))
	f.must(err)
	f.Apply()
	if next := latest(); next.JobVersion != failed.JobVersion+1 || next.Status != api.DeploymentStatusRunning {
		f.t.Errorf("after version %d failed, the deployment of version %d is %s", failed.JobVersion, next.JobVersion, next.Status)
	}
	f.ExpectEmptyPlan()
}

func TestAnAutoscalersCountSurvivesAnImportAndASavedPlan(t *testing.T) {
	f := newFixture(t, "t%s")
	f.register(`datacenters = ["nowhere"]
	group "g" {
		count = 3
		update { max_parallel = 0 }
		scaling { max = 9 }
		task "t" {
			driver = "docker"
			config { image = "IMAGE" }
			identity {
				name = "other"
				aud = ["other"]
			}
		}
	}`)
	injected := len(f.group().Constraints)
	f.importAs(f.id.Name)
	if replicas := f.State(address).Attributes["replicas"]; replicas != nil {
		t.Errorf("the import pins replicas at %v", replicas)
	}
	f.Write("")
	f.WriteFile(clitest.GeneratedFile, "")
	f.configure("wait = false", "env = { V = 2 }", `nomad {
		datacenters = ["nowhere"]
		group = "g"
	}`)
	plan := f.Plan()
	f.must(f.Scale(t.Context(), f.id, 5))
	plan.Apply()
	if group := f.group(); *group.Count != 5 || *group.Scaling.Max != 9 || group.Tasks[0].Env["V"] != "2" {
		t.Errorf("the count is %d, the policy %+v and env %v", *group.Count, group.Scaling, group.Tasks[0].Env)
	}
	wantSame(t, "constraints that the server added for the identity", len(f.group().Constraints), injected)
}

func TestWhatNomadWouldRefuseOrIgnoreFailsValidate(t *testing.T) {
	f := newFixture(t, "t%s")
	const image = `image = "a"|`
	mistakes := [][2]string{
		{``, "needs an image"},
		{image + `shell = "x"|nomad { driver = "exec" }`, "exec driver cannot"},
		{`nomad { driver = "raw_exec" }`, "Set command or shell"},
		{`shell = "x"|port { container = 80 }|nomad { driver = "exec" }`, "no port is mapped"},
		{image + `secret_env = { A = "$${b}" }`, "would expand"},
		{image + `constraint {|attribute = "node.class"|value = "a"|}`, "plain text"},
		{image + `health { command = ["true"] }`, "Only Consul"},
		{image + `network { name = "a" }|network { name = "b" }`, "joins one network"},
		{image + `logging { options = { a = "b" } }`, "without a driver"},
		{image + `mode = "job"|rollout { parallelism = 2 }`, "no rollout"},
		{image + `nomad {|schedule { cron = ["@daily"] }|}`, `Set mode = "job"`},
		{image + `nomad {|canaries = 1|volumes = ["/a:/b"]|}`, "stops those first"},
		{image + `nomad {|service {|name = "a"|port = "http"|}|}`, "No published port"},
		{image + `nomad {|template {|destination = "../../a"|content = "a"|}|}`, "inside the allocation"},
		{image + `nomad {|csi { per_alloc = true }|}`, `No mount has the type "csi"`},
	}
	for i, mistake := range mistakes {
		f.WriteFile(fmt.Sprint(i, ".tf"), strings.ReplaceAll(fmt.Sprintf(`resource "workload_nomad_job" "m%d" {|name = "a"|%s|}`, i, mistake[0]), "|", "\n"))
	}
	f.WriteFile("id.tf", "resource \"workload_nomad_job\" \"id\" {\nname = \"a/plan\"\nimage = \"a\"\n}")
	said := map[string]string{}
	for _, diagnostic := range f.Validate() {
		said[diagnostic.Range.Filename] += diagnostic.Detail
	}
	for i, mistake := range mistakes {
		f.expectIn(said[fmt.Sprint(i, ".tf")], mistake[1])
	}
	f.expectIn(said["id.tf"], "never read or delete")
}
