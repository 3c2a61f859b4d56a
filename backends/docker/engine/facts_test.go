package engine

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestFactsAboutTheEngineAreKeptButFailuresAreNot(t *testing.T) {
	for _, name := range []string{"DOCKER_API_VERSION", "DOCKER_TLS", "DOCKER_TLS_VERIFY"} {
		t.Setenv(name, "")
	}
	var up atomic.Bool
	var answered atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !up.Load() {
			http.Error(w, "broken", http.StatusInternalServerError)
			return
		}
		answered.Add(1)
		w.Header().Set("Api-Version", "1.41")
		fmt.Fprint(w, `{"Name": "mock"}`)
	}))
	defer server.Close()
	host := "tcp://" + server.Listener.Addr().String()
	engine := &Connection{}
	endpoint, _, err := chooseEndpoint(Config{Host: host}, "")
	if err != nil {
		t.Fatal(err)
	}
	engine.address.Value = host
	if engine.API, err = engine.newClient(endpoint); err != nil {
		t.Fatal(err)
	}

	if _, err := engine.Info(t.Context()); err == nil || engine.RequireAPI(t.Context(), "1.41", "a") == nil {
		t.Fatal("an engine that is down gave no error")
	}
	up.Store(true)
	for range 2 {
		if err := engine.RequireAPI(t.Context(), "1.41", "a"); err != nil {
			t.Error(err)
		}
		if info, err := engine.Info(t.Context()); err != nil || info.Name != "mock" {
			t.Errorf("got the name %q and error %v", info.Name, err)
		}
	}
	refusal := fmt.Sprint(engine.RequireAPI(t.Context(), "1.44", "health.start_interval"))
	for _, want := range []string{"health.start_interval", "1.44", "1.41", host, "Upgrade the engine"} {
		if !strings.Contains(refusal, want) {
			t.Errorf("%q is missing from: %s", want, refusal)
		}
	}
	if got := answered.Load(); got != 2 {
		t.Errorf("the engine answered %d requests, want one ping and one info", got)
	}
}
