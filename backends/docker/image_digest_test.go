package docker

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"terraform-provider-workload/core"
)

func TestOnlyALoopbackOrInsecureRegistryIsAskedOverPlainHTTP(t *testing.T) {
	// Nothing leaves the process.
	answer := core.Transport(func(*http.Request) (*http.Response, error) { return httptest.NewRecorder().Result(), nil })
	for url, safe := range map[string]bool{
		"https://10.0.0.7": true, "http://127.0.0.1:5000": true, "http://[::1]": true, "http://localhost": true,
		"http://10.0.0.7:5000": false, "http://registry.local": false, "http://notlocalhost": false,
	} {
		for _, insecure := range []bool{false, true} {
			reply, err := registryTransport(answer, insecure).RoundTrip(httptest.NewRequest(http.MethodGet, url, nil))
			if err == nil {
				reply.Body.Close()
			}
			if (err == nil) != (safe || insecure) {
				t.Errorf("%s with insecure = %t: %v", url, insecure, err)
			}
		}
	}
}
