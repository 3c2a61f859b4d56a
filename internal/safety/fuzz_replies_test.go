package safety_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
	"terraform-provider-workload/internal/provider/body"
)

// replay serves a recording, which has a reply for each pattern of "METHOD path", with one value replaced.
// Changing bytes at random would seldom leave JSON, and so would test little but the decoder.
type replay struct {
	url      string
	recorded []byte
	patterns map[string]*regexp.Regexp
	current  atomic.Pointer[core.Tree]
}

var webID = core.ID{Name: "web"}

func newReplay(f *testing.F, name string) *replay {
	r := &replay{patterns: map[string]*regexp.Regexp{}}
	var err error
	r.recorded, err = os.ReadFile(filepath.Join("testdata", name))
	clitest.Must(f, err)
	r.current.Store(new(decode(r.recorded).(core.Tree)))
	for pattern := range *r.current.Load() {
		r.patterns[pattern] = regexp.MustCompile("^" + pattern + "$")
	}
	r.url = serve(f, func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for name, value := range map[string]string{"Api-Version": "1.45", "X-Nomad-Index": "1", "X-Nomad-LastContact": "0", "X-Nomad-KnownLeader": "true"} {
			w.Header().Set(name, value)
		}
		for pattern, reply := range *r.current.Load() {
			if r.patterns[pattern].MatchString(request.Method + " " + request.URL.Path) {
				_ = json.NewEncoder(w).Encode(reply)
				return
			}
		}
		w.WriteHeader(http.StatusNotFound)
		absent := "No such container"
		if strings.HasPrefix(request.URL.Path, "/v2/") {
			absent = "App '/web' does not exist"
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"message": absent})
	}).URL
	return r
}

// decode takes what is not JSON for a string.
func decode(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&value) != nil {
		return string(text)
	}
	return value
}

// setters returns a way to replace each value in a tree, in a fixed order.
func setters(value any) (all []func(any)) {
	switch value := value.(type) {
	case core.Tree:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(append(all, func(other any) { value[key] = other }), setters(value[key])...)
		}
	case []any:
		for i := range value {
			all = append(append(all, func(other any) { value[i] = other }), setters(value[i])...)
		}
	}
	return all
}

// fuzz has a seed that makes each value null in turn, which is what pointers and indexes trip over.
func (r *replay) fuzz(f *testing.F, uses ...func(context.Context)) {
	for at := range setters(decode(r.recorded)) {
		f.Add(uint16(at), "null")
	}
	for at, text := range []string{"[null]", "{}", "[{}]", "[]", `""`, "-1", "1e99", "a:b=c/d-1"} {
		f.Add(uint16(at), text)
	}
	f.Fuzz(func(t *testing.T, at uint16, text string) {
		tree := decode(r.recorded).(core.Tree)
		all := setters(tree)
		all[int(at)%len(all)](decode([]byte(text)))
		r.current.Store(&tree)
		for _, use := range uses {
			use(t.Context())
		}
	})
}

// asWorkload imports, refreshes, compares and updates. Only the recording as it is has to succeed.
func asWorkload(f *testing.F, a *core.Abilities, backend core.Backend) func(context.Context) {
	lifecycle, schema := core.Lifecycle{Abilities: a, Backend: backend}, body.New(a)
	recorded, _, err := lifecycle.Import(f.Context(), webID.Name)
	clitest.Must(f, err)
	changes := core.Changes{{Field: core.FieldLabels, Effect: core.Restart}, {Field: core.FieldPort, Effect: core.Restart}, {Field: core.FieldEnv, Effect: core.Restart}}
	write := func(ctx context.Context) error {
		deployment, err := backend.Update(ctx, a.ForCreate(recorded), changes)
		if err == nil {
			_, err = deployment.Progress(ctx)
		}
		return err
	}
	clitest.Must(f, write(f.Context()))
	return func(ctx context.Context) {
		if imported, _, err := lifecycle.Import(ctx, webID.Name); err == nil && len(schema.Problems(imported)) == 0 {
			a.Diff(recorded, imported, nil)
		}
		if current, outcome, err := lifecycle.Refresh(ctx, recorded, core.Record{}); err == nil {
			schema.Problems(current)
			a.Plan(current, outcome.Record, recorded, nil)
		}
		_ = write(ctx)
	}
}

