package nomad_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core/conformance"
)

// dockerConfig is the part of the driver's untyped config that the cases look at.
type dockerConfig struct {
	Image, Command          string
	Entrypoint, Args, Ports []string
	ForcePull               bool `json:"force_pull"`
	Labels                  []struct{ Unmodelled string }
}

// heldJob relies on the server, which fills in every policy of a job that it stores.
func heldJob(job *api.Job) (*conformance.Held, error) {
	const mhzPerCore = 1000
	group := job.TaskGroups[0]
	task := group.Tasks[0]
	var config dockerConfig
	text, err := json.Marshal(task.Config)
	if err = errors.Join(err, json.Unmarshal(text, &config)); err != nil {
		return nil, err
	}
	if config.Command != "" {
		config.Args = slices.Insert(config.Args, 0, config.Command)
	}
	var unmodelled string
	for _, labels := range config.Labels {
		unmodelled += labels.Unmodelled
	}
	resources := task.Resources
	return &conformance.Held{
		Version: fmt.Sprint(*job.JobModifyIndex), Replicas: *group.Count,
		Image: config.Image, AlwaysPulls: config.ForcePull, Process: slices.Concat(config.Entrypoint, config.Args),
		Env: task.Env, Labels: job.Meta, Ports: heldPorts(group, config), Health: heldHealth(group),
		Resources: conformance.Resources{
			CPUs:   float64(*resources.CPU) / mhzPerCore,
			Memory: int64(max(*resources.MemoryMB, *resources.MemoryMaxMB)) * mebibyte, MemoryReserved: int64(*resources.MemoryMB) * mebibyte,
		},
		Restart: heldRestart(task.RestartPolicy, group.ReschedulePolicy), Rollout: heldRollout(group.Update),
		Unmodelled: unmodelled,
	}, nil
}

func heldPorts(group *api.TaskGroup, config dockerConfig) (ports []conformance.Port) {
	for _, network := range group.Networks {
		for _, port := range slices.Concat(network.ReservedPorts, network.DynamicPorts) {
			if network.Mode == "bridge" || slices.Contains(config.Ports, port.Label) {
				ports = append(ports, conformance.Port{Container: port.To, Host: port.Value})
			}
		}
	}
	return ports
}

func heldHealth(group *api.TaskGroup) (health conformance.Health) {
	for _, service := range slices.Concat(group.Services, group.Tasks[0].Services) {
		for _, check := range service.Checks {
			health = conformance.Health{Probe: check.Type + " " + check.Path, Interval: check.Interval, Timeout: check.Timeout}
			if restart := check.CheckRestart; restart != nil {
				health.Retries, health.StartPeriod = restart.Limit, *restart.Grace
			}
		}
	}
	return health
}

func heldRestart(policy *api.RestartPolicy, reschedule *api.ReschedulePolicy) conformance.Restart {
	restart := conformance.Restart{Condition: "never", Attempts: *policy.Attempts, Delay: *policy.Delay, Window: *policy.Interval}
	if *reschedule.Unlimited || *policy.Mode == api.RestartPolicyModeDelay {
		restart.Condition = "always"
	} else if restart.Attempts > 0 {
		restart.Condition = "on-failure"
	}
	return restart
}

func heldRollout(update *api.UpdateStrategy) conformance.Rollout {
	if update == nil { // A batch job has none.
		return conformance.Rollout{}
	}
	rollout := conformance.Rollout{Parallelism: *update.MaxParallel, Order: "stop-first", MinHealthyTime: *update.MinHealthyTime, Rollback: *update.AutoRevert}
	if *update.Canary > 0 && *update.AutoPromote {
		rollout.Order = "start-first"
	}
	return rollout
}
