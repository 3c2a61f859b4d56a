package safety_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"terraform-provider-workload/internal/clitest"
)

func TestMain(m *testing.M) {
	// Some tests connect from this process, and must not pick up a developer's own addresses or logins.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if family, _, _ := strings.Cut(name, "_"); family == "DOCKER" || family == "NOMAD" || family == "MARATHON" {
			os.Unsetenv(name)
		}
	}
	os.Setenv("DOCKER_CONFIG", "testdata/none")
	clitest.Main(m)
}

func serve(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// serveTLS also returns the server's certificate, which nothing trusts.
func serveTLS(t testing.TB, handler http.HandlerFunc) (server *httptest.Server, ca string) {
	server = httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}
