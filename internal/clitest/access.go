package clitest

import (
	"os"
	"path/filepath"
	"testing"
)

// DockerTLSHost returns the address at which the lab's engine demands a client certificate.
func DockerTLSHost(t testing.TB) string { t.Helper(); return fromLab(t, "LAB_DOCKER_TLS_HOST") }

// DockerSSHHost returns the address of the lab's engine through the lab's sshd.
func DockerSSHHost(t testing.TB) string { t.Helper(); return fromLab(t, "LAB_DOCKER_SSH_HOST") }

// PrivateRegistry returns a registry that has the images of [Registry] behind a login.
func PrivateRegistry(t testing.TB) (host, username, password string) {
	t.Helper()
	return fromLab(t, "LAB_PRIVATE_REGISTRY"), "lab", AccessFile(t, "registry_password")
}

// AccessFolder returns the folder of the certificates and keys that the lab made for itself.
func AccessFolder(t testing.TB) string { t.Helper(); return fromLab(t, "LAB_ACCESS") }

// AccessFile returns the content of a file in [AccessFolder].
func AccessFile(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(AccessFolder(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
