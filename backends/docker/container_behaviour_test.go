package docker_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

const started = "{{.ID}} {{.State.StartedAt}}"

func TestFilesDriftAndSourcesAreWatched(t *testing.T) {
	f := newContainer(t)
	f.WriteFile("app.conf", "one")
	f.configure(f.image("web:1"), "file {\npath = \"/copied\"\nsource = \"app.conf\"\n}", "file {\npath = \"/given\"\ncontent = \"text\"\n}")
	f.Apply()

	f.WriteFile("app.conf", "two")
	f.Apply()
	f.expect("after editing the source", f.inside("cat /copied"), "two")

	f.inside("chown 5 /given")
	f.ExpectEmptyPlan()
	f.inside("echo edited >/given; rm /copied")
	plan := f.Plan()
	f.expectMentions(plan.Text, "edited")
	plan.Apply()
	f.expect("after drift", f.inside("cat /copied /given"), "twotext")

	instance := f.inspect(started)
	f.Run("state", "rm", f.address())
	f.Write(fmt.Sprintf("import {\nto = %s\nid = %q\n}", f.address(), f.name))
	f.PlanImport().Apply()
	f.ExpectEmptyPlan()
	f.expect("the instance after import", f.inspect(started), instance)
}

func TestAFailedSwapPutsBackAFileInAVolume(t *testing.T) {
	f := newContainer(t)
	file := func(path string) string { return fmt.Sprintf("file {\npath = %q\ncontent = \"bad\"\n}", path) }
	f.configure(f.image("data:1"))
	f.Apply()
	f.inside("echo precious >/data/conf; chown 5 /data/conf; chmod 600 /data/conf")
	f.configure(f.image("data:1"), file("/data/conf"), file("/data/new"), `shell = "exit 1"`, untilItFails)
	f.expectMentions(f.ApplyFails(), "cannot delete what was written to its mounts: /data/new")
	f.expect("the file", f.inside("stat -c '%u %a' /data/conf; cat /data/conf"), "5 600\nprecious")
}

func TestTheOldContainerReturnsWhenSomeoneRemovesTheNewOne(t *testing.T) {
	f := newContainer(t)
	const stopFirst = `rollout { order = "stop-first" }`
	f.configure(f.image("web:1"), stopFirst)
	f.Apply()
	old, next := f.inspect("{{.ID}}"), f.name+".workload-next"
	f.configure(f.image("web:2"), stopFirst, neverHealthy)
	apply := f.StartApply()
	clitest.Eventually(t, func() error {
		if f.docker("ps", "-q", "--filter", "name="+next) == "" {
			return fmt.Errorf("%s does not run", next)
		}
		return nil
	})
	f.docker("rm", "-f", next)
	if succeeded, _ := apply.Wait(); succeeded {
		t.Error("the apply succeeded without its container")
	}
	f.expect("the container", f.inspect("{{.ID}} {{.State.Running}}"), old+" true")
}

func TestSecretsOfAFailedUpdateGoWithIt(t *testing.T) {
	f := newContainer(t)
	const stays = "rollout { rollback = false }"
	f.configure(f.image("web:1"), stays)
	f.Apply()
	f.configure(f.image("web:1"), "rollout {\nrollback = false\nmin_healthy_time = \"10m\"\n}", `shell = "exit 1"`,
		`secret_env = { PW = "hush-env" }`, "file {\npath = \"/pw\"\nsecret_content = \"hush-file\"\n}")
	f.ApplyFails()
	f.configure(f.image("web:1"), stays)
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("secrets", f.inside("echo $PW; cat /pw 2>/dev/null; true"), "")
}

func TestALimitThatKillsTheContainerIsTakenBack(t *testing.T) {
	f := newContainer(t)
	// It asks for 32 MiB at each start.
	const hungry = `shell = "dd if=/dev/zero of=/dev/null bs=32M count=1 && exec sleep 600"`
	f.configure(f.image("web:1"), hungry, "replicas = 0")
	f.Apply()
	f.configure(f.image("web:1"), hungry, `resources { memory = "8m" }`, `docker { memory_swap = "8m" }`, untilItFails)
	f.expectMentions(f.ApplyFails(), "The previous version was restored")
	f.expect("after the undo", f.inspect("{{.HostConfig.Memory}}"), f.docker("info", "--format", "{{.MemTotal}}"))
}

