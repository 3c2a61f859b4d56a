package core

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// HealthCheck is a health block. Exactly one of HTTP, TCP and Command is set.
type HealthCheck struct {
	HTTP    string   `field:"http"`
	TCP     bool     `field:"tcp"`
	Command []string `field:"command,optin"`
	// Port is a number in the canonical form, and zero for a command.
	Port          PortRef                 `field:"port"`
	Interval      time.Duration           `field:"interval,positive"`
	Timeout       time.Duration           `field:"timeout,positive"`
	Retries       Optional[int]           `field:"retries"`
	StartPeriod   Optional[time.Duration] `field:"start_period"`
	StartInterval time.Duration           `field:"start_interval,positive,optin"`
}

// The health defaults are the same everywhere, so that one body behaves alike
// on every backend. Docker's own would make each apply wait 30s for a first check.
const (
	DefaultHealthInterval    = 5 * time.Second
	DefaultHealthTimeout     = 3 * time.Second
	DefaultHealthRetries     = 3
	DefaultHealthStartPeriod = 10 * time.Second
)

// PortRef is a port's name, or a container port's number.
type PortRef struct {
	Name   string
	Number int
}

// ParsePortRef reads digits as a number, and anything else as a name.
func ParsePortRef(text string) (PortRef, error) {
	if text != "" && strings.Trim(text, "-0123456789") != "" {
		return PortRef{Name: text}, nil
	}
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil || number == 0 {
		return PortRef{}, fmt.Errorf("%q is neither a port's name nor a number from 1 to 65535", text)
	}
	return PortRef{Number: int(number)}, nil
}

func (r PortRef) String() string { return cmp.Or(r.Name, strconv.Itoa(r.Number)) }

// resolve returns the container port that r means among blocks in the user's order, or 0.
func (r PortRef) resolve(blocks []Port) int {
	if r.Number != 0 {
		return r.Number
	}
	for _, block := range blocks {
		if block.protocol() == TCP && (r.Name == "" || r.Name == block.Name) {
			return block.Container.First
		}
	}
	return 0
}

// UsesPort reports whether the check connects to the instance.
func (h HealthCheck) UsesPort() bool { return h.HTTP != "" || h.TCP }

// Probe describes what the check does, without its timing.
func (h HealthCheck) Probe() string {
	switch {
	case h.HTTP != "":
		return fmt.Sprintf("http %s on port %s", h.HTTP, h.Port)
	case h.TCP:
		return fmt.Sprintf("tcp on port %s", h.Port)
	}
	return fmt.Sprintf("command %q", h.Command)
}

func (h HealthCheck) kind() string {
	kind, _, _ := strings.Cut(h.Probe(), " ")
	return kind
}

func (h HealthCheck) key() string {
	return fmt.Sprint(h.Probe(), h.Interval, h.Timeout, h.Retries, h.StartPeriod, h.StartInterval)
}

// PairChecks returns, for each wanted check, the index of the held one that it succeeds, or -1.
func PairChecks(wanted, held []HealthCheck) []int {
	return pair(wanted, held, HealthCheck.Probe, HealthCheck.kind)
}

func (a *Abilities) canonicalChecks(written []HealthCheck, ports []Port) (checks []HealthCheck) {
	for _, check := range written {
		if check.UsesPort() {
			check.Command, check.Port = nil, PortRef{Number: check.Port.resolve(ports)}
		}
		check.Interval = roundUp(cmp.Or(check.Interval, DefaultHealthInterval), a.TimeStep)
		check.Timeout = roundUp(cmp.Or(check.Timeout, DefaultHealthTimeout), a.TimeStep)
		check.Retries = Some(check.Retries.Or(DefaultHealthRetries))
		check.StartPeriod = Some(roundUp(check.StartPeriod.Or(DefaultHealthStartPeriod), a.TimeStep))
		check.StartInterval = roundUp(check.StartInterval, a.TimeStep)
		checks = append(checks, check)
	}
	slices.SortFunc(checks, func(a, b HealthCheck) int { return cmp.Compare(a.key(), b.key()) })
	// The same check twice is one check, and Marathon stores it so.
	return slices.CompactFunc(checks, func(a, b HealthCheck) bool { return a.key() == b.key() })
}

// minimalChecks writes canonical checks as a person would, next to the given port blocks.
func minimalChecks(canonical []HealthCheck, ports []Port) (checks []HealthCheck) {
	for _, check := range canonical {
		for _, ref := range portRefs(ports) {
			if check.UsesPort() && ref.resolve(ports) == check.Port.Number {
				check.Port = ref
				break
			}
		}
		UnsetIf(&check.Interval, DefaultHealthInterval)
		UnsetIf(&check.Timeout, DefaultHealthTimeout)
		UnsetIf(&check.Retries, Some(DefaultHealthRetries))
		UnsetIf(&check.StartPeriod, Some(DefaultHealthStartPeriod))
		checks = append(checks, check)
	}
	return checks
}

// portRefs lists the ways to refer to a port without its number, the default first.
func portRefs(ports []Port) []PortRef {
	refs := []PortRef{{}}
	for _, port := range ports {
		if ref, _ := ParsePortRef(port.Name); ref.Name != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// UnpublishedChecks counts a canonical workload's checks on ports that no host port reaches.
func (w Workload) UnpublishedChecks() (count int) {
	for _, check := range w.Health {
		reaches := func(p Port) bool {
			return p.Published() && p.Protocol == TCP && p.Container.Number() == check.Port.Number
		}
		if check.UsesPort() && !slices.ContainsFunc(w.Ports, reaches) {
			count++
		}
	}
	return count
}
