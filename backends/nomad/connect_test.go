package nomad_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/core/conformance"
	"terraform-provider-workload/internal/clitest"
)

func TestTheProviderBlockGivesTokenCertificatesAndRegion(t *testing.T) {
	t.Parallel()
	agent, f := startSecuredAgent(t), clitest.New(t, clitest.Terraform)
	reader, writer := agent.tokenFor(t, "read"), agent.tokenFor(t, "write")
	// The block and the job's own region must win over all of these.
	f.Setenv("NOMAD_TOKEN", agent.token)
	f.Setenv("NOMAD_CACERT", clitest.AccessFolder(t)+"/stranger.pem")
	f.Setenv("NOMAD_REGION", "west")
	configure := func(token, providerRegion, jobRegion string, priority int) {
		f.Write(fmt.Sprintf(`provider "workload" {
			nomad {
				address = %q
				token   = %q
				region  = %q
				tls {
					ca   = file("%[4]s/ca.pem")
					cert = file("%[4]s/cert.pem")
					key  = file("%[4]s/key.pem")
				}
			}
		}
		resource "workload_nomad_job" "it" {
			name     = "it"
			image    = "web:1"
			replicas = 0
			nomad {
				region   = %[5]q
				priority = %[6]d
			}
		}`, agent.client.Address(), token, providerRegion, clitest.AccessFolder(t), jobRegion, priority))
	}
	configure(writer, "south", "north", 10)
	f.Apply()

	configure(reader, "south", "north", 20)
	if planned, applied := f.Run("plan"), f.ApplyFails(); !strings.Contains(planned, "1 to change") || !strings.Contains(applied, "denied access") {
		t.Errorf("a read-only token should plan, and not apply:\n%s\n%s", planned, applied)
	}

	configure(writer, "north", "global", 20)
	f.Apply()
	if got := agent.held(t, "it", "Region Priority Stop"); got != "north 20 false" {
		t.Errorf("the job has %s", got)
	}
	if strings.Contains(f.Transcript()+f.ReadFile(clitest.StateFile), writer) {
		t.Error("the token shows in the output or the state")
	}
}

// proxyTo serves the lab's agent through a handler, and counts the connections that are opened.
func proxyTo(t *testing.T, admit func(http.ResponseWriter, *http.Request) bool) (address string, opened *atomic.Int64) {
	t.Helper()
	target, err := url.Parse(clitest.NomadAddress(t))
	if err != nil {
		t.Fatal(err)
	}
	// The agent's own limit is shared with the other tests.
	proxy, transport := httputil.NewSingleHostReverseProxy(target), &http.Transport{MaxConnsPerHost: 4}
	proxy.Transport, opened = transport, new(atomic.Int64)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The server closes a request's body as the reply begins. If the transport is still reading it, that cuts the reply short.
		if body, err := io.ReadAll(r.Body); err == nil && admit(w, r) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(w, r)
		}
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	t.Cleanup(func() { server.Close(); transport.CloseIdleConnections() })
	return server.URL, opened
}

func TestHeadersAreSentAndARequestThatIsTurnedAwayIsRepeated(t *testing.T) {
	f := newFixture(t, "t%s")
	var requests atomic.Int64
	proxy, _ := proxyTo(t, func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.Header.Get("X-Gate") != "open":
			w.WriteHeader(http.StatusForbidden)
		// Not every second one: a write and the read that checks on it take turns, so the write would never pass.
		case requests.Add(1)%3 == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			return true
		}
		return false
	})
	f.WriteFile("provider.tf", fmt.Sprintf("provider \"workload\" {\nnomad {\naddress = %q\nheaders = { X-Gate = \"open\" }\n}\n}", proxy))
	f.configure("replicas = 0")
	f.Apply()
	f.Destroy()
	if !*f.job().Stop {
		t.Error("the job was not stopped")
	}
}

func TestAnyParallelismStaysUnderTheConnectionLimit(t *testing.T) {
	t.Parallel()
	proxy, opened := proxyTo(t, func(http.ResponseWriter, *http.Request) bool { return true })
	jobs, err := nomad.Connect(nomad.Config{Address: proxy})
	if err != nil {
		t.Fatal(err)
	}
	var reads errgroup.Group
	for range 500 {
		reads.Go(func() error {
			if _, err := jobs.Read(t.Context(), core.ID{Name: "never-made", Namespace: "default"}); !errors.Is(err, core.ErrNotFound) {
				return fmt.Errorf("a read ended with %w", err)
			}
			return nil
		})
	}
	if err := reads.Wait(); err != nil || opened.Load() > 50 {
		t.Errorf("%d connections were opened: %v", opened.Load(), err)
	}
}

// BenchmarkApplyAgainstJobRun creates the same job both ways. An apply should take at most 0.5s longer.
func BenchmarkApplyAgainstJobRun(b *testing.B) {
	h, f := newHarness(b), clitest.New(b, clitest.Terraform)
	id := conformance.ID{Name: fmt.Sprint("bench", time.Now().UnixNano())}
	f.Setenv("NOMAD_ADDR", clitest.NomadAddress(b))
	f.Write(fmt.Sprintf("resource \"workload_nomad_job\" \"it\" {\nname = %q\nimage = \"%s/lab/web:1\"\n}", id.Name, clitest.Registry(b)))
	nomadCLI := func(args ...string) string {
		output, err := exec.CommandContext(b.Context(), "nomad", append([]string{"job", args[0], "-address", clitest.NomadAddress(b)}, args[1:]...)...).CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}
	var applying, running time.Duration
	for b.Loop() {
		start := time.Now()
		f.Apply()
		applying += time.Since(start)
		f.WriteFile("job.json", nomadCLI("inspect", id.Name))
		f.Destroy()
		if err := h.Delete(b.Context(), id); err != nil {
			b.Fatal(err)
		}

		start = time.Now()
		nomadCLI("run", "-json", f.Path("job.json"))
		running += time.Since(start)
		nomadCLI("stop", "-purge", id.Name)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(applying.Seconds()/float64(b.N), "s/apply")
	b.ReportMetric(running.Seconds()/float64(b.N), "s/job-run")
}
