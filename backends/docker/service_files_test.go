package docker_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/internal/clitest"
)

func serviceFiles(text, secret string) string {
	return fmt.Sprintf(`
file {
  path        = "/etc/app.conf"
  content     = %q
  permissions = "0640"
  uid         = 7
}
file {
  path           = "/run/secrets/key"
  secret_content = %q
}
file {
  path    = "/etc/empty"
  content = ""
}`, text, secret)
}

func TestServiceFilesRotateAndLeaveNothingBehind(t *testing.T) {
	f := newService(t)
	t.Cleanup(f.removeSwarmLeftovers(f.name))
	const contents = "cat /etc/app.conf /etc/empty /run/secrets/key; stat -c ' %a %u' /etc/app.conf"

	f.configure(f.image("web:1"), serviceFiles("one", "-first"), `network { name = "no-such-network" }`)
	f.expectMentions(f.ApplyFails(), "no-such-network")
	f.expectFileObjects("after a refused create", 0, 0)

	f.configure(f.image("web:1"), serviceFiles("{{.Task.ID}}", "-first"), quickRollout)
	f.Apply()
	f.expect("the files", f.inTasks(contents), "{{.Task.ID}}-first 640 7")
	first := f.fileObjects("config")
	if held, hash := f.docker("secret", "inspect", f.fileObjects("secret")[0]), fmt.Sprintf("%x", sha256.Sum256([]byte("-first"))); strings.Contains(held, hash[:8]) {
		t.Errorf("the secret shows its hash:\n%s", held)
	}

	f.configure(f.image("web:1"), serviceFiles("two", "-second"), quickRollout)
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("the rotated files", f.inTasks(contents), "two-second 640 7")
	f.expectFileObjects("after a rotation", 2, 1)
	kept := slices.DeleteFunc(f.fileObjects("config"), func(name string) bool { return !slices.Contains(first, name) })
	f.expect("configs that were not rotated", fmt.Sprint(len(kept)), "1")
	f.expect("the secret of the previous spec", f.service().PreviousSpec.TaskTemplate.ContainerSpec.Secrets[0].SecretName, f.fileObjects("secret")[0])

	f.configure(f.image("web:1"), serviceFiles("three", "-third"), `shell = "echo no good; exit 3"`, `restart { condition = "never" }`, untilItFails)
	output := f.ApplyFails()
	for _, want := range []string{"code 3", "no good", "was restored"} {
		f.expectMentions(output, want)
	}
	f.expect("the restored files", f.inTasks(contents), "two-second 640 7")
	f.expectFileObjects("after a rollback", 2, 1)

	f.Destroy()
	f.expectFileObjects("after a destroy", 0, 0)
}

const serviceSecrets = `
secret_env            = { PLAIN = "hush-{{.Task.ID}}-{{{" }
secret_env_wo         = { ONCE = "hush-write-only" }
secret_env_wo_version = "1"
file {
  path                      = "/run/secrets/key"
  secret_content_wo         = "hush-in-a-file"
  secret_content_wo_version = "1"
}`

func TestServiceSecretsStayLiteralAndHiddenThroughAnImport(t *testing.T) {
	f := newService(t)
	t.Cleanup(f.removeSwarmLeftovers(f.name))
	const reveal, revealed = `echo "$PLAIN $ONCE $(cat /run/secrets/key)"`, "hush-{{.Task.ID}}-{{{ hush-write-only hush-in-a-file"
	f.configure(f.image("web:1"), `env = { SLOT = "{{.Task.Slot}}" }`, quickRollout, serviceSecrets)
	f.Apply()
	f.expect("what the task sees", f.inTasks(reveal+"; echo $SLOT"), revealed+"\n1")
	if state := f.ReadFile(clitest.StateFile); strings.Contains(state, "hush-write-only") || strings.Contains(state, "hush-in-a-file") {
		t.Errorf("a write-only value is in the state:\n%s", state)
	}

	f.configure(f.image("web:1"), "shell = "+clitest.Quote("echo seen:; "+reveal+"; exit 1"), `restart { condition = "never" }`, untilItFails, serviceSecrets)
	f.expectMentions(f.ApplyFails(), "`docker service logs ")
	// A write that sends the file knows what to hide.
	f.WriteFile("main.tf", strings.Replace(f.ReadFile("main.tf"), `content_wo_version = "1"`, `content_wo_version = "2"`, 1))
	f.expectMentions(f.ApplyFails(), "seen: (sensitive) (sensitive) (sensitive)")
	f.configure(f.image("web:1"), `env = { SLOT = "{{.Task.Slot}}" }`, quickRollout, serviceSecrets)
	f.ExpectEmptyPlan()

	f.Run("state", "rm", f.address())
	generated := f.importGenerated()
	f.WriteFile(clitest.GeneratedFile, strings.Replace(generated, "web:1", "web:2", 1))
	f.Apply()
	f.expect("what the task sees after an import and an update", f.inTasks(reveal+"; cat /www/index.html"), revealed+"\nweb 2")
	if shown := f.Transcript() + generated + f.ReadFile(clitest.StateFile); strings.Contains(shown, "hush") {
		t.Errorf("a secret was shown:\n%s", shown)
	}
}

