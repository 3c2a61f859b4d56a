package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
)

func (p *workloadProvider) dockerObjects() []resource.Resource {
	return []resource.Resource{
		p.dockerNetwork(),
		newObject(p, "docker_volume", "A named volume on one Docker Engine.", docker.VolumeKind,
			onEngine(func(e *docker.Engine) core.ObjectBackend[docker.Volume] { return docker.Volumes{Engine: e} })).succeeding(volumeSuccession()),
		newObject(p, "docker_secret", "A Swarm secret. New content reaches the services that use it in the same apply.", docker.SecretKind,
			onEngine(func(e *docker.Engine) core.ObjectBackend[docker.SwarmSecret] { return docker.Secrets(e) })).succeeding(sealedSuccession[docker.SwarmSecret]()),
		newObject(p, "docker_config", "A Swarm config. New content reaches the services that use it in the same apply.", docker.ConfigKind,
			onEngine(func(e *docker.Engine) core.ObjectBackend[docker.SwarmConfig] { return docker.Configs(e) })).succeeding(sealedSuccession[docker.SwarmConfig]()),
		newObject(p, "docker_image", "An image on one Docker Engine, pulled or built. A workload pulls its own image without it.", docker.ImageKind,
			onEngine(func(e *docker.Engine) core.ObjectBackend[docker.LocalImage] { return docker.LocalImages{Engine: e} })),
	}
}

func (p *workloadProvider) dockerNetwork() *objectResource[docker.Network] {
	return newObject(p, "docker_network", "A network on one Docker Engine, or an overlay network across a Swarm.", docker.NetworkKind,
		onEngine(func(e *docker.Engine) core.ObjectBackend[docker.Network] { return docker.Networks{Engine: e} })).succeeding(networkSuccession())
}

func onEngine[M any](backend func(*docker.Engine) core.ObjectBackend[M]) func(*connections) (core.ObjectBackend[M], error) {
	return func(c *connections) (core.ObjectBackend[M], error) {
		engine, err := c.docker()
		return backend(engine), err
	}
}
