package docker_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// sshRelay stands before the lab's sshd, to count one test's connections and to drop some.
type sshRelay struct {
	host                  string
	accepted, open, drops atomic.Int64
}

func newSSHRelay(t *testing.T) *sshRelay {
	sshd, err := url.Parse(clitest.DockerSSHHost(t))
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	relay := &sshRelay{host: fmt.Sprintf("ssh://%s@%s", sshd.User, listener.Addr())}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go relay.serve(conn, sshd.Host)
		}
	}()
	return relay
}

func (r *sshRelay) serve(conn net.Conn, target string) {
	defer conn.Close()
	if r.drops.Add(-1) >= 0 {
		return
	}
	r.accepted.Add(1)
	r.open.Add(1)
	defer r.open.Add(-1)
	upstream, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer upstream.Close()
	go func() { _, _ = io.Copy(conn, upstream); conn.Close() }()
	_, _ = io.Copy(upstream, conn)
}

// ownSSHConfig keeps out the configuration and keys of whoever runs the test: ssh ignores HOME.
const ownSSHConfig = `options = ["-F", "none", "-o", "IdentityFile=none", "-o", "UserKnownHostsFile=none", "-o", "GlobalKnownHostsFile=none"]`

func TestSSHWithInlineKeysRetriesAndLeavesNothing(t *testing.T) {
	f := newContainer(t)
	relay, key := newSSHRelay(t), clitest.AccessFile(t, "ssh_client")
	registry, username, password := clitest.PrivateRegistry(t)
	// A socket's path has a short limit, which t.TempDir can exceed.
	temporary, err := os.MkdirTemp("", "a 100%")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temporary)
	f.Setenv("TMPDIR", temporary)
	f.Setenv("DOCKER_HOST", relay.host)
	// The login is on the client's side only.
	f.useCLIConfig(authsConfig(registry, username, password))
	f.configure(f.privateImage())
	f.connect(subBlock("ssh", ownSSHConfig, "private_key = "+f.secretVariable("key", clitest.FromWindows(key)),
		assign("host_key", "# as from ssh-keyscan\n[example]:22 "+clitest.AccessFile(t, "ssh_host.pub"))))
	f.traceLogs()

	relay.drops.Store(2)
	f.Apply()
	f.expect("running", f.inspect("{{.State.Running}}"), "true")
	f.expectKeptSecret(keyLine(key))
	left, _ := filepath.Glob(filepath.Join(temporary, "workload*"))
	f.expect("files left", strings.Join(left, " "), "")
}

func TestSSHRefusalsNameTheirCauseAndAreNotRepeated(t *testing.T) {
	f := newContainer(t)
	relay := newSSHRelay(t)
	f.Setenv("DOCKER_HOST", relay.host)
	f.configure(f.image("web:1"))
	file := func(setting, name string) string { return assign(setting, clitest.AccessFile(t, name)) }
	for _, c := range []struct{ key, hostKey, want string }{
		{file("private_key", "ssh_client"), file("host_key", "ssh_stranger.pub"), "is not the expected one"},
		{file("private_key", "ssh_client"), "", "set docker.ssh.host_key"},
		{file("private_key", "ssh_stranger"), file("host_key", "ssh_host.pub"), "set docker.ssh.private_key"},
	} {
		relay.accepted.Store(0)
		f.connect(subBlock("ssh", ownSSHConfig, c.key, c.hostKey))
		f.expectMentions(f.ApplyFails(), c.want)
		f.expect("logins tried", fmt.Sprint(relay.accepted.Load()), "1")
	}

	f.Setenv("DOCKER_HOST", relay.host+"/nonexistent.sock")
	f.connect(subBlock("ssh", ownSSHConfig, file("private_key", "ssh_client"), file("host_key", "ssh_host.pub")))
	f.expectMentions(f.ApplyFails(), "/nonexistent.sock: connect: no such file")
}

func TestAPlanOfManyContainersReusesItsConnections(t *testing.T) {
	f := newContainer(t)
	relay, proxy := newSSHRelay(t), newEngineProxy(f, nil)
	t.Cleanup(func() {
		f.docker(append([]string{"rm", "--force"}, strings.Fields(f.docker("ps", "-aq", "--filter", "name="+f.name))...)...)
	})
	f.Write(fmt.Sprintf("resource %q \"it\" {\ncount = 30\nname = \"%s-${count.index}\"\nimage = %q\nreplicas = 0\n}\n", f.resourceType, f.name, f.image("web:1")))
	f.Apply()

	// Ten are too few to be read ahead, which over TCP takes a connection for each read under way.
	plan := []string{"plan", "-detailed-exitcode", "-parallelism=2"}
	for i := range 10 {
		plan = append(plan, fmt.Sprintf("-target=%s[%d]", f.address(), i))
	}
	f.Setenv("DOCKER_HOST", proxy.host)
	f.Run(plan...)
	if made := proxy.connections.Load(); made == 0 || made >= 10 {
		t.Errorf("the plan made %d TCP connections", made)
	}

	// Here ssh's own configuration has the keys, and asks for a master that would persist.
	f.WriteFile("known_hosts", "* "+clitest.AccessFile(t, "ssh_host.pub"))
	f.WriteFile("ssh_config", fmt.Sprintf("IdentityFile %s/ssh_client\nUserKnownHostsFile known_hosts\nControlMaster auto\nControlPath master\nControlPersist 300\n", clitest.AccessFolder(t)))
	f.connect(assign("host", relay.host), subBlock("ssh", fmt.Sprintf(`options = ["-F", %q]`, f.Path("ssh_config"))))
	f.Run("plan", "-detailed-exitcode")
	// Twelve are open at most, but one that has been closed is replaced.
	if made := relay.accepted.Load(); made == 0 || made >= 30 {
		t.Errorf("the plan made %d ssh connections", made)
	}
	if log := clitest.AccessFile(t, "sshd.log"); strings.Contains(log, "MaxStartups") {
		t.Errorf("sshd turned logins away:\n%s", log)
	}
	clitest.Eventually(t, func() error {
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range commands {
			if command, _ := os.ReadFile(path); bytes.Contains(command, []byte(f.Path("ssh_config"))) {
				return fmt.Errorf("%q has outlived the provider", command)
			}
		}
		if open := relay.open.Load(); open > 0 {
			return fmt.Errorf("%d ssh connections have outlived the provider", open)
		}
		return nil
	})
}
