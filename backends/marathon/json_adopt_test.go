package marathon

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

func (c cluster) documents() core.DocumentLifecycle {
	return core.DocumentLifecycle{Format: JSONFormat(), Backend: Definitions{c.Apps}}
}

func unawaited(source string) core.Document {
	return core.Document{Source: source, Wait: core.Some(false)}
}

// unlockedCluster holds the definitions that are posted to it, and launches nothing.
func unlockedCluster(t *testing.T, version, path, source string) cluster {
	options := frozen(version)
	options.Faults = simulator.Faults{Unlocked: true}
	c := startCluster(t, options)
	definition, err := decodeNative(source)
	check(t, err)
	check(t, c.call(t.Context(), http.MethodPost, path, nil, definition, nil))
	return c
}

// rewriting edits the simulator's answers, for what only other servers hold. It passes on the body of each PUT.
func (c cluster) rewriting(t *testing.T, pairs ...string) (cluster, <-chan string) {
	sent := make(chan string, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPut {
			r.Body = io.NopCloser(bytes.NewReader(body))
			sent <- string(body)
		}
		reply := httptest.NewRecorder()
		c.simulator.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.NewReplacer(pairs...).Replace(reply.Body.String()))
	}))
	t.Cleanup(server.Close)
	return c.connected(t, Config{URL: server.URL}), sent
}

func TestScalingACheckWithoutAPortIsPlannedAsARestartOnce(t *testing.T) {
	const source = `{"id": "/web", "cmd": "serve", "healthChecks": [{"path": "/"}]}`
	c := unlockedCluster(t, "", "/v2/apps", source)
	w, _, err := c.lifecycle().Import(t.Context(), "web")
	check(t, err)
	for count, want := range []core.Effect{core.Restart, core.Live} {
		_, before, err := c.lifecycle().Refresh(t.Context(), w, core.Record{})
		check(t, err)
		scaled := w
		scaled.Replicas, scaled.Wait = core.Some(count+2), core.Some(false)
		planned := Abilities().Plan(w, before.Record, scaled, nil).Effect()
		if restarted := c.apply(t, &w, before.Record, scaled).Revision != before.Revision; planned != want || restarted != (want == core.Restart) {
			t.Errorf("app: planned %v, want %v; restarted: %t", planned, want, restarted)
		}
		w = scaled
	}

	l := unlockedCluster(t, "", "/v2/apps", source).documents()
	last, err := l.Import(t.Context(), "web")
	check(t, err)
	for i, want := range []core.Effect{core.Restart, core.Live} {
		before, err := l.Refresh(t.Context(), last.Document, last.Record)
		check(t, err)
		scaled := unawaited([]string{`{"instances": 2, `, `{"instances": 3, `}[i] + source[1:])
		planned, err := l.Plan(t.Context(), before.Document, before.Record, scaled, nil)
		check(t, err)
		last, err = l.Update(t.Context(), before.Document, before.Record, scaled)
		check(t, err)
		if restarted := last.Document.Revision != before.Document.Revision; planned.Changes.Effect() != want || restarted != (want == core.Restart) {
			t.Errorf("json: planned %v, want %v; restarted: %t", planned.Changes, want, restarted)
		}
	}
}

const (
	plainApp = `{"id": "/web", "cmd": "serve"}`
	plainPod = `{"id": "/web", "containers": [{"name": "main", "resources": {"mem": 32}}]}`
)

func TestImportNamesWhatJSONCannotKeep(t *testing.T) {
	urls, _ := unlockedCluster(t, "1.4", "/v2/apps", plainApp).rewriting(t, `"storeUrls":[]`, `"storeUrls":["https://example.com/a"]`)
	listed, _ := unlockedCluster(t, "", "/v2/pods", plainPod).rewriting(t, `"name":"main"`, `"name":"main","novel":7`)
	for setting, c := range map[string]cluster{
		"storeUrls": urls, "containers[0].novel": listed,
		"executorResources": unlockedCluster(t, "", "/v2/apps", `{"executorResources": {"cpus": 1}, `+plainApp[1:]),
	} {
		_, err := c.documents().Import(t.Context(), "web")
		wantError(t, err, "cannot express or keep", setting)
	}
}

