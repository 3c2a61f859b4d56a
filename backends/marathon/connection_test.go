package marathon

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"terraform-provider-workload/backends/marathon/simulator"
	"terraform-provider-workload/core"
)

func (c cluster) connected(t *testing.T, config Config) cluster {
	t.Helper()
	var err error
	c.Apps, err = Connect(config)
	check(t, err)
	return c
}

func (c cluster) ping(t *testing.T) error { return c.get(t.Context(), "/v2/leader", nil, nil) }

func TestDCOSLoginIsRepeatedWhenItsTokenExpires(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	options := running("", simulator.Faults{})
	options.PathPrefix, options.DCOS = "/service/marathon", &simulator.Account{UID: "ci", Password: "hunter2", PublicKey: &key.PublicKey}
	keyPEM := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	for _, login := range []Login{{UID: "ci", Password: "hunter2"}, {UID: "ci", PrivateKey: keyPEM}} {
		c, w := startCluster(t, options), web("nginx")
		c = c.connected(t, Config{URL: c.url + options.PathPrefix, Login: login})
		c.apply(t, nil, core.Record{}, w)
		first := c.simulator.ExpireTokens()
		c.apply(t, &w, core.Record{}, web("redis"))
		if second := c.simulator.ExpireTokens(); first != 1 || second != 1 {
			t.Errorf("it logged in %d and %d times", first, second)
		}
	}

	c := startCluster(t, options)
	withToken := c.connected(t, Config{URL: c.url + options.PathPrefix, Token: c.simulator.NewToken()})
	check(t, withToken.ping(t))
	c.simulator.ExpireTokens()
	for _, refused := range []cluster{withToken, c.connected(t, Config{URL: c.url + options.PathPrefix, Login: Login{UID: "ci", Password: "mistaken"}})} {
		if err := refused.ping(t); !errors.Is(err, core.ErrDenied) || strings.Contains(err.Error(), "mistaken") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAPrivateCAIsTrustedOnlyWhenGiven(t *testing.T) {
	t.Parallel()
	c := startCluster(t, frozen(""))
	server := httptest.NewUnstartedServer(c.simulator)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	check(t, c.connected(t, Config{URL: server.URL, CA: string(ca)}).ping(t))
	wantError(t, c.connected(t, Config{URL: server.URL}).ping(t), "certificate")
}

func TestAServerThatIsDownIsPassedOverAndCredentialsStayWithTheirURL(t *testing.T) {
	t.Parallel()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another server's credentials arrived")
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer down.Close()
	options := running("", simulator.Faults{})
	options.Username, options.Password = "me", "a,b"
	c := startCluster(t, options)
	c.connected(t, Config{URL: down.URL + ", " + strings.Replace(c.url, "//", "//me:a,b@", 1)}).apply(t, nil, core.Record{}, web("nginx"))

	moved := httptest.NewServer(http.RedirectHandler(down.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	wantError(t, c.connected(t, Config{URL: moved.URL, Token: "secret"}).ping(t), "redirects are not followed", down.URL)
}

func TestAnElectionDuringAnApplyRepeatsNoWrite(t *testing.T) {
	t.Parallel()
	onEachVersion(t, func(t *testing.T, version string) {
		for _, applied := range []bool{false, true} {
			c, first, second := startCluster(t, running(version, simulator.Faults{})), web("nginx:1"), web("nginx:2")
			c.simulator.LoseLeader(2)
			check(t, c.ping(t))
			c.simulator.LoseLeaderAtWrite(3, applied)
			c.apply(t, nil, core.Record{}, first)
			c.simulator.LoseLeaderAtWrite(3, applied)
			c.apply(t, &first, core.Record{}, second)
			c.simulator.LoseLeaderAtWrite(3, applied)
			check(t, c.lifecycle().Delete(t.Context(), second))
			if _, err := c.Read(t.Context(), first.ID()); !errors.Is(err, core.ErrNotFound) || c.simulator.Writes("web") != 3 {
				t.Errorf("applied=%t: %d writes arrived, and a read got %v", applied, c.simulator.Writes("web"), err)
			}
		}
	})
}

func TestAServerThatNeverAnswersIsPassedOver(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	c := startCluster(t, frozen(""))
	c = c.connected(t, Config{URL: silent.URL + "," + c.url})
	// No server answers so soon, so this also takes the rounds that a slow cluster needs.
	c.silencePatience = time.Microsecond
	check(t, c.ping(t))

	c.silencePatience = 2 * time.Second
	c.preferred.Store(0)
	c.info.Store(&serverInfo{Version: "1.10"})
	_, err := c.Create(t.Context(), Abilities().ForCreate(web("nginx")))
	if check(t, err); c.simulator.Writes("web") != 1 {
		t.Errorf("%d writes arrived", c.simulator.Writes("web"))
	}
}
