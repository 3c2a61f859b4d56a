package simulator_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	cmd        = `"cmd":"sleep 60",`
	bridge     = `"networks":[{"mode":"container/bridge"}],`
	persistent = `"container":{"type":"MESOS","volumes":[{"containerPath":"data","mode":"RW","persistent":{"size":10}}]}`
)

func TestDefaults(t *testing.T) {
	m := start(t, frozenTick)
	created := m.create(`"cmd":"sleep 60"`)
	version := created.json("version")
	created.has(values{
		"portDefinitions.0.port": `0`, "versionInfo": "", "tasks": "", "tasksRunning": `0`,
		"deployments": `[{"id":"` + created.deploymentID() + `"}]`,
	})
	m.app().has(values{"": `{
		"id":"/a", "cmd":"sleep 60", "instances":1, "cpus":1, "mem":128, "disk":0, "gpus":0, "executor":"",
		"backoffSeconds":1, "backoffFactor":1.15, "maxLaunchDelaySeconds":300,
		"requirePorts":false, "killSelection":"YOUNGEST_FIRST", "labels":{}, "role":"slave_public",
		"networks":[{"mode":"host"}], "portDefinitions":[{"port":10000,"name":"default","protocol":"tcp"}],
		"upgradeStrategy":{"minimumHealthCapacity":1,"maximumOverCapacity":1},
		"unreachableStrategy":{"inactiveAfterSeconds":0,"expungeAfterSeconds":0},
		"version":` + version + `, "versionInfo":{"lastScalingAt":` + version + `,"lastConfigChangeAt":` + version + `},
		"tasksStaged":0, "tasksRunning":0, "tasksHealthy":0, "tasksUnhealthy":0, "tasks":[], "deployments":[]}`})
}

func TestNormalization(t *testing.T) {
	const healthDefaults = `"gracePeriodSeconds":300,"intervalSeconds":60,"timeoutSeconds":20,"maxConsecutiveFailures":3,"ipProtocol":"IPv4"`
	for name, tc := range map[string]struct {
		sent string
		want values
	}{
		"unknown, null and miscased keys": {cmd + `"shiny":1,"user":null,"Instances":5`, values{"shiny": "", "user": "", "instances": `1`}},
		"empty collections":               {cmd + `"args":[],"env":{},"constraints":[]`, values{"args": "", "env": "", "constraints": ""}},
		"enum case":                       {cmd + `"killSelection":"oldest_first"`, values{"killSelection": `"OLDEST_FIRST"`}},
		"sets":                            {cmd + `"dependencies":["c","/b","/x/../c"]`, values{"dependencies": `["/b","/c"]`}},
		"docker": {`"container":{"docker":{"image":"nginx","shiny":1}}`, values{
			"container": `{"type":"DOCKER","volumes":[],"docker":{"image":"nginx","forcePullImage":false,"privileged":false,"parameters":[]}}`}},
		"stored as sent": {
			cmd + `"user":"web","tty":true,"env":{"A":"","B":{"secret":"s"}},"secrets":{"s":{"source":"/p"}},` +
				`"constraints":[["hostname","UNLIKE","(?!a)b"]],"resourceLimits":{"cpus":"unlimited","mem":256}`,
			values{"user": `"web"`, "tty": `true`, "env": `{"A":"","B":{"secret":"s"}}`, "secrets": `{"s":{"source":"/p"}}`,
				"constraints": `[["hostname","UNLIKE","(?!a)b"]]`, "resourceLimits": `{"cpus":"unlimited","mem":256}`}},
		"uris": {cmd + `"uris":["http://h/a.tgz","http://h/a.sh"]`, values{
			"uris": "", "fetch.0": `{"uri":"http://h/a.tgz","extract":true,"executable":false,"cache":false}`, "fetch.1.extract": `false`}},
		"persistent volume": {cmd + persistent, values{
			"container.volumes.0.persistent": `{"type":"root","size":10,"constraints":[]}`, "unreachableStrategy": `"disabled"`,
			"upgradeStrategy": `{"minimumHealthCapacity":0.5,"maximumOverCapacity":0}`, "residency.taskLostBehavior": `"WAIT_FOREVER"`}},

		"no ports": {cmd + `"portDefinitions":[]`, values{"portDefinitions": `[]`}},
		"ports":    {cmd + `"ports":[0,10000]`, values{"ports": "", "portDefinitions": `[{"port":10001,"protocol":"tcp"},{"port":10000,"protocol":"tcp"}]`}},
		"host mode drops mappings": {`"container":{"docker":{"image":"i"},"portMappings":[{"containerPort":80}]}`, values{
			"container.portMappings": "", "portDefinitions.#": `1`}},
		"legacy bridge": {`"requirePorts":true,"container":{"docker":{"image":"i","network":"BRIDGE","portMappings":[{"containerPort":80}]}}`, values{
			"networks": `[{"mode":"container/bridge"}]`, "container.docker.network": "", "container.docker.portMappings": "",
			"container.portMappings": `[{"containerPort":80,"hostPort":0,"servicePort":10000,"protocol":"tcp","labels":{}}]`,
			"portDefinitions":        "", "requirePorts": `false`}},
		"bridge without a container": {bridge + `"cmd":"sleep 60"`, values{"container.type": `"MESOS"`, "container.portMappings.0.name": `"default"`}},
		"bridge with no ports":       {bridge + `"container":{"docker":{"image":"i"},"portMappings":[]}`, values{"container.portMappings": `[]`}},
		"definitions pad mappings":   {bridge + `"ports":[1,2],"container":{"docker":{"image":"i"}}`, values{"container.portMappings.#": `2`, "portDefinitions": ""}},
		"container network": {`"networks":[{"name":"n"}],"container":{"docker":{"image":"i"},"portMappings":[{"containerPort":80}]}`, values{
			"networks.0.mode": `"container"`, "container.portMappings.0.hostPort": ""}},
		"ipAddress": {cmd + `"ipAddress":{"networkName":"n","discovery":{"ports":[{"number":80,"name":"web"}]}}`, values{
			"ipAddress": "", "networks": `[{"mode":"container","name":"n"}]`, "container.portMappings.0.containerPort": `80`}},

		"HTTP check": {cmd + `"portDefinitions":[{}],"healthChecks":[{"delaySeconds":1}]`, values{
			"healthChecks": `[{"protocol":"HTTP","portIndex":0,"ignoreHttp1xx":false,"delaySeconds":15,` + healthDefaults + `}]`}},
		"Mesos TCP check": {cmd + `"healthChecks":[{"protocol":"MESOS_TCP","port":80,"path":"/","ignoreHttp1xx":true,"delaySeconds":1}]`, values{
			"healthChecks": `[{"protocol":"MESOS_TCP","port":80,"delaySeconds":1,` + healthDefaults + `}]`}},
		"command check": {cmd + `"healthChecks":[{"protocol":"COMMAND","portIndex":0,"command":{"value":"true"}}]`, values{
			"healthChecks": `[{"protocol":"COMMAND","command":{"value":"true"},"delaySeconds":15,` + healthDefaults + `}]`}},
		"check on the default port": {cmd + `"healthChecks":[{}]`, values{"healthChecks.0.portIndex": ""}},
		"readiness check": {cmd + `"readinessChecks":[{"portName":"default"}]`, values{"readinessChecks.0": `{"name":"readinessCheck","protocol":"HTTP",
			"path":"/","portName":"default","intervalSeconds":30,"timeoutSeconds":10,"httpStatusCodesForReady":[200],"preserveLastResponse":false}`}},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, frozenTick)
			m.create(tc.sent)
			m.app().has(tc.want)
		})
	}
}

