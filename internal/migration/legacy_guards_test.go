package migration_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestTheKreuzwerkerExampleRuns(t *testing.T) {
	t.Parallel()
	f := newLegacyFolder(t, clitest.Terraform, clitest.Kreuzwerker(t, "3.0.2"))
	f.Setenv("TF_VAR_image", clitest.Registry(t)+"/lab/web:1")
	f.Setenv("TF_VAR_api_key", legacyPassword)
	use := func(folder string) {
		for _, name := range []string{"main.tf", "variables.tf", "versions.tf"} {
			f.WriteFile(name, f.read("../../examples/migration/from-kreuzwerker/"+folder+"/"+name))
		}
		f.Run("init")
	}
	use("before")
	f.Apply()
	before := f.instances()

	use("after")
	plan := f.planHarmless()
	if strings.Contains(plan.Text, "differs from its new configuration") {
		t.Errorf("the two configurations differ\n%s", plan.Text)
	}
	plan.Apply()
	f.expect("the instances after the move", f.instances(), before)

	f.WriteFile("versions.tf", strings.Replace(f.ReadFile("versions.tf"), `docker = { source = "kreuzwerker/docker" }`, "", 1))
	f.Run("init")
	f.ExpectEmptyPlan()
	f.Destroy()
	for _, kind := range dockerKinds {
		f.expect(kind+"s after a destroy", strings.Join(f.listed(kind), " "), "")
	}
}

// legacyContainer declares a container of either provider.
func legacyContainer(resourceType, label, body string) string {
	return fmt.Sprintf("resource %q %q {\nname = \"${var.name}-%[2]s\"\nimage = \"${var.registry}/lab/web:1\"\n%s\n}\n", resourceType, label, body)
}

func TestATakeoverThatDiffersSaysSoAndCanBeRetried(t *testing.T) {
	t.Parallel()
	f := fromKreuzwerker(t, clitest.OpenTofu, "4.2.0",
		legacyContainer("docker_container", "web", `env = ["EDITION=1", "PASSWORD=${var.password}"]`+"\nstop_signal = \"SIGKILL\"\nlog_opts = { tag = var.password }"))
	web := f.name + "-web"
	moveTo := func(body string) {
		f.moveTo(legacyContainer("workload_docker_container", "web", "stop { signal = \"SIGKILL\" }\nrestart { condition = \"never\" }\n"+body))
	}
	before := f.instances()

	f.moveTo(strings.Replace(legacyContainer("workload_docker_container", "web", ""), "web:1", "never-pulled:1", 1))
	f.expectMentions(f.Run("plan"), "Apply restarts it", "- image")

	// The exit ends the wait, however late the engine notices it.
	moveTo("env = { EDITION = 2 }\ncommand = [\"false\"]\nrollout { min_healthy_time = \"10m\" }")
	plan := f.Plan()
	f.expectMentions(plan.Text, "Apply restarts it", "- command", "- env", "The variables are EDITION, PASSWORD.", "unless the daemon supplies them: tag.")
	f.expectNoSecret(plan.Text)
	if plan.Change("workload_docker_container.web").Known("revision") {
		t.Errorf("the plan hides the restart\n%s", plan.Text)
	}
	failure := f.ApplyFails()
	f.expectMentions(failure, "The previous version was restored")
	f.expectNoSecret(failure)

	moveTo("env = { EDITION = 1 }\nsecret_env = { PASSWORD = var.password }")
	f.planHarmless().Apply()
	f.expect("the container after the second try", f.instances(), before)

	// No label says that the variable is secret, and its removal arrives all the same.
	moveTo("env = { EDITION = 1 }")
	f.expectNoSecret(f.Apply())
	f.expect("the variables", f.docker("exec", web, "sh", "-c", "echo $EDITION$PASSWORD"), "1")
}

func TestATakeoverTakesOnlyWhatItShould(t *testing.T) {
	t.Parallel()
	const quick = "stop_signal = \"SIGKILL\"\n"
	f := fromKreuzwerker(t, clitest.Terraform, "4.2.0",
		legacyContainer("docker_container", "lost", quick)+legacyContainer("docker_container", "fleeting", quick+"rm = true"))

	f.Write(legacyContainer("workload_docker_service", "lost", "") + "moved {\nfrom = docker_container.lost\nto = workload_docker_service.lost\n}")
	f.expectMentions(f.RunFails("plan"), "Only workload_docker_container can take over from a docker_container")

	f.docker("rm", "--force", f.name+"-lost")
	f.docker("create", "--name", f.name+"-lost", clitest.Registry(t)+"/lab/web:1")
	before := f.instances()
	const same = "stop { signal = \"SIGKILL\" }\nrestart { condition = \"never\" }"
	// The image's ID is not known at plan, and turns out to be the one that runs.
	fleeting := strings.Replace(legacyContainer("workload_docker_container", "fleeting", same), `"${var.registry}/lab/web:1"`, "workload_docker_image.web.image_id", 1)
	f.moveTo(legacyContainer("workload_docker_container", "lost", same) + fleeting)
	f.WriteFile("image.tf", "resource \"workload_docker_image\" \"web\" {\nname = \"${var.registry}/lab/web:1\"\nkeep_on_destroy = true\n}")

	f.expectMentions(f.ApplyFails(), fmt.Sprintf(`"%s-lost" already exists`, f.name))
	f.expectMentions(f.Transcript(), fmt.Sprintf(`"%s-lost" was not found`, f.name), "only replaced with -replace, because of this setting: AutoRemove")
	f.expect("the containers", f.instances(), before)
	f.expect("the ID of the one that was taken over", f.State("workload_docker_container.fleeting").ID, f.name+"-fleeting")
}
