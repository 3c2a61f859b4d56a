package core

import (
	"regexp"
	"strings"
)

// Portable is a workload on its way from one orchestrator's terms to another's.
type Portable struct {
	// Workload has no Settings until the target's Import gives it some.
	Workload
	// Own holds the blocks of the backends that it was written for.
	Own []Settings
	// Key is what its file calls it, and After lists the keys of those that must run first.
	Key   string
	After []string

	// These are in the own blocks of several backends. Import takes what it can, and leaves the rest.
	NodePorts []NodePort
	Downloads []Download

	// Facts are what the source tells an instance, by the name of the variable or placeholder.
	Facts map[string]Fact
	// Losses say what was approximated or left out. One about a block that is gone has the index NoBlock.
	Losses Problems
}

// NoBlock is the index of a loss that concerns none of the repeated blocks that remain.
const NoBlock = -1

// Lose records a loss that concerns no one of the repeated blocks.
func (p *Portable) Lose(field Field, format string, args ...any) {
	p.Losses.AddAt(field, NoBlock, format, args...)
}

// NodePort is a port that is not mapped: the process listens on the node's own number.
type NodePort struct {
	Name string
	// Number is 0 when the orchestrator picks it.
	Number   int
	Protocol Protocol
	// Placed is set by the Import that found a place for it.
	Placed bool
}

// Download is a file that is fetched into an instance's folder before it starts.
type Download struct {
	URL     string
	Extract bool
}

// Fact is something that an orchestrator tells an instance about itself.
type Fact struct {
	Kind FactKind
	// Port is a position in NodePorts for a PickedPort, and a container port for a HostPort.
	Port int
	// Text is the value of a Constant.
	Text string
	// Needed is set where a program cannot do without it, even if the definition never mentions it.
	Needed bool
}

// FactKind says what a Fact is about.
type FactKind int

// The kinds of fact.
const (
	// Untranslatable is what no other orchestrator tells.
	Untranslatable FactKind = iota
	Constant
	PickedPort
	HostPort
	NodeAddress
	NodeName
	InstanceID
	InstanceFolder
)

// NodeTrait is an attribute that nodes have on several orchestrators.
type NodeTrait int

// The traits.
const (
	NodeHostname NodeTrait = iota + 1
	NodeID
	NodeOS
)

// Spread is the operator, in a Portable only, that spreads instances evenly over an attribute's values.
// There, too, Matches finds its pattern anywhere in the value, and Unique may have a count.
const Spread Operator = "spread"

// Dialect is what a backend tells the core so that workloads can be carried to it and from it.
// Each backend knows only the shared terms, so there is no code for any pair of them.
type Dialect struct {
	*Abilities

	// Export moves what it can from the backend's block, which is among Own, into the shared terms,
	// and lists the Facts. Import does the reverse. Either may be nil.
	Export, Import func(*Portable)

	// Traits names the attributes of a node, and NodeLabel matches those that its operator gave it.
	Traits    map[NodeTrait]string
	NodeLabel Affix

	// Placeholder matches what the backend expands in a value, with the name as its first group. It may be nil.
	Placeholder *regexp.Regexp
	// CommandEscape is set where commands are expanded too, and keeps text in them literal.
	CommandEscape, CommandUnescape *strings.Replacer
	// Tell returns the placeholder for a fact, or else the variable that holds it, or neither. It may be nil.
	Tell func(p *Portable, fact Fact) (placeholder, variable string)
}

// Affix is the text around a name.
type Affix struct{ Prefix, Suffix string }

// OwnBlock returns the block of type T among a Portable's own, or an empty one.
func OwnBlock[T any, P interface {
	*T
	Settings
}](p *Portable) P {
	for _, own := range p.Own {
		if block, ok := own.(P); ok {
			return block
		}
	}
	return new(T)
}

// ForPorting returns an observed workload without its defaults, except for the limits, which differ by backend.
func (a *Abilities) ForPorting(o *Observed) Portable {
	w := a.Adopted(o)
	w.Resources.CPUs, w.Resources.Memory = o.Workload.Resources.CPUs, o.Workload.Resources.Memory
	_, w.SecretEnv = a.splitEnv(o, Workload{})
	own := w.Settings
	w.Settings = nil
	return Portable{Workload: w, Own: []Settings{own}}
}
