package release_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// version is not the Makefile's, so that it must have come through VERSION.
const version = "7.8.9"

func TestTheZipOfAReleaseInstalls(t *testing.T) {
	u := newUser(t)
	platform := runtime.GOOS + "_" + runtime.GOARCH
	u.run("make", "-C", "checkout", "dist", "VERSION="+version, "PLATFORMS="+platform)

	dist, prefix := filepath.Join(u.work, "checkout", "dist"), "terraform-provider-workload_"+version+"_"
	sums, zip, manifest, command := prefix+"SHA256SUMS", prefix+platform+".zip", prefix+"manifest.json", "workload_"+version+"_"+platform+".tar.gz"
	if diff := cmp.Diff([]string{sums, zip, manifest, command}, namesIn(t, dist), sorted); diff != "" {
		t.Fatalf("the release (-want +got):\n%s", diff)
	}
	for _, name := range []string{zip, manifest, command} {
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256(read(t, dist, name)), name); !strings.Contains(string(read(t, dist, sums)), line) {
			t.Errorf("%s lacks %q", sums, line)
		}
	}

	write(t, read(t, dist, zip), u.home, ".terraform.d/plugins/terraform.local/local/workload", zip)
	u.run("tar", "-xzf", filepath.Join(dist, command), "-C", u.home)
	u.useInstallation(clitest.Terraform, filepath.Join(u.home, "workload"))
}

func TestAFreshCloneInstalls(t *testing.T) {
	u := newUser(t)
	u.run("make", "-C", "checkout", "install", "VERSION="+version)
	u.useInstallation(clitest.OpenTofu, filepath.Join(u.home, "go", "bin", "workload"))
}

// user has an empty home folder, and a clone in work/checkout with no tag or remote.
type user struct {
	t                *testing.T
	home, work       string
	engine, registry string
	env              []string
}

// newUser is for tests that run one after the other, so that the second finds everything compiled.
func newUser(t *testing.T) *user {
	u := &user{t: t, home: t.TempDir(), work: t.TempDir(), engine: clitest.DockerHost(t), registry: clitest.Registry(t)}
	root, err := filepath.Abs("../..")
	clitest.Must(t, err)
	// Only the caches are shared, as the lab has no network.
	tools, err := os.UserCacheDir()
	clitest.Must(t, err)
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + u.home, "XDG_CACHE_HOME=" + tools, "GOPROXY=off"}
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		env = append(env, name+"="+u.run("go", "env", name))
	}
	u.env = env

	// The origin is made from the working tree, so that what is not committed yet is tested too.
	u.run("git", "init", "--bare", "origin")
	git := []string{"--git-dir=origin", "--work-tree=" + root, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}
	u.run("git", append(git, "add", "--all")...)
	u.run("git", append(git, "commit", "--message=Everything")...)
	u.run("git", "clone", "file://"+filepath.Join(u.work, "origin"), "checkout")
	u.run("git", "-C", "checkout", "remote", "remove", "origin")
	return u
}

func (u *user) run(program string, args ...string) string {
	u.t.Helper()
	command := exec.CommandContext(u.t.Context(), program, args...)
	command.Dir, command.Env = u.work, u.env
	return output(u.t, command)
}

// useInstallation deletes the checkout, and then runs the command and the demo's configuration.
func (u *user) useInstallation(cli clitest.CLI, command string) {
	t, f := u.t, clitest.NewForUser(u.t, cli, u.home)
	for _, name := range []string{"main.tf", "variables.tf", "versions.tf"} {
		f.WriteFile(name, string(read(t, u.work, "checkout/examples/demo", name)))
	}
	clitest.Must(t, os.RemoveAll(filepath.Join(u.work, "checkout")))

	if said := u.run(command, "--version"); said != "workload version "+version {
		t.Errorf("the command says %q", said)
	}
	if said := f.Run("init"); !strings.Contains(said, "terraform.local/local/workload v"+version) {
		t.Errorf("init says: %s", said)
	}
	f.Setenv("DOCKER_HOST", u.engine)
	f.Setenv("TF_VAR_image", u.registry+"/lab/web:1")
	f.Setenv("TF_VAR_namespace", clitest.UniqueName("release-"))
	defer f.Destroy()
	f.Apply()
	f.ExpectEmptyPlan()
	address := f.State("workload_docker_container.hello").Endpoints["http"][0]
	clitest.Eventually(t, func() error {
		page, err := get("http://" + address)
		if err == nil && !strings.Contains(page, "web 1") {
			return fmt.Errorf("%s serves %q", address, page)
		}
		return err
	})
}

func get(url string) (string, error) {
	response, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %s", url, response.Status, page)
	}
	return string(page), err
}
