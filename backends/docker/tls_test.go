package docker_test

import (
	"fmt"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestTLSWorksFromEverySource(t *testing.T) {
	f := newContainer(t)
	host, folder, key := clitest.DockerTLSHost(t), clitest.AccessFolder(t), clitest.AccessFile(t, "key.pem")
	f.Setenv("DOCKER_HOST", host)
	f.configure(f.image("web:1"))
	f.traceLogs()
	f.connect(subBlock("tls", "key = "+f.secretVariable("key", clitest.FromWindows(key)),
		assign("ca", clitest.FromWindows(clitest.AccessFile(t, "ca.pem"))), assign("cert", clitest.FromWindows(clitest.AccessFile(t, "cert.pem")))))
	f.Apply()
	f.expect("running", f.inspect("{{.State.Running}}"), "true")
	f.expectKeptSecret(keyLine(key))
	f.Setenv("TF_LOG", "off")

	f.connect(subBlock("tls", assign("cert_path", folder)))
	f.Run("plan", "-detailed-exitcode")
	f.connect(subBlock("tls", "verify = false", "key = var.key", assign("cert", clitest.AccessFile(t, "cert.pem"))))
	f.Run("plan", "-detailed-exitcode")

	f.docker("context", "create", "tls", "--docker", fmt.Sprintf("host=%s,ca=%[2]s/ca.pem,cert=%[2]s/cert.pem,key=%[2]s/key.pem", host, folder))
	f.Setenv("DOCKER_CONFIG", f.Path("docker"))
	f.connect(`context = "tls"`)
	f.Run("plan", "-detailed-exitcode")

	f.connect()
	f.Setenv("DOCKER_TLS_VERIFY", "1")
	f.Setenv("DOCKER_CERT_PATH", folder)
	f.Run("plan", "-detailed-exitcode")
}

func TestTLSFailuresNameTheirCause(t *testing.T) {
	f := newContainer(t)
	f.Setenv("DOCKER_HOST", clitest.DockerTLSHost(t))
	f.configure(f.image("web:1"))
	pem := func(setting, file string) string { return assign(setting, clitest.AccessFile(t, file)) }
	cert, key := pem("cert", "cert.pem"), pem("key", "key.pem")
	for _, c := range []struct{ setting, want string }{
		{subBlock("tls", pem("ca", "stranger.pem"), cert, key), "Give the CA that signed the engine's certificate"},
		{subBlock("tls", cert, key), "certificate signed by unknown authority"},
		{subBlock("tls", pem("ca", "ca.pem")), "wants a client certificate"},
		{subBlock("tls", `cert_path = "absent"`), "absent/ca.pem: no such file"},
		{"", "The engine expects TLS"},
		{assign("host", f.engine.host) + "\ntls {}", "docker.tls block needs a tcp:// address"},
	} {
		f.connect(c.setting)
		f.expectMentions(f.ApplyFails(), c.want)
	}
}