func TestALimitIsSetAgainOnAContainerThatHadJustExited(t *testing.T) {
	f := newContainer(t)
	f.configure(f.image("web:1"), `resources { memory = "32m" }`)
	f.Apply()
	var refused atomic.Bool
	f.Setenv("DOCKER_HOST", newEngineProxy(f, func(w http.ResponseWriter, r *http.Request) bool {
		first := strings.HasSuffix(r.URL.Path, "/update") && !refused.Swap(true)
		if first {
			http.Error(w, "Cannot update container "+f.name+": cannot update a stopped container: unknown", http.StatusInternalServerError)
		}
		return first
	}).host)
	f.configure(f.image("web:1"), `resources { memory = "64m" }`)
	f.Apply()
	f.expect("the limit, after a refusal", fmt.Sprint(f.inspect("{{.HostConfig.Memory}}"), " ", refused.Load()), "67108864 true")
}

func TestMountsOfOtherToolsImportAndChange(t *testing.T) {
	f := newContainer(t)
	lender, volume := f.name+"-lender", f.name+"-options"
	f.docker("create", "--name", lender, f.image("data:1"))
	f.docker("create", "--name", f.name, "--volumes-from", lender, "-p", "0.0.0.0::80", "-p", "[::]::80", "--gpus", "driver=cdi,device=vendor.test/gpu=0",
		"--mount", "type=bind,source=/tmp,target=/host,bind-nonrecursive=true",
		"--mount", "source="+volume+",target=/v,volume-driver=local,volume-opt=type=tmpfs,volume-opt=device=tmpfs,volume-opt=o=size=1m", f.image("data:1"))
	f.Write(fmt.Sprintf("import {\nto = %s\nid = %q\n}", f.address(), f.name))
	f.PlanImport().Apply()
	f.ExpectEmptyPlan()
	edit := func(old, replacement string) {
		f.WriteFile(clitest.GeneratedFile, strings.Replace(f.ReadFile(clitest.GeneratedFile), old, replacement, 1))
	}

	edit("size=1m", "size=2m")
	f.expectMentions(f.ApplyFails(), "other driver_options")
	edit("size=2m", "size=1m")
	edit(`"/v"`, `"/w"`)
	edit(`["`+lender+`"]`, "[]")
	f.Apply()
	f.expect("the bind", f.inspect(`{{range .HostConfig.Mounts}}{{with .BindOptions}}{{.NonRecursive}}{{end}}{{end}}`), "true")
	if lent := f.docker("inspect", "--format", "{{(index .Mounts 0).Name}}", lender); strings.Contains(f.inspect("{{.Mounts}}"), lent) {
		t.Error("the other container's volume is still mounted")
	}
	f.docker("rm", "--volumes", f.name, lender)
	f.docker("volume", "rm", volume)
}

func TestContainerSecretsStaySecret(t *testing.T) {
	f := newContainer(t)
	const show = "echo $STORED $UNSEEN $(cat /stored /unseen)"
	secrets := func(unseen string, version int) string {
		return fmt.Sprintf(`
			secret_env            = { STORED = "hush-stored-env" }
			secret_env_wo         = { UNSEEN = "hush-unseen-env-%[1]s" }
			secret_env_wo_version = %[2]d
			file {
				path           = "/stored"
				secret_content = "hush-stored-file "
			}
			file {
				path                      = "/unseen"
				secret_content_wo         = "hush-unseen-file-%[1]s"
				secret_content_wo_version = %[2]d
			}`, unseen, version)
	}
	values := func(unseen string) string {
		return fmt.Sprintf("hush-stored-env hush-unseen-env-%[1]s hush-stored-file hush-unseen-file-%[1]s", unseen)
	}
	f.configure(f.image("web:1"), secrets("a", 1))
	f.Apply()

	// A write-only value is sent only with a new version, even when the container is swapped for another reason.
	f.configure(f.image("web:2"), secrets("b", 1))
	f.Apply()
	f.expect("with the same version", f.inside(show), values("a"))
	f.configure(f.image("web:2"), secrets("b", 2), fmt.Sprintf("shell = %q", show+"; exit 1"), untilItFails)
	f.expectMentions(f.ApplyFails(), "(sensitive) (sensitive) (sensitive) (sensitive)")
	f.configure(f.image("web:2"), secrets("b", 2))
	f.Apply()
	f.expect("with a new version", f.inside(show), values("b"))
	f.inside("echo hush-drifted >/stored")
	f.Apply()
	if state := f.ReadFile(clitest.StateFile); strings.Contains(state, "hush-unseen") {
		t.Errorf("a write-only value is in the state:\n%s", state)
	}

	// An import neither shows the secrets nor loses them.
	f.Run("state", "rm", f.address())
	f.Write(fmt.Sprintf("import {\nto = %s\nid = %q\n}", f.address(), f.name))
	f.PlanImport().Apply()
	generated := f.ReadFile(clitest.GeneratedFile)
	f.WriteFile(clitest.GeneratedFile, strings.Replace(generated, "web:2", "web:1", 1))
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("after an import and an update", f.inside("echo $FROM_IMAGE; "+show), "1\n"+values("b"))
	for where, text := range map[string]string{"labels": f.inspect("{{.Config.Labels}}"), "generated configuration": generated, "imported state": f.ReadFile(clitest.StateFile)} {
		if strings.Contains(text, "hush-") {
			t.Errorf("a secret is in the %s:\n%s", where, text)
		}
	}

	f.WriteFile(clitest.GeneratedFile, "")
	f.configure(f.image("web:1"), `secret_env = { OWN = "mine" }`)
	f.Apply()
	f.expect("once the configuration sets its own", f.inside("echo $OWN$STORED$UNSEEN"), "mine")
}

