package clitest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

const (
	module  = "terraform-provider-workload"
	source  = "terraform.local/local/workload"
	version = "0.0.1"
)

// scratch holds the mirror and the plugin's sockets, whose paths must be shorter than a test's own folder allows.
var scratch string

// Main runs the tests and then removes the provider that they built.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "clitest"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// mirror builds the provider on first use, and returns the filesystem mirror that holds it.
var mirror = sync.OnceValues(func() (string, error) {
	if scratch == "" {
		return "", errors.New("TestMain must call clitest.Main")
	}
	root := filepath.Join(scratch, "mirror")
	binary := filepath.Join(root, source, version, runtime.GOOS+"_"+runtime.GOARCH, module+"_v"+version)
	// The CLI hashes the binary on every command, so a small one saves time.
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, module).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the provider: %w\n%s", err, output)
	}
	return root, dependOnSources()
})

// dependOnSources lists the module's folders. `go test` notes that, and so
// drops a cached result once a file changes that only the provider is built from.
func dependOnSources() error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return fmt.Errorf("finding the module: %w", err)
	}
	return filepath.WalkDir(strings.TrimSpace(string(root)), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
}

// installFrom has the next init look in these filesystem mirrors, and nowhere else.
func (f *Folder) installFrom(mirrors ...string) {
	f.t.Helper()
	var blocks strings.Builder
	for _, path := range mirrors {
		fmt.Fprintf(&blocks, "  filesystem_mirror {\n    path = %q\n  }\n", path)
	}
	f.WriteFile("cli.tfrc", "provider_installation {\n"+blocks.String()+"}\n")
}
