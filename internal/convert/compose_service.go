package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
)

// serviceReader translates one service.
type serviceReader struct {
	*composeReader
	core.Portable
	service types.ServiceConfig
	// Fitting carries what these two have in common to either, so each key goes to only one.
	container docker.ContainerSettings
	cluster   docker.SwarmSettings
}

func (r *composeReader) service(service types.ServiceConfig) (core.Portable, error) {
	s := &serviceReader{composeReader: r, service: service}
	s.Key = take(&s.service.Name)
	s.Name, s.Namespace = s.Key, r.project.Name
	if err := s.env(); err != nil {
		return core.Portable{}, err
	}
	for _, part := range []func(){s.image, s.process, s.health, s.dependencies, s.limits, s.deploy, s.restart, s.runtime, s.devices, s.ports, s.networks, s.mounts, s.files} {
		part()
	}
	s.service.Profiles = nil
	s.leftOver(s.service, "", "")
	s.Own = []core.Settings{&s.container, &s.cluster}
	return s.Portable, nil
}

// leftOver reports what has not been taken from a part of the service, at a field of the workload.
func (s *serviceReader) leftOver(rest any, key string, at core.Field) {
	s.Losses = append(s.Losses, untakenLosses(rest, key, at)...)
}

func (s *serviceReader) image() {
	// Compose gives the image that it builds this name.
	s.Image = core.Image(cmp.Or(take(&s.service.Image), s.project.Name+"-"+strings.ToLower(s.Key)))
	if take(&s.service.Build) != nil {
		s.Lose(core.FieldImage, "build is left out. Build and push the image first, or add a workload_docker_image.")
	}
	switch policy := s.service.PullPolicy; policy {
	case types.PullPolicyAlways, types.PullPolicyNever:
		s.Pull = core.PullPolicy(take(&s.service.PullPolicy))
	case types.PullPolicyMissing, types.PullPolicyIfNotPresent:
		s.service.PullPolicy = ""
	}
}

func (s *serviceReader) process() {
	service := &s.service
	if service.Entrypoint != nil && strings.Join(service.Entrypoint, "") == "" {
		// Where there is a command, it is the whole of what runs, as an entrypoint would be.
		if service.Entrypoint = take(&service.Command); len(service.Entrypoint) == 0 {
			s.Lose(core.FieldEntrypoint, "An empty entrypoint cannot be written, so the image's own applies.")
		}
	}
	if service.Command != nil && len(service.Command) == 0 && service.Entrypoint == nil {
		s.Lose(core.FieldCommand, "An empty command cannot be written, so the image's own applies.")
	}
	s.Entrypoint, s.Command = take(&service.Entrypoint), take(&service.Command)
	for _, word := range slices.Concat(s.Entrypoint, s.Command) {
		replaceMarks(word, func(name string) string {
			if !strings.Contains(word, " ") && strings.Contains(s.environment[name], " ") {
				s.Lose(core.FieldCommand, "${%s} holds a space, and stays in one argument. Compose splits it if the command is a string.", name)
			}
			return ""
		})
	}
	s.User, s.WorkingDir, s.Hostname = take(&service.User), core.Path(take(&service.WorkingDir)), take(&service.Hostname)
	s.Labels, service.LabelFiles = s.spelledOut(take(&service.Labels)), nil
	s.Stop = core.Stop{Signal: core.Signal(take(&service.StopSignal)), Timeout: optionalDuration(take(&service.StopGracePeriod))}
	s.Security = core.Security{
		Privileged: take(&service.Privileged), ReadOnly: take(&service.ReadOnly),
		CapAdd: core.Convert[core.Capability](take(&service.CapAdd)), CapDrop: core.Convert[core.Capability](take(&service.CapDrop)),
	}
	if logging := service.Logging; logging != nil {
		s.Logging = core.Logging{Driver: take(&logging.Driver), Options: take(&logging.Options)}
	}
}

func optionalDuration(duration *types.Duration) core.Optional[time.Duration] {
	return core.Optional[time.Duration]{Value: time.Duration(core.ValueOf(duration)), Set: duration != nil}
}

func optionalCount[T int | uint64](count *T) core.Optional[int] {
	return core.Optional[int]{Value: int(core.ValueOf(count)), Set: count != nil}
}