func TestAJobRunsOnceForEachTrigger(t *testing.T) {
	f := newContainer(t)
	volume := f.name + "-runs"
	job := func(script, trigger string, lines ...string) {
		f.configure(f.image("web:1"), append(lines, `mode = "job"`, fmt.Sprintf("shell = %q", "echo run >>/runs/log; "+script),
			fmt.Sprintf("triggers = { on = %q }", trigger), fmt.Sprintf("mount {\nsource = %q\ntarget = \"/runs\"\n}", volume))...)
	}
	runs := func(want string) {
		t.Helper()
		f.expect("runs", f.docker("run", "--rm", "-v", volume+":/runs", f.image("web:1"), "grep", "-c", "run", "/runs/log"), want)
	}
	job("sleep 1; rm /seed", "a", "file {\npath = \"/seed\"\ncontent = \"used up\"\n}")
	f.Apply()
	f.expect("the job", f.inspect("{{.State.Status}} {{.State.ExitCode}}"), "exited 0")
	f.ExpectEmptyPlan()
	f.docker("rm", f.name)
	f.ExpectEmptyPlan()
	runs("1")

	job("echo no such table; exit 4", "a")
	output := f.ApplyFails()
	f.expectMentions(output, "code 4")
	f.expectMentions(output, "no such table")
	f.ApplyFails()
	runs("3")

	const remove = "docker { remove_when_done = true }"
	for _, trigger := range []string{"a", "b"} {
		job("true", trigger, remove)
		f.Apply()
		f.ExpectEmptyPlan()
	}
	runs("5")
	f.expect("containers left", f.docker("ps", "--all", "--quiet", "--filter", "name="+f.name), "")
	f.Destroy()
	f.docker("volume", "rm", volume)
}

func TestDestroyHonoursTheGracePeriodAndItsOptions(t *testing.T) {
	f := newContainer(t)
	const slowToStop = `shell = "trap 'sleep 1; echo clean >/data/end; exit' TERM; sleep 600 & wait"`
	const stop = "stop {\nsignal = \"TERM\"\ntimeout = \"1m\"\n}"
	volumeExists := func(name string) bool { return f.docker("volume", "ls", "--quiet", "--filter", "name="+name) != "" }

	f.configure(f.image("data:1"), slowToStop, stop, "keep_on_destroy = true")
	f.Apply()
	volume, instance := f.inspect("{{(index .Mounts 0).Name}}"), f.inspect(started)
	f.Destroy()
	f.expect("the kept instance", f.inspect(started+" {{.State.Running}}"), instance+" true")

	f.configure(f.image("data:2"), "docker { remove_volumes = true }")
	f.Run("import", f.address(), f.name)
	f.Apply()
	f.expect("what the old container wrote as it stopped", f.inside("cat /data/end"), "clean")
	if f.Destroy(); volumeExists(volume) {
		t.Error("remove_volumes left the anonymous volume")
	}
}
