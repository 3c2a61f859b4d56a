package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Kinds reaches the copies of every kind of workload.
type Kinds interface {
	// Written returns the workload in a copy's state.
	Written(Copy) (Workload, error)
	// Lifecycle connects to the backend of a kind.
	Lifecycle(kind string) (Lifecycle, error)
}

// Mover is the lifecycle of a resource whose record has a Move.
type Mover struct{ Kinds Kinds }

func (m Mover) open(c Copy) (Lifecycle, Workload, error) {
	written, err := m.Kinds.Written(c)
	if err != nil {
		return Lifecycle{}, written, err
	}
	l, err := m.Kinds.Lifecycle(c.Kind)
	if err != nil {
		return l, written, err
	}
	written.LastWrite = c.Record.LastWrite
	return l.scopedTo(written), written, nil
}

// Inspect returns how a move's source stands now.
func (m Mover) Inspect(ctx context.Context, source Copy) (SourceStanding, error) {
	l, written, err := m.open(source)
	var live *Observed
	if err == nil {
		live, err = l.read(ctx, written.ID())
	}
	if errors.Is(err, ErrNotFound) || err == nil && !source.is(live) {
		return SourceStanding{Gone: true}, nil
	} else if err != nil {
		return SourceStanding{}, fmt.Errorf("its source, the %s, could not be read: %w", source.Subject, err)
	}
	seen := l.Abilities.standing(live, written, source.Record)
	seen.Changed = source.Revision != "" && source.Revision != live.Revision
	return seen, nil
}

// Arrive starts a pending move's target, waits until it is healthy, and only then removes the source.
// target is the copy that written will be. Until it is healthy, the outcome's move is still pending.
func (m Mover) Arrive(ctx context.Context, move Move, target Copy, written Workload) (Outcome, error) {
	outcome, err := m.start(ctx, &move, target, written)
	if err != nil {
		return Outcome{Record: Record{Move: &move}}, err
	}
	others, _ := m.part(move.Leftovers, target)
	outcome.Record, err = m.Tidy(ctx, outcome.Record.withLeftovers(append(others, m.toRemove(*move.Source)...)))
	return outcome, err
}

// toRemove is empty for a source that is to be kept.
func (m Mover) toRemove(source Copy) []Copy {
	if written, err := m.Kinds.Written(source); err == nil && written.KeepOnDestroy {
		return nil
	}
	return []Copy{source}
}

// start brings the target to health, and notes in move what it has made and removed on the way.
func (m Mover) start(ctx context.Context, move *Move, target Copy, written Workload) (outcome Outcome, err error) {
	seen, err := m.Inspect(ctx, *move.Source)
	if err != nil {
		return outcome, err
	}
	move.Seen = seen
	source, _ := m.Kinds.Written(*move.Source) // Inspect has read it.
	if problems := move.Refusals(source, written, nil); len(problems) > 0 {
		return outcome, errors.New(problems[0].Message)
	}
	serves := !seen.Gone && !seen.Idle
	if serves {
		// Earlier attempts may hold ports that this one needs. One that cannot be removed yet must not stop it.
		move.Leftovers, _ = m.remove(ctx, move.Leftovers)
	}
	l, _, err := m.open(target)
	if err != nil {
		return outcome, err
	}
	held, err := m.claim(ctx, l, move, target, written.ID())
	if err != nil {
		return outcome, err
	}

	attempt := &move.Leftovers[len(move.Leftovers)-1].Record
	written.LastWrite = attempt.LastWrite
	written.Wait, written.Labels = Some(true), Merged(written.Labels, map[string]string{moveLabel: move.Mark})
	written.Timeouts.Update = cmp.Or(written.Timeouts.Update, written.Timeouts.Create)
	if held && !serves {
		// An earlier apply may have got as far as stopping the source, and then this is all that runs. It keeps its count unless one is written.
		prior := written
		prior.Replicas = Optional[int]{}
		outcome, err = l.Update(ctx, prior, Record{Unsettled: true, LastWrite: attempt.LastWrite}, written)
	} else {
		written.Replicas = l.Abilities.startingCount(written, seen)
		outcome, err = l.recreate(ctx, written, held)
	}
	attempt.LastWrite = cmp.Or(outcome.Record.LastWrite, attempt.LastWrite)
	if err != nil && !errors.Is(err, ErrExists) {
		err = fmt.Errorf("%w\n\n%s", err, move.afterFailure(source, written))
	}
	return outcome, err
}

