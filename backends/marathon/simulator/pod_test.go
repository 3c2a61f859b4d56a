package simulator_test

import (
	"testing"
	"time"
)

func TestAPodIsFilledInAndKeptApartFromApps(t *testing.T) {
	m := start(t, time.Hour)
	const pod = `{"id": "/p", "containers": [{"name": "main", "resources": {"cpus": 0.1, "mem": 32}, "endpoints": [{"name": "http"}]}]}`
	if m.expect(201, "POST /v2/pods", pod).deploymentID() == "" {
		t.Error("the header names no deployment")
	}
	stored := m.get("/v2/pods/p")
	for path, want := range map[string]string{
		"scaling.instances": "1", "executorResources.mem": "32", "scheduling.backoff.maxLaunchDelay": "300", "containers.0.endpoints.0.hostPort": "0",
	} {
		if got := stored.json(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	m.expect(409, "POST /v2/pods", pod)
	m.expect(400, "PUT /v2/pods/other", pod)
	m.expect(404, "GET /v2/apps/p", "")
	m.expect(422, "POST /v2/apps", `{"id": "/p", "cmd": "true"}`)
	m.expect(409, "DELETE /v2/pods/p", "")
	m.expect(202, "DELETE /v2/pods/p?force=true", "")
	m.expect(404, "GET /v2/pods/p::status", "")
}
