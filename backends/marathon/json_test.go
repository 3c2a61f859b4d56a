package marathon_test

import (
	"errors"
	"strings"
	"testing"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/internal/clitest"
)

const (
	webAppPath, sidePodPath = "/v2/apps/shop/web", "/v2/pods/shop/side::status"

	oldSpelling = `{"id": "shop/web/", "cpus": 0.50, "args": ["serve"], "env": {"TOKEN": "hunter2", "EMPTY": ""},
		"uris": ["https://example.com/a.zip", "https://example.com/b.txt"], "constraints": [["rack", "GROUP_BY"], ["hostname", "MAX_PER", "9"]],
		"healthChecks": [{"protocol": "http", "path": "/"}],
		"container": {"docker": {"image": "web:1", "network": "BRIDGE", "portMappings": [{"containerPort": 80, "name": "http"}]}}}`
	newSpelling = `{"id": "/shop/web", "cpus": 5e-1, "mem": 128.0, "instances": 1, "args": ["serve"], "env": {"EMPTY": "", "TOKEN": "hunter2"}, "labels": {},
		"fetch": [{"uri": "https://example.com/a.zip"}, {"uri": "https://example.com/b.txt", "extract": false}], "user": null,
		"constraints": [["hostname", "MAX_PER", "9"], ["rack", "GROUP_BY"]], "healthChecks": [{"path": "/", "portIndex": 0, "intervalSeconds": 60}],
		"networks": [{"mode": "container/bridge"}],
		"container": {"type": "docker", "docker": {"image": "web:1"}, "portMappings": [{"containerPort": 80, "hostPort": 0, "servicePort": 10000, "name": "http"}]}}`
	sidePod = `{"id": "/shop/side", "labels": {"team": "a"}, "networks": [{"mode": "host"}], "containers": [
		{"name": "main", "resources": {"cpus": 0.1, "mem": 32}, "image": {"kind": "docker", "id": "web:1"}, "endpoints": [{"name": "http"}],
		 "healthCheck": {"http": {"endpoint": "http", "path": "/"}}}]}`
)

func withMember(definition, member string) string { return "{" + member + ", " + definition[1:] }

func TestJSONIsComparedByMeaning(t *testing.T) {
	t.Parallel()
	for i, version := range simulator.Versions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newJSONSite(t, []clitest.CLI{clitest.Terraform, clitest.OpenTofu}[i%2], version)
			s.define(map[string]string{"web": oldSpelling, "side": sidePod})
			s.Apply()
			s.ExpectEmptyPlan()
			instances := func() string { return s.held(webAppPath, "app.tasks.id") + s.held(sidePodPath, "instances.id") }
			first, revision := instances(), s.State(jsonType+".web").Revision

			s.define(map[string]string{"web": newSpelling, "side": withMember(sidePod, `"scaling": {"kind": "fixed", "instances": 1}, "scheduling": {"killSelection": "youngest_first"}`)})
			plan := s.Plan()
			if !plan.Change(jsonType+".web").Known("revision") || !plan.Change(jsonType+".side").Known("revision") {
				t.Errorf("a respelling plans a restart:\n%s", plan.Text)
			}
			plan.Apply()
			if writes := s.marathon.Writes("/shop/web") + s.marathon.Writes("/shop/side"); writes != 2 || instances() != first {
				t.Errorf("a respelling made %d writes, or restarted something", writes-2)
			}

			s.define(map[string]string{"web": withMember(oldSpelling, `"instances": 2`), "side": withMember(sidePod, `"scaling": {"instances": 2}`)})
			s.Apply()
			for id := range strings.SplitSeq(strings.Trim(first, "[]"), "][") {
				s.expectText(instances(), id)
			}
			s.expectHeld(webAppPath, map[string]string{"app.tasksRunning": "2"})
			s.expectHeld(sidePodPath, map[string]string{"instances.status": `["STABLE","STABLE"]`})
			if s.State(jsonType+".web").Revision != revision {
				t.Error("scaling changed the revision")
			}

			s.define(map[string]string{"web": `{"id": "/shop/web", "cmd": "serve", "cpus": 0.5}`, "side": strings.Replace(sidePod, `"team": "a"`, "", 1)})
			plan = s.Plan()
			s.expectText(plan.Text, `- "container.docker.image" = "web:1" -> null`, `- "labels.team"`)
			plan.Apply()
			s.expectHeld(webAppPath, map[string]string{
				"app.instances": "2", "app.cmd": `"serve"`, "app.args": "null", "app.container": "null", "app.env.TOKEN": "null", "app.portDefinitions.port": "[10000]",
			})
			if rest := s.held(webAppPath, "app.constraints") + s.held(webAppPath, "app.healthChecks"); rest != "nullnull" && rest != "[][]" {
				t.Errorf("constraints and checks stayed: %s", rest)
			}
			s.expectHeld(sidePodPath, map[string]string{"spec.labels.team": "null", "spec.scaling.instances": "2"})

			s.Destroy()
			s.expectHeld(webAppPath, map[string]string{"app": "null"})
			s.expectHeld(sidePodPath, map[string]string{"spec": "null"})
		})
	}
}

