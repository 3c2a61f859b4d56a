package simulator_test

import (
	"net/http"
	"testing"
)

const (
	merge   = "PUT /v2/apps/a?force=true"
	replace = merge + "&partialUpdate=false"
)

func TestUpdates(t *testing.T) {
	const base = cmd + `"instances":2,"env":{"A":"1"},"labels":{"l":"1"},"resourceLimits":{"cpus":2},"ports":[0,0]`
	for name, tc := range map[string]struct {
		request, sent string
		want          values
	}{
		"absent and null keys stay": {merge, `{"mem":64,"cmd":null}`, values{"mem": `64`, "cmd": `"sleep 60"`, "instances": `2`, "env.A": `"1"`}},
		"a key is replaced whole":   {merge, `{"env":{"B":"2"}}`, values{"env": `{"B":"2"}`}},
		"empty clears":              {merge, `{"env":{},"labels":{},"ports":[]}`, values{"env": "", "labels": `{}`, "portDefinitions": `[]`}},
		"absent limits are erased":  {merge, `{"mem":64}`, values{"resourceLimits": ""}},
		"the path names the app":    {merge, `{"id":"/b","mem":64}`, values{"id": `"/a"`, "mem": `64`}},
		"legacy network":            {merge, `{"container":{"docker":{"image":"i","network":"BRIDGE"}}}`, values{"networks.0.mode": `"container/bridge"`, "portDefinitions": ""}},
		"patch":                     {"PATCH /v2/apps/a?force=true", `{"instances":0}`, values{"instances": `0`, "env.A": `"1"`}},
		"replacement resets":        {replace, `{"args":["x"],"version":"old"}`, values{"cmd": "", "instances": `1`, "env": "", "labels": `{}`}},
		"service ports shift":       {merge, `{"ports":[10001,0,0]}`, values{"portDefinitions.1.port": `10000`, "portDefinitions.2.port": `10002`}},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, frozenTick)
			m.create(base)
			m.expect(http.StatusOK, tc.request, tc.sent)
			m.app().has(tc.want)
		})
	}
}

func TestVersionInfo(t *testing.T) {
	const base = cmd + `"healthChecks":[{"port":80}]`
	for name, tc := range map[string]struct {
		created, request, sent string
		scaled, reconfigured   bool
	}{
		"identical":             {base, replace, `{` + base + `}`, false, false},
		"executor resources":    {base, merge, `{"executorResources":{}}`, false, false},
		"instances":             {base, merge, `{"instances":3}`, true, false},
		"restart":               {base, "POST /v2/apps/a/restart?force=true", ``, true, false},
		"label":                 {base, merge, `{"labels":{"l":"1"}}`, true, true},
		"PUT adds a port index": {cmd + `"healthChecks":[{}]`, replace, `{` + cmd + `"healthChecks":[{}]}`, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t, frozenTick)
			first := m.create(tc.created).json("version")
			second := m.expect(http.StatusOK, tc.request, tc.sent).json("version")
			if second <= first {
				t.Errorf("version went from %s to %s", first, second)
			}
			moved := map[bool]string{false: first, true: second}
			m.app().has(values{
				"version":                        moved[tc.scaled],
				"versionInfo.lastScalingAt":      moved[tc.scaled],
				"versionInfo.lastConfigChangeAt": moved[tc.reconfigured],
			})
		})
	}
}

func TestRestoringAVersion(t *testing.T) {
	m := start(t, frozenTick)
	first := m.create(cmd + `"mem":32`)
	version := first.json("version")
	second := m.expect(http.StatusOK, merge, `{"mem":64}`).json("version")

	m.get("/v2/apps/a/versions").has(values{"versions": `[` + second + `,` + version + `]`})
	m.get("/v2/apps/a/versions/" + first.text("version")).has(values{"mem": `32`})
	m.expect(http.StatusUnprocessableEntity, merge, `{"mem":1,"version":`+version+`}`)
	m.expect(http.StatusNotFound, merge, `{"version":"2001-01-01T00:00:00.000Z"}`)

	third := m.expect(http.StatusOK, merge, `{"version":`+version+`}`).json("version")
	m.app().has(values{"mem": `32`, "version": third})
}

func TestServicePortsAreSharedBetweenApps(t *testing.T) {
	m := start(t, frozenTick)
	m.expect(http.StatusCreated, "PUT /v2/apps/b", `{"cmd":"sleep 60"}`)
	m.create(`"cmd":"sleep 60"`)
	m.expect(http.StatusOK, "DELETE /v2/apps/b", "")
	m.expect(http.StatusOK, replace, `{`+cmd+`"ports":[0,0]}`)
	m.app().has(values{"portDefinitions.0.port": `10001`, "portDefinitions.1.port": `10000`})
}

func TestResidentAppKeepsItsReservation(t *testing.T) {
	m := start(t, frozenTick)
	m.create(cmd + persistent)
	for _, sent := range []string{`{"mem":1}`, `{"container":{"type":"MESOS"}}`, `{"ports":[0,0]}`} {
		m.expect(http.StatusUnprocessableEntity, merge, sent)
	}
	m.expect(http.StatusOK, merge, `{"cmd":"sleep 1"}`)
}

func TestLocks(t *testing.T) {
	m := start(t, frozenTick)
	holder := m.create(`"cmd":"sleep 60"`).deploymentID()
	expectLock := func(request, sent, holder string) {
		t.Helper()
		m.expect(http.StatusConflict, request, sent).has(values{"deployments": `[{"id":"` + holder + `"}]`})
	}

	// The lock is there before the deployment is listed.
	m.get("/v2/deployments").has(values{"": `[]`})
	expectLock("PUT /v2/apps/a", `{"mem":1}`, holder)
	expectLock("POST /v2/apps/a/restart", ``, holder)
	expectLock("DELETE /v2/apps/a?force=false", ``, holder)
	m.app().has(values{"mem": `128`})

	m.expect(http.StatusConflict, "POST /v2/apps?force=true", `{"id":"a","cmd":"sleep 60"}`).
		has(values{"": `{"message":"An app with id [/a] already exists."}`})

	// An identical PUT neither needs the lock nor breaks it.
	m.expect(http.StatusOK, "PUT /v2/apps/a", `{}`)
	m.expect(http.StatusOK, merge, `{}`)
	expectLock("PUT /v2/apps/a", `{"mem":1}`, holder)

	deletion := m.expect(http.StatusOK, "DELETE /v2/apps/a", "").deploymentID()
	m.expect(http.StatusNotFound, "GET /v2/apps/a", "")
	m.expect(http.StatusNotFound, "DELETE /v2/deployments/"+holder, "")
	expectLock("POST /v2/apps", `{"id":"/a","cmd":"sleep 60"}`, deletion)
}
