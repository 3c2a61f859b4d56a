package core_test

import (
	"errors"
	"regexp"
	"testing"

	"terraform-provider-workload/core"
)

func TestCommonMistakesGetAWayOut(t *testing.T) {
	for said, want := range map[string]string{
		"manifest for example.com/web:9 not found: manifest unknown":     `unknown\.\n\nCheck the image's tag`,
		`Head "https://example.com/v2/web": no basic auth credentials`:   "docker login",
		"listen tcp4 0.0.0.0:5000: bind: address already in use":         "Free that host port",
		"code = NotFound desc = network back not found":                  "network's name",
		`exec: "httpd -f": executable file not found in $PATH`:           "goes in shell",
		"bind source path does not exist: /srv/data":                     "Create the path",
		"* job \"web\" is in nonexistent namespace \"shop\"\n\n":         `"shop"\.\n\n.*workload_nomad_namespace`,
		"it exited with code 0\n\nLast log lines:\n  bye":                `"job"\)\.\n\nLast log lines:\n  bye$`,
		"it exited with code 1\n\nLast log lines:\n  unauthorized: user": `^it exited with code 1\n\nLast log lines:\n  unauthorized: user$`,
	} {
		if got := core.WithAdvice(errors.New(said)).Error(); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%q became %q, want a match of %q", said, got, want)
		}
	}
	if _, err := core.ParsePortRange("8080:80"); err == nil || !regexp.MustCompile(`host = 8080.*container = 80`).MatchString(err.Error()) {
		t.Errorf("Compose's spelling of a port: got %v", err)
	}
}