func TestASecretThatSwarmRolledBackIsDrift(t *testing.T) {
	for name, secret := range map[string]string{
		"file":     "file {\npath = \"/word\"\nsecret_content = %[1]q\n}",
		"variable": "secret_env_wo = { WORD = %[1]q }\nsecret_env_wo_version = %[1]q",
	} {
		t.Run(name, func(t *testing.T) {
			f := newService(t)
			t.Cleanup(f.removeSwarmLeftovers(f.name))
			const word = "echo $WORD$(cat /word 2>/dev/null)"
			apply := func(value, waiting string) {
				f.configure(f.image("web:1"), fmt.Sprintf(secret, value), waiting, `stop { timeout = "0s" }`, `restart { delay = "100ms" }`,
					"shell = "+clitest.Quote(word+" | grep -q good && sleep 999"))
				f.Apply()
			}
			const leftToSwarm = "wait = false\n" + untilItFails
			apply("good", leftToSwarm)
			f.awaitTasks(swarm.TaskStateRunning, 1)
			apply("bad", leftToSwarm)
			clitest.Eventually(t, func() error {
				if status := f.service().UpdateStatus; status == nil || status.State != "rollback_completed" {
					return fmt.Errorf("the update is at %v", status)
				}
				return nil
			})
			if plan := f.Plan(); plan.Empty || plan.Change(f.address()).Known("revision") {
				t.Errorf("the plan does not send the secret again:\n%s", plan.Text)
			}
			apply("good again", "")
			f.expect("the secret", f.inTasks(word), "good again")
			f.ExpectEmptyPlan()
		})
	}
}

func TestAnImportedServicesAnonymousVolumesLastFromItsFirstRestart(t *testing.T) {
	f := newService(t)
	t.Cleanup(f.removeSwarmLeftovers(f.name))
	f.docker("service", "create", "--quiet", "--detach", "--name", f.name, "--stop-grace-period", "0s", "--mount", "type=volume,dst=/anon", f.image("data:1"))
	f.awaitTasks(swarm.TaskStateRunning, 1)
	configure := func(run string) { f.configure(f.image("data:1"), "env = { RUN = "+run+" }", quickRollout) }
	configure("1")
	f.expectMentions(f.Run("import", f.address(), f.name), "anonymous volumes at /data, /anon")
	f.Apply()
	f.inTasks("echo kept | tee /anon/file /data/file")
	configure("2")
	f.Apply()
	f.expect("the data", f.inTasks("echo $RUN $(cat /anon/file /data/file)"), "2 kept kept")
	f.ExpectEmptyPlan()
}

func TestAnImagesVolumeOutlivesEachSlotsTasks(t *testing.T) {
	f := newService(t)
	t.Cleanup(f.removeSwarmLeftovers(f.name))
	const slots = "replicas = 2\nenv = { SLOT = \"{{.Task.Slot}}\" }"
	f.configure(f.image("web:1"), slots, quickRollout)
	f.Apply()
	f.configure(f.image("data:1"), slots, quickRollout)
	f.Apply()
	f.expect("the order of the first rollout with a volume", f.service().Spec.UpdateConfig.Order, "stop-first")
	f.ExpectEmptyPlan()
	f.inTasks("echo slot $SLOT > /data/file")

	f.configure(f.image("data:2"), slots, quickRollout)
	f.Apply()
	f.expect("the data", f.inTasks("cat /data/file /www/index.html"), "slot 1\nweb 2|slot 2\nweb 2")

	f.configure(f.image("data:2"), slots, quickRollout, "mount {\ntype = \"tmpfs\"\ntarget = \"/data\"\n}")
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("with a mount in its place", f.inspect("{{.Spec.UpdateConfig.Order}} {{len .Spec.TaskTemplate.ContainerSpec.Mounts}}"), "start-first 1")
	f.Destroy()
	f.expect("volumes after a destroy", fmt.Sprint(len(strings.Fields(f.docker("volume", "ls", "--quiet", "--filter", "name="+f.name)))), "2")
}
