package docker

import (
	"context"

	"github.com/docker/docker/api/types/swarm"

	"terraform-provider-workload/core"
)

// HasDebris implements core.Sweeper.
func (s Services) HasDebris(ctx context.Context, w core.Workload) (bool, error) {
	if len(w.Files) == 0 {
		return false, nil
	}
	held, err := s.find(ctx, w.ID())
	// A paused update waits for someone, who may yet roll it back.
	if err != nil || core.ValueOf(held.UpdateStatus).State == swarm.UpdateStatePaused {
		return false, err
	}
	objects, err := s.fileObjects(ctx, held.Spec.Name)
	return len(unmounted(objects, held.Spec)) > 0, err
}

// Sweep implements core.Sweeper. It sees the killed apply's rollout to its end first, as Swarm may need the old files until then.
func (s Services) Sweep(ctx context.Context, id core.ID) error {
	held, tasks, err := s.findWithTasks(ctx, id)
	if err != nil {
		return err
	}
	rollout := s.follow(held, tasks)
	rollout.unknownEnv = true
	rollout.exchanges = !modeOf(held.Spec.Mode).IsJob() && isRollingOut(held, tasks)
	if rollout.exchanges {
		if err := core.Await(ctx, rollout); err != nil {
			return err
		}
	}
	return rollout.Keep(ctx)
}
