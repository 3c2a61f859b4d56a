package docker

import (
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/system"

	"terraform-provider-workload/core"
)

// The lab's engine is too old for a start interval. From 25 on, it fills each zero of a check from the image's.
func TestAStartIntervalFromTheImageIsNoDrift(t *testing.T) {
	a, image := ContainerAbilities(), &container.Config{Healthcheck: &container.HealthConfig{Test: []string{"CMD", "theirs"}, StartInterval: 2 * time.Second}}
	for _, c := range []struct{ written, held, want time.Duration }{
		{0, 2 * time.Second, 0},
		{2 * time.Second, 2 * time.Second, 2 * time.Second},
		{time.Second, 2 * time.Second, 2 * time.Second},
		{0, 3 * time.Second, 3 * time.Second},
	} {
		written := core.Workload{Name: "web", Image: "web:1", Health: []core.HealthCheck{{Command: []string{"ours"}, StartInterval: c.written}}}
		live := &core.Observed{Workload: a.ForCreate(written)}
		live.Workload.Replicas, live.Workload.Health[0].StartInterval = core.Some(1), c.held
		observeInheritance(live, container.InspectResponse{
			ContainerJSONBase: &container.ContainerJSONBase{HostConfig: &container.HostConfig{}},
			Config:            &container.Config{Healthcheck: toHealthConfig(live.Workload.Health, nil)},
		}, image, system.Info{})
		if got := a.WithDrift(written, core.Record{}, live).Health[0].StartInterval; got != c.want {
			t.Errorf("%+v: the state has %s", c, got)
		}
	}
}
