package marathon_test

import (
	"math"
	"slices"
	"strings"
	"time"

	"terraform-provider-workload/core/conformance"
)

// storedApp is the part of Marathon's reply that the cases look at.
type storedApp struct {
	ID, Cmd, Executor string
	Args              []string
	Env, Labels       map[string]string
	Instances         int
	CPUs, Mem         float64
	BackoffSeconds    int
	Container         struct {
		Docker struct {
			Image          string
			ForcePullImage bool
			Parameters     []struct{ Key, Value string }
		}
		PortMappings []struct {
			ContainerPort int
			HostPort      *int
			Protocol      string
		}
	}
	HealthChecks []struct {
		Protocol, Path                                      string
		Command                                             struct{ Value string }
		IntervalSeconds, TimeoutSeconds, GracePeriodSeconds int
		MaxConsecutiveFailures                              int
	}
	UpgradeStrategy struct{ MinimumHealthCapacity, MaximumOverCapacity float64 }
	Tasks           []struct{ ID, State string }
}

func seconds(count int) time.Duration { return time.Duration(count) * time.Second }

func (a storedApp) held() *conformance.Held {
	docker := a.Container.Docker
	held := &conformance.Held{
		NativeID: a.ID, Unmodelled: a.Executor, Replicas: a.Instances,
		Image: docker.Image, AlwaysPulls: docker.ForcePullImage, Process: a.Args, Env: a.Env, Labels: a.Labels,
		Ports: a.ports(), Health: a.health(), Rollout: a.rollout(),
		Resources: conformance.Resources{CPUs: a.CPUs, Memory: int64(a.Mem * mebibyte)},
		Restart:   conformance.Restart{Delay: seconds(a.BackoffSeconds)},
	}
	if a.Cmd != "" {
		held.Process = []string{"/bin/sh", "-c", a.Cmd}
	}
	for _, parameter := range docker.Parameters {
		if parameter.Key == "entrypoint" {
			held.Process = slices.Insert(held.Process, 0, parameter.Value)
		}
	}
	for _, task := range a.Tasks {
		if task.State == "TASK_RUNNING" {
			held.Instances = append(held.Instances, task.ID)
		}
	}
	slices.Sort(held.Instances)
	return held
}

func (a storedApp) ports() (ports []conformance.Port) {
	for _, mapping := range a.Container.PortMappings {
		for protocol := range strings.SplitSeq(mapping.Protocol, ",") {
			if mapping.HostPort != nil {
				ports = append(ports, conformance.Port{Container: mapping.ContainerPort, Host: *mapping.HostPort, Protocol: protocol})
			}
		}
	}
	return ports
}

func (a storedApp) health() conformance.Health {
	if len(a.HealthChecks) == 0 {
		return conformance.Health{}
	}
	check := a.HealthChecks[0]
	return conformance.Health{
		Probe:    strings.Join([]string{strings.ToLower(check.Protocol), check.Path, check.Command.Value}, " "),
		Interval: seconds(check.IntervalSeconds), Timeout: seconds(check.TimeoutSeconds),
		StartPeriod: seconds(check.GracePeriodSeconds), Retries: check.MaxConsecutiveFailures,
	}
}

// rollout rounds as Marathon does: up for the tasks that must stay healthy, and down for the extra ones.
func (a storedApp) rollout() conformance.Rollout {
	count := float64(a.Instances)
	if stopped := count - math.Ceil(count*a.UpgradeStrategy.MinimumHealthCapacity); stopped > 0 {
		return conformance.Rollout{Order: "stop-first", Parallelism: int(stopped)}
	}
	return conformance.Rollout{Order: "start-first", Parallelism: int(count * a.UpgradeStrategy.MaximumOverCapacity)}
}
