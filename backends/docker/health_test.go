package docker

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"terraform-provider-workload/core"
)

func TestAFailedCheckQuotesTheProbeThatUsedUpItsRetries(t *testing.T) {
	health := &container.Health{FailingStreak: 3, Log: []*container.HealthcheckResult{
		{ExitCode: 1, Output: "refused"}, {ExitCode: 1, Output: "404 Not Found"}, {ExitCode: 137},
	}}
	reason := checkFailure(container.InspectResponse{
		ContainerJSONBase: &container.ContainerJSONBase{State: &container.State{Health: health}},
		Config:            &container.Config{Healthcheck: &container.HealthConfig{Retries: 2}},
	})
	if !strings.Contains(reason, "404 Not Found") {
		t.Error(reason)
	}
}

// The scripts run here, with one of the machine's tools at a time on their PATH.
func TestProbesWorkWithWhicheverToolTheImageHas(t *testing.T) {
	const path = "/up?a=[1]&b='$(x)'"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/up" || r.URL.Query().Get("b") != "'$(x)'" {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	open := core.PortRef{Number: server.Listener.Addr().(*net.TCPAddr).Port}
	// The near end of a connection holds a port on which nothing can be listening.
	// Unless it is bound first, a probe may be given the same port, and connect to itself.
	held, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}).Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	closed := core.PortRef{Number: held.LocalAddr().(*net.TCPAddr).Port}

	for tool, program := range map[string]string{"curl": "curl", "wget": "busybox", "nc": "busybox", "bash": "bash"} {
		t.Run(tool, func(t *testing.T) {
			tools := t.TempDir()
			found, err := exec.LookPath(program)
			if err != nil && os.Getenv("CI") != "true" {
				t.Skip(err)
			}
			if err := os.Symlink(found, filepath.Join(tools, tool)); err != nil {
				t.Fatal(err)
			}
			for _, c := range []struct {
				check  core.HealthCheck
				passes bool
			}{
				{core.HealthCheck{HTTP: path, Port: open}, tool != "bash"},
				{core.HealthCheck{HTTP: "/down", Port: open}, false},
				{core.HealthCheck{HTTP: path, Port: closed}, false},
				{core.HealthCheck{TCP: true, Port: open}, true},
				{core.HealthCheck{TCP: true, Port: closed}, false},
			} {
				test := toHealthConfig([]core.HealthCheck{c.check}, nil).Test
				probe := exec.Command(test[1], test[2:]...)
				probe.Env = []string{"PATH=" + tools}
				if output, err := probe.CombinedOutput(); (err == nil) != c.passes {
					t.Errorf("%s: want it to pass: %t; got %v\n%s", c.check.Probe(), c.passes, err, output)
				}
			}
		})
	}
}