func TestRefusedDefinitions(t *testing.T) {
	const schema, rule = "Invalid JSON", "Object is not valid"
	for name, tc := range map[string]struct{ sent, message, path, fault string }{
		"capital in ID":      {cmd + `"id":"/A"`, schema, "/id", "error.pattern"},
		"fractional count":   {cmd + `"instances":1.5`, schema, "/instances", "error.expected.int"},
		"quoted number":      {cmd + `"mem":"1"`, schema, "/mem", "error.expected.jsnumber"},
		"no CPU":             {cmd + `"cpus":0`, schema, "/cpus", "error.min"},
		"numeric variable":   {cmd + `"env":{"A":1}`, schema, "/env/A", "error.expected"},
		"half a strategy":    {cmd + `"upgradeStrategy":{"minimumHealthCapacity":1}`, schema, "/upgradeStrategy/maximumOverCapacity", "error.path.missing"},
		"protocol order":     {cmd + `"portDefinitions":[{"protocol":"tcp,udp"}]`, schema, "/portDefinitions(0)/protocol", "enum"},
		"port name":          {cmd + `"portDefinitions":[{"name":"a_b"}]`, schema, "/portDefinitions(0)/name", "error.pattern"},
		"volume has no mode": {cmd + `"container":{"type":"MESOS","volumes":[{"containerPath":"/a","hostPath":"/a"}]}`, schema, "/container/volumes(0)/mode", "missing"},

		"root":                 {cmd + `"id":"/"`, rule, "/id", "at least one"},
		"reserved ID":          {cmd + `"id":"/a/tasks"`, rule, "/id", "reserved"},
		"ID of a group":        {cmd + `"id":"/group"`, rule, "/", "same identifier"},
		"ID under an app":      {cmd + `"id":"/group/other/a"`, rule, "/", "same identifier"},
		"cycle":                {cmd + `"dependencies":["/group/other"]`, rule, "/", "cyclic"},
		"nothing to run":       {`"mem":1`, rule, "/", "one of 'cmd' or 'args'"},
		"cmd with args":        {cmd + `"args":["a"]`, rule, "/", "one of 'cmd' or 'args'"},
		"short cmd":            {`"cmd":"x"`, rule, "/", "empty string"},
		"undefined secret":     {cmd + `"env":{"A":{"secret":"s"}}`, rule, "/env/A/secret", "undefined secret"},
		"low limit":            {cmd + `"resourceLimits":{"mem":1}`, rule, "/resourceLimits/mem", "greater than"},
		"old and new network":  {bridge + `"container":{"docker":{"image":"i","network":"HOST"}}`, rule, "/", "both"},
		"uris with fetch":      {cmd + `"uris":["a"],"fetch":[{"uri":"b"}]`, rule, "/uris", "conjunction"},
		"unnamed network":      {cmd + `"networks":[{}]`, rule, "/networks", "name must be specified"},
		"mixed networks":       {cmd + `"networks":[{"mode":"host"},{"name":"n"}]`, rule, "/networks", "single host"},
		"repeated port":        {cmd + `"portDefinitions":[{"port":1},{"port":1}]`, rule, "/portDefinitions", "unique"},
		"repeated port name":   {bridge + `"container":{"docker":{"image":"i"},"portMappings":[{"name":"a"},{"name":"a"}]}`, rule, "/container/portMappings", "unique"},
		"Docker with no image": {cmd + `"container":{}`, rule, "/container/docker", "not defined"},
		"Docker with GPUs":     {`"gpus":1,"container":{"docker":{"image":"i"}}`, rule, "/", "GPU"},
		"Mesos with parameter": {`"container":{"type":"MESOS","docker":{"image":"i","parameters":[{"key":"k","value":"v"}]}}`, rule, "/container/docker/parameters", "empty"},
		"port index":           {cmd + `"healthChecks":[{"portIndex":1}]`, rule, "/healthChecks(0)", "port indices"},
		"two Mesos checks":     {cmd + `"healthChecks":[{"protocol":"MESOS_TCP"},{"protocol":"MESOS_HTTP"}]`, rule, "/", "at most one"},
		"readiness port":       {cmd + `"readinessChecks":[{}]`, rule, "/readinessChecks(0)/portName", "http-api"},
		"constraint value":     {cmd + `"constraints":[["rack","MAX_PER","x"]]`, rule, "/constraints(0)", "integer"},
		"constraint regexp":    {cmd + `"constraints":[["rack","LIKE","("]]`, rule, "/constraints(0)", "regular expression"},
		"foreign role":         {cmd + `"role":"other"`, rule, "/role", "expected one of"},
		"no accepted roles":    {cmd + `"acceptedResourceRoles":[]`, rule, "/acceptedResourceRoles", "empty"},
		"resident surge":       {cmd + persistent + `,"upgradeStrategy":{"minimumHealthCapacity":1,"maximumOverCapacity":1}`, rule, "/upgradeStrategy/maximumOverCapacity", "expected 0"},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, frozenTick)
			m.expect(http.StatusCreated, "PUT /v2/apps/group/other", `{`+cmd+`"dependencies":["/a"]}`)
			got := m.expect(http.StatusUnprocessableEntity, "POST /v2/apps", `{"id":"/a",`+tc.sent+`}`)
			if got.text("message") != tc.message || got.text("details.0.path") != tc.path || !strings.Contains(got.text("details.0.errors.0"), tc.fault) {
				t.Errorf("got %s, want %q at %s with %q", got.body, tc.message, tc.path, tc.fault)
			}
			m.get("/v2/apps").has(values{"apps.#": `1`})
		})
	}
}

