package docker

import (
	"testing"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/system"
	"pgregory.net/rapid"

	"terraform-provider-workload/core"
	"terraform-provider-workload/core/coretest"
)

func overTheWire[T any](t *rapid.T, document T) T {
	clone, err := core.Clone(document)
	if err != nil {
		t.Fatal(err)
	}
	return clone
}

func TestContainerTranslationIsLossless(t *testing.T) {
	// The image has a command, as only then does a cleared entrypoint differ from none.
	image := &container.Config{Cmd: []string{"serve"}}
	coretest.RoundTrip(t, ContainerAbilities(), func(t *rapid.T, id core.ID) coretest.Store {
		var spec containerSpec
		return func(w core.Workload, changes core.Changes) *core.Observed {
			spec = spec.with(w, changes)
			held := overTheWire(t, container.InspectResponse{
				ContainerJSONBase: &container.ContainerJSONBase{Name: "/" + id.Joined(separator), HostConfig: &spec.host, State: &container.State{Running: w.Replicas.Value > 0}},
				Config:            &spec.config, NetworkSettings: &container.NetworkSettings{Networks: spec.networks},
			})
			if len(held.Config.Entrypoint) == 0 && len(held.Config.Cmd) == 0 {
				held.Config.Cmd = image.Cmd
			}
			spec = specOf(held, image)
			observed := observeContainer(held, "")
			observeInheritance(observed, held, image, system.Info{SwapLimit: true})
			observed.Workload.Files = w.Files
			return observed
		}
	})
}

func TestServiceTranslationIsLossless(t *testing.T) {
	coretest.RoundTrip(t, ServiceAbilities(), func(t *rapid.T, id core.ID) coretest.Store {
		spec := newServiceSpec(id)
		return func(w core.Workload, changes core.Changes) *core.Observed {
			writeService(&spec, w, changes, nil)
			spec = overTheWire(t, spec)
			return observeService(spec)
		}
	})
}