func TestJSONShowsDriftAndLeavesScalingAlone(t *testing.T) {
	t.Parallel()
	s := newJSONSite(t, clitest.Terraform, "1.10")
	definitions := map[string]string{"web": oldSpelling, "side": sidePod}
	s.define(definitions)
	s.Apply()
	s.change("PUT", webAppPath+"?force=true", `{"instances": 3}`)
	s.change("PUT", "/v2/pods/shop/side?force=true", withMember(sidePod, `"scaling": {"kind": "fixed", "instances": 2}`))
	s.ExpectEmptyPlan()

	s.change("PUT", webAppPath+"?force=true", `{"mem": 64, "env": {"TOKEN": "swordfish"}}`)
	s.change("DELETE", "/v2/pods/shop/side?force=true", "")
	plan := s.Plan()
	s.expectText(plan.Text, `"mem" = "64" -> "128"`, `~ "env.TOKEN"`, `+ "env.EMPTY"`, "side will be created")
	if strings.Contains(plan.Text, "swordfish") {
		t.Errorf("the plan shows a live variable:\n%s", plan.Text)
	}
	plan.Apply()
	s.expectHeld(webAppPath, map[string]string{"app.mem": "128", "app.instances": "3", "app.env.TOKEN": `"hunter2"`})

	app, pod := s.held(webAppPath, "app.tasks.id"), s.held(sidePodPath, "instances.id")
	s.define(definitions, `triggers = { release = "2" }`)
	s.Apply()
	if app == s.held(webAppPath, "app.tasks.id") || pod == s.held(sidePodPath, "instances.id") {
		t.Error("triggers restarted nothing")
	}
	s.ExpectEmptyPlan()
}

func TestJSONRollsBackAStuckDeployment(t *testing.T) {
	t.Parallel()
	s := newJSONSite(t, clitest.OpenTofu, "1.10")
	good := map[string]string{"web": oldSpelling, "side": sidePod, "sick": strings.Replace(oldSpelling, "shop/web", "sick", 1)}
	s.define(good)
	s.Apply()
	s.define(map[string]string{
		"web": strings.Replace(oldSpelling, "web:1", "missing", 1), "side": strings.Replace(sidePod, "web:1", "missing", 1),
		"sick": strings.Replace(good["sick"], `"path": "/"`, `"path": "/broken", "gracePeriodSeconds": 0, "intervalSeconds": 1, "maxConsecutiveFailures": 1`, 1),
	})
	s.expectText(s.ApplyFails(), "manifest unknown", "raise the check's gracePeriodSeconds")
	s.awaitDeployments()
	s.expectHeld(webAppPath, map[string]string{"app.container.docker.image": `"web:1"`, "app.tasksHealthy": "1"})
	s.expectHeld(sidePodPath, map[string]string{"spec.containers.image.id": `["web:1"]`, "instances.status": `["STABLE"]`})
	s.define(good)
	s.ExpectEmptyPlan()
}

func TestJSONReportsLocksTakenNamesAndRefusals(t *testing.T) {
	t.Parallel()
	s := newJSONSite(t, clitest.Terraform, "1.10")
	s.define(map[string]string{"web": oldSpelling})
	s.Apply()
	s.define(map[string]string{
		"web": oldSpelling, "twin": strings.Replace(sidePod, "shop/side", "shop/web", 1),
		"role": `{"id": "/a", "cmd": "serve", "role": "other"}`,
	})
	s.expectText(s.ApplyFails(), "import {", "not valid /role: got other")

	s.change("PUT", webAppPath, `{"instances": 99, "cpus": 50}`)
	s.define(map[string]string{"web": oldSpelling})
	before := s.marathon.Writes("/shop/web")
	s.expectText(s.InterruptApply(func() error {
		if s.marathon.Writes("/shop/web") < before+2 {
			return errors.New("the write has not been refused and repeated")
		}
		return nil
	}), "locked by deployment")
	s.expectHeld(webAppPath, map[string]string{"app.cpus": "50"})
}

