package convert

import (
	"cmp"
	"regexp"
	"time"

	"github.com/compose-spec/compose-go/v2/types"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
)

func (s *serviceReader) limits() {
	const sharesPerCore = 1024
	service, c := &s.service, &s.container
	s.Resources = core.Resources{
		CPUs: core.CPUsOf(float64(take(&service.CPUS))), CPUsReserved: core.CPUsIn(take(&service.CPUShares), sharesPerCore),
		Memory: core.Size(take(&service.MemLimit)), MemoryReserved: core.Size(take(&service.MemReservation)),
	}
	c.CPUSet, c.CPUPeriod, c.CPUQuota = take(&service.CPUSet), int(take(&service.CPUPeriod)), int(take(&service.CPUQuota))
	c.MemorySwap, c.ShmSize, c.PidsLimit = docker.SwapLimit(take(&service.MemSwapLimit)), core.Size(take(&service.ShmSize)), max(0, int(take(&service.PidsLimit)))
	ulimits := take(&service.Ulimits)
	for _, name := range sortedKeys(ulimits) {
		given := core.ValueOf(ulimits[name])
		limit := docker.Ulimit{Name: name, Soft: int64(cmp.Or(given.Single, given.Soft)), Hard: core.Some(int64(cmp.Or(given.Single, given.Hard)))}
		limit.Minimize()
		c.Ulimits = append(c.Ulimits, limit)
	}
	s.Replicas = optionalCount(take(&service.Scale))
}

func (s *serviceReader) devices() {
	c := &s.container
	for _, given := range take(&s.service.Devices) {
		if _, err := core.ParsePath(given.Source); err != nil {
			c.DeviceRequests = append(c.DeviceRequests, docker.DeviceRequest{Driver: "cdi", DeviceIDs: []string{given.Source}})
			continue
		}
		device := docker.Device{Source: core.Path(given.Source), Target: core.Path(given.Target), Permissions: given.Permissions}
		device.Minimize()
		c.Devices = append(c.Devices, device)
	}
	for _, request := range take(&s.service.Gpus) {
		if len(request.Capabilities) == 0 {
			request.Capabilities = []string{"gpu"}
		}
		s.requestDevice(request)
	}
}

func (s *serviceReader) requestDevice(given types.DeviceRequest) {
	request := docker.DeviceRequest{Driver: given.Driver, Count: docker.Count(given.Count), DeviceIDs: given.IDs, Capabilities: given.Capabilities, Options: given.Options}
	if request.IsPlainGPUs() {
		s.container.GPUs = request.Count
	} else {
		s.container.DeviceRequests = append(s.container.DeviceRequests, request)
	}
}

var (
	deployModes      = map[string]core.Mode{"global": core.Global, "replicated-job": core.Job, "global-job": core.GlobalJob}
	deployConditions = map[string]core.RestartCondition{"": core.RestartAlways, "any": core.RestartAlways, "none": core.RestartNever}
	nodeRule         = regexp.MustCompile(`^\s*(\S+?)\s*(==|!=)\s*(.*?)\s*$`)
)

func (s *serviceReader) deploy() {
	deploy := s.service.Deploy
	if s.target == Swarm {
		// A service's own labels are under deploy.
		s.cluster.ContainerLabels = take(&s.Labels)
	}
	if deploy == nil {
		return
	}
	s.Labels = core.Merged(s.Labels, s.spelledOut(take(&deploy.Labels)))
	if mode, known := deployModes[deploy.Mode]; known || deploy.Mode == string(core.Replicated) {
		s.Mode, deploy.Mode = cmp.Or(mode, s.Mode), ""
	}
	s.Replicas = cmp.Or(optionalCount(take(&deploy.Replicas)), s.Replicas)
	if mode := take(&deploy.EndpointMode); mode != "vip" {
		s.cluster.EndpointMode = mode
	}
	if policy := deploy.RestartPolicy; policy != nil {
		condition := take(&policy.Condition)
		s.Restart = core.RestartPolicy{
			Condition: cmp.Or(deployConditions[condition], core.RestartCondition(condition)), Attempts: optionalCount(take(&policy.MaxAttempts)),
			Delay: optionalDuration(take(&policy.Delay)), Window: optionalDuration(take(&policy.Window)).Value,
		}
	}
	s.deployResources(deploy.Resources)
	s.placement(&deploy.Placement)
	s.updates(deploy)
}