func asDocument(f *testing.F, format *core.DocumentFormat, backend core.DocumentBackend) func(context.Context) {
	lifecycle := core.DocumentLifecycle{Format: format, Backend: backend}
	recorded, err := lifecycle.Import(f.Context(), webID.Name)
	clitest.Must(f, err)
	return func(ctx context.Context) {
		_, _ = lifecycle.Import(ctx, webID.Name)
		if current, err := lifecycle.Refresh(ctx, recorded.Document, recorded.Record); err == nil {
			format.Rules.Diff(current.Document.Fields, recorded.Document.Fields)
		}
	}
}

func FuzzContainerReplies(f *testing.F) {
	r := newReplay(f, "container.json")
	engine, err := dockerAt(r.url)
	clitest.Must(f, err)
	r.fuzz(f, asWorkload(f, docker.ContainerAbilities(), docker.Containers{Engine: engine}))
}

func FuzzServiceReplies(f *testing.F) {
	r := newReplay(f, "service.json")
	engine, err := dockerAt(r.url)
	clitest.Must(f, err)
	r.fuzz(f, asWorkload(f, docker.ServiceAbilities(), docker.Services{Engine: engine}))
}

func FuzzNomadReplies(f *testing.F) {
	r := newReplay(f, "job.json")
	jobs, err := nomad.Connect(nomad.Config{Address: r.url})
	clitest.Must(f, err)
	r.fuzz(f, asWorkload(f, nomad.Abilities(), jobs), asDocument(f, nomad.JobspecFormat(), nomad.Jobspecs{Jobs: jobs}))
}

func FuzzMarathonAppReplies(f *testing.F) {
	r := newReplay(f, "app.json")
	apps, err := marathon.Connect(marathon.Config{URL: r.url})
	clitest.Must(f, err)
	r.fuzz(f, asWorkload(f, marathon.Abilities(), apps), asDocument(f, marathon.JSONFormat(), marathon.Definitions{Apps: apps}))
}

func FuzzMarathonPodReplies(f *testing.F) {
	r := newReplay(f, "pod.json")
	apps, err := marathon.Connect(marathon.Config{URL: r.url})
	clitest.Must(f, err)
	r.fuzz(f, asDocument(f, marathon.JSONFormat(), marathon.Definitions{Apps: apps}))
}

func FuzzErrorReplies(f *testing.F) {
	// These are the statuses that no client waits out.
	statuses := []int{400, 401, 403, 404, 409, 422}
	for at := range statuses {
		f.Add(uint8(at), `{"message": "Object is not valid", "details": [{"path": "/container/portMappings(0)/name", "errors": ["bad"]}]}`)
		f.Add(uint8(at), `{"message": "App '/web' does not exist", "deployments": [{"id": "a"}], "details": "text"}`)
		f.Add(uint8(at), "<html>job not found</html>")
	}
	var current atomic.Pointer[http.HandlerFunc]
	url := serve(f, func(w http.ResponseWriter, r *http.Request) { (*current.Load())(w, r) }).URL
	engine, dockerErr := dockerAt(url)
	jobs, nomadErr := nomad.Connect(nomad.Config{Address: url})
	apps, marathonErr := marathon.Connect(marathon.Config{URL: url})
	clitest.Must(f, errors.Join(dockerErr, nomadErr, marathonErr))
	f.Fuzz(func(t *testing.T, at uint8, text string) {
		status := statuses[int(at)%len(statuses)]
		current.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = w.Write([]byte(text))
		})))
		for _, backend := range []core.Backend{docker.Containers{Engine: engine}, docker.Services{Engine: engine}, jobs, apps} {
			if _, err := backend.Read(t.Context(), webID); err == nil || status != http.StatusNotFound && errors.Is(err, core.ErrNotFound) {
				t.Errorf("%T read a %d as %v", backend, status, err)
			}
		}
	})
}
