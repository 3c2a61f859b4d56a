package simulator

import (
	"io"
	"net/http"
	"strings"
)

// How the simulated server was started. It has no default network name.
const (
	clusterID = "51a71a7e-0000-4000-8000-000000000000"
	// mesosRole is that of DC/OS. Under the default, "*", an app outside a
	// group could have no persistent volume.
	mesosRole = "slave_public"
)

type serverInfo struct {
	Name        string       `json:"name"`
	Version     string       `json:"version"`
	Elected     bool         `json:"elected"`
	Leader      string       `json:"leader"`
	FrameworkID string       `json:"frameworkId"`
	Config      serverConfig `json:"marathon_config"`
}

type serverConfig struct {
	Features           []string `json:"features"`
	FrameworkName      string   `json:"framework_name"`
	LocalPortMin       int      `json:"local_port_min"`
	LocalPortMax       int      `json:"local_port_max"`
	MesosBridgeName    string   `json:"mesos_bridge_name"`
	MesosRole          string   `json:"mesos_role"`
	DefaultNetworkName string   `json:"default_network_name,omitempty"`
}

func (c *cluster) getInfo(r request) (response, error) {
	return found(serverInfo{
		Name: "marathon", Version: c.release.version(), Elected: true, Leader: r.Host, FrameworkID: clusterID + "-0000",
		Config: serverConfig{
			Features:      []string{"external_volumes", "gpu_resources", "secrets", "task_killing"},
			FrameworkName: "marathon",
			LocalPortMin:  firstServicePort, LocalPortMax: servicePortLimit,
			MesosBridgeName: mesosBridgeName, MesosRole: mesosRole, DefaultNetworkName: c.defaultNetwork,
		},
	})
}

func getLeader(r request) (response, error) {
	return found(map[string]string{"leader": r.Host})
}

func ping(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.Header.Get("Accept"), "application/json") {
		response{status: http.StatusOK, body: "pong"}.write(w)
		return
	}
	_, _ = io.WriteString(w, "pong")
}