func TestKeysThatTheSchemaLacksSurviveAnUpdate(t *testing.T) {
	for _, kind := range []struct{ path, source, after, foreign string }{
		{"/v2/pods", plainPod, `"kind":"fixed"`, `"maxInstances":9`},
		{"/v2/apps", plainApp, `"cmd":"serve"`, `"novel":{"a":true}`},
	} {
		c, sent := unlockedCluster(t, "", kind.path, kind.source).rewriting(t, kind.after, kind.after+","+kind.foreign)
		last, err := c.documents().Import(t.Context(), "web")
		check(t, err)
		_, err = c.documents().Update(t.Context(), last.Document, last.Record, unawaited(`{"user": "me", `+kind.source[1:]))
		check(t, err)
		if body := <-sent; !strings.Contains(body, kind.foreign) || strings.Contains(body, foreignField) {
			t.Errorf("want %s in %s", kind.foreign, body)
		}
	}
}

func TestAResidentDefinitionIsReplacedOnlyForWhatItReserves(t *testing.T) {
	const host, data = `{"containerPath": "/x", "hostPath": "/x", "mode": "RO"}`, `{"containerPath": "data", "mode": "RW", "persistent": {"size": 10}}`
	const logs = `{"containerPath": "logs", "mode": "RW", "persistent": {"size": 5}}`
	resident := func(ports string, volumes ...string) core.Document {
		return unawaited(`{"id": "/db", "cmd": "serve", "portDefinitions": [` + ports + `], "container": {"type": "MESOS", "volumes": [` + strings.Join(volumes, ",") + `]}}`)
	}
	l := startCluster(t, frozen("")).documents()
	last, err := l.Create(t.Context(), resident(`{}`, data, logs))
	check(t, err)
	for name, edit := range map[string]struct {
		to      core.Document
		refused bool
	}{
		"a host volume in front": {resident(`{}`, host, data, logs), false},
		"another order":          {resident(`{}`, logs, data), false},
		"a port's name":          {resident(`{"name": "sql", "port": 10000}`, data, logs), false},
		"a further port":         {resident(`{}, {}`, data, logs), true},
		"no port":                {resident(``, data, logs), true},
		"another port":           {resident(`{"port": 5432}`, data, logs), true},
		"a volume less":          {resident(`{}`, host, data), true},
		"a volume's path":        {resident(`{}`, data, strings.Replace(logs, "logs", "log", 1)), true},
	} {
		_, err := l.Plan(t.Context(), last.Document, last.Record, edit.to, nil)
		if (err != nil) != edit.refused || err != nil && !strings.Contains(err.Error(), "erase the volume's data") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnOldInstanceOfAPodDoesNotFailTheNewVersion(t *testing.T) {
	var status podStatus
	check(t, json.Unmarshal([]byte(`{
		"instances": [{"id": "late", "specReference": "/v2/pods/web::versions/2020-01-01T09:00Z"}],
		"terminationHistory": [
			{"instanceID": "old", "startedAt": "2020-01-01T09:00:01Z", "terminatedAt": "2020-01-01T10:00:05Z"},
			{"instanceID": "late", "startedAt": "2020-01-01T10:00:01Z", "terminatedAt": "2020-01-01T10:00:05Z"},
			{"instanceID": "new", "startedAt": "2020-01-01T10:00:01Z", "terminatedAt": "2020-01-01T10:01Z"}]}`), &status))
	written := podDeployment{configured: time.Date(2020, 1, 1, 10, 0, 0, 0, time.UTC)}
	written.Version = written.configured
	if failures := written.failures(status); len(failures) != 1 || failures[0].ID != "new" {
		t.Errorf("got %+v", failures)
	}
}
