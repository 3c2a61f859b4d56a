package core

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// ReservedLabelPrefix opens the labels in which the provider notes what a
// backend has no field for. They are stored state: a key's format never changes.
const ReservedLabelPrefix = "terraform.workload."

// AttemptLabel differs on each retry, for backends that restart nothing when a definition is unchanged.
const AttemptLabel = ReservedLabelPrefix + "attempt"

// WriteLabel holds a random value, by which a write whose answer was lost knows its own work.
const WriteLabel = ReservedLabelPrefix + "write"

const portsLabel = ReservedLabelPrefix + "ports"

func isReserved(key string) bool { return strings.HasPrefix(key, ReservedLabelPrefix) }

// UserLabels returns labels without the provider's notes.
func UserLabels(labels map[string]string) map[string]string {
	own := maps.Clone(labels)
	maps.DeleteFunc(own, func(key, _ string) bool { return isReserved(key) })
	return own
}

// WithUserLabels returns the user's labels together with the provider's notes among held.
func WithUserLabels(held, user map[string]string) map[string]string {
	labels := make(map[string]string, len(user)+1)
	maps.Copy(labels, user)
	for key, value := range held {
		if isReserved(key) {
			labels[key] = value
		}
	}
	return labels
}

// notedPort is the stored form of a port block.
type notedPort struct {
	Name        string   `json:"name,omitempty"`
	Container   string   `json:"container"`
	Host        int      `json:"host,omitempty"`
	HostIP      IP       `json:"host_ip,omitempty"`
	Protocol    Protocol `json:"protocol,omitempty"`
	Mode        PortMode `json:"mode,omitempty"`
	Unpublished bool     `json:"unpublished,omitempty"`
}

// NotePorts records canonical ports in labels, unless numbers say all there is to say.
func NotePorts(labels map[string]string, ports []Port) {
	delete(labels, portsLabel)
	telling := func(p Port) bool { return p.hasOwnName() || p.Protocol != TCP || !p.Published() }
	repeated := func(b Binding) bool { return b.Label != b.ports[0].Name }
	if !slices.ContainsFunc(ports, telling) && !slices.ContainsFunc(Bindings(ports), repeated) {
		return
	}
	var notes []notedPort
	for _, p := range compactPorts(ports) {
		notes = append(notes, notedPort{p.Name, p.Container.String(), p.Host.First, p.HostIP, p.Protocol, p.Mode, !p.Published()})
	}
	text, _ := json.Marshal(notes) // Strings and numbers always encode.
	labels[portsLabel] = string(text)
}

// NotedPorts returns what NotePorts recorded. A note that someone has damaged
// counts as none: the ports are still read, and the lost names show as drift.
func NotedPorts(labels map[string]string) []Port {
	var notes []notedPort
	if text := labels[portsLabel]; text == "" || json.Unmarshal([]byte(text), &notes) != nil {
		return nil
	}
	var blocks []Port
	total := 0
	for _, note := range notes {
		container, err := ParsePortRange(note.Container)
		if total += container.size(); err != nil || total > maxPorts {
			return nil
		}
		blocks = append(blocks, Port{note.Name, container, OnePort(note.Host), note.HostIP, note.Protocol, Some(!note.Unpublished), note.Mode})
	}
	return expandPorts(blocks)
}
