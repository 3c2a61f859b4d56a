package docker_test

import (
	"strings"
	"testing"
)

func TestAnonymousVolumesOutliveUpdatesAndDestroy(t *testing.T) {
	f := newContainer(t)
	// Each instance appends to the file while it runs, so an overlap would interleave the lines.
	const writer = `shell = "while :; do echo $FROM_IMAGE >>/data/log; sleep 0.05; done"`
	f.configure(f.image("data:1"), writer)
	f.Apply()
	f.inside(patiently("grep -q 1 /data/log"))
	volume := f.inspect("{{(index .Mounts 0).Name}}")

	f.configure(f.image("data:2"), writer)
	f.Apply()
	f.ExpectEmptyPlan()
	f.inside(patiently("grep -q 2 /data/log"))
	f.configure(f.image("data:1"), `shell = "exit 1"`, untilItFails)
	f.ApplyFails()
	f.Destroy()

	f.expect("the writers, in order", f.docker("run", "--rm", "-v", volume+":/kept", f.image("web:1"), "uniq", "/kept/log"), "1\n2")
	f.docker("volume", "rm", volume)
}

func TestASwapKeepsWhatDockerRunSet(t *testing.T) {
	f := newContainer(t)
	first, second, volume := f.name+"-first", f.name+"-second", f.name+"-data"
	f.docker("network", "create", first)
	f.docker("network", "create", second)
	f.docker("run", "-d", "--name", f.name, "--hostname", "kept", "--user", "0:7", "--network", first, "--network-alias", "db",
		"-v", volume+":/named", "-v", "/anonymous", "--tmpfs", "/scratch", "--add-host", "peer:fd00::1", "--cap-add", "NET_ADMIN", "--expose", "99",
		"--cpu-quota", "50000", "--memory", "64m", "--memory-swap", "96m", "-e", "MODE=a=b", "-p", "127.0.0.1::80", "--health-cmd", "test -e /www", "--health-interval", "1s", f.image("web:1"))
	f.docker("network", "connect", second, f.name)
	f.docker("exec", f.name, "sh", "-c", "echo data >/anonymous/file")
	const settings = `{{.Config.Hostname}} {{.Config.User}} {{.Config.ExposedPorts}} {{.HostConfig.ExtraHosts}} {{.HostConfig.Tmpfs}} {{.HostConfig.Binds}} {{len .HostConfig.CapAdd}} ` +
		`{{.HostConfig.CPUQuota}} {{.HostConfig.MemorySwap}} {{.HostConfig.PortBindings}} {{range $name, $_ := .NetworkSettings.Networks}}{{$name}} {{end}}`
	before, id := f.inspect(settings), f.inspect("{{.ID}}")

	f.Write(`import {
		to = ` + f.address() + `
		id = "` + id + `"
	}`)
	f.PlanImport().Apply()
	f.ExpectEmptyPlan()
	f.expect("the container after import", f.inspect("{{.ID}}"), id)

	f.WriteFile("generated.tf", strings.Replace(f.ReadFile("generated.tf"), "web:1", "web:2", 1))
	f.Apply()
	f.ExpectEmptyPlan()
	f.expect("settings", f.inspect(settings), before)
	f.expect("inside", f.docker("exec", f.name, "sh", "-c", "echo $FROM_IMAGE $MODE $(cat /anonymous/file) $("+fetch("db")+")"), "2 a=b data web 2")

	f.docker("rm", "-fv", f.name)
	f.docker("network", "rm", first, second)
	f.docker("volume", "rm", volume)
}

func TestImportRefusesAContainerThatAnUpdateWouldDelete(t *testing.T) {
	f := newContainer(t)
	f.docker("run", "-d", "--rm", "--name", f.name, f.image("web:1"))
	f.configure(f.image("web:1"))
	f.expectMentions(f.RunFails("import", f.address(), f.name), "AutoRemove")
}

func TestInheritedValuesAreNoDriftOnceTheImageIsGone(t *testing.T) {
	f := newContainer(t)
	seed, image := f.docker("create", f.image("web:1")), f.name+":own"
	f.docker("commit", "--change", "ENV OWN=1", seed, image)
	f.docker("rm", seed)
	f.configure(image, `pull = "never"`, `replicas = 0`, `env = { A = "b" }`)
	f.Apply()
	f.docker("rmi", "--force", image)
	f.ExpectEmptyPlan()

	f.configure(image, `pull = "never"`)
	f.expectMentions(f.ApplyFails(), `pull is "never"`)
	f.configure(f.image("web:2"))
	f.Apply()
	f.expect("variables", f.docker("exec", f.name, "sh", "-c", "echo $FROM_IMAGE$OWN$A"), "2")
}

func TestPullAlwaysFetchesATagThatTheEngineHas(t *testing.T) {
	f := newContainer(t)
	tag := f.image(f.name + ":latest")
	f.docker("tag", f.image("web:2"), tag)
	f.docker("push", tag)
	f.docker("tag", f.image("web:1"), tag)

	f.configure(tag)
	f.Apply()
	f.expect("with the default", f.docker("exec", f.name, "sh", "-c", "echo $FROM_IMAGE"), "1")
	f.configure(tag, `pull = "always"`, `env = { A = "b" }`)
	f.Apply()
	f.expect("with always", f.docker("exec", f.name, "sh", "-c", "echo $FROM_IMAGE"), "2")
}

func TestANameIsNeverTakenForAnotherContainersID(t *testing.T) {
	f := newContainer(t)
	id := f.docker("run", "-d", "--name", f.name, f.image("web:1"))
	bystander := f.name
	f.name = id[:8]
	f.configure(f.image("web:1"))
	f.Apply()
	f.docker("rm", "-f", f.name)
	f.Apply("-destroy", "-refresh=false")

	f.name = bystander
	f.expect("the other container runs", f.inspect("{{.State.Running}}"), "true")
}

func TestAKilledSwapIsCleanedUp(t *testing.T) {
	f := newContainer(t)
	f.configure(f.image("web:1"))
	f.Apply()
	// This is how a stop-first swap stands while it waits for the new container.
	f.docker("stop", f.name)
	f.docker("run", "-d", "--name", f.name+".workload-next", "--label", "terraform.workload.swap="+f.name, f.image("web:2"))

	f.configure(f.image("web:2"))
	f.Apply()
	f.expect("containers", f.docker("ps", "-a", "--filter", "name="+f.name, "--format", "{{.Names}} {{.State}}"), f.name+" running")
}

func TestADockerContextIsUsed(t *testing.T) {
	f := newContainer(t)
	f.docker("context", "create", "lab", "--docker", "host="+f.engine.host)
	f.Setenv("DOCKER_HOST", "")
	f.Setenv("DOCKER_CONFIG", f.Path("docker"))
	f.Setenv("DOCKER_CONTEXT", "missing")
	f.configure(f.image("web:1"))
	f.expectMentions(f.ApplyFails(), `Docker context "missing"`)

	f.Setenv("DOCKER_CONTEXT", "lab")
	f.Apply()
	f.expect("running", f.inspect("{{.State.Running}}"), "true")
}