func (s *serviceReader) health() {
	// Docker's defaults are not the provider's, so they are written out.
	const dockerTiming = 30 * time.Second
	check := s.service.HealthCheck
	if check == nil {
		return
	}
	if check.Disable || len(check.Test) > 0 && check.Test[0] == "NONE" {
		s.container.DisableHealthcheck, s.service.HealthCheck = true, nil
		return
	} else if len(check.Test) < 2 {
		return // Timings for the image's own check have no place, and are reported.
	}
	test := take(&check.Test)
	command := []string(test[1:])
	if test[0] == "CMD-SHELL" {
		command = core.ShellCommand(strings.Join(command, " "))
	}
	s.Health = []core.HealthCheck{{
		Command: command, Retries: optionalCount(take(&check.Retries)),
		Interval:    cmp.Or(optionalDuration(take(&check.Interval)).Value, dockerTiming),
		Timeout:     cmp.Or(optionalDuration(take(&check.Timeout)).Value, dockerTiming),
		StartPeriod: optionalDuration(take(&check.StartPeriod)), StartInterval: optionalDuration(take(&check.StartInterval)).Value,
	}}
}

// dependencies needs no conditions: an apply waits until a workload is healthy, and until a job is done.
func (s *serviceReader) dependencies() {
	dependencies := take(&s.service.DependsOn)
	for _, name := range sortedKeys(dependencies) {
		if s.After = append(s.After, name); dependencies[name].Restart && !slices.Contains(s.service.Links, name) {
			s.Lose("", "It is not restarted with %s. For that, put the other's revision in triggers.", name)
		}
	}
	// A link without an alias says no more than a dependency does.
	if !slices.ContainsFunc(s.service.Links, func(link string) bool { return strings.Contains(link, ":") }) {
		s.service.Links = nil
	}
	if s.awaited[s.Key] {
		s.Mode = core.Job
	}
}

func (s *serviceReader) restart() {
	condition, attempts, _ := strings.Cut(take(&s.service.Restart), ":")
	if count, err := strconv.Atoi(attempts); err == nil {
		s.Restart.Attempts = cmp.Or(s.Restart.Attempts, core.Some(count))
	}
	// Compose does not restart a container by default, but `docker stack deploy` does.
	if condition == types.RestartPolicyNo || condition == "" && s.target == Docker && !s.Mode.IsJob() {
		condition = string(core.RestartNever)
	}
	s.Restart.Condition = cmp.Or(s.Restart.Condition, core.RestartCondition(condition))
	if s.Restart.Condition == core.RestartUnlessStopped || s.Restart.Condition == core.RestartAlways && s.target != Docker {
		s.Restart.Condition = "" // That is the default.
	}
}

func (s *serviceReader) runtime() {
	service, c := &s.service, &s.container
	c.Platform, c.Runtime, c.Domainname = docker.ImagePlatform(take(&service.Platform)), take(&service.Runtime), take(&service.DomainName)
	c.TTY, c.StdinOpen, c.Groups, c.Sysctls = take(&service.Tty), take(&service.StdinOpen), take(&service.GroupAdd), take(&service.Sysctls)
	c.CgroupParent, c.CgroupnsMode, c.UsernsMode = take(&service.CgroupParent), take(&service.Cgroup), take(&service.UserNSMode)
	c.IPCMode, c.PIDMode = s.containerMode(take(&service.Ipc)), s.containerMode(take(&service.Pid))
	c.StorageOpts, s.cluster.Isolation = take(&service.StorageOpt), take(&service.Isolation)
	if init := take(&service.Init); init != nil {
		c.Init = core.Some(*init)
	}
	for _, option := range take(&service.SecurityOpt) {
		if profile, isSeccomp := strings.CutPrefix(strings.Replace(option, ":", "=", 1), "seccomp="); isSeccomp && profile != "unconfined" && profile != "builtin" {
			s.Lose("docker.security_opts", `The seccomp profile %s is left out. Add "seccomp=${file(PATH)}".`, profile)
		} else {
			c.SecurityOpts = append(c.SecurityOpts, option)
		}
	}
	for _, from := range take(&service.VolumesFrom) {
		from, external := strings.CutPrefix(from, types.ContainerPrefix)
		if name, access, _ := strings.Cut(from, ":"); !external {
			from = strings.TrimSuffix(fmt.Sprintf("%s:%s", s.containers[name], access), ":")
		}
		c.VolumesFrom = append(c.VolumesFrom, from)
	}
	if spec := service.CredentialSpec; spec != nil {
		s.cluster.CredentialSpec = docker.CredentialSpec{File: take(&spec.File), Registry: take(&spec.Registry)}
	}
}

// containerMode turns service:NAME into container:NAME.
func (s *serviceReader) containerMode(mode string) string {
	if name, ok := strings.CutPrefix(mode, types.ServicePrefix); ok {
		return types.ContainerPrefix + s.containers[name]
	}
	return mode
}