func TestJSONKeepsAResidentVolume(t *testing.T) {
	t.Parallel()
	s := newJSONSite(t, clitest.Terraform, "1.10")
	const app = `{"id": "/db", "cmd": "serve", "mem": 64, "container": {"type": "MESOS", "volumes": [{"containerPath": "data", "mode": "RW", "persistent": {"size": 10}}]}}`
	const pod = `{"id": "/pod", "volumes": [{"name": "data", "persistent": {"size": 10}}],
		"containers": [{"name": "main", "resources": {"cpus": 0.1, "mem": 64}, "volumeMounts": [{"name": "data", "mountPath": "data"}]}]}`
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(app) }
	s.define(map[string]string{"size": app, "mem": edited("/db", "/b"), "name": edited("/db", "/c"), "pod": pod})
	s.Apply()
	s.define(map[string]string{"pod": strings.Replace(pod, "64", "32", 1), "size": edited("10", "20"), "mem": edited("/db", "/b", "64", "32"), "name": edited("/db", "/d")})
	if refusal := s.RunFails("plan"); strings.Count(refusal, "erase the volume's data") != 4 {
		t.Errorf("not all four are refused: %s", refusal)
	}
	kept := map[string]string{"size": edited(`"volumes": [`, `"volumes": [{"containerPath": "/x", "hostPath": "/x", "mode": "RO"}, `)}
	s.define(kept, "allow_volume_loss = true")
	if refusal := s.ApplyFails(); strings.Count(refusal, "which Marathon would erase") != 3 {
		t.Errorf("not all three destroys are refused: %s", refusal)
	}
	s.expectHeld("/v2/apps/db", map[string]string{"app.container.volumes.containerPath": `["/x","data"]`})
	s.expectHeld("/v2/pods/pod", map[string]string{"id": `"/pod"`})
	s.define(map[string]string{"size": edited("10", "20")}, "allow_volume_loss = true")
	s.expectText(s.Apply("-target="+jsonType+".size"), "must be replaced")
	s.expectHeld("/v2/apps/db", map[string]string{"app.container.volumes.persistent.size": "[20]"})
}

func TestJSONImportsInItsShortestForm(t *testing.T) {
	t.Parallel()
	s := newJSONSite(t, clitest.OpenTofu, "1.10")
	s.change("POST", "/v2/apps", `{"id": "/shop/web", "cmd": "echo ${A} <b>", "cpus": 1, "mem": 64, "instances": 2, "ports": [0, 8080], "uris": ["a.zip"]}`)
	s.change("POST", "/v2/pods", sidePod)
	s.importAll([]string{"/shop/web", "side@shop"})
	for name, want := range map[string]string{
		"r0": `{"cmd":"echo${A}<b>","fetch":[{"uri":"a.zip"}],"id":"/shop/web","mem":64,"portDefinitions":[{},{"port":8080}]}`,
		"r1": `{"containers":[{"endpoints":[{"name":"http"}],"healthCheck":{"http":{"endpoint":"http","path":"/"}},"image":{"id":"web:1","kind":"DOCKER"},` +
			`"name":"main","resources":{"cpus":0.1,"mem":32}}],"id":"/shop/side","labels":{"team":"a"},"networks":[{"mode":"host"}]}`,
	} {
		if got, _ := s.State(jsonType + "." + name).Attributes["json"].(string); strings.Join(strings.Fields(got), "") != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestJSONThatMarathonWouldRefuseOrDropFailsValidate(t *testing.T) {
	t.Parallel()
	s := newJSONSite(t, clitest.Terraform, "1.10")
	const app = `{"id": "/a", "cmd": "serve"}`
	faults := map[string]string{
		"{\n\"id\": \"/a\",\n}":                              "line 3: it is not valid JSON",
		`[]`:                                                 "one JSON object",
		`{"id": "/a", "apps": []}`:                           "describes a group",
		`{"id": "/Web", "cmd": "serve"}`:                     `id: Marathon does not accept "/Web"`,
		withMember(app, `"memory": 1`):                       "memory: Marathon has no such key",
		withMember(app, `"args": ["x"]`):                     "cmd: it cannot be combined with args",
		withMember(app, `"env": {"N": 1}`):                   "env.N: it must be a string or an object",
		withMember(app, `"instances": 1.5`):                  "instances: it must be a whole number",
		withMember(sidePod, `"env": {"A": "b"}`):             "env: Marathon has no such key",
		withMember(app, `"constraints": [["a", "unique"]]`):  `the operator "unique"`,
		withMember(app, `"ports": [], "healthChecks": [{}]`): "there is no port 0",
		withMember(app, `"container": {"docker": {"image": "a", "portMappings": [{}]}}`):         "would drop mappings on the host network",
		withMember(app, `"networks": [{"mode": "container/bridge"}], "ports": [80]`):             "would drop ports",
		strings.Replace(sidePod, `{"name": "http"}`, `{"name": "http", "containerPort": 80}`, 1): "the host network maps no ports",
	}
	definitions := map[string]string{}
	for definition := range faults {
		definitions["r"+strings.Repeat("x", len(definitions))] = definition
	}
	s.define(definitions)
	var details string
	for _, diagnostic := range s.Validate() {
		details += diagnostic.Detail + "\n"
	}
	for _, fault := range faults {
		s.expectText(details, fault)
	}
}

func TestJSONThatAnOldServerWouldIgnoreFailsThePlan(t *testing.T) {
	t.Parallel()
	s := newJSONSite(t, clitest.OpenTofu, "1.4")
	s.define(map[string]string{
		"role": withMember(oldSpelling, `"role": "shop"`), "bridge": `{"id": "/a", "cmd": "serve", "networks": [{"mode": "container/bridge"}]}`,
	})
	s.expectText(s.RunFails("plan"), "role: it needs Marathon 1.9 or later", "only Docker has a bridge. Use a DOCKER container")
}
