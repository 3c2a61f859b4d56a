package docker_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// inTask runs a script in the one running task of a service.
func (f *fixture) inTask(service, script string) string {
	f.t.Helper()
	return f.docker("exec", f.docker("ps", "--quiet", "--filter", "label=com.docker.swarm.service.name="+service), "sh", "-c", script)
}

func TestASecretAndAConfigRotateWhileInUse(t *testing.T) {
	f := newObjectFixture(t, "secret")
	declare := func(secret, config string) {
		f.declare(hclResource("secret", "it", `name = "NAME"`, secret), hclResource("config", "it", `name = "NAME"`, config),
			hclResource("service", "it", `name = "NAME"`, `image = "LAB/web:1"`, subBlock("swarm",
				subBlock("secret", "name = workload_docker_secret.it.id"), subBlock("config", "name = workload_docker_config.it.id"))))
	}
	seen := func() string { return f.inTask(f.name, "cat /run/secrets/"+f.name+" /"+f.name) }
	f.traceLogs()
	declare("data_wo_version = 1\ndata_wo = "+f.secretVariable("word", "first-secret"), `data = " one"`+"\n"+`labels = { a = "1" }`)
	f.Apply()
	f.expect("files", seen(), "first-secret one")

	declare("data_wo_version = 2\ndata_wo = "+f.secretVariable("word", "second-secret"), `data_base64 = base64encode(" two")`)
	f.Apply()
	f.expect("rotated files", seen(), "second-secret two")
	f.expect("secrets", strings.Join(f.listed("secret ls", "{{.Name}}"), " "), f.stored(f.address(), "object_name"))
	f.expect("configs", strings.Join(f.listed("config ls", "{{.Name}} {{.Labels}}"), " "), f.stored("workload_docker_config.it", "object_name"))
	f.expectKeptSecret("first-secret", "second-secret")
	f.Setenv("TF_LOG", "")
	f.ExpectEmptyPlan()

	// Labels, and the same bytes in another form, restart nothing.
	task := f.inTask(f.name, "hostname")
	declare("data_wo_version = 2\ndata_wo = var.word\nlabels = { b = 2 }", `data = " two"`+"\n"+`labels = { c = "3" }`)
	f.Apply()
	f.expect("task", f.inTask(f.name, "hostname"), task)
	f.expectMentions(f.listed("secret ls", "{{.Name}} {{.Labels}}")[0], "b=2")
	f.expectMentions(f.listed("config ls", "{{.Name}} {{.Labels}}")[0], "c=3")
	f.Destroy()
	f.expectNoneLeft("secret")
	f.expectNoneLeft("config")
}

func TestAFailedRotationRestoresEveryService(t *testing.T) {
	f := newObjectFixture(t, "secret")
	declare := func(data string) { f.declare(hclResource("secret", "it", `name = "NAME"`, assign("data", data))) }
	declare("good-word")
	f.Apply()
	const stay = "trap exit TERM; sleep 999 & wait"
	start := func(name, monitor, script string) {
		f.docker("service", "create", "--detach", "--name", name, "--secret", "source="+f.name+",target=word", "--restart-delay", "100ms",
			"--update-monitor", monitor, "--stop-grace-period", "1s", f.image("web:1"), "sh", "-c", script)
		// Swarm monitors only an update that has a task to replace.
		clitest.Eventually(t, func() error {
			if state := f.docker("service", "ps", name, "--format", "{{.CurrentState}}"); !strings.HasPrefix(state, "Running") {
				return fmt.Errorf("the task of %s is %q", name, state)
			}
			return nil
		})
	}
	start(f.name+"-a", "1s", stay)
	// The monitor must outlast the time that a busy engine takes to notice the exit.
	start(f.name+"-b", "2m", "grep -q good /run/secrets/word || { echo refused $(cat /run/secrets/word); exit 3; }; "+stay)
	declare("wrong-word")
	output := f.ApplyFails()
	f.expectAllMentioned(output, "NAME-b did not take the new version", "code 3", "`docker service logs ", "NAME-a has to be undone", "was restored", "create_before_destroy")
	for _, suffix := range []string{"-a", "-b"} {
		f.expect("secret in "+suffix, f.inTask(f.name+suffix, "cat /run/secrets/word"), "good-word")
	}
	f.expect("secrets", strings.Join(f.listed("secret ls", "{{.Name}}"), " "), f.name)
	plan := f.Plan()
	f.expect("next plan", strings.Join(plan.Change(f.address()).Attributes(), " "), "data")
	f.expectMentions(plan.Text, "Every service that uses it will restart")
}