func (s *serviceReader) deployResources(resources types.Resources) {
	r := &s.Resources
	if limits := resources.Limits; limits != nil {
		r.CPUs, r.Memory = cmp.Or(core.CPUsOf(float64(take(&limits.NanoCPUs))), r.CPUs), cmp.Or(core.Size(take(&limits.MemoryBytes)), r.Memory)
		s.container.PidsLimit = cmp.Or(max(0, int(take(&limits.Pids))), s.container.PidsLimit)
	}
	reserved := resources.Reservations
	if reserved == nil {
		return
	}
	r.CPUsReserved = cmp.Or(core.CPUsOf(float64(take(&reserved.NanoCPUs))), r.CPUsReserved)
	r.MemoryReserved = cmp.Or(core.Size(take(&reserved.MemoryBytes)), r.MemoryReserved)
	for _, request := range take(&reserved.Devices) {
		s.requestDevice(request)
	}
	s.cluster.GenericResources = map[string]int{}
	for _, generic := range take(&reserved.GenericResources) {
		spec := core.ValueOf(generic.DiscreteResourceSpec)
		s.cluster.GenericResources[spec.Kind] = int(spec.Value)
	}
}

func (s *serviceReader) placement(placement *types.Placement) {
	for _, rule := range take(&placement.Constraints) {
		if parts := nodeRule.FindStringSubmatch(rule); parts != nil {
			constraint := core.Constraint{Attribute: parts[1], Operator: core.Operator(parts[2]), Value: parts[3]}
			constraint.Minimize()
			s.Constraints = append(s.Constraints, constraint)
		} else {
			s.Lose(core.FieldConstraint, "%q is left out: it has neither == nor !=.", rule)
		}
	}
	for _, preference := range take(&placement.Preferences) {
		s.cluster.Spread = append(s.cluster.Spread, preference.Spread)
	}
	s.cluster.MaxReplicasPerNode = int(take(&placement.MaxReplicas))
}

// policyOf takes an update or a rollback policy, which have the same keys.
func policyOf(config *types.UpdateConfig) docker.RollbackPolicy {
	monitor := time.Duration(take(&config.Monitor))
	return docker.RollbackPolicy{
		Parallelism: optionalCount(take(&config.Parallelism)), Order: core.RolloutOrder(take(&config.Order)),
		MinHealthyTime: core.Optional[time.Duration]{Value: monitor, Set: monitor != 0}, Delay: time.Duration(take(&config.Delay)),
		FailureAction: take(&config.FailureAction), MaxFailureRatio: core.Normalized(docker.Ratio(take(&config.MaxFailureRatio))),
	}
}

func (s *serviceReader) updates(deploy *types.DeployConfig) {
	if deploy.RollbackConfig != nil {
		s.cluster.Rollback = policyOf(deploy.RollbackConfig)
	}
	if deploy.UpdateConfig == nil {
		return
	}
	update := policyOf(deploy.UpdateConfig)
	s.Rollout = core.Rollout{Parallelism: update.Parallelism, Order: cmp.Or(update.Order, core.StopFirst), MinHealthyTime: update.MinHealthyTime}
	s.cluster.Update = docker.UpdatePolicy{Delay: update.Delay, MaxFailureRatio: update.MaxFailureRatio}
	if action := update.FailureAction; action != "" && action != "rollback" {
		if s.Rollout.Rollback = core.Some(false); action != "pause" {
			s.cluster.Update.FailureAction = action
		}
	}
}
