package release_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform-provider-workload/internal/clitest"
)

var sorted = cmpopts.SortSlices(strings.Compare)

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	clitest.Must(t, err)
	return content
}

func write(t *testing.T, content []byte, path ...string) {
	t.Helper()
	clitest.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(path...)), 0o755))
	clitest.Must(t, os.WriteFile(filepath.Join(path...), content, 0o644))
}

func namesIn(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	clitest.Must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	clitest.Must(t, json.Unmarshal(text, &value))
	return value
}

// output runs a command that must succeed.
func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var errors strings.Builder
	command.Stderr = &errors
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, printed, &errors)
	}
	return strings.TrimSpace(string(printed))
}
