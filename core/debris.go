package core

import "context"

// Sweeper is a Backend whose writes take several steps, so that an apply which is killed can leave things beside the workload.
type Sweeper interface {
	// HasDebris never writes. w is the workload as state or the backend has it.
	HasDebris(ctx context.Context, w Workload) (bool, error)
	// Sweep removes the debris, and restarts nothing that runs as the workload.
	Sweep(ctx context.Context, id ID) error
}

// hasDebris is false where it cannot be told, since that is no reason to fail a refresh.
// Without a wait, what the last version needed is left on purpose.
func (l Lifecycle) hasDebris(ctx context.Context, written, current Workload) bool {
	sweeper, sweeps := l.Backend.(Sweeper)
	if !sweeps || !written.Wait.Or(true) {
		return false
	}
	if len(current.Files) == 0 {
		current.Files = written.Files
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found, _ := sweeper.HasDebris(ctx, current)
	return found
}

// sweep serves an update that has nothing to write. One that has removes the debris on its way.
func (l Lifecycle) sweep(ctx context.Context, id ID, record Record) error {
	if sweeper, sweeps := l.Backend.(Sweeper); sweeps && record.Debris {
		return explainEnd(ctx, sweeper.Sweep(ctx, id))
	}
	return nil
}
