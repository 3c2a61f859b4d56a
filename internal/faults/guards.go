package faults

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// ExpectStateSurvivesRefusals has the proxy turn away the reads, and then the writes, of a folder that is applied.
// Neither a refresh nor a destroy may succeed, or drop the resource.
func ExpectStateSurvivesRefusals(t *testing.T, folder *clitest.Folder, proxy *Proxy, address string) {
	t.Helper()
	var refused atomic.Int64
	statuses := []int{http.StatusNotFound}
	if Everything() {
		statuses = append(statuses, http.StatusUnauthorized, http.StatusForbidden)
	}
	for _, status := range statuses {
		for _, attempt := range []struct {
			options     string
			passesReads bool
		}{{"-refresh-only", false}, {"-destroy -refresh=false", false}, {"-destroy -refresh=false", true}} {
			proxy.Handle(func(e *Exchange) {
				if attempt.passesReads && !e.Writes() {
					e.Pass()
					return
				}
				refused.Add(1)
				e.Refuse(status)
			})
			errors := folder.ApplyFails(strings.Fields(attempt.options)...)
			if folder.State(address) == nil || !strings.Contains(errors, http.StatusText(status)) {
				t.Fatalf("after %d and %+v, the state lacks the resource, or the error lacks the status: %s", status, attempt, errors)
			}
		}
	}
	proxy.Heal()
	t.Logf("injected %d Refusal", refused.Load())
	folder.ExpectEmptyPlan()
}

// Race applies two folders that want one name. The first gets as far as the write that matches, having found the name
// free. Then the second applies in full. The first must say that the name is taken, and keep nothing in its state.
func Race(t *testing.T, proxy *Proxy, write func(*Exchange) bool, loser, winner *clitest.Folder, address string) {
	t.Helper()
	var held atomic.Bool
	reached, release := make(chan struct{}), make(chan struct{})
	proxy.Handle(func(e *Exchange) {
		if write(e) && held.CompareAndSwap(false, true) {
			close(reached)
			select {
			case <-release:
			case <-t.Context().Done():
				return
			}
		}
		e.Pass()
	})
	apply := loser.StartApply()
	select {
	case <-reached:
	case <-apply.Done():
		_, errors := apply.Wait()
		t.Fatalf("the first apply ended before it wrote: %s", errors)
	}
	winner.Apply()
	close(release)
	t.Log("injected 1 Race")
	if ok, errors := apply.Wait(); ok || !printedImport.MatchString(errors) || loser.State(address) != nil {
		t.Errorf("the slower apply succeeded (%t), kept state, or did not say that the name is taken: %s", ok, errors)
	}
	proxy.Heal()
	winner.ExpectEmptyPlan()
}
