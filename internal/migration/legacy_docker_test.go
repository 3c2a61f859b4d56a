package migration_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// instances describes the test's containers, tasks included, and the objects that they use. Any restart or replacement changes it.
func (f *legacyFolder) instances() string {
	f.t.Helper()
	facts := strings.Split(f.docker(append([]string{"inspect", "--format", "{{.Id}} {{.State.Status}} {{.State.StartedAt}}"}, f.listed("container")...)...), "\n")
	facts = slices.Concat(facts, f.listed("network"), f.listed("secret"), f.listed("config"), f.listed("volume"))
	slices.Sort(facts)
	return strings.Join(facts, "\n")
}

func TestContainersComeFromKreuzwerkerWithoutARestart(t *testing.T) {
	eachKreuzwerker(t, func(t *testing.T, cli clitest.CLI, version string) {
		subnet := fmt.Sprintf("\nvariable \"subnet\" { default = \"10.231.%s\" }\n", version[:1])
		f := fromKreuzwerker(t, cli, version, legacyFile(t, "testdata/legacy/containers_before.tf")+subnet)
		web, before := f.name+"-web", f.instances()
		f.docker("exec", web, "sh", "-c", "echo kept >/data/note")
		f.moveTo(f.read("testdata/legacy/containers_after.tf") + subnet)

		f.expectMentions(f.ApplyFails("-refresh=false"), "Cannot take over Docker volume", "Cannot take over container", "Plan once without -refresh=false")
		plan := f.planHarmless()
		plan.Apply()
		f.ExpectEmptyPlan()
		f.expect("the instances after the move", f.instances(), before)
		f.expect("the restart policy, which is now the default", f.docker("inspect", "--format", "{{.HostConfig.RestartPolicy.Name}}", web), "unless-stopped")
		if endpoints := f.State("workload_docker_container.web").Endpoints; len(endpoints["http"]) != 1 {
			t.Errorf("the endpoints are %v, want one under the port's new name", endpoints)
		}
		if strings.Contains(f.ReadFile(clitest.StateFile), legacyPassword+"-token") {
			t.Error("a write-only value is still in state")
		}

		// No label lists the uploads, and they are watched all the same.
		f.docker("exec", web, "sh", "-c", "echo edited >/bin/hello")
		f.expect("what drifted", fmt.Sprint(f.Plan().Change("workload_docker_container.web").Attributes()), "[file]")

		f.Setenv("TF_VAR_edition", "2")
		f.Apply()
		f.ExpectEmptyPlan()
		f.expect("the container after an edit", f.docker("exec", web, "sh", "-c", "echo $EDITION $PASSWORD $TOKEN $(hello) $(cat /data/note /etc/key) $(cat /etc/token)"),
			fmt.Sprintf("2 %s %[1]s-token hello kept %[1]s %[1]s-token", legacyPassword))
	})
}

// awaitTasks waits until the test's services run as many containers, which the older provider does not.
func (f *legacyFolder) awaitTasks(count int) (ids []string) {
	f.t.Helper()
	clitest.Eventually(f.t, func() error {
		if ids = strings.Fields(f.docker("ps", "--quiet", "--filter", "status=running", "--filter", "name="+f.name)); len(ids) != count {
			return fmt.Errorf("%d tasks run, want %d", len(ids), count)
		}
		return nil
	})
	return ids
}

func TestServicesComeFromKreuzwerkerWithoutARestart(t *testing.T) {
	eachKreuzwerker(t, func(t *testing.T, cli clitest.CLI, version string) {
		f := fromKreuzwerker(t, cli, version, legacyFile(t, "testdata/legacy/swarm_before.tf"))
		f.awaitTasks(3)
		// A changed template would restart the tasks only later, so it counts too.
		held := func() string {
			return f.instances() + f.docker("service", "inspect", "--format", "{{json .Spec.TaskTemplate}}", f.name+"-web", f.name+"-plain")
		}
		before := held()
		f.moveTo(f.read("testdata/legacy/swarm_after.tf"))

		plan := f.planHarmless()
		plan.Apply()
		f.ExpectEmptyPlan()
		f.expect("the tasks after the move", held(), before)

		f.Setenv("TF_VAR_edition", "2")
		f.Apply()
		f.ExpectEmptyPlan()
		task := strings.Fields(f.docker("ps", "--quiet", "--filter", "name="+f.name+"-web"))[0]
		f.expect("a task after an edit", f.docker("exec", task, "sh", "-c", "echo $EDITION $PASSWORD $(cat /run/secrets/key) $(cat /etc/site)"),
			fmt.Sprintf("2 %s %[1]s edition 2", legacyPassword))
		f.expect("the grace period, which was left at 0s until then", f.docker("service", "inspect", "--format", "{{.Spec.TaskTemplate.ContainerSpec.StopGracePeriod}}", f.name+"-web"), "10s")
	})
}
