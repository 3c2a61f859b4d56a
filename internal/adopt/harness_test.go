package adopt_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/internal/clitest"
)

// password is in every credential that the tests deploy.
const password = "hunter2"

var binaries string

func TestMain(m *testing.M) {
	var err error
	if binaries, err = os.MkdirTemp("", "adopt"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaries)
	clitest.Main(m)
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binaries, "terraform-provider-workload/cmd/workload").CombinedOutput()
})

// orchestrator is an API behind a proxy that fails the test on any write.
type orchestrator struct {
	t *testing.T
	// variable and address lead a program to the proxy.
	variable, address string
}

// readOnly answers requests whose path holds "unreadable" with an error.
func readOnly(t *testing.T, variable, address string) orchestrator {
	target, err := url.Parse(address)
	clitest.Must(t, err)
	scheme, transport := "http://", &http.Transport{DialContext: clitest.DialTo(target)}
	if target.Scheme == "unix" {
		scheme, target = "tcp://", &url.URL{Scheme: "http", Host: "docker"}
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = transport
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		// Nomad parses a jobspec on a PUT, and stores nothing.
		case r.Method != http.MethodGet && r.Method != http.MethodHead && r.URL.Path != "/v1/jobs/parse":
			t.Errorf("a write: %s %s", r.Method, r.URL)
			http.Error(w, "read-only", http.StatusForbidden)
		case strings.Contains(r.URL.Path, "unreadable"):
			http.Error(w, "not for you", http.StatusForbidden)
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { server.Close(); transport.CloseIdleConnections() })
	return orchestrator{t, variable, scheme + server.Listener.Addr().String()}
}

type output struct{ config, notes, values string }

// workload runs the command in an empty folder. It must exit with the code, and print no credential.
func (o orchestrator) workload(exitCode int, args ...string) output {
	o.t.Helper()
	if log, err := build(); err != nil {
		o.t.Fatalf("%v\n%s", err, log)
	}
	var stdout, stderr bytes.Buffer
	command := exec.Command(filepath.Join(binaries, "workload"), args...)
	command.Dir, command.Stdout, command.Stderr = o.t.TempDir(), &stdout, &stderr
	command.Env = []string{"HOME=" + command.Dir, o.variable + "=" + o.address}
	if err := command.Run(); command.ProcessState.ExitCode() != exitCode {
		o.t.Fatalf("workload %v: %v, want exit code %d\n%s", args, err, exitCode, &stderr)
	}
	got := output{config: stdout.String(), notes: stderr.String()}
	if strings.Contains(got.config+got.notes, password) {
		o.t.Errorf("a credential was printed:\n%s%s", got.config, got.notes)
	}
	if info, err := os.Stat(filepath.Join(command.Dir, varFile)); err == nil {
		if info.Mode().Perm() != 0o600 {
			o.t.Errorf("%s has the mode %s", varFile, info.Mode())
		}
		values, err := os.ReadFile(filepath.Join(command.Dir, varFile))
		clitest.Must(o.t, err)
		got.values = string(values)
	}
	return got
}

const varFile = "secrets.auto.tfvars"

// adopt runs the command twice, which must give the same.
func (o orchestrator) adopt(exitCode int, args ...string) output {
	o.t.Helper()
	args = append([]string{"adopt", "--var-file", varFile}, args...)
	first, second := o.workload(exitCode, args...), o.workload(exitCode, args...)
	if diff := cmp.Diff(first, second, cmp.AllowUnexported(output{})); diff != "" {
		o.t.Errorf("two runs differ:\n%s", diff)
	}
	return first
}

func (o orchestrator) folder(cli clitest.CLI) *clitest.Folder {
	folder := clitest.New(o.t, cli)
	folder.Setenv(o.variable, o.address)
	return folder
}

// expectImports plans and applies with both CLIs. Only a resource that the notes name may show an update, of no attribute.
func (o orchestrator) expectImports(got output, addresses ...string) {
	o.t.Helper()
	for _, cli := range []clitest.CLI{clitest.Terraform, clitest.OpenTofu} {
		folder := o.folder(cli)
		folder.WriteFile("versions.tf", "")
		folder.WriteFile(varFile, got.values)
		folder.Write(got.config)
		folder.Run("fmt", "-check", "-diff", "main.tf", varFile)
		plan := folder.Plan()
		if diff := cmp.Diff(slices.Sorted(slices.Values(addresses)), o.imported(plan, got.notes)); diff != "" {
			o.t.Fatalf("%s imports:\n%s\n%s", cli, diff, got.config)
		}
		plan.Apply()
		if folder.ExpectEmptyPlan(); strings.Contains(plan.Text, password) {
			o.t.Errorf("%s shows a credential:\n%s", cli, plan.Text)
		}
	}
}

func (o orchestrator) imported(plan *clitest.Plan, notes string) (addresses []string) {
	o.t.Helper()
	for _, each := range plan.ResourceChanges {
		onlyMarks := each.Change.Actions.Update() && cmp.Equal(each.Change.Before, each.Change.After) && strings.Contains(notes, "  "+each.Address+"\n")
		if each.Change.Importing == nil || !each.Change.Actions.NoOp() && !onlyMarks {
			o.t.Errorf("%s is not just imported:\n%s", each.Address, plan.Text)
		}
		addresses = append(addresses, each.Address)
	}
	slices.Sort(addresses)
	return addresses
}

const withCredentials = "\ninclude_credentials = true"

// expectQuery lists each type with the filter, and plans what Terraform generates. It returns the query's output.
func (o orchestrator) expectQuery(filter string, counts map[string]int) string {
	o.t.Helper()
	folder, query := o.folder(clitest.Terraform), `provider "workload" {}`
	for resourceType := range counts {
		query += fmt.Sprintf("\nlist %q \"all\" {\nprovider = workload\nconfig {\n%s\n}\n}\n", resourceType, filter)
	}
	folder.WriteFile("main.tfquery.hcl", query)
	printed, found := folder.Run("query", "-generate-config-out="+clitest.GeneratedFile), map[string]int{}
	for _, address := range o.imported(folder.Plan(), "") {
		resourceType, _, _ := strings.Cut(address, ".")
		found[resourceType]++
	}
	if all := printed + folder.ReadFile(clitest.GeneratedFile); strings.Contains(all, password) != strings.Contains(filter, withCredentials) {
		o.t.Errorf("with %q, the query wrote:\n%s", filter, all)
	}
	if diff := cmp.Diff(counts, found); diff != "" {
		o.t.Errorf("the query's imports:\n%s\n%s", diff, printed)
	}
	return printed
}
