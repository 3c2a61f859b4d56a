package clitest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-workload/internal/hcltext"
)

// Folder is an initialised root module with its own state, CLI configuration and
// environment. Its methods fail the test when a command ends otherwise than they say.
type Folder struct {
	t          testing.TB
	program    string
	dir        string
	env        []string
	plans      int
	transcript strings.Builder
}

// New returns a folder that requires the provider and holds nothing else. It
// inherits only PATH, and destroys nothing when the test ends.
func New(t testing.TB, cli CLI) *Folder {
	t.Helper()
	f := NewForUser(t, cli, t.TempDir())
	providers, err := mirror()
	if err != nil {
		t.Fatal(err)
	}
	f.Setenv("TF_CLI_CONFIG_FILE", f.Path("cli.tfrc"))
	f.installFrom(providers)
	f.WriteFile("versions.tf", fmt.Sprintf("terraform {\n  required_providers {\n    workload = { source = %q }\n  }\n}\n", source))
	f.Run("init")
	return f
}

// NewForUser returns an empty folder, in which the CLI finds only the providers that are installed in home.
func NewForUser(t testing.TB, cli CLI, home string) *Folder {
	t.Helper()
	return &Folder{t: t, program: cli.path(t), dir: t.TempDir(), env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + scratch, "DOCKER_CONFIG=" + filepath.Join(home, ".docker"),
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
	}}
}

// Setenv sets a variable for the commands that follow.
func (f *Folder) Setenv(name, value string) { f.env = append(f.env, name+"="+value) }

// Path returns the absolute path of a file in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, name) }

// Write replaces main.tf.
func (f *Folder) Write(config string) { f.t.Helper(); f.WriteFile("main.tf", config) }

// WriteFile replaces a file in the folder.
func (f *Folder) WriteFile(name, content string) {
	f.t.Helper()
	if err := os.MkdirAll(filepath.Dir(f.Path(name)), 0o755); err != nil {
		f.t.Fatal(err)
	}
	if err := os.WriteFile(f.Path(name), []byte(content), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// ReadFile returns a file in the folder, or "" if there is none.
func (f *Folder) ReadFile(name string) string {
	f.t.Helper()
	content, err := os.ReadFile(f.Path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.t.Fatal(err)
	}
	return string(content)
}

// Quote returns the HCL string whose value is exactly text.
func Quote(text string) string { return hcltext.Quote(text) }
