package marathon

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

// attribute sets a field to a value made from n, and says what Marathon then holds, with # for n.
type attribute struct {
	field core.Field
	set   func(w *workload, s *Settings, n int, text string)
	holds string
	// since is the first minor version that has it.
	since int
}

type (
	workload = core.Workload
	texts    = map[string]string
)

func secs(n int) time.Duration { return time.Duration(n) * time.Second }

func onHost(w *workload) { w.Networks = []core.Network{{Name: core.HostNetwork}} }

var httpPort = []core.Port{{Name: "http", Container: core.OnePort(80)}}

var sharedAttributes = []attribute{
	{"image", func(w *workload, _ *Settings, _ int, t string) { w.Image = core.Image("redis:" + t) }, `redis:#"`, 0},
	{"pull", func(w *workload, _ *Settings, _ int, _ string) { w.Pull = core.PullAlways }, `"forcePullImage":true`, 0},
	{"entrypoint", func(w *workload, _ *Settings, _ int, t string) { w.Entrypoint = []string{t} }, `"key":"entrypoint","value":"#"`, 0},
	{"command", func(w *workload, _ *Settings, _ int, t string) { w.Command = []string{t} }, `"args":["#"]`, 0},
	{"shell", func(w *workload, _ *Settings, _ int, t string) { w.Shell = "sleep " + t }, `"cmd":"sleep #"`, 0},
	{"user", func(w *workload, _ *Settings, _ int, t string) { w.User = t }, `"key":"user","value":"#"`, 0},
	{"user", func(w *workload, _ *Settings, _ int, t string) { w.Image, w.Shell, w.User = "", "true", t }, `"user":"#"`, 0},
	{"working_dir", func(w *workload, _ *Settings, _ int, t string) { w.WorkingDir = core.Path("/" + t) }, `"key":"workdir","value":"/#"`, 0},
	{"hostname", func(w *workload, _ *Settings, _ int, t string) { w.Hostname = "h" + t }, `"key":"hostname","value":"h#"`, 0},
	{"env", func(w *workload, _ *Settings, _ int, t string) { w.Env = texts{"A": t} }, `"env":{"A":"#"}`, 0},
	{"secret_env", func(w *workload, _ *Settings, _ int, t string) { w.SecretEnv = texts{"A": t} }, `"env":{"A":"#"}`, 0},
	{"secret_env_wo", func(w *workload, _ *Settings, _ int, t string) { w.SecretEnvWO, w.SecretEnvVersion = texts{"A": t}, t }, `"env":{"A":"#"}`, 0},
	{"labels", func(w *workload, _ *Settings, _ int, t string) { w.Labels = texts{"a": t} }, `"a":"#"`, 0},
	{"hosts", func(w *workload, _ *Settings, _ int, t string) { w.Hosts = core.Hosts{"db": "fd00::" + t} }, `"key":"add-host","value":"db:fd00::#"`, 0},
	{"port", func(w *workload, _ *Settings, n int, _ string) { w.Ports = []core.Port{{Container: core.OnePort(n)}} }, `"containerPort":#,"hostPort":0`, 0},
	{"health", func(w *workload, _ *Settings, _ int, t string) {
		w.Ports, w.Health = httpPort, []core.HealthCheck{{HTTP: "/" + t}}
	}, `"path":"/#","portIndex":0,"protocol":"MESOS_HTTP"`, 0},
	{"mount", func(w *workload, _ *Settings, _ int, t string) {
		w.Mounts = []core.Mount{{Source: "/" + t, Target: "/d", ReadOnly: true}}
	}, `{"containerPath":"/d","hostPath":"/#","mode":"RO"}`, 0},
	{"mount", func(w *workload, _ *Settings, _ int, t string) {
		w.Mounts = []core.Mount{{Source: "v" + t, Target: "/d"}}
	}, `"key":"volume","value":"v#:/d"`, 0},
	{"mount", func(w *workload, _ *Settings, _ int, t string) {
		w.Mounts = []core.Mount{{Type: core.TmpfsMount, Target: core.Path("/" + t)}}
	}, `"key":"tmpfs","value":"/#"`, 0},
	{"network", func(w *workload, _ *Settings, _ int, t string) {
		w.Ports, w.Networks = httpPort, []core.Network{{Name: "n" + t, DriverOptions: texts{"a": "b"}}}
	}, `{"labels":{"a":"b"},"mode":"container","name":"n#"}`, 0},
	{"constraint", func(w *workload, _ *Settings, _ int, t string) {
		for _, operator := range []core.Operator{"", core.NotEquals, core.Matches, opUnlike, opGroupBy, opMaxPer} {
			w.Constraints = append(w.Constraints, core.Constraint{Attribute: "a", Operator: operator, Value: t})
		}
		w.Constraints = append(w.Constraints, core.Constraint{Attribute: "b", Operator: core.Unique}, core.Constraint{Attribute: "c", Operator: opCluster})
	}, `[["a","CLUSTER","#"],["a","GROUP_BY","#"],["a","LIKE","#"],["a","MAX_PER","#"],["a","UNLIKE","#"],["a","UNLIKE","\\Q#\\E"],["b","UNIQUE"],["c","CLUSTER"]]`, 0},
	{"constraint", func(w *workload, _ *Settings, _ int, t string) {
		w.Constraints = []core.Constraint{{Attribute: "a", Operator: opIs, Value: t}}
	}, `["a","IS","#"]`, 6},
	{"resources", func(w *workload, _ *Settings, n int, _ string) { w.Resources.CPUs = core.CPUs(n) * core.Core }, `"cpus":#`, 0},
	{"resources", func(w *workload, _ *Settings, n int, _ string) { w.Resources.Memory = core.Size(n) * 100 * core.MiB }, `"mem":#00`, 0},
	{"restart", func(w *workload, _ *Settings, n int, _ string) { w.Restart.Delay = core.Some(secs(n)) }, `"backoffSeconds":#`, 0},
	{"rollout", func(w *workload, _ *Settings, _ int, _ string) { w.Rollout.Order = core.StopFirst }, `"maximumOverCapacity":0,"minimumHealthCapacity":0`, 0},
	{"stop", func(w *workload, _ *Settings, n int, _ string) { w.Stop.Timeout = core.Some(secs(n)) }, `"taskKillGracePeriodSeconds":#`, 0},
	{"stop", func(w *workload, _ *Settings, _ int, t string) { w.Stop.Signal = core.Signal("4" + t) }, `"key":"stop-signal","value":"4#"`, 0},
	{"security", func(w *workload, _ *Settings, _ int, t string) {
		w.Security = core.Security{Privileged: true, ReadOnly: true, CapAdd: []core.Capability{core.Capability("A" + t)}, CapDrop: []core.Capability{core.Capability("D" + t)}}
	}, `{"key":"cap-add","value":"A#"},{"key":"cap-drop","value":"D#"}`, 0},
	{"dns", func(w *workload, _ *Settings, _ int, t string) {
		w.DNS = core.DNS{Servers: []core.IP{core.IP("10.0.0." + t)}, Search: []string{"s" + t}, Options: []string{"ndots:" + t}}
	}, `{"key":"dns","value":"10.0.0.#"},{"key":"dns-search","value":"s#"},{"key":"dns-opt","value":"ndots:#"}`, 0},
	{"logging", func(w *workload, _ *Settings, _ int, t string) {
		w.Logging = core.Logging{Driver: "d" + t, Options: texts{"a": t}}
	}, `"value":"d#"},{"key":"log-opt","value":"a=#"}`, 0},
}

