package docker

import (
	"context"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// ownerLabels are those that Swarm, Nomad and Mesos put on the containers that they run.
var ownerLabels = []string{"com.docker.swarm.task.id", "com.hashicorp.nomad.alloc_id", "MESOS_TASK_ID"}

// List implements core.Lister. It includes stopped containers.
func (c Containers) List(ctx context.Context) (listed []core.Listed, err error) {
	all, err := c.API.ContainerList(ctx, container.ListOptions{All: true})
	for _, summary := range all {
		name := summaryName(summary)
		owned := slices.ContainsFunc(ownerLabels, func(label string) bool { return summary.Labels[label] != "" })
		if !owned && !strings.HasSuffix(name, nextSuffix) && !strings.HasSuffix(name, lastSuffix) {
			listed = append(listed, core.Listed{ID: idOf(name, summary.Labels[namespaceLabel]), Labels: summary.Labels, Bulky: summary.Labels[filesLabel] != ""})
		}
	}
	return listed, c.Classify(err)
}

// List implements core.Lister.
func (s Services) List(ctx context.Context) (listed []core.Listed, err error) {
	all, err := s.API.ServiceList(ctx, swarm.ServiceListOptions{})
	for _, service := range all {
		listed = append(listed, core.Listed{ID: serviceID(service.Spec), Labels: service.Spec.Labels})
	}
	return listed, s.Classify(err)
}
