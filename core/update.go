package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Update applies the planned changes that the live object still needs. Drift
// that came after the plan is left for the next plan to show: a count that an
// autoscaler moved stays, and nothing restarts that the plan did not announce.
func (l Lifecycle) Update(ctx context.Context, prior Workload, record Record, written Workload) (Outcome, error) {
	ctx, cancel := withTimeout(ctx, "update", cmp.Or(written.Timeouts.Update, DefaultWriteTimeout))
	defer cancel()
	watch := &watch{patient: written.Timeouts.Update != 0, secrets: secretsOf(prior, written)}
	outcome, err := l.scopedTo(written).update(ctx, prior, record, written, watch)
	return outcome, watch.secrets.redactError(err)
}

func (l Lifecycle) update(ctx context.Context, prior Workload, record Record, written Workload, watch *watch) (Outcome, error) {
	planned, unchanged := l.Abilities.Plan(prior, record, written, nil), Outcome{Record: record}
	live, foreign, err := l.readAs(ctx, prior, record)
	switch forgotten := errors.Is(err, ErrNotFound) && record.Completed && !written.recurs(); {
	case forgotten && planned.Effect() < Restart:
		return Outcome{l.outputs(written, &Observed{}), record}, nil
	case forgotten:
		outcome, err := l.create(ctx, written, watch)
		if err != nil && !outcome.Record.Unsettled {
			return unchanged, err
		}
		return outcome, err
	case errors.Is(err, ErrNotFound):
		return unchanged, deletedSincePlan(err)
	case err != nil:
		return unchanged, explainEnd(ctx, err)
	}

	l.Abilities.recall(live, prior, record)
	w := l.Abilities.forBackend(live, written)
	watch.secrets = secretsOf(prior, written, w, Workload{Env: live.Workload.Env, SecretNames: live.SecretNames, Files: live.Workload.Files})
	changes := l.Abilities.changesToWrite(live, written, w, planned)
	next := Record{Completed: record.Completed && w.Mode.IsJob(), Exclusive: record.Exclusive, LastWrite: record.LastWrite, WriteRestarts: live.WriteRestarts, Foreign: foreign.after(changes)}
	if written.SecretEnvVersion != "" {
		next.WriteOnlyEnv = slices.Sorted(maps.Keys(l.Abilities.unseenSecrets(live, written)))
	}
	next.HiddenEnv, w.SecretMark = record.stillHidden(w), live.newSecretMark(written, w, changes)
	if next.SecretMark = w.SecretMark; !record.Unsettled {
		next.SecretMark = cmp.Or(w.SecretMark, record.SecretMark)
	}
	if len(changes) == 0 {
		if err := l.sweep(ctx, w.ID(), record); err != nil {
			return unchanged, err
		}
		return Outcome{l.outputs(written, live), next}, nil
	}
	if len(live.Unsupported) > 0 {
		return unchanged, fmt.Errorf("an update would lose settings that were made outside Terraform:\n%s\n\nUndo them, or replace the workload with -replace", bullets(live.Unsupported))
	}
	if err := needContent(w); err != nil {
		return unchanged, err
	}

	w.LastWrite = record.LastWrite
	deployment, err := retryConflicts(ctx, func() (Deployment, error) { return l.Backend.Update(ctx, w, changes) })
	if deployment == nil {
		return unchanged, explainEnd(ctx, err)
	}
	next.LastWrite, next.WriteRestarts = receiptOf(deployment), false
	if changes.MoveEndpoints() {
		watch.minHealthyTime, next.Completed = w.Rollout.MinHealthyTime.Value, w.Mode.IsJob() && w.Wait.Value
	}
	if watch.job = w.Mode.IsJob(); err == nil && w.Wait.Value {
		err = watch.await(ctx, deployment)
	}
	record.TriedSecretEnv = record.TriedSecretEnv || len(written.SecretEnv) > 0 || written.SecretEnvVersion != ""
	record.TriedSecretFiles = record.TriedSecretFiles || slices.ContainsFunc(written.Files, File.isSecret)
	if err == nil {
		return l.keep(ctx, w, deployment, record, next)
	}
	restored, err := undo(ctx, deployment, whyNoRollback(w.Rollout.Rollback.Value, w.Mode.IsJob()), explainEnd(ctx, err), watch.secrets)
	if restored != nil {
		unchanged.Record.LastWrite = receiptOf(restored)
		return unchanged, err
	}
	return unsettled(record, next), err
}

// changesToWrite returns those of the planned changes that the live object still needs. w is written as the backend gets it.
func (a *Abilities) changesToWrite(live *Observed, written, w Workload, planned Changes) Changes {
	secretFields := []Field{FieldSecretEnv, FieldSecretEnvVersion}
	changes := a.differences(live, written).without(func(c Change) bool {
		// A retry restarts everything anyway, and state may not know what the failed update left.
		announced := planned.Has(c.Field.Block()) || planned.Has(FieldRevision) && c.Field != FieldReplicas
		allowed := planned.Effect()
		// A default that is newly written out is no change to a plan, yet it overrides an inherited policy.
		if c.Field.Within(FieldRollout) && live.last.Rollout != written.Rollout {
			announced, allowed = true, max(allowed, Live)
		}
		return !announced || c.Effect > allowed || slices.Contains(secretFields, c.Field)
	})
	// To a backend, a secret is a variable and a note.
	differs := func(name string) bool { held, set := live.Workload.Env[name]; return !set || held != w.Env[name] }
	if planned.Has(FieldEnv, FieldSecretEnv, FieldSecretEnvVersion, FieldRevision) && (!slices.Equal(w.SecretNames, live.SecretNames) || slices.ContainsFunc(w.SecretNames, differs)) {
		changes = append(changes, Change{FieldEnv, a.Effect(FieldEnv)})
	}
	for _, change := range planned {
		// No backend holds these, so only the plan knows of them.
		if change.Field == FieldTriggers || change.Field == FieldRevision {
			changes = append(changes, change)
		}
	}
	if changes.Effect() >= Restart {
		for _, field := range live.Leftovers {
			changes = append(changes, Change{field, a.Effect(field)})
		}
	}
	return changes
}

// unsettled remembers the write-only variables of both versions, as either may be in force.
func unsettled(before, after Record) Outcome {
	names := slices.Concat(before.WriteOnlyEnv, after.WriteOnlyEnv)
	slices.Sort(names)
	return Outcome{Record: Record{Unsettled: true, TriedSecretEnv: before.TriedSecretEnv, TriedSecretFiles: before.TriedSecretFiles, WriteOnlyEnv: slices.Compact(names), HiddenEnv: before.HiddenEnv, LastWrite: after.LastWrite}}
}

func (l Lifecycle) keep(ctx context.Context, w Workload, deployment Deployment, before, after Record) (Outcome, error) {
	// Keeping may stop the old instance, which has its own time for that.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout+w.Stop.Timeout.Value)
	defer cancel()
	if err := deployment.Keep(steadfast(ctx)); err != nil {
		return unsettled(before, after), err
	}
	outputs, err := l.outputsAfterWrite(ctx, w, after)
	return Outcome{outputs, after}, err
}
