package core_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-workload/core"
)

func TestValidatePointsAtTheAttribute(t *testing.T) {
	on := func(ip core.IP) core.Port {
		return core.Port{Container: core.OnePort(80), Host: core.OnePort(80), HostIP: ip}
	}
	udp := func(container int) core.Port {
		return core.Port{Name: "dns", Container: core.OnePort(container), Host: core.OnePort(53), Protocol: core.UDP}
	}
	checks := func(checks ...core.HealthCheck) workload { return workload{Health: checks} }
	restart := func(policy core.RestartPolicy) workload { return workload{Restart: policy} }
	for name, c := range map[string]struct {
		abilities *core.Abilities
		workload  workload
		unknown   core.Unknowns
		want      string
	}{
		"one host port twice":            {service, ports(port("", 80, 80), port("", 81, 80)), nil, "port.host[1]"},
		"a host port inside a range":     {job, ports(core.Port{Container: core.PortRange{1, 9}, Host: core.PortRange{11, 19}}, port("", 80, 15)), nil, "port.host[1]"},
		"one port on two addresses":      {container, ports(on("127.0.0.1"), on("127.0.0.2"), on("::")), nil, ""},
		"one address and all":            {container, ports(on("127.0.0.1"), on("0.0.0.0")), nil, "port.host[1]"},
		"tcp and udp on one number":      {job, ports(port("dns", 53, 53), udp(53)), nil, ""},
		"one Nomad port, two targets":    {job, ports(port("a", 53, 53), udp(54)), nil, "port.host[1]"},
		"an unknown protocol may part":   {service, ports(port("", 53, 53), port("", 53, 53)), core.Unknowns{"port.protocol"}, ""},
		"ranges of two lengths":          {container, ports(core.Port{Container: core.PortRange{1, 9}, Host: core.OnePort(80)}), nil, "port.host[0]"},
		"too many ports":                 {container, ports(core.Port{Container: core.PortRange{1, 65535}}), nil, "port.container[0]"},
		"one name twice":                 {container, ports(port("web", 80, 0), port("web", 81, 0)), nil, "port.name[1]"},
		"a name that is a number":        {container, ports(port("81", 80, 0)), nil, "port.name[0]"},
		"a port name Marathon refuses":   {app, ports(port("http_admin", 80, 0)), nil, "port.name[0]"},
		"a check with no port":           {job, checks(core.HealthCheck{TCP: true}), nil, "health[0]"},
		"a check on unknown ports":       {job, checks(core.HealthCheck{TCP: true}), core.Unknowns{core.FieldPort}, ""},
		"a check on a missing name":      {app, checks(core.HealthCheck{HTTP: "/", Port: core.PortRef{Name: "admin"}}), nil, "health.port[0]"},
		"a URL for a path":               {app, checks(core.HealthCheck{HTTP: "http://web/", Port: core.PortRef{Number: 80}}), nil, "health.http[0]"},
		"two probes in a block":          {app, checks(core.HealthCheck{TCP: true, Command: []string{"true"}}), nil, "health[0]"},
		"two checks on Docker":           {service, checks(core.HealthCheck{Command: []string{"a"}}, core.HealthCheck{Command: []string{"b"}}), nil, "health[1]"},
		"bytes meant as MiB":             {job, memory(512), nil, "resources.memory[0]"},
		"reserving above the default":    {job, workload{Resources: core.Resources{MemoryReserved: core.GiB}}, nil, "resources.memory_reserved[0]"},
		"shell and command":              {app, workload{Shell: "ls", Command: []string{"ls"}}, nil, "shell[0]"},
		"the provider's own label":       {service, workload{Labels: map[string]string{"terraform.workload.ports": ""}}, nil, "labels[0]"},
		"an assignment as a name":        {service, workload{Env: map[string]string{"A=b": ""}}, nil, "env[0]"},
		"capitals on Marathon":           {app, workload{Name: "Web"}, nil, "name[0]"},
		"a dot on Swarm":                 {service, workload{Name: "web.1"}, nil, "name[0]"},
		"a long name on Swarm":           {service, workload{Namespace: strings.Repeat("n", 60)}, nil, "name[0]"},
		"a Nomad sub-route":              {job, workload{Name: "web/plan"}, nil, "name[0]"},
		"a Nomad path that is cleaned":   {job, workload{Name: "a/../b"}, nil, "name[0]"},
		"an odd but legal Nomad name":    {job, workload{Name: "team/web@2?#%"}, nil, ""},
		"two containers":                 {container, workload{Replicas: core.Some(2)}, nil, "replicas[0]"},
		"never pulling on a cluster":     {service, workload{Pull: core.PullNever}, nil, "pull[0]"},
		"never restarting on Marathon":   {app, restart(core.RestartPolicy{Condition: core.RestartNever}), nil, "restart.condition[0]"},
		"attempts Docker would refuse":   {container, restart(core.RestartPolicy{Attempts: core.Some(3)}), nil, "restart.attempts[0]"},
		"attempts that outlast a window": {job, restart(core.RestartPolicy{Attempts: core.Some(9), Window: time.Minute}), nil, "restart.window[0]"},
	} {
		c.workload.Name, c.workload.Image = cmp.Or(c.workload.Name, "web"), "nginx:1"
		var places []string
		for _, problem := range c.abilities.Validate(c.workload, c.unknown) {
			places = append(places, fmt.Sprintf("%s[%d]", problem.Field, problem.Index))
		}
		if got := strings.Join(places, " "); got != c.want {
			t.Errorf("%s: problems at %q, want %q", name, got, c.want)
		}
	}
}
