package simulator_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	gomarathon "github.com/gambol99/go-marathon"

	"terraform-provider-workload/backends/marathon/simulator"
)

func TestRoutes(t *testing.T) {
	m := start(t, frozenTick)
	m.create(`"cmd":"sleep 60"`)
	missing := values{"message": `"App '/b' does not exist"`}
	for _, tc := range []struct {
		request, sent string
		status        int
		want          values
	}{
		{"GET /ping", "", http.StatusOK, nil},
		{"GET /v2/info", "", http.StatusOK, values{"version": `"1.10.26"`, "marathon_config.local_port_min": `10000`}},
		{"GET /v2/leader", "", http.StatusOK, values{"leader": `"` + strings.TrimPrefix(m.url, "http://") + `"`}},
		{"GET /v2/queue", "", http.StatusOK, values{"queue": `[]`}},
		{"GET /v2/apps//a/", "", http.StatusOK, values{"app.id": `"/a"`}},
		{"GET /v2/apps/a/tasks", "", http.StatusOK, values{"tasks": `[]`}},
		{"GET /v2/apps/b", "", http.StatusNotFound, missing},
		{"GET /v2/apps/b/versions", "", http.StatusNotFound, missing},
		{"PATCH /v2/apps/b", "{}", http.StatusNotFound, missing},
		{"DELETE /v2/apps/b", "", http.StatusNotFound, missing},
		{"POST /v2/apps/b/restart", "", http.StatusNotFound, missing},
		{"POST /v2/apps", "{", http.StatusBadRequest, values{"message": `"Invalid JSON"`, "details": `"unexpected end of JSON input"`}},
		{"PUT /v2/apps/a", "null", http.StatusUnprocessableEntity, values{"message": `"Invalid JSON"`}},
		{"GET /v2/apps?label=a=b", "", http.StatusUnprocessableEntity, nil},
		{"GET /v2/nothing", "", http.StatusInternalServerError, values{"message": `"URI not found"`}},
	} {
		m.expect(tc.status, tc.request, tc.sent).has(tc.want)
	}
}

func TestListFilters(t *testing.T) {
	m := start(t, frozenTick)
	m.expect(http.StatusCreated, "PUT /v2/apps/shop/web", `{"cmd":"serve","labels":{"tier":"front","by":"a/b"}}`)
	m.expect(http.StatusCreated, "PUT /v2/apps/shop/webhook", `{"cmd":"listen","labels":{"tier":"back"}}`)
	m.expect(http.StatusCreated, "PUT /v2/apps/db", `{"cmd":"store"}`)
	for _, tc := range []struct{ parameter, value, want string }{
		{"id", "", "/db /shop/web /shop/webhook"},
		{"id", "/WEB", "/shop/web /shop/webhook"},
		{"cmd", "st", "/db /shop/webhook"},
		{"label", "tier", "/shop/web /shop/webhook"},
		{"label", "tier==back", "/shop/webhook"},
		{"label", "tier!=back", "/shop/web"},
		{"label", `tier in (front, back), by==a\/b`, "/shop/web"},
		{"label", "tier notin (front,back)", ""},
	} {
		list := m.get("/v2/apps?" + url.Values{tc.parameter: {tc.value}}.Encode())
		got := fmt.Sprintf("%s %s %s", list.text("apps.0.id"), list.text("apps.1.id"), list.text("apps.2.id"))
		if strings.TrimSpace(got) != tc.want {
			t.Errorf("%s=%s lists %q, want %q", tc.parameter, tc.value, got, tc.want)
		}
	}
}

func TestListEmbeds(t *testing.T) {
	m := start(t, fastTick)
	m.create(`"cmd":"unpullable","backoffSeconds":300`)
	m.await("/v2/apps?embed=apps.tasks&embed=apps.lastTaskFailure", values{"apps.0.tasks": `[]`, "apps.0.lastTaskFailure.appId": `"/a"`})
	m.get("/v2/apps").has(values{"apps.0.tasks": "", "apps.0.lastTaskFailure": "", "apps.0.tasksRunning": `0`, "apps.0.deployments.#": `1`})
}

func TestRunningDeploymentsAreLimited(t *testing.T) {
	m := start(t, frozenTick)
	for i := range 100 {
		m.expect(http.StatusCreated, fmt.Sprint("PUT /v2/apps/a", i), `{"cmd":"sleep 60"}`)
	}
	m.expect(http.StatusForbidden, merge, `{"cmd":"sleep 60"}`)
}

func TestWritesCountsEveryAttempt(t *testing.T) {
	m := start(t, frozenTick)
	m.expect(http.StatusCreated, "POST /v2/apps", `{"id":"a/b","cmd":"sleep 60"}`)
	m.expect(http.StatusUnprocessableEntity, "PUT /v2/apps/a/b", `{"cpus":0}`)
	m.expect(http.StatusOK, "PATCH /v2/apps/a/b", `{}`)
	m.expect(http.StatusConflict, "POST /v2/apps/a/b/restart", "")
	m.get("/v2/apps/a/b")
	m.expect(http.StatusOK, "DELETE /v2/apps/a/b", "")
	if got := []int{m.Writes("/a/b"), m.Writes("/a")}; !slices.Equal(got, []int{5, 0}) {
		t.Errorf("writes to /a/b and /a = %v, want [5 0]", got)
	}
}

func TestIndependentClient(t *testing.T) {
	for _, version := range simulator.Versions() {
		t.Run(version, func(t *testing.T) { createListScaleAndDelete(t, version) })
	}
}

func createListScaleAndDelete(t *testing.T, version string) {
	m := startWith(t, simulator.Options{Version: version, Username: "ada", Password: "right", Tick: fastTick})
	connect := func(password string) gomarathon.Marathon {
		config := gomarathon.NewDefaultConfig()
		config.URL, config.HTTPBasicAuthUser, config.HTTPBasicPassword = m.url, "ada", password
		return must(gomarathon.NewClient(config))(t)
	}
	m.expect(http.StatusUnauthorized, "GET /ping", "")
	if _, err := connect("wrong").ListApplications(nil); err == nil {
		t.Error("a wrong password was accepted")
	}

	client := connect("right")
	awaitHealthy := func(instances int) {
		m.eventually(fmt.Sprint(instances, " healthy tasks"), func() bool {
			app := must(client.Application("/shop/web"))(t)
			return app.TasksHealthy == instances && len(app.Deployments) == 0
		})
	}
	app := gomarathon.NewDockerApplication().Name("/shop/web").CPU(0.1).Memory(64).Count(2)
	app.Container.Docker.Container("nginx:1").Bridged().Expose(80)
	must(app.CheckHTTP("/", 80, 5))(t)
	must(client.CreateApplication(app))(t)
	awaitHealthy(2)

	if ids := must(client.ListApplications(nil))(t); !slices.Equal(ids, []string{"/shop/web"}) {
		t.Errorf("listed %v", ids)
	}
	must(client.ScaleApplicationInstances("/shop/web", 3, false))(t)
	awaitHealthy(3)

	must(client.DeleteApplication("/shop/web", false))(t)
	if ids := must(client.ListApplications(nil))(t); len(ids) != 0 {
		t.Errorf("listed %v after the delete", ids)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
