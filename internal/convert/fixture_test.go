package convert_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/convert"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func inputOf(t testing.TB, name string) convert.Input {
	t.Helper()
	text, err := os.ReadFile(name)
	folder, pathErr := filepath.Abs(filepath.Dir(name))
	if err != nil || pathErr != nil {
		t.Fatal(err, pathErr)
	}
	return convert.Input{Name: filepath.Base(name), Folder: folder, Text: text}
}

// converted is a result whose texts are compared without regard to their spacing.
type converted struct {
	*convert.Result
	t    testing.TB
	text string
}

func run(t testing.TB, input convert.Input, target convert.Target) converted {
	t.Helper()
	result, err := convert.Convert(t.Context(), input, target)
	if err != nil {
		t.Fatal(err)
	}
	return converted{result, t, string(result.File.Bytes())}
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func (c converted) writes(parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(squeezed(c.text), squeezed(part)) {
			c.t.Errorf("%s\nis not in:\n%s", part, c.text)
		}
	}
}

// loses checks that each part is in the list of losses, and in a comment.
func (c converted) loses(parts ...string) {
	c.t.Helper()
	var listed strings.Builder
	for _, loss := range c.Losses {
		listed.WriteString(loss.String() + "\n")
	}
	for _, part := range parts {
		if !strings.Contains(listed.String(), part) {
			c.t.Errorf("%s\nis not among the losses:\n%s", part, &listed)
		}
	}
	c.writes(parts...)
}

// validate checks many configurations in one run, each as a module.
func validate(t *testing.T, cli clitest.CLI, configurations map[string]string) {
	t.Helper()
	f := clitest.New(t, cli)
	var root strings.Builder
	for name, text := range configurations {
		f.WriteFile(filepath.Join(name, "main.tf"), text)
		root.WriteString("module " + clitest.Quote(name) + " {\n  source = " + clitest.Quote("./"+name) + "\n")
		for line := range strings.Lines(text) {
			if variable, declared := strings.CutPrefix(line, `variable "`); declared {
				root.WriteString("  " + strings.TrimSuffix(variable, "\" {\n") + " = \"busybox\"\n")
			}
		}
		root.WriteString("}\n")
	}
	f.Write(root.String())
	f.Run("get")
	for _, problem := range f.Validate() {
		t.Errorf("%v: %s: %s", problem.Range, problem.Summary, problem.Detail)
	}
}
