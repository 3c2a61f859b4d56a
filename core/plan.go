package core

// Retry is the change that starts new instances after an unsettled update.
var Retry = Change{FieldRevision, Restart}

// Plan returns what a plan announces, which is the most that its apply may do.
func (a *Abilities) Plan(prior Workload, record Record, written Workload, unknown Unknowns) Changes {
	live := &Observed{Exclusive: record.Exclusive}
	changes := a.Diff(live.complete(prior), live.complete(written), unknown)
	if record.Unsettled {
		changes = append(changes, Retry)
	}
	for i, change := range changes {
		if record.WriteRestarts && change.Effect == Live {
			changes[i].Effect = Restart
		}
	}
	changes, _ = a.review(prior, written, unknown, changes)
	return changes
}

// Refusals returns the planned changes that must not be applied.
func (a *Abilities) Refusals(prior, written Workload, unknown Unknowns, planned Changes) Problems {
	_, problems := a.review(prior, written, unknown, planned)
	if prior.KeepOnDestroy {
		return append(problems, planned.refusedIfKept(a.Noun, a.Locating...)...)
	}
	return problems
}

// refusedIfKept stops a replacement in the same place, whose create would find the kept object still there, and in no state.
func (c Changes) refusedIfKept(noun string, locating ...Field) (problems Problems) {
	replacing := c.without(func(change Change) bool { return change.Effect < Replace })
	if len(replacing) > 0 && !replacing.Has(FieldName, FieldNamespace) && !replacing.Has(locating...) {
		problems.Add(replacing[0].Field, "The %s has to be destroyed and created again to change these fields, and keep_on_destroy leaves its name taken:\n%s\n\n"+
			"Undo the change, choose a new name, or apply keep_on_destroy = false first.", noun, replacing.List(Replace))
	}
	return problems
}

func (a *Abilities) review(prior, written Workload, unknown Unknowns, changes Changes) (Changes, Problems) {
	if a.ReviewChanges == nil || len(changes) == 0 {
		return changes, nil
	}
	return a.ReviewChanges(a.Canonical(prior), a.Canonical(written), unknown, changes)
}
