package core

import (
	"fmt"
	"slices"
	"strings"
)

// Guarding is Settings under which a backend may refuse a delete.
type Guarding interface {
	// DeleteNeeds returns the flag that has yet to be set, or "".
	DeleteNeeds() Field
}

// Refusals returns why a pending move must not go ahead. source and target are as written.
func (m *Move) Refusals(source, target Workload, unknown Unknowns) (problems Problems) {
	consent, from := target.Move, m.Source.Subject
	refuse := func(given bool, name, format string, args ...any) {
		if field := FieldMove.Child(name); !given && !unknown.Has(field) {
			problems.Add(field, "%s, add this block to the resource:\n\n  move {\n    %s = true\n  }", fmt.Sprintf(format, args...), name)
		}
	}
	if m.Seen.Changed {
		refuse(consent.ChangedSource, "changed_source", "%s If it was only redeployed, and may be removed", m.Source.notTheOneInState())
	}
	if m.Seen.HoldsData || slices.ContainsFunc(source.Mounts, Mount.isWritable) {
		refuse(consent.WithoutData, "without_data", "The %s has a writable mount or volume, and a move copies no data. "+
			"Where both workloads reach the same storage, both write to it until the source is removed. Once you have seen to the data", from)
	}
	if guard, guards := source.Settings.(Guarding); guards && guard.DeleteNeeds() != "" && !source.KeepOnDestroy && !m.Seen.Gone {
		problems.Add(FieldMove, "Removing the %s would erase its data. Before the move, apply keep_on_destroy = true to it, or %s = true if the data may go.", from, guard.DeleteNeeds())
	}
	if source.Mode.IsJob() || target.Mode.IsJob() {
		refuse(consent.RerunJob, "rerun_job", "Moving the %s runs a job, even one that has completed. If that is safe", from)
	}
	if shared := m.sharedHostPorts(source, target); shared != "" {
		refuse(consent.SameHostPorts, "same_host_ports", "The %s holds the host port %s until its successor is healthy, so on one host the two would clash. "+
			"Move it with another host port and change that back afterwards, or stop the source first and set replicas here. If they run on different hosts", from, shared)
	}
	if m.Seen.ImportedEnv && len(target.SecretEnv) == 0 && target.SecretEnvVersion == "" && !unknown.Has(FieldSecretEnv, FieldSecretEnvVersion) {
		problems.Add(FieldSecretEnv, "The %s has secret variables from before its import, which a move does not copy. Set them in secret_env or secret_env_wo.", from)
	}
	if m.Seen.ImportedFiles && !slices.ContainsFunc(target.Files, File.isSecret) && !unknown.Has(FieldFile) {
		problems.Add(FieldFile, "The %s has secret files from before its import, which a move does not copy. Give them in file blocks.", from)
	}
	return problems
}

func (c Copy) notTheOneInState() string {
	return "The " + c.Subject + " that was found does not have the revision in state, so it may be another workload of that name. " +
		"Check that this resource's provider configuration points at the engine or cluster that the source ran on."
}

// sharedHostPorts lists the fixed host ports that the source holds and the target wants.
// Not every clash fails: a port that is forwarded by the firewall just takes the source's traffic.
func (m *Move) sharedHostPorts(source, target Workload) string {
	if m.Seen.Gone || m.Seen.Idle {
		return ""
	}
	held := map[PortRange]bool{}
	for _, port := range hostPorts(source) {
		held[port.Host] = true
	}
	var shared []Port
	for _, port := range hostPorts(target) {
		if held[port.Host] {
			shared = append(shared, Port{Container: port.Host})
			delete(held, port.Host)
		}
	}
	var ranges []string
	for _, block := range compactPorts(expandPorts(shared)) {
		ranges = append(ranges, block.Container.String())
	}
	return strings.Join(ranges, ", ")
}

// hostPorts returns the ports whose number on the host is fixed, which on the host's own network is all of them.
func hostPorts(w Workload) []Port {
	ports := expandPorts(w.Ports)
	for i := range ports {
		if ports[i].Host.IsZero() && w.SoleNetwork() == HostNetwork {
			ports[i].Host = ports[i].Container
		}
	}
	if own, publishes := w.Settings.(Publishing); publishes {
		for _, number := range own.HostPorts() {
			ports = append(ports, Port{Host: OnePort(number)})
		}
	}
	return slices.DeleteFunc(ports, func(p Port) bool { return p.Host.IsZero() })
}

// Announce says what applying a pending move does. source and target are as written.
func (m *Move) Announce(a *Abilities, source, target Workload, unknown Unknowns) string {
	if m.Seen.Gone {
		return fmt.Sprintf("The %s was not found, so the %s starts with nothing to take over from. If it does still run, then this resource's provider "+
			"configuration points elsewhere, and it would be left running: give that the source's address too.", m.Source.Subject, a.Noun)
	}
	start := "Apply starts the " + a.Noun
	if count := a.startingCount(target, m.Seen); count.Set && m.Seen.Replicas != nil && !unknown.Has(FieldReplicas, FieldMode) {
		start += fmt.Sprintf(" with a count of %d (the source has %d)", count.Value, *m.Seen.Replicas)
	}
	end := "and only then removes the " + m.Source.Subject
	if source.KeepOnDestroy {
		end = "and then forgets the " + m.Source.Subject + ", which keep_on_destroy leaves running"
	}
	return start + ", waits until it is healthy, " + end + ". Data, DNS and load balancers do not move."
}

// LeftoverSubjects lists what an apply or a destroy has still to remove.
func (m *Move) LeftoverSubjects() string {
	var subjects []string
	for _, leftover := range m.Leftovers {
		subjects = append(subjects, leftover.Subject)
	}
	return strings.Join(subjects, " and the ")
}
