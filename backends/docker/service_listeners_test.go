package docker

import (
	"slices"
	"testing"

	"github.com/docker/docker/api/types/swarm"
)

func TestATasksIPv6PortNumbersAreNoEndpoints(t *testing.T) {
	port := func(target, published uint32) swarm.PortConfig {
		return swarm.PortConfig{TargetPort: target, PublishedPort: published, Protocol: "tcp", PublishMode: swarm.PortConfigPublishModeHost}
	}
	requested := []swarm.PortConfig{port(80, 0), port(80, 8080), port(81, 0)}
	for name, bound := range map[string][]swarm.PortConfig{
		"with IPv6":    {port(80, 33716), port(80, 33711), port(80, 8080), port(80, 8080), port(81, 33717), port(81, 33712)},
		"without IPv6": {port(80, 33716), port(80, 8080), port(81, 33717)},
	} {
		var got []uint32
		for _, kept := range onIPv4(bound, requested) {
			got = append(got, kept.PublishedPort)
		}
		if slices.Sort(got); !slices.Equal(got, []uint32{8080, 33716, 33717}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
