package faults

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// Story is one operation that can be played again and again.
type Story struct {
	Folder *clitest.Folder
	Proxy  *Proxy
	// Arrange brings the backend, the state and the configuration to where the operation begins.
	Arrange func()
	// Options are those of the operation's apply.
	Options []string
	// Check fails the test unless the backend holds just what the operation should leave.
	Check func()
	// Interrupted, if set, checks the backend after Ctrl-C and before the next apply.
	Interrupted func()
	// Relent, if set, changes the configuration after a kill, as a user might before the next apply.
	Relent func()
	// Once, if set, matches a request that the backend must accept exactly once, whatever the network does.
	Once string
}

// Scenario names a story, and the faults that it meets in an ordinary test run.
type Scenario struct {
	Name  string
	Start func(*testing.T) Story
	// Usual maps a fault to the writes that a signal strikes, as a pattern. A network fault takes "".
	Usual map[Fault]string
	// Only, if set, limits the faults of a full run too.
	Only []Fault
}

// Fault is one way to break an apply.
type Fault string

// A signal strikes one write of an apply, just before the backend gets it or just after it has done it.
const (
	KillBefore      Fault = "KillBefore"
	KillAfter       Fault = "KillAfter"
	InterruptBefore Fault = "InterruptBefore"
	InterruptAfter  Fault = "InterruptAfter"
)

// A network fault strikes the first copy of every distinct request, unless it says otherwise.
const (
	// Reset drops the connection before the backend gets the request.
	Reset Fault = "Reset"
	// LostReply drops it after the backend has done it.
	LostReply Fault = "LostReply"
	// Busy answers 429, 502 and 503 in turn.
	Busy Fault = "Busy"
	// BadGateway answers 502 after the backend has done it.
	BadGateway Fault = "BadGateway"
	// Away drops every connection for several requests after each write.
	Away Fault = "Away"
	// Hang never answers the first read after the first write.
	Hang Fault = "Hang"
	// HangAfterWrite never answers the first write, which the backend has done.
	HangAfterWrite Fault = "HangAfterWrite"
)

// The two families of faults.
var (
	Signals = []Fault{KillBefore, KillAfter, InterruptBefore, InterruptAfter}
	Network = []Fault{Reset, LostReply, Busy, BadGateway, Away, Hang, HangAfterWrite}
)

// Everything reports whether the whole matrix is asked for.
func Everything() bool { return os.Getenv("WORKLOAD_FAULTS") == "all" }

// Run plays each scenario under its usual faults, or under all, in parallel.
func Run(t *testing.T, scenarios ...Scenario) {
	for _, scenario := range scenarios {
		for _, fault := range slices.Concat(Signals, Network) {
			pattern, wanted := scenario.Usual[fault]
			if Everything() {
				pattern, wanted = "", wanted || scenario.Only == nil || slices.Contains(scenario.Only, fault)
			}
			if !wanted {
				continue
			}
			t.Run(scenario.Name+"/"+string(fault), func(t *testing.T) {
				t.Parallel()
				if play := (play{scenario.Start(t), t, fault}); slices.Contains(Signals, fault) {
					play.signalEach(regexp.MustCompile(pattern))
				} else {
					play.disturb()
				}
			})
		}
	}
}

// play is a story under one fault.
type play struct {
	Story
	t     *testing.T
	fault Fault
}

// expectSettled checks the backend, and that nothing is left to do.
func (p play) expectSettled() {
	p.t.Helper()
	p.Check()
	if slices.Contains(p.Options, "-destroy") {
		if state := p.Folder.ReadFile(clitest.StateFile); strings.Contains(state, `"instances"`) {
			p.t.Errorf("the state is not empty:\n%s", state)
		}
	} else {
		p.Folder.ExpectEmptyPlan()
	}
	if p.t.Failed() {
		p.t.FailNow()
	}
}
