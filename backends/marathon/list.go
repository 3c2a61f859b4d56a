package marathon

import (
	"context"
	"errors"

	"terraform-provider-workload/core"
)

// List implements core.Lister for apps and pods.
func (a *Apps) List(ctx context.Context) (listed []core.Listed, err error) {
	type summary struct {
		ID     string
		Labels map[string]string
	}
	var reply struct{ Apps []summary }
	var pods []summary
	if err = a.get(ctx, "/v2/apps", nil, &reply); err == nil && reply.Apps == nil {
		err = a.address.Answered(errors.New("the reply does not list apps"))
	} else if err == nil {
		err = a.get(ctx, podsPath, nil, &pods)
	}
	for _, app := range reply.Apps {
		listed = append(listed, core.Listed{ID: idOf(app.ID), Labels: app.Labels})
	}
	for _, pod := range pods {
		listed = append(listed, core.Listed{ID: idOf(pod.ID), Labels: pod.Labels, Native: "a pod"})
	}
	return listed, err
}
