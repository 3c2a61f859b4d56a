package nomad_test

import (
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
)

func TestABulkReadAnswersAsASingleOneAndAsksForNoAllocation(t *testing.T) {
	f := newFixture(t, "t%s")
	f.configure("port {\ncontainer = 80\n}\nport {\ncontainer = 81\n}")
	f.Apply()

	var allocationReads atomic.Int32
	address, _ := proxyTo(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/allocation") {
			allocationReads.Add(1)
		}
		return true
	})
	jobs, err := nomad.Connect(nomad.Config{Address: address})
	f.must(err)
	id := core.ID{Name: f.id.Name, Namespace: "default"}
	read, err := jobs.ReadInBulk(t.Context(), id.Namespace)
	f.must(err)
	allocationReads.Store(0)
	got, err := read(t.Context(), id)
	f.must(err)
	if len(got.Listeners) != 2 || allocationReads.Load() > 0 {
		t.Errorf("%d requests for allocations gave the listeners %v", allocationReads.Load(), got.Listeners)
	}
	want, err := jobs.Read(t.Context(), id)
	f.must(err)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("in bulk:\n%+v\nsingly:\n%+v", got, want)
	}
}