var ownAttributes = []attribute{
	{fieldContainerizer, func(w *workload, s *Settings, _ int, _ string) { onHost(w); s.Containerizer = "mesos" }, `"type":"MESOS"`, 0},
	{fieldSandboxUser, func(_ *workload, s *Settings, _ int, t string) { s.SandboxUser = t }, `"user":"#"`, 0},
	{fieldDisk, func(_ *workload, s *Settings, n int, _ string) { s.Disk = core.Size(n) * core.MiB }, `"disk":#`, 0},
	{fieldGPUs, func(w *workload, s *Settings, n int, _ string) { onHost(w); s.Containerizer, s.GPUs = "mesos", n }, `"gpus":#`, 0},
	{fieldRole, func(_ *workload, s *Settings, _ int, _ string) { s.Role = "shop" }, `"role":"shop"`, 9},
	{fieldAcceptedRoles, func(_ *workload, s *Settings, _ int, _ string) { s.AcceptedRoles = []string{"*"} }, `"acceptedResourceRoles":["*"]`, 0},
	{fieldDependencies, func(_ *workload, s *Settings, _ int, t string) { s.Dependencies = []AppPath{AppPath("db" + t)} }, `"dependencies":["/db#"]`, 0},
	{fieldBackoffFactor, func(_ *workload, s *Settings, n int, _ string) { s.BackoffFactor = float64(n) }, `"backoffFactor":#`, 0},
	{fieldMaxLaunchDelay, func(_ *workload, s *Settings, n int, _ string) { s.MaxLaunchDelay = core.Some(secs(n)) }, `"maxLaunchDelaySeconds":#,`, 0},
	{fieldKillSelection, func(_ *workload, s *Settings, _ int, _ string) { s.KillSelection = "OLDEST_FIRST" }, `"killSelection":"OLDEST_FIRST"`, 0},
	{fieldUpgrade, func(_ *workload, s *Settings, n int, _ string) {
		s.Upgrade = Upgrade{core.Some(float64(n) / 10), core.Some(0.0)}
	}, `"maximumOverCapacity":0,"minimumHealthCapacity":0.#`, 0},
	{fieldUnreachable, func(_ *workload, s *Settings, n int, _ string) {
		s.Unreachable = Unreachable{InactiveAfter: secs(n), ExpungeAfter: secs(9)}
	}, `"expungeAfterSeconds":9,"inactiveAfterSeconds":#`, 0},
	{fieldUnreachable, func(_ *workload, s *Settings, _ int, _ string) { s.Unreachable.Disabled = true }, `"unreachableStrategy":"disabled"`, 0},
	{fieldSecrets, func(_ *workload, s *Settings, _ int, t string) { s.Secrets = texts{"s": t} }, `"secrets":{"s":{"source":"#"}}`, 0},
	{fieldEnvFromSecrets, func(_ *workload, s *Settings, _ int, t string) {
		s.Secrets, s.EnvFromSecrets = texts{t: "p"}, texts{"A": t}
	}, `"A":{"secret":"#"}`, 0},
	{fieldPullSecret, func(_ *workload, s *Settings, _ int, t string) {
		s.Containerizer, s.Secrets, s.PullSecret = "mesos", texts{t: "p"}, t
	}, `"pullConfig":{"secret":"#"}`, 5},
	{fieldOwnPort, func(w *workload, s *Settings, n int, _ string) {
		onHost(w)
		s.Ports = []Port{{Name: "a", Host: n, Protocol: "both"}}
	}, `"name":"a","port":#,"protocol":"udp,tcp"}],`, 0},
	{fieldOwnPort, func(w *workload, s *Settings, n int, _ string) {
		w.Networks, s.Containerizer, s.Ports = []core.Network{{Name: "n"}}, "mesos", []Port{{Name: "a", Container: n, Publish: core.Some(false)}}
	}, `{"containerPort":#,"labels":{},"name":"a"`, 0},
	{fieldServicePorts, func(w *workload, s *Settings, n int, _ string) {
		w.Ports, s.ServicePorts = httpPort, map[string]int{"http": n}
	}, `"servicePort":#}`, 0},
	{fieldPortLabels, func(w *workload, s *Settings, _ int, t string) {
		w.Ports, s.PortLabels = httpPort, []PortLabels{{"http", texts{"VIP_0": t}}}
	}, `"labels":{"VIP_0":"#"}`, 0},
	{fieldHealthCheck, func(w *workload, s *Settings, n int, t string) {
		w.Ports, s.HealthChecks = httpPort, []HealthCheck{
			{Protocol: "HTTP", Path: "/" + t}, {Protocol: "HTTPS", Port: 443}, {Protocol: "TCP", Retries: core.Some(0)}, {Protocol: "MESOS_HTTPS", Delay: secs(n)},
		}
	}, `"path":"/#","portIndex":0,"protocol":"HTTP"`, 0},
	{fieldReadinessCheck, func(w *workload, s *Settings, n int, _ string) {
		w.Ports, s.ReadinessChecks = httpPort, []ReadinessCheck{{Port: "http", Timeout: secs(n)}}
	}, `"portName":"http","preserveLastResponse":false,"protocol":"HTTP","timeoutSeconds":#`, 0},
	{fieldFetch, func(_ *workload, s *Settings, _ int, t string) {
		s.Fetch = []Fetch{{URI: "file:///" + t, Destination: "d", Extract: core.Some(false), Cache: true}}
	}, `{"cache":true,"destPath":"d","executable":false,"extract":false,"uri":"file:///#"}`, 0},
	{fieldParameter, func(_ *workload, s *Settings, _ int, t string) { s.Parameters = []Parameter{{"shm-size", t}} }, `"key":"shm-size","value":"#"`, 0},
	{fieldPersistent, func(w *workload, s *Settings, n int, _ string) {
		w.Mounts, s.PersistentVolumes = []core.Mount{{Type: persistentMount, Source: "d", Target: "/d"}}, []PersistentVolume{{Name: "d", Size: core.Size(n) * core.MiB}}
		s.AllowVolumeLoss = true
	}, `"size":#,"type":"root"}},{"containerPath":"/d","hostPath":"d","mode":"RW"}`, 0},
	{fieldExternal, func(w *workload, s *Settings, _ int, t string) {
		w.Mounts, s.ExternalVolumes = []core.Mount{{Type: externalMount, Source: "e", Target: "/d"}}, []ExternalVolume{{Name: "e", Options: texts{"dvdi/driver": t}}}
	}, `"external":{"name":"e","options":{"dvdi/driver":"#"},"provider":"dvdi"`, 0},
	{fieldVolume, func(_ *workload, s *Settings, _ int, t string) {
		s.Secrets, s.Volumes = texts{"s": "p"}, []Volume{{ContainerPath: t, Secret: "s"}}
	}, `{"containerPath":"#","secret":"s"}`, 5},
}

