package provider

import (
	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/backends/marathon"
	"terraform-provider-workload/backends/nomad"
	"terraform-provider-workload/core"
)

// kind is all that sets one workload resource apart from the others.
type kind struct {
	typeName    string
	description string
	abilities   func() *core.Abilities
	backend     func(*connections) (core.Backend, error)
}

func kinds() []kind {
	return []kind{
		{
			typeName:    typeName + "_docker_container",
			description: "A container on one Docker Engine.",
			abilities:   docker.ContainerAbilities,
			backend: func(c *connections) (core.Backend, error) {
				engine, err := c.docker()
				return docker.Containers{Engine: engine}, err
			},
		},
		{
			typeName:    typeName + "_docker_service",
			description: "A service or a job on a Docker Swarm.",
			abilities:   docker.ServiceAbilities,
			backend: func(c *connections) (core.Backend, error) {
				engine, err := c.docker()
				return docker.Services{Engine: engine}, err
			},
		},
		{
			typeName:    typeName + "_nomad_job",
			description: "A Nomad job with one group and one task.",
			abilities:   nomad.Abilities,
			backend:     func(c *connections) (core.Backend, error) { return c.nomad() },
		},
		{
			typeName:    typeName + "_marathon_app",
			description: "A Marathon app that runs an image or a bare command. It is verified against a simulator and recordings, not a live cluster.",
			abilities:   marathon.Abilities,
			backend:     func(c *connections) (core.Backend, error) { return c.marathon() },
		},
	}
}
