package core_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
)

type workload = core.Workload

func port(name string, container, host int) core.Port {
	return core.Port{Name: name, Container: core.OnePort(container), Host: core.OnePort(host)}
}

func ports(blocks ...core.Port) workload { return workload{Ports: blocks} }

func memory(size core.Size) workload { return workload{Resources: core.Resources{Memory: size}} }

func TestDiffSaysWhatAChangeTakes(t *testing.T) {
	checked := func(ref core.PortRef, blocks ...core.Port) workload {
		return workload{Ports: blocks, Health: []core.HealthCheck{{HTTP: "/", Port: ref}}}
	}
	http, admin := port("http", 80, 0), port("admin", 90, 0)
	for name, c := range map[string]struct {
		abilities *core.Abilities
		from, to  workload
		unknown   core.Unknowns
		want      string
	}{
		"null and empty":                     {container, workload{}, workload{Env: map[string]string{}, Command: []string{}}, nil, "[]"},
		"a default written out":              {job, workload{}, workload{Namespace: "default", Pull: core.PullMissing, Resources: core.Resources{Memory: 300 * core.MiB}}, nil, "[]"},
		"reordered ports":                    {service, ports(http, admin), ports(admin, http), nil, "[]"},
		"reordered ports on Marathon":        {app, ports(http, admin), ports(admin, http), nil, "[{port restart}]"},
		"a new first port moves the check":   {service, checked(core.PortRef{}, http, admin), checked(core.PortRef{}, admin, http), nil, "[{health restart}]"},
		"a check's port by name or number":   {job, checked(core.PortRef{Name: "http"}, http), checked(core.PortRef{Number: 80}, http), nil, "[]"},
		"a check on Nomad":                   {job, ports(http), checked(core.PortRef{}, http), nil, "[{health live}]"},
		"an unpublished check on Nomad":      {job, ports(http), checked(core.PortRef{Number: 81}, http), nil, "[{health live} {health.port restart}]"},
		"a range or its ports":               {container, ports(port("", 1, 0), port("", 2, 0)), ports(core.Port{Container: core.PortRange{1, 2}}), nil, "[]"},
		"a renamed port on a container":      {container, ports(http), ports(port("web", 80, 0)), nil, "[{port.name state-only}]"},
		"a renamed port on Nomad":            {job, ports(http), ports(port("web", 80, 0)), nil, "[{port.name restart}]"},
		"a fixed port changes the order":     {service, ports(http), ports(port("http", 80, 80)), nil, "[{port restart} {rollout.order live}]"},
		"a container's limit":                {container, memory(core.GiB), memory(2 * core.GiB), nil, "[{resources.memory live}]"},
		"removing a container's limit":       {container, memory(core.GiB), workload{}, nil, "[{resources.memory restart}]"},
		"an unknown limit may be a removal":  {container, memory(core.GiB), workload{}, core.Unknowns{core.FieldMemory}, "[{resources.memory restart}]"},
		"an unknown that may be unchanged":   {service, workload{}, workload{}, core.Unknowns{core.FieldLabels}, "[{labels live}]"},
		"memory below Nomad's unit":          {job, memory(64 * core.MiB), memory(64*core.MiB - 1), nil, "[]"},
		"shell or its command":               {container, workload{Shell: "echo $A"}, workload{Command: core.ShellCommand("echo $A")}, nil, "[]"},
		"shell is protected from Nomad":      {job, workload{Shell: "echo ${A}"}, workload{Command: core.ShellCommand("echo ${A}")}, nil, "[{command restart} {shell restart}]"},
		"handing the count to a scaler":      {job, workload{Replicas: core.Some(3)}, workload{}, nil, "[]"},
		"starting what was stopped":          {job, workload{Replicas: core.Some(0)}, workload{}, nil, "[{replicas live}]"},
		"timeouts":                           {app, workload{}, workload{Timeouts: core.Timeouts{Create: time.Hour}}, nil, "[{timeouts.create state-only}]"},
		"another name":                       {service, workload{Name: "a"}, workload{Name: "b"}, nil, "[{name replace}]"},
		"one Docker name, split differently": {service, workload{Name: "shop_web"}, workload{Name: "web", Namespace: "shop"}, nil, "[{name state-only} {namespace state-only}]"},
	} {
		if got := fmt.Sprint(c.abilities.Diff(c.from, c.to, c.unknown)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestDriftTouchesOnlyWhatDrifted(t *testing.T) {
	written := ports(port("", 443, 0), port("http", 80, 8080), port("", 22, 0))
	written.Pull, written.Env = core.PullMissing, map[string]string{"TZ": "UTC"}
	live := ports(port("", 22, 0), port("http", 80, 9090), port("", 443, 0))
	live.Env, live.Command, live.Replicas = map[string]string{"TZ": "UTC", "PATH": "/bin"}, []string{"serve"}, core.Some(1)
	live.Restart.Condition = core.RestartUnlessStopped

	got := container.WithDrift(written, core.Record{}, &core.Observed{Workload: live, Inherited: workload{Env: live.Env, Command: live.Command}})

	want := written
	want.Settings = &docker.ContainerSettings{}
	want.Ports = []core.Port{port("", 443, 0), port("http", 80, 9090), port("", 22, 0)}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAWritableVolumeMakesStopFirstTheDefault(t *testing.T) {
	held := func(order core.RolloutOrder) *core.Observed {
		return &core.Observed{Exclusive: true, Workload: workload{Replicas: core.Some(1), Rollout: core.Rollout{Order: order}}}
	}
	if got := service.WithDrift(workload{}, core.Record{}, held(core.StopFirst)).Rollout.Order; got != "" {
		t.Errorf("stop-first shows as drift to %q", got)
	}
	if got := service.WithDrift(workload{}, core.Record{}, held(core.StartFirst)).Rollout.Order; got != core.StartFirst {
		t.Errorf("start-first shows as %q", got)
	}
}

func TestAPlanRepairsAnOrderThatAVolumeHasMadeUnsafe(t *testing.T) {
	drifted := workload{Rollout: core.Rollout{Order: core.StartFirst}}
	if got := fmt.Sprint(service.Plan(drifted, core.Record{Exclusive: true}, workload{}, nil)); got != "[{rollout.order live}]" {
		t.Errorf("with a volume: %s", got)
	}
	if got := service.Plan(drifted, core.Record{}, workload{}, nil); len(got) > 0 {
		t.Errorf("without one: %v", got)
	}
}

// Labels are stored state: this text has to read the same in every later version.
func TestThePortsLabelKeepsItsFormat(t *testing.T) {
	const stored = `[{"name":"rtp","container":"8000-8002","host":9000,"host_ip":"::1","protocol":"udp","mode":"host"},{"container":"81","unpublished":true}]`
	want := container.Canonical(ports(
		core.Port{Name: "rtp", Container: core.PortRange{8000, 8002}, Host: core.PortRange{9000, 9002}, HostIP: "::1", Protocol: core.UDP, Mode: core.HostMode},
		core.Port{Container: core.OnePort(81), Publish: core.Some(false)})).Ports

	got := container.Canonical(ports(core.NotedPorts(map[string]string{"terraform.workload.ports": stored})...)).Ports
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, damaged := range []string{"{", `[{"container":"x"}]`, `[{"container":"1-65535"}]`} {
		if got := core.NotedPorts(map[string]string{"terraform.workload.ports": damaged}); got != nil {
			t.Errorf("%s was read as %d ports", damaged, len(got))
		}
	}
}
