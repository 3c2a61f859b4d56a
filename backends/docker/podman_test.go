package docker

import (
	"encoding/json"
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/system"
	"github.com/google/go-cmp/cmp"

	"terraform-provider-workload/core"
)

// The parts of a reply from Podman 4.3.1 that differ from Docker's, for a container with a picked port and a quarter of a core.
const podmanReply = `{"Id":"b686ac7f79fcff54","Name":"/web","State":{"Running":true},
	"HostConfig":{"LogConfig":{"Type":"json-file"},"NetworkMode":"bridge","PortBindings":{"80/tcp":[{"HostIp":"","HostPort":"34543"}]},
		"RestartPolicy":{"Name":"unless-stopped"},"CapDrop":["AUDIT_WRITE","MKNOD","NET_RAW"],"IpcMode":"shareable","PidMode":"private","UTSMode":"private",
		"ShmSize":65536000,"Runtime":"oci","NanoCpus":250000000,"CpuPeriod":100000,"CpuQuota":25000,"PidsLimit":0},
	"Config":{"Hostname":"b686ac7f79fc","Env":["PATH=/bin","TERM=xterm","container=podman","HOSTNAME=b686ac7f79fc"],"Image":"docker.io/library/web:1",
		"WorkingDir":"/","Entrypoint":[],"Labels":{"terraform.workload.picked":"80/tcp"},"StopSignal":"15","StopTimeout":10},
	"NetworkSettings":{"Networks":{"podman":{"Aliases":["b686ac7f79fc"],"NetworkID":"podman"}}}}`

func TestWhatPodmanFillsInIsNeitherDriftNorImported(t *testing.T) {
	var held container.InspectResponse
	if err := json.Unmarshal([]byte(podmanReply), &held); err != nil || !fromPodman(held) {
		t.Fatal(err)
	}
	asDockerWouldSay(held)
	observed := observeContainer(held, "")
	observeInheritance(observed, held, &container.Config{Env: []string{"PATH=/bin"}}, system.Info{SwapLimit: true})

	a := ContainerAbilities()
	want := core.Workload{Name: "web", Image: "web:1", Ports: []core.Port{{Container: core.OnePort(80)}}, Resources: core.Resources{CPUs: 250}, Settings: &ContainerSettings{}}
	if diff := cmp.Diff(want, a.Adopted(observed)); diff != "" {
		t.Errorf("(-want +imported):\n%s", diff)
	}
	if diff := cmp.Diff(want, a.WithDrift(want, core.Record{}, observed)); diff != "" {
		t.Errorf("(-want +refreshed):\n%s", diff)
	}
}
