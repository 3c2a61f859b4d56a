package core_test

import (
	"strings"
	"testing"

	"terraform-provider-workload/core"
)

func TestAMoveIsRefusedOnlyForWhatIsKnownToClash(t *testing.T) {
	fixed := func(first, last int) core.Workload {
		ports := core.PortRange{First: first, Last: last}
		return core.Workload{Ports: []core.Port{{Container: ports, Host: ports}}}
	}
	picked := core.Workload{Ports: []core.Port{{Container: core.OnePort(80)}}}
	onHost := core.Workload{Ports: picked.Ports, Networks: []core.Network{{Name: core.HostNetwork}}}
	for name, c := range map[string]struct {
		source, target core.Workload
		seen           core.SourceStanding
		unknown        core.Unknowns
		want           string
	}{
		"overlapping ranges":     {source: fixed(8000, 8010), target: fixed(8008, 8020), want: "host port 8008-8010 "},
		"the host's network":     {source: onHost, target: fixed(80, 80), want: "host port 80 "},
		"other ports":            {source: fixed(80, 80), target: fixed(81, 81)},
		"picked ports":           {source: picked, target: picked},
		"a stopped source":       {source: fixed(80, 80), target: fixed(80, 80), seen: core.SourceStanding{Idle: true}},
		"consent not yet known":  {source: fixed(80, 80), target: fixed(80, 80), unknown: core.Unknowns{"move.same_host_ports"}},
		"mounts without data":    {source: core.Workload{Mounts: []core.Mount{{Type: core.TmpfsMount}, {Source: "a", ReadOnly: true}}}},
		"a target that is a job": {target: core.Workload{Mode: core.Job}, want: "rerun_job"},
	} {
		move := core.Move{Source: &core.Copy{Subject: "app"}, Seen: c.seen}
		got := strings.Join(move.Refusals(c.source, c.target, c.unknown).Strings(), "\n")
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