func TestAJobRunsOnTheNewestSecretAndItsErrorHidesIt(t *testing.T) {
	f := newObjectFixture(t, "secret")
	declare := func(version, word string) {
		f.declare(hclResource("secret", "it", `name = "NAME"`, "data_wo_version = "+version, "data_wo = "+f.secretVariable("word", word)),
			hclResource("service", "it", `name = "NAME"`, `image = "LAB/web:1"`, `mode = "job"`, "triggers = { run = "+version+" }",
				`shell = "cat /run/secrets/NAME; grep -q first /run/secrets/NAME"`, subBlock("swarm", subBlock("secret", "name = workload_docker_secret.it.id"))))
	}
	declare("1", "first-secret")
	f.Apply()
	declare("2", "second-secret")
	_, command, _ := strings.Cut(f.ApplyFails(), "`docker ")
	command, _, _ = strings.Cut(command, "`")
	f.expectMentions(f.docker(strings.Fields(command)...), "second-secret")
	f.expect("a secret in the output", fmt.Sprint(strings.Contains(f.Transcript(), "second-secret")), "false")
}

func TestSecretsAndConfigsImportAndShowDrift(t *testing.T) {
	f := newObjectFixture(t, "secret")
	create := func(kind, name, content string) string {
		f.WriteFile("content", content)
		return f.docker(kind, "create", "--label", "a=1", name, f.Path("content"))
	}
	secretID := create("secret", f.name, "by-hand")
	create("config", f.name, "${text}\n")
	create("config", f.name+"-binary", "\xff\x00")
	f.declare(hclResource("secret", "it", `name = "NAME"`, `data = "new-word"`))
	f.expectMentions(f.ApplyFails(), "already exists")
	generated := f.adopt(hclImport("secret", "it", secretID), hclImport("config", "it", "NAME"), hclImport("config", "binary", "NAME-binary"))
	f.expectAllMentioned(generated, `$${text}`, `data_base64 = "/wA="`, `a = "1"`)

	declare := func(secret string) {
		f.declare(hclResource("secret", "it", `name = "NAME"`, secret), hclResource("config", "it", `name = "NAME"`, `data = "text"`))
	}
	declare("")
	f.Apply()
	f.expect("secret without data or labels", f.docker("secret", "inspect", f.name, "--format", "{{.ID}} {{.Spec.Labels}}"), secretID+" map[]")

	f.docker("secret", "rm", f.name)
	f.expectMentions(f.RunFails("plan"), "A new Swarm secret needs content")
	declare(`data = "own-word"`)
	f.Apply()

	f.docker("secret", "rm", f.name)
	f.docker("config", "rm", f.stored("workload_docker_config.it", "object_name"))
	create("secret", f.name, "other")
	create("config", f.name, "other")
	plan := f.Plan()
	for _, address := range []string{f.address(), "workload_docker_config.it"} {
		f.expect("drift of "+address, strings.Join(plan.Change(address).Attributes(), " "), "data labels")
	}
}

func TestARotationDoesNotRunAJobAgain(t *testing.T) {
	f := newObjectFixture(t, "config")
	declare := func(data string) { f.declare(hclResource("config", "it", `name = "NAME"`, assign("data", data))) }
	declare("one")
	f.Apply()
	f.docker("service", "create", "--detach", "--name", f.name, "--mode", "replicated-job", "--config", f.name, f.image("web:1"), "true")
	declare("two")
	f.Apply()
	f.expect("the job's config", f.docker("service", "inspect", f.name, "--format", "{{(index .Spec.TaskTemplate.ContainerSpec.Configs 0).ConfigName}}"), f.name)
	f.expect("current content", f.docker("config", "inspect", f.stored(f.address(), "object_name"), "--format", `{{printf "%s" .Spec.Data}}`), "two")
	f.docker("service", "rm", f.name)
	f.Destroy()
	f.expectNoneLeft("config")
}

func TestAnInterruptedRotationIsUndone(t *testing.T) {
	f := newObjectFixture(t, "secret")
	declare := func(data string) { f.declare(hclResource("secret", "it", `name = "NAME"`, assign("data", data))) }
	used := func() string {
		return f.docker("service", "inspect", f.name, "--format", "{{(index .Spec.TaskTemplate.ContainerSpec.Secrets 0).SecretName}}")
	}
	declare("first-word")
	f.Apply()
	// No node matches, so the rotation waits.
	f.docker("service", "create", "--detach", "--name", f.name, "--secret", f.name, "--constraint", "node.labels.absent==1", f.image("web:1"))
	declare("second-word")
	output := f.InterruptApply(func() error {
		if used() == f.name {
			return errors.New("the service has not been moved")
		}
		return nil
	})
	f.expectMentions(output, "is being restored")
	f.expect("the service's secret", used(), f.name)
	f.expect("secrets", strings.Join(f.listed("secret ls", "{{.Name}}"), " "), f.name)
}
