package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func runConvert(stdin string, args ...string) (stdout, stderr string, err error) {
	var out, errs strings.Builder
	command := convertCommand()
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetArgs(args)
	command.SetIn(strings.NewReader(stdin))
	command.SetOut(&out)
	command.SetErr(&errs)
	err = command.Execute()
	return out.String(), errs.String(), err
}

const appWithALoss = `{"id": "web", "cmd": "serve", "tty": true, "env": {"PASSWORD": "hunter2"}}`

func TestConvertListsLossesAndKeepsValuesApart(t *testing.T) {
	values := filepath.Join(t.TempDir(), "secrets.auto.tfvars")
	stdout, stderr, err := runConvert(appWithALoss, "--to", "marathon", "--var-file", values, "-")
	if err != nil || !strings.Contains(stdout, "PASSWORD = var.web_password") || !strings.HasPrefix(stderr, "stdin: workload_marathon_app.web: tty is left out") {
		t.Errorf("error %v, with:\n%s\n%s", err, stdout, stderr)
	}
	if written, err := os.ReadFile(values); string(written) != "web_password = \"hunter2\"\n" {
		t.Errorf("the values are %q: %v", written, err)
	}
}

func TestAFailedConvertPrintsNoConfiguration(t *testing.T) {
	for cause, args := range map[string][]string{
		"--strict allows no loss": {"--to", "marathon", "--strict", "-"},
		"no such file":            {"--to", "nomad", filepath.Join(t.TempDir(), "absent.yaml")},
		"--to must be":            {"--to", "kubernetes", "-"},
		"name one file":           {"--to", "nomad"},
		"NAME=VALUE":              {"--to", "nomad", "--var", "tag", "-"},
	} {
		if stdout, _, err := runConvert(appWithALoss, args...); stdout != "" || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives the error %v, and:\n%s", args, err, stdout)
		}
	}
}
