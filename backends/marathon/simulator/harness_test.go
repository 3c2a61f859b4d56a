package simulator_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/backends/marathon/simulator"
)

const (
	fastTick = time.Millisecond
	// frozenTick holds the cluster as it is just after each write.
	frozenTick = time.Hour
	patience   = 30 * time.Second
)

type marathon struct {
	*simulator.Server
	t   *testing.T
	url string
}

// start runs a simulator in which an app's cmd chooses what its tasks do.
func start(t *testing.T, tick time.Duration) marathon {
	outcomes := map[string]simulator.Outcome{
		"unpullable": {LaunchError: "Failed to pull image"},
		"crash":      {ExitCode: 3},
		"sick":       {Unhealthy: true},
	}
	return startWith(t, simulator.Options{Tick: tick, Outcome: func(l simulator.Launch) simulator.Outcome { return outcomes[l.Cmd] }})
}

func startWith(t *testing.T, options simulator.Options) marathon {
	server := simulator.New(options)
	t.Cleanup(server.Close)
	front := httptest.NewServer(server)
	t.Cleanup(front.Close)
	return marathon{server, t, front.URL}
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// send takes a request such as "GET /v2/apps".
func (m marathon) send(line, body string) reply {
	m.t.Helper()
	method, target, _ := strings.Cut(line, " ")
	got, err := exchange(m.t, method, m.url+target, body)
	if err != nil {
		m.t.Fatal(err)
	}
	return got
}

func exchange(t *testing.T, method, url, body string) (reply, error) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return reply{t, response.StatusCode, response.Header, string(text)}, err
}

func (m marathon) expect(status int, line, body string) reply {
	m.t.Helper()
	got := m.send(line, body)
	if got.status != status {
		m.t.Fatalf("%s: status %d, want %d: %s", line, got.status, status, got.body)
	}
	return got
}

func (m marathon) get(target string) reply {
	m.t.Helper()
	return m.expect(http.StatusOK, "GET "+target, "")
}

// create posts the app /a with the given JSON members.
func (m marathon) create(members string) reply {
	m.t.Helper()
	return m.expect(http.StatusCreated, "POST /v2/apps", `{"id":"/a",`+members+`}`)
}

func (m marathon) app() reply {
	m.t.Helper()
	return m.get("/v2/apps/a").under("app")
}

func (m marathon) eventually(what string, holds func() bool) {
	m.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(fastTick) {
		if time.Now().After(deadline) {
			m.t.Fatalf("timed out waiting for %s\n%s", what, m.get("/v2/apps?embed=apps.failures").body)
		}
	}
}

// await polls until one answer has all the wanted values.
func (m marathon) await(target string, want values) reply {
	m.t.Helper()
	var got reply
	m.eventually(fmt.Sprint(target, " ", want), func() bool {
		got = m.get(target)
		return got.diff(want) == ""
	})
	return got
}

// settle waits until /a runs exactly its instances and has no deployment. An
// empty list alone would not do, since a deployment may not be listed yet.
// None of the tasks may be older than since.
func (m marathon) settle(since string) reply {
	m.t.Helper()
	var app reply
	m.eventually("the app to settle", func() bool {
		app = m.app()
		return app.json("deployments") == "[]" && app.json("tasks.#") == app.json("instances") &&
			app.json("tasksRunning") == app.json("instances") && app.text("tasks.0.version") >= since
	})
	return app
}

// deploy creates /a and returns it once it has settled.
func (m marathon) deploy(members string) reply {
	m.t.Helper()
	return m.settle(m.create(members).text("version"))
}

// values maps a dotted path to the JSON expected there. "" means absent, and
// the step "#" is the length of an array.
type values map[string]string

func (r reply) at(path string) any {
	var node any
	if err := json.Unmarshal([]byte(r.body), &node); err != nil {
		r.t.Fatalf("%v in %q", err, r.body)
	}
	for step := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		object, _ := node.(map[string]any)
		array, isArray := node.([]any)
		node = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(array) {
			node = array[i]
		} else if isArray && step == "#" {
			node = len(array)
		}
	}
	return node
}

// json returns the value at path with its keys sorted.
func (r reply) json(path string) string {
	node := r.at(path)
	if node == nil {
		return ""
	}
	text, _ := json.Marshal(node)
	return string(text)
}

func (r reply) text(path string) string {
	text, _ := r.at(path).(string)
	return text
}

func (r reply) under(path string) reply {
	r.body = r.json(path)
	return r
}

func (r reply) deploymentID() string { return r.header.Get("Marathon-Deployment-Id") }

func (r reply) diff(want values) string {
	sorted, got := values{}, values{}
	for path, text := range want {
		sorted[path], got[path] = text, r.json(path)
		if text != "" {
			sorted[path] = reply{t: r.t, body: text}.json("")
		}
	}
	return cmp.Diff(sorted, got)
}

func (r reply) has(want values) reply {
	r.t.Helper()
	if diff := r.diff(want); diff != "" {
		r.t.Errorf("(-want +got)\n%sin %s", diff, r.body)
	}
	return r
}
