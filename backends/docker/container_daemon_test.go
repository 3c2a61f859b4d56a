package docker_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/docker/docker/client"

	"terraform-provider-workload/internal/clitest"
)

// superviseEngine restarts dockerd for each line that it reads, and prints one when the old one has exited.
const superviseEngine = `ip link set lo up; mount --make-rshared /
while :; do dockerd "$@" >&2 & read -r _ || exit; kill $!; wait $!; echo; done`

// useOwnEngine points the fixture at an engine with the given options, which has the lab's web:1.
// restart stops it as a service manager would, and returns once the next one answers.
func (f *fixture) useOwnEngine(options ...string) (restart func()) {
	archive := f.Path("image.tar")
	f.docker("pull", "--quiet", f.image("web:1"))
	f.docker("save", "--output", archive, f.image("web:1"))
	// A socket's path is limited to about 100 bytes, which the test's own folder can exceed.
	home, err := os.MkdirTemp("", "engine")
	if err != nil {
		f.t.Fatal(err)
	}
	// The lab removes the control groups under its own.
	cgroup := "/workload-lab." + filepath.Base(filepath.Dir(f.engine.host))
	f.engine.host = "unix://" + filepath.Join(home, "docker.sock")
	f.WriteFile("daemon.json", "{}")
	// Its own namespaces keep it from the lab's bridge, and take all that it started with it.
	daemon := exec.Command("unshare", append([]string{"--net", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", superviseEngine, "sh",
		"--host", f.engine.host, "--exec-opt", "native.cgroupdriver=cgroupfs", "--cgroup-parent", cgroup,
		"--config-file", f.Path("daemon.json"), "--data-root", home + "/data", "--exec-root", home + "/run", "--pidfile", home + "/pid",
		"--storage-driver", "vfs", "--iptables=false"}, options...)...)
	orders, inErr := daemon.StdinPipe()
	reports, outErr := daemon.StdoutPipe()
	if err := cmp.Or(inErr, outErr, daemon.Start()); err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() {
		_ = daemon.Process.Signal(syscall.SIGKILL)
		_ = daemon.Wait()
		_ = os.RemoveAll(home)
	})
	engine, err := client.NewClientWithOpts(client.WithHost(f.engine.host))
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { engine.Close() })
	answers := func() error { _, err := engine.Ping(f.t.Context()); return err }
	clitest.Eventually(f.t, answers)
	f.docker("load", "--input", archive)
	f.Setenv("DOCKER_HOST", f.engine.host)
	return func() {
		_, _ = orders.Write([]byte("\n")) // If the supervisor has gone, the read fails too.
		if _, err := reports.Read(make([]byte, 1)); err != nil {
			f.t.Fatal(err)
		}
		clitest.Eventually(f.t, answers)
	}
}

func TestTheDaemonsOwnDefaultsAreNoDriftAndComeBack(t *testing.T) {
	f := newContainer(t)
	f.useOwnEngine("--log-driver", "local", "--log-opt", "max-size=7m", "--default-ulimit", "nofile=900:900", "--default-shm-size", "32m", "--default-ipc-mode", "shareable")
	const shown = "{{with .HostConfig}}{{.LogConfig}} {{range .Ulimits}}{{.Name}}={{.Soft}} {{end}}{{.ShmSize}} {{.IpcMode}}{{end}}"
	const defaults = "{local map[max-size:7m]} nofile=900 33554432 shareable"
	for _, step := range []struct{ body, want string }{
		{"", defaults},
		{"logging { options = { max-file = \"3\" } }\ndocker {\nshm_size = \"64m\"\nulimit {\nname = \"nofile\"\nsoft = 500\n}\n}", "{local map[max-file:3 max-size:7m]} nofile=500 67108864 shareable"},
		{"", defaults},
	} {
		f.configure(f.image("web:1"), "replicas = 0", step.body)
		f.Apply()
		f.ExpectEmptyPlan()
		f.expect("the container", f.inspect(shown), step.want)
	}
}