func TestBadInputThatIsAServerError(t *testing.T) {
	m := start(t, frozenTick)
	for _, sent := range []string{
		`"container":{"docker":{"image":"i","network":"NONE"}}`,
		bridge + `"container":{"docker":{"image":"i","portMappings":[{}]},"portMappings":[]}`,
		cmd + `"constraints":[["hostname","unique"]]`,
		cmd + `"healthChecks":[{"protocol":"COMMAND"}]`,
		cmd + `"healthChecks":[{"protocol":"COMMAND","path":"/","command":{"value":"true"}}]`,
		cmd + `"healthChecks":[{"protocol":"TCP","command":{"value":"true"}}]`,
	} {
		m.expect(http.StatusInternalServerError, "POST /v2/apps", `{"id":"/a",`+sent+`}`)
	}
}

func TestPublishedAppsSurviveARoundTrip(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(cmp.Or(os.Getenv("MARATHON_DATA"), "../../../../shared/data/marathon"), "apps/app-*.json"))
	if len(files) == 0 {
		t.Skip("the collection of published apps is not beside the repository")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			published, err := os.ReadFile(file)
			if err != nil || !json.Valid(published) {
				t.Fatalf("not readable as JSON: %v", err)
			}
			m := start(t, frozenTick)
			const replace = "PUT /v2/apps/a?partialUpdate=false"
			if sent := (reply{t: t, body: string(published)}); sent.json("networks") != "" && sent.json("container.docker.network") != "" {
				m.expect(http.StatusUnprocessableEntity, replace, sent.body)
				return
			}
			m.expect(http.StatusCreated, replace, string(published))
			stored := m.app()
			// The app is still locked, so any difference would be a 409.
			m.expect(http.StatusOK, replace, string(published))
			m.expect(http.StatusOK, replace, stored.body)
			m.expect(http.StatusOK, "PATCH /v2/apps/a", `{}`)
		})
	}
}