func (c cluster) lifecycle() core.Lifecycle {
	return core.Lifecycle{Abilities: Abilities(), Backend: c.Apps}
}

// stored returns an app's definition as JSON with sorted keys.
func (c cluster) stored(t *testing.T, id core.ID) string {
	t.Helper()
	held, err := c.find(t.Context(), id)
	check(t, err)
	text, err := json.Marshal(held.document)
	check(t, err)
	return secretMark.ReplaceAllString(string(text), "")
}

// secretMark is random, and outlives the secrets that it came with.
var secretMark = regexp.MustCompile(`,"terraform\.workload\.secret-mark":"\w+"`)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// apply does what Terraform would, and demands that the next plan is empty.
func (c cluster) apply(t *testing.T, prior *workload, record core.Record, w workload) core.Outcome {
	t.Helper()
	l := c.lifecycle()
	if problems := l.Abilities.Validate(w, nil); len(problems) > 0 {
		t.Fatal(problems.Strings())
	}
	if prior != nil && l.Abilities.Plan(*prior, record, w, nil).Effect() == core.Replace {
		check(t, l.Delete(t.Context(), *prior))
		prior = nil
	}
	var outcome core.Outcome
	var err error
	if prior == nil {
		outcome, err = l.Create(t.Context(), w)
	} else {
		outcome, err = l.Update(t.Context(), *prior, record, w)
	}
	check(t, err)
	current, _, err := l.Refresh(t.Context(), w, outcome.Record)
	check(t, err)
	if diff := cmp.Diff(w, current); diff != "" {
		t.Fatalf("a refresh sees drift (-written +read):\n%s", diff)
	}
	return outcome
}

