package nomad_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestAJobThatIsMissingJustAfterItsWriteStaysInState(t *testing.T) {
	for resource, configure := range map[string]func(jobspecFixture){
		address:        func(f jobspecFixture) { f.configure("replicas = 0") },
		jobspecAddress: func(f jobspecFixture) { f.jobspec(idle("", "")); f.Write(f.resource()) },
	} {
		t.Run(resource, func(t *testing.T) {
			f := newJobspecFixture(t, "lagging-%s")
			var written atomic.Bool
			proxy, _ := proxyTo(t, func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method != http.MethodGet && r.URL.Path == "/v1/jobs" {
					written.Store(true)
				} else if written.Load() && r.URL.Path == "/v1/job/"+f.id.Name {
					http.Error(w, "job not found", http.StatusNotFound)
					return false
				}
				return true
			})
			f.Setenv("NOMAD_ADDR", proxy)
			configure(f)
			clitest.ExpectMentions(t, f.ApplyFails(), "was written, but reading it back failed")
			wantSame(t, "the job exists, and its ID in state", []any{f.exists(), f.State(resource).ID}, []any{true, f.id.Name})
		})
	}
}