// claim notes the target as the last leftover before it is written, and reports whether an earlier attempt has made it.
func (m Mover) claim(ctx context.Context, l Lifecycle, move *Move, target Copy, id ID) (held bool, err error) {
	live, err := l.read(ctx, id)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return false, err
	}
	others, earlier := m.part(move.Leftovers, target)
	target.Mark, held = move.Mark, err == nil
	if held && live.MoveMark != move.Mark {
		own := slices.IndexFunc(earlier, func(c Copy) bool { return c.is(live) })
		if own < 0 {
			return false, ErrExists
		}
		target.Mark = "" // An update changes its mark, and a rollback changes it back.
	}
	if len(earlier) > 0 {
		target.Record = earlier[0].Record
	}
	move.Leftovers = slices.Concat(others, []Copy{target})
	return held, nil
}

func (c Copy) is(live *Observed) bool { return c.Mark == "" || c.Mark == live.MoveMark }

// part sets apart the copies that name the same object as target.
func (m Mover) part(copies []Copy, target Copy) (others, same []Copy) {
	l, wanted, err := m.open(target)
	for _, c := range copies {
		written, unreadable := m.Kinds.Written(c)
		if err == nil && unreadable == nil && c.Kind == target.Kind && l.Abilities.sameObject(l.Abilities.CanonicalID(written.ID()), l.Abilities.CanonicalID(wanted.ID())) {
			same = append(same, c)
		} else {
			others = append(others, c)
		}
	}
	return others, same
}

// recreate is Create under the update's timeout, in place of a failed attempt if there is one.
func (l Lifecycle) recreate(ctx context.Context, written Workload, exists bool) (Outcome, error) {
	if exists {
		if err := l.Delete(ctx, written); err != nil {
			return Outcome{}, fmt.Errorf("the last attempt could not be removed: %w", err)
		}
	}
	return l.createWithin(ctx, written, "update", written.Timeouts.Update)
}

func (m *Move) afterFailure(source, target Workload) string {
	text := "The " + m.Source.Subject + " was left as it is. "
	if m.Seen.Gone {
		text = ""
	} else if shared := m.sharedHostPorts(source, target); shared != "" {
		text += "It holds the host port " + shared + ", so the two cannot run on one host. "
	}
	return text + "Apply again to retry, or reverse the moved block to cancel"
}

// Tidy removes a record's leftovers, and returns it with those that remain.
func (m Mover) Tidy(ctx context.Context, record Record) (Record, error) {
	remaining, err := m.remove(ctx, ValueOf(record.Move).Leftovers)
	if err != nil {
		err = fmt.Errorf("%w\n\nThe workload itself is in place. The next apply tries the removal again", err)
	}
	return record.withLeftovers(remaining), err
}

// Abandon removes all that a move answers for, the source last.
func (m Mover) Abandon(ctx context.Context, move Move, resource Copy) error {
	if !move.IsPending() {
		_, err := m.remove(ctx, move.Leftovers)
		return err
	}
	source := m.toRemove(*move.Source)
	for _, c := range source {
		if seen, err := m.Inspect(ctx, c); err != nil {
			return err
		} else if seen.Changed {
			return fmt.Errorf("nothing was removed. %s If it was only redeployed, cancel the move or remove it by hand", c.notTheOneInState())
		}
	}
	// An apply that was killed may have left a target that no state knows of. Its backend may just as well never have been reachable.
	resource.Mark = move.Mark
	_ = m.removeOne(ctx, resource)
	_, err := m.remove(ctx, append(move.Leftovers, source...))
	return err
}

func (m Mover) remove(ctx context.Context, copies []Copy) (remaining []Copy, failures error) {
	for _, c := range copies {
		if err := m.removeOne(ctx, c); err != nil {
			remaining, failures = append(remaining, c), errors.Join(failures, fmt.Errorf("the %s could not be removed: %w", c.Subject, err))
		}
	}
	return remaining, failures
}

func (m Mover) removeOne(ctx context.Context, c Copy) error {
	l, written, err := m.open(c)
	if err != nil {
		return err
	}
	if c.Mark != "" {
		if live, err := l.read(ctx, written.ID()); errors.Is(err, ErrNotFound) || err == nil && !c.is(live) {
			return nil
		} else if err != nil {
			return err
		}
	}
	written.LastWrite = c.Record.LastWrite
	return l.Delete(ctx, written)
}
