package faults

import (
	"testing"

	"terraform-provider-workload/internal/clitest"
)

// Resource is all that the basic stories need to know of one resource, which is called "it".
type Resource struct {
	Folder *clitest.Folder
	Proxy  *Proxy
	// Write configures a version. Any two differ in something that an update writes.
	Write func(version int)
	// Expect fails the test unless the backend holds just that version, or nothing for Gone.
	Expect func(version int)
}

// Gone is the version of a resource that does not exist.
const Gone = 0

// Create starts each time from nothing.
func (r Resource) Create() Story {
	r.Write(1)
	created := false
	return Story{Folder: r.Folder, Proxy: r.Proxy, Check: func() { r.Expect(1) }, Arrange: func() {
		if created {
			r.Folder.Destroy()
		}
		created = true
	}}
}

// Update goes on to the next version each time.
func (r Resource) Update() Story {
	version := 1
	r.Write(version)
	r.Folder.Apply()
	return Story{Folder: r.Folder, Proxy: r.Proxy, Check: func() { r.Expect(version) }, Arrange: func() { version++; r.Write(version) }}
}

// AbandonedUpdate is an update that the user takes back once it has been killed.
func (r Resource) AbandonedUpdate() Story {
	version := 1
	r.Write(version)
	r.Folder.Apply()
	return Story{
		Folder: r.Folder, Proxy: r.Proxy, Check: func() { r.Expect(version) },
		Arrange: func() { version++; r.Write(version) }, Relent: func() { version--; r.Write(version) },
	}
}

// Destroy creates it again each time.
func (r Resource) Destroy() Story {
	r.Write(1)
	return Story{Folder: r.Folder, Proxy: r.Proxy, Options: []string{"-destroy"}, Check: func() { r.Expect(Gone) }, Arrange: func() { r.Folder.Apply() }}
}

// Kind is a type of resource other than the workloads, which get the conformance package's longer list of scenarios.
type Kind struct {
	Type string
	// Open returns the resource of that name in a new folder, and has it removed when the test ends.
	Open func(t *testing.T, name string) Resource
	// Unguarded is set where the backend lets two creates of one name both succeed.
	Unguarded bool
	// Usual gives the signals of an ordinary run that strike an update.
	Usual map[Fault]string
}

// RunKinds tries each kind's create, update and destroy. An ordinary run loses the replies to a create, and refuses a destroy.
func RunKinds(t *testing.T, kinds ...Kind) {
	for _, kind := range kinds {
		open := func(t *testing.T) Resource { return kind.Open(t, clitest.UniqueName("fault-")) }
		only := []Fault{KillAfter, InterruptBefore, LostReply, Busy}
		Run(t,
			Scenario{kind.Type + "/Create", func(t *testing.T) Story { return open(t).Create() }, map[Fault]string{LostReply: ""}, only},
			Scenario{kind.Type + "/Update", func(t *testing.T) Story { return open(t).Update() }, kind.Usual, only},
			Scenario{kind.Type + "/Destroy", func(t *testing.T) Story { return open(t).Destroy() }, nil, only})
		t.Run(kind.Type+"/Guards", func(t *testing.T) {
			t.Parallel()
			kind.guards(t)
		})
	}
}

func (k Kind) guards(t *testing.T) {
	name, address := clitest.UniqueName("fault-"), k.Type+".it"
	r := k.Open(t, name)
	r.Write(1)
	if !k.Unguarded && Everything() {
		winner := k.Open(t, name)
		winner.Write(2)
		Race(t, r.Proxy, (*Exchange).Writes, r.Folder, winner.Folder, address)
		winner.Expect(2)
		winner.Folder.Destroy()
	}
	r.Folder.Apply()
	ExpectStateSurvivesRefusals(t, r.Folder, r.Proxy, address)
	r.Expect(1)
}
