package docker

import (
	"maps"
	"strconv"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"
	"github.com/docker/go-connections/nat"

	"terraform-provider-workload/core"
)

// sharesPerCore is the CPU weight that the kernel gives one core.
const sharesPerCore = 1024

// The container's notes, beside those that core writes.
const (
	// namespaceLabel says which part of a container's name is its namespace.
	namespaceLabel = core.ReservedLabelPrefix + "namespace"
	modeLabel      = core.ReservedLabelPrefix + "mode"
	platformLabel  = core.ReservedLabelPrefix + "platform"
)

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

// specOf returns the spec that a swap starts from, so that it keeps the settings
// outside the model. What came from the image is taken out of those, for the next
// image to supply. image is nil when it is gone.
func specOf(held container.InspectResponse, image *container.Config) containerSpec {
	spec := containerSpec{config: *held.Config, host: *held.HostConfig, networks: held.NetworkSettings.Networks}
	spec.config.ExposedPorts, spec.config.Volumes = maps.Clone(spec.config.ExposedPorts), maps.Clone(spec.config.Volumes)
	for target := range core.ValueOf(image).Volumes {
		delete(spec.config.Volumes, target)
	}
	for port := range core.ValueOf(image).ExposedPorts {
		delete(spec.config.ExposedPorts, port)
	}
	for port := range held.HostConfig.PortBindings {
		delete(spec.config.ExposedPorts, port)
	}
	for _, port := range core.NotedPorts(held.Config.Labels) {
		delete(spec.config.ExposedPorts, natPort(port))
	}
	return spec
}

// with returns the spec with the workload written onto it. Whatever the image or the
// daemon can supply is always written, since a spec that was read back has it merged in.
func (s containerSpec) with(w core.Workload, changes core.Changes) containerSpec {
	config, host := &s.config, &s.host
	config.Image, config.Entrypoint, config.Cmd = string(w.Image), w.Entrypoint, w.Arguments()
	config.User, config.WorkingDir, config.Hostname, config.StopSignal = w.User, string(w.WorkingDir), w.Hostname, string(w.Stop.Signal)
	config.Env = toEnv(w.Env, config.Env)
	config.Healthcheck = toHealthConfig(w.Health, nil)
	config.Labels = containerLabels(w)
	if changes.Has("stop.timeout") {
		config.StopTimeout = new(int(w.Stop.Timeout.Value / time.Second))
	}

	host.ExtraHosts = nil
	for _, entry := range w.Hosts.Entries() {
		host.ExtraHosts = append(host.ExtraHosts, entry.Name+":"+entry.Address)
	}
	host.Privileged, host.ReadonlyRootfs = w.Security.Privileged, w.Security.ReadOnly
	host.CapAdd, host.CapDrop = core.Convert[string](w.Security.CapAdd), core.Convert[string](w.Security.CapDrop)
	host.DNS, host.DNSSearch, host.DNSOptions = core.Convert[string](w.DNS.Servers), w.DNS.Search, w.DNS.Options
	host.LogConfig = container.LogConfig{Type: w.Logging.Driver, Config: w.Logging.Options}

	s.setPorts(w.Ports)
	s.setNetworks(w)
	if changes.Has(core.FieldMount) {
		s.setMounts(w.Mounts)
	}
	s.setDockerBlock(dockerBlock(w), changes)
	s.setLive(w, changes)
	return s
}

func containerLabels(w core.Workload) map[string]string {
	labels := core.WithUserLabels(nil, w.Labels)
	core.NotePorts(labels, w.Ports)
	core.NoteSecrets(labels, w)
	noteFiles(labels, w.Files)
	noteMACs(labels, w.Networks)
	if w.Mode.IsJob() {
		labels[modeLabel] = string(w.Mode)
	}
	for key, value := range map[string]string{namespaceLabel: w.Namespace, platformLabel: string(dockerBlock(w).Platform)} {
		if value != "" {
			labels[key] = value
		}
	}
	return labels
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

// setLive writes the limits and the restart policy, which can also change on a running container.
func (s *containerSpec) setLive(w core.Workload, changes core.Changes) {
	limits, settings := &s.host.Resources, dockerBlock(w)
	// These two are stored more finely than the model holds them.
	if changes.Has(core.FieldCPUs) {
		limits.NanoCPUs = w.Resources.CPUs.In(nanoCPUsPerCore)
	}
	if changes.Has(core.FieldCPUsReserved) {
		limits.CPUShares = w.Resources.CPUsReserved.In(sharesPerCore)
	}
	// The engine refuses to change memory without swap.
	if changes.Has(core.FieldMemory, "docker.memory_swap") {
		limits.Memory, limits.MemorySwap = int64(w.Resources.Memory), int64(settings.MemorySwap)
		if limits.MemorySwap == 0 {
			limits.MemorySwap = 2 * limits.Memory
		}
	}
	if changes.Has(core.FieldMemoryReserved) {
		limits.MemoryReservation = int64(w.Resources.MemoryReserved)
	}
	if changes.Has("docker.cpu_set", "docker.cpu_period", "docker.cpu_quota") {
		limits.CpusetCpus, limits.CPUPeriod, limits.CPUQuota = settings.CPUSet, int64(settings.CPUPeriod), int64(settings.CPUQuota)
	}
	if changes.Has("docker.pids_limit") {
		limits.PidsLimit = new(int64(settings.PidsLimit))
	}
	if changes.Has(core.FieldRestart) {
		s.host.RestartPolicy = container.RestartPolicy{Name: restartModes[w.Restart.Condition], MaximumRetryCount: w.Restart.Attempts.Value}
	}
}
