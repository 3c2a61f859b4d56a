package conformance

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-workload/internal/clitest"
)

func expect[T any](f *fixture, what string, got, want T) {
	f.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		f.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (f *fixture) expectMentions(text string, phrases ...string) {
	f.t.Helper()
	clitest.ExpectContains(f.t, text, phrases...)
}

// expectMatch ignores case.
func (f *fixture) expectMatch(text, pattern string) {
	f.t.Helper()
	if !regexp.MustCompile("(?i)" + pattern).MatchString(text) {
		f.t.Errorf("want a match for %q in:\n%s", pattern, text)
	}
}

var (
	noOp    = tfjson.Actions{tfjson.ActionNoop}
	create  = tfjson.Actions{tfjson.ActionCreate}
	update  = tfjson.Actions{tfjson.ActionUpdate}
	replace = tfjson.Actions{tfjson.ActionDelete, tfjson.ActionCreate}
)

// planTo makes a plan, which must do one of the given things to the resource.
func (f *fixture) planTo(allowed ...tfjson.Actions) (*clitest.Plan, clitest.Change) {
	f.t.Helper()
	plan := f.Plan()
	change := plan.Change(f.address())
	if !slices.ContainsFunc(allowed, func(actions tfjson.Actions) bool { return slices.Equal(actions, change.Actions) }) {
		f.t.Fatalf("planned %v, want one of %v\n%s", change.Actions, allowed, plan.Text)
	}
	return plan, change
}

func (f *fixture) expectUntouched(before *Held) {
	f.t.Helper()
	expect(f, "the workload, which should be untouched", f.held(), before)
}

func (f *fixture) expectGone() {
	f.t.Helper()
	expect(f, "what is left of "+f.importID(), f.inspect(), nil)
}

// await polls the backend until it holds the workload and ready accepts it.
func (f *fixture) await(what string, ready func(*Held) bool) (held *Held) {
	f.t.Helper()
	clitest.Eventually(f.t, func() error {
		if held = f.inspect(); held == nil || !ready(held) {
			return fmt.Errorf("want %s, and the backend holds %+v", what, held)
		}
		return nil
	})
	return held
}

func (f *fixture) awaitInstances(count int) *Held {
	f.t.Helper()
	return f.await(fmt.Sprint(count, " running instances"), func(h *Held) bool { return len(h.Instances) == count })
}

// survivors counts the instances that run both before and after.
func survivors(before, after *Held) (count int) {
	for _, instance := range after.Instances {
		if slices.Contains(before.Instances, instance) {
			count++
		}
	}
	return count
}

// page returns text that only the given version of the web image serves.
func (f *fixture) page(version string) string {
	if f.traits.Simulated {
		return f.image("web:" + version)
	}
	return "web " + version
}

// answers checks that the state has an address for the port, and that each one serves the text.
func (f *fixture) answers(port, text string) error {
	addresses := f.state().Endpoints[port]
	if len(addresses) == 0 {
		return fmt.Errorf("no address for %q in endpoints %v", port, f.state().Endpoints)
	}
	for _, address := range addresses {
		page, err := fetch("http://" + address)
		if err != nil {
			return err
		}
		if !strings.Contains(page, text) {
			return fmt.Errorf("%s serves %q, want %q", address, page, text)
		}
	}
	return nil
}

// expectAnswers is patient, as an instance with no health check may run before it listens.
func (f *fixture) expectAnswers(port, text string) {
	f.t.Helper()
	clitest.Eventually(f.t, func() error { return f.answers(port, text) })
}
