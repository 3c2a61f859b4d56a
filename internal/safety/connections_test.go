package safety_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/docker/engine"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/clitest"
)

const secret = "open-sesame"

// A call makes one request that carries the secret to a server.
type call func(ctx context.Context, url string) error

func reading[Backend core.Backend](connect func(url string) (Backend, error)) call {
	return func(ctx context.Context, url string) error {
		backend, err := connect(url)
		if err == nil {
			_, err = backend.Read(ctx, core.ID{Name: "web"})
		}
		return err
	}
}

func withUser(url string) string { return strings.Replace(url, "://", "://ci:"+secret+"@", 1) }

// dockerAt turns TLS on for an https URL, and leaves its settings at their defaults.
func dockerAt(url string, logins ...engine.Login) (*docker.Engine, error) {
	scheme, host, _ := strings.Cut(url, "://")
	config := engine.Config{Host: "tcp://" + host, Logins: logins}
	if scheme == "https" {
		config.TLS = &engine.TLS{}
	}
	return docker.Connect(config)
}

var orchestratorCalls = map[string]call{
	"Nomad token": reading(func(url string) (*nomad.Jobs, error) { return nomad.Connect(nomad.Config{Address: url, Token: secret}) }),
	"Nomad header": reading(func(url string) (*nomad.Jobs, error) {
		return nomad.Connect(nomad.Config{Address: url, Headers: map[string]string{"X-Key": secret}})
	}),
	"Nomad URL":    reading(func(url string) (*nomad.Jobs, error) { return nomad.Connect(nomad.Config{Address: withUser(url)}) }),
	"Marathon URL": reading(func(url string) (*marathon.Apps, error) { return marathon.Connect(marathon.Config{URL: withUser(url)}) }),
	"Marathon token": reading(func(url string) (*marathon.Apps, error) {
		return marathon.Connect(marathon.Config{URL: url, Token: secret})
	}),
	"Marathon password": reading(func(url string) (*marathon.Apps, error) {
		return marathon.Connect(marathon.Config{URL: url, Username: "ci", Password: secret})
	}),
	"DCOS login": reading(func(url string) (*marathon.Apps, error) {
		return marathon.Connect(marathon.Config{URL: url, Login: marathon.Login{UID: "ci", Password: secret}})
	}),
	"Docker": func(ctx context.Context, url string) error {
		connection, err := dockerAt(url, engine.Login{Address: "registry.test", Username: "ci", Password: secret})
		if err != nil {
			return err
		}
		return docker.LocalImages{Engine: connection}.Create(ctx, docker.LocalImage{Name: "registry.test/web:1"})
	},
}

func lookUpImage(ctx context.Context, url string) error {
	_, host, _ := strings.Cut(url, "://")
	connection, err := dockerAt(url, engine.Login{Address: host, Username: "ci", Password: secret})
	if err == nil {
		_, err = connection.LookUpImage(ctx, docker.RegistryImage{Name: core.Image(host + "/web:1")})
	}
	return err
}

func onEachOrchestrator(t *testing.T, run func(*testing.T, call)) {
	t.Parallel()
	for name, call := range orchestratorCalls {
		t.Run(name, func(t *testing.T) { t.Parallel(); run(t, call) })
	}
}

func unreachable(t *testing.T) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a stranger got %s %s", r.Method, r.URL) }
}

func TestNoRedirectOfAnOrchestratorIsFollowed(t *testing.T) {
	onEachOrchestrator(t, func(t *testing.T, call call) {
		stranger := serve(t, unreachable(t))
		for _, status := range []int{http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
			moved := serve(t, http.RedirectHandler(withUser(stranger.URL)+"/login?token="+secret, status).ServeHTTP)
			err := call(t.Context(), moved.URL)
			clitest.ExpectContains(t, fmt.Sprint(err), "redirects are not followed", stranger.URL+"/login")
			if errors.Is(err, core.ErrNotFound) || strings.Contains(fmt.Sprint(err), secret) {
				t.Errorf("after a %d: %v", status, err)
			}
		}
	})
}

func TestCertificatesAreVerifiedByDefault(t *testing.T) {
	verifies := func(t *testing.T, call call) {
		stranger, _ := serveTLS(t, unreachable(t))
		clitest.ExpectContains(t, fmt.Sprint(call(t.Context(), stranger.URL)), "certificate")
	}
	t.Run("registry", func(t *testing.T) { verifies(t, lookUpImage) })
	onEachOrchestrator(t, verifies)
}

func TestAnErrorPageThatQuotesTheRequestShowsNoCredential(t *testing.T) {
	onEachOrchestrator(t, func(t *testing.T, call call) {
		echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			http.Error(w, fmt.Sprint("bad request ", r.Header, string(body)), http.StatusBadRequest)
		})
		text := fmt.Sprint(call(t.Context(), echo.URL))
		if clitest.ExpectContains(t, text, "bad request", "(sensitive)"); (marker{word: secret}).in(text) {
			t.Error(text)
		}
	})
}

func TestARegistrysLoginDoesNotFollowItsRedirect(t *testing.T) {
	t.Parallel()
	var followed, loggedIn atomic.Bool
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if followed.Store(true); r.Header.Get("Authorization") != "" {
			t.Errorf("the storage got the login with %s", r.URL)
		}
		http.NotFound(w, r)
	})
	registry := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != secret {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		loggedIn.Store(true)
		http.Redirect(w, r, storage.URL+"/manifest", http.StatusTemporaryRedirect)
	})
	clitest.ExpectContains(t, fmt.Sprint(lookUpImage(t.Context(), registry.URL)), "no such image")
	if !followed.Load() || !loggedIn.Load() {
		t.Errorf("logged in: %t, followed: %t", loggedIn.Load(), followed.Load())
	}
}

// Each client holds the limit's worth of memory, so they take turns.
func TestAnEndlessReplyIsCutOff(t *testing.T) {
	var member bytes.Buffer
	packer := gzip.NewWriter(&member)
	_, err := packer.Write(bytes.Repeat([]byte(" "), int(core.MiB)))
	clitest.Must(t, errors.Join(err, packer.Close()))
	endless := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/_ping") {
			w.Header().Set("Api-Version", "1.45")
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		// Twice the limit, so that a client without one fails the test and not the machine.
		for range 2 * core.MaxReplySize / core.MiB {
			if _, err := w.Write(member.Bytes()); err != nil {
				return
			}
		}
	})
	for name, call := range map[string]call{
		"Nomad": orchestratorCalls["Nomad token"], "Marathon": orchestratorCalls["Marathon token"],
		"Docker": reading(func(url string) (docker.Containers, error) {
			connection, err := dockerAt(url)
			return docker.Containers{Engine: connection}, err
		}),
	} {
		err := call(t.Context(), endless.URL)
		if clitest.ExpectContains(t, fmt.Sprint(err), name+" at", "the reply is larger than 256MiB"); errors.Is(err, core.ErrUnreachable) {
			t.Errorf("%s would be asked again: %v", name, err)
		}
	}
}