func TestEveryAttributeIsSetChangedAndRemoved(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		t.Parallel()
		for _, a := range slices.Concat(sharedAttributes, ownAttributes) {
			c := startCluster(t, simulator.Options{Version: version, Tick: time.Millisecond})
			if info, _ := c.server(t.Context()); !info.atLeast(a.since) {
				c.simulator.Close()
				continue
			}
			t.Run(string(a.field), func(t *testing.T) {
				defer c.simulator.Close()
				bare := workload{Name: "web", Namespace: "shop", Image: "nginx", Replicas: core.Some(0), Settings: &Settings{}}
				outcome := c.apply(t, nil, core.Record{}, bare)
				prior, original := bare, c.stored(t, bare.ID())
				for n, text := range []string{"2", "3"} {
					w, s := bare, &Settings{}
					a.set(&w, s, n+2, text)
					w.Settings = s
					outcome, prior = c.apply(t, &prior, outcome.Record, w), w
					if got, want := c.stored(t, w.ID()), strings.ReplaceAll(a.holds, "#", text); !strings.Contains(got, want) || strings.Contains(original, want) {
						t.Errorf("want %s to be new in %s", want, got)
					}
				}
				c.apply(t, &prior, outcome.Record, bare)
				if got := c.stored(t, bare.ID()); got != original {
					t.Errorf("after its removal:\n got %s\nwant %s", got, original)
				}
			})
		}
	})
}

func TestTheTableHasEveryAttribute(t *testing.T) {
	a, table := Abilities(), slices.Concat(sharedAttributes, ownAttributes)
	// These have no value on the server, or tests of their own.
	elsewhere := []core.Field{"name", "namespace", "replicas", "triggers", "secret_env_wo_version", fieldAllowVolumeLoss}
	for prefix, model := range map[core.Field]reflect.Type{"": reflect.TypeFor[workload](), "marathon": reflect.TypeFor[Settings]()} {
		for _, member := range core.MembersOf(model) {
			field := prefix.Child(member.Name)
			if a.Effect(field) > core.StateOnly && !slices.Contains(elsewhere, field) && !slices.ContainsFunc(table, func(row attribute) bool { return row.field == field }) {
				t.Errorf("%s has no row", field)
			}
		}
	}
}
