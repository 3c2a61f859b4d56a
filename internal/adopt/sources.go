package adopt

import (
	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/docker/engine"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
)

// Orchestrators are the names that Connect takes.
var Orchestrators = []string{"docker", "swarm", "nomad", "marathon"}

// Source is an orchestrator to adopt from.
type Source struct {
	resourceType string
	typed        core.Lifecycle
	// nativeType and native are unset where the orchestrator has no format of its own.
	nativeType string
	native     *core.DocumentLifecycle
	// engine is set on Docker and Swarm, whose workloads need other objects.
	engine *docker.Engine
}

// Connect finds one of the Orchestrators as the provider does when its block is empty. It sends no request.
func Connect(orchestrator string) (Source, error) {
	switch orchestrator {
	case "nomad":
		jobs, err := nomad.Connect(nomad.Config{})
		return Source{
			resourceType: "workload_nomad_job", typed: core.Lifecycle{Abilities: nomad.Abilities(), Backend: jobs},
			nativeType: "workload_nomad_jobspec", native: &core.DocumentLifecycle{Format: nomad.JobspecFormat(), Backend: nomad.Jobspecs{Jobs: jobs}},
		}, err
	case "marathon":
		apps, err := marathon.Connect(marathon.Config{})
		return Source{
			resourceType: "workload_marathon_app", typed: core.Lifecycle{Abilities: marathon.Abilities(), Backend: apps},
			nativeType: "workload_marathon_json", native: &core.DocumentLifecycle{Format: marathon.JSONFormat(), Backend: marathon.Definitions{Apps: apps}},
		}, err
	}
	e, err := docker.Connect(engine.Config{})
	if orchestrator == "swarm" {
		return Source{resourceType: "workload_docker_service", engine: e,
			typed: core.Lifecycle{Abilities: docker.ServiceAbilities(), Backend: docker.Services{Engine: e}}}, err
	}
	return Source{resourceType: "workload_docker_container", engine: e,
		typed: core.Lifecycle{Abilities: docker.ContainerAbilities(), Backend: docker.Containers{Engine: e}}}, err
}

// Close releases what the connection holds outside the process.
func (s Source) Close() error {
	if s.engine == nil {
		return nil
	}
	return s.engine.Close()
}
