package docker

import (
	"maps"
	"slices"
	"strconv"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"terraform-provider-workload/core"
)

// sharesPerCore is the CPU weight that the kernel gives one core.
const sharesPerCore = 1024

var restartModes = map[core.RestartCondition]container.RestartPolicyMode{
	core.RestartAlways:        container.RestartPolicyAlways,
	core.RestartOnFailure:     container.RestartPolicyOnFailure,
	core.RestartUnlessStopped: container.RestartPolicyUnlessStopped,
	core.RestartNever:         container.RestartPolicyDisabled,
}

// containerSpec is all that it takes to create a container.
type containerSpec struct {
	config   container.Config
	host     container.HostConfig
	networks map[string]*network.EndpointSettings
}

// with returns the spec with the workload written onto it. Whatever an image can
// supply is always written, since a spec that was read back has it merged in.
func (s containerSpec) with(w core.Workload, changes core.Changes) containerSpec {
	s.config.Image = string(w.Image)
	s.config.Entrypoint, s.config.Cmd = w.Entrypoint, w.Arguments()
	s.config.Env = toEnv(w.Env, s.config.Env)
	s.config.Healthcheck = toHealthConfig(w.Health, s.config.Healthcheck)
	s.config.Labels = core.WithUserLabels(nil, w.Labels)
	core.NotePorts(s.config.Labels, w.Ports)
	if w.Namespace != "" {
		s.config.Labels[namespaceLabel] = w.Namespace
	}
	s.setPorts(w.Ports)
	s.setLive(w, changes)
	return s
}

func natPort(port core.Port) nat.Port {
	return nat.Port(port.Container.String() + "/" + string(port.Protocol))
}

func (s *containerSpec) setPorts(ports []core.Port) {
	exposed := nat.PortSet{}
	maps.Copy(exposed, s.config.ExposedPorts)
	s.config.ExposedPorts, s.host.PortBindings = exposed, nat.PortMap{}
	for _, port := range ports {
		// The engine publishes only what is also exposed.
		exposed[natPort(port)] = struct{}{}
		if port.Published() {
			binding := nat.PortBinding{HostIP: string(port.HostIP)}
			if !port.Host.IsZero() {
				binding.HostPort = strconv.Itoa(port.Host.Number())
			}
			s.host.PortBindings[natPort(port)] = append(s.host.PortBindings[natPort(port)], binding)
		}
	}
}

// setLive writes the settings that can also change on a running container.
func (s *containerSpec) setLive(w core.Workload, changes core.Changes) {
	limits := &s.host.Resources
	if changes.Has(core.FieldCPUs) {
		limits.NanoCPUs = w.Resources.CPUs.In(nanoCPUsPerCore)
		// The engine takes a cap in one of two forms, and a container keeps the one it has.
		if limits.CPUQuota > 0 {
			limits.NanoCPUs, limits.CPUQuota = 0, w.Resources.CPUs.In(cpuPeriod(*limits))
		}
	}
	if changes.Has(core.FieldCPUsReserved) {
		limits.CPUShares = w.Resources.CPUsReserved.In(sharesPerCore)
	}
	if changes.Has(core.FieldMemory) {
		limits.Memory, limits.MemorySwap = int64(w.Resources.Memory), swapFor(int64(w.Resources.Memory), *limits)
	}
	if changes.Has(core.FieldMemoryReserved) {
		limits.MemoryReservation = int64(w.Resources.MemoryReserved)
	}
	if changes.Has(core.FieldRestart) {
		s.host.RestartPolicy = container.RestartPolicy{Name: restartModes[w.Restart.Condition], MaximumRetryCount: w.Restart.Attempts.Value}
	}
}

func cpuPeriod(limits container.Resources) int64 {
	const kernelDefault = 100_000
	if limits.CPUPeriod == 0 {
		return kernelDefault
	}
	return limits.CPUPeriod
}

// swapFor returns the limit on memory plus swap that goes with a new memory
// limit. The engine refuses to change one without the other.
func swapFor(memory int64, held container.Resources) int64 {
	const unlimited = -1
	switch {
	case memory == 0:
		return 0
	case held.MemorySwap == unlimited:
		return unlimited
	case held.MemorySwap == 0 || held.MemorySwap == 2*held.Memory:
		return 2 * memory // The engine's default.
	}
	return memory + held.MemorySwap - held.Memory
}

// firstNetwork returns the one network that every engine accepts at create.
func (s containerSpec) firstNetwork() *network.NetworkingConfig {
	name := s.host.NetworkMode.NetworkName()
	if endpoint, joined := s.networks[name]; joined {
		return &network.NetworkingConfig{EndpointsConfig: map[string]*network.EndpointSettings{name: endpoint}}
	}
	return nil
}

// otherNetworks returns the networks to connect after create.
func (s containerSpec) otherNetworks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.networks)), func(name string) bool { return name == s.host.NetworkMode.NetworkName() })
}
