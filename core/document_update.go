package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// Update writes a document whole, unless its fields are already in force.
func (l DocumentLifecycle) Update(ctx context.Context, prior Document, record DocumentRecord, written Document) (DocumentOutcome, error) {
	ctx, cancel := withTimeout(ctx, "update", cmp.Or(written.Timeouts.Update, DefaultWriteTimeout))
	defer cancel()
	written.FilesDigest = l.Format.filesDigest(written)
	update := documentUpdate{l.in(record.Region), prior, written, record, &watch{patient: written.Timeouts.Update != 0, secrets: secretVariablesOf(prior, written)}}
	outcome, err := update.run(ctx)
	return outcome, update.watch.secrets.redactError(err)
}

type documentUpdate struct {
	DocumentLifecycle
	prior, written Document
	record         DocumentRecord
	watch          *watch
}

func (u documentUpdate) unchanged() DocumentOutcome {
	return DocumentOutcome{u.prior, u.record, u.Format.Naming.ParseID(u.prior.ID)}
}

// stateOnly takes the new spelling, and leaves the workload alone.
func (u documentUpdate) stateOnly() DocumentOutcome {
	outcome, d := u.unchanged(), u.written
	d.ID, d.Name, d.Revision, d.Fields = u.prior.ID, u.prior.Name, u.prior.Revision, u.prior.Fields
	outcome.Document, outcome.Record.Inputs, outcome.Record.Wanted = d, u.Format.inputsDigest(d, u.record), Revision(d.Fields)
	return outcome
}

func (u documentUpdate) run(ctx context.Context) (DocumentOutcome, error) {
	if _, same := u.Format.PlanOffline(u.prior, u.record, u.written, nil); same {
		return u.stateOnly(), nil
	}
	r, err := u.render(ctx, u.written, u.record)
	if err != nil {
		return u.unchanged(), explainEnd(ctx, err)
	}
	changes := u.Format.changes(u.prior, u.record, u.written, nil, r)
	if err := u.Format.refuseVolumeLoss(u.prior, u.written, changes); err != nil {
		return u.unchanged(), err
	}
	if len(changes) == 0 {
		u.prior.Fields, u.record.Veiled = r.wanted, false // An open field may have come or gone.
		return u.stateOnly(), nil
	} else if changes.Effect() == Replace {
		return u.replace(ctx, r, changes)
	}

	var previous *StoredDocument
	deployment, err := retryConflicts(ctx, func() (_ Deployment, err error) {
		if previous, err = u.read(ctx, r.ID); err != nil {
			return nil, err
		}
		if err := u.fitTo(previous, r); err != nil {
			return nil, err
		}
		previous.LastWrite = u.record.LastWrite
		return u.Backend.Write(ctx, DocumentWrite{r.ParsedDocument, previous, r.Job || changes.Has(FieldTriggers, FieldRevision), changes.Effect() >= Restart})
	})
	switch {
	case deployment != nil:
	case errors.Is(err, ErrNotFound) && u.record.Completed:
		return u.createAgain(ctx, r)
	case errors.Is(err, ErrNotFound):
		return u.unchanged(), deletedSincePlan(err)
	default:
		return u.unchanged(), explainEnd(ctx, err)
	}

	outcome, stored, err := u.settle(ctx, u.written, u.record, r, deployment, err, u.watch)
	if err == nil {
		return outcome, nil
	}
	undoable := documentDeployment{deployment, u.DocumentLifecycle, previous, stored}
	restored, err := undo(ctx, undoable, whyNoRollback(u.written.Rollout.Rollback.Or(true), r.Job), err, u.watch.secrets)
	outcome = u.unchanged()
	if outcome.Record.LastWrite = receiptOf(restored); restored == nil {
		outcome.Record.Unsettled, outcome.Record.Completed, outcome.Record.LastWrite = true, false, receiptOf(deployment)
	}
	return outcome, err
}

// fitTo prepares a document to take the place of the live one, unless that would undo a change that no plan has shown.
func (u documentUpdate) fitTo(live *StoredDocument, r rendered) error {
	if u.record.Unsettled {
		return nil
	}
	current := u.Format.fieldsOf(live, u.prior, u.record)
	harmless := func(c Change) bool {
		return current[string(c.Field)] == r.wanted[string(c.Field)] || current[string(c.Field)] == gaveUp
	}
	if unseen := u.Format.Rules.Diff(u.prior.Fields, current).without(harmless); len(unseen) > 0 {
		return fmt.Errorf("someone has changed these fields since the plan was made:\n%s\n\nNothing was written. Plan again to see what the apply would undo", unseen.List(Live))
	}
	u.Format.Rules.alignOrder(r.Tree, live.Tree, "")
	// An ephemeral value may differ on every run, so only a new version sends it.
	view := u.Format.view(u.written, u.record)
	held, sent := view.leaves(live.Tree), view.leaves(r.Tree)
	for path, standIn := range r.writeOnly {
		if text, isText := held[path].value.(string); isText {
			u.watch.secrets = append(u.watch.secrets, secretTexts([]string{text})...)
		}
		if held[path].value != nil && sent[path].set != nil && u.record.WriteOnly[path] == standIn {
			sent[path].set(held[path].value)
		}
	}
	return nil
}

// replace serves a plan that could not know yet that the document would get a new name, or need a purge.
func (u documentUpdate) replace(ctx context.Context, r rendered, changes Changes) (DocumentOutcome, error) {
	err := u.Format.refuseKept(u.prior, changes)
	if err == nil {
		_, err = u.checkReplacement(ctx, r, changes)
	}
	if err == nil {
		err = u.Delete(ctx, u.prior, u.record)
	}
	if err != nil {
		return u.unchanged(), err
	}
	return u.createAgain(ctx, r)
}

func (u documentUpdate) createAgain(ctx context.Context, r rendered) (DocumentOutcome, error) {
	outcome, err := u.create(ctx, u.written, u.record, r, u.watch)
	if outcome.Document.ID == "" {
		outcome.Document, outcome.Record = u.prior, u.record
	}
	return outcome, err
}

// documentDeployment adds Undo to a backend's deployment.
type documentDeployment struct {
	Deployment
	lifecycle DocumentLifecycle
	// written is nil if it could not be read back.
	previous, written *StoredDocument
}

// Undo implements Deployment. The orchestrator may have gone back to the previous version by itself.
func (d documentDeployment) Undo(ctx context.Context) (Deployment, error) {
	current, err := d.lifecycle.read(ctx, d.previous.ID)
	if err != nil {
		return nil, err
	}
	view := view{FieldRules: &d.lifecycle.Format.Rules}
	if d.written != nil && !view.sameButOpen(current.Tree, d.written.Tree) && !view.sameButOpen(current.Tree, d.previous.Tree) {
		return nil, ErrSuperseded
	}
	if d.written != nil {
		view.keepOpenChanges(d.previous.Tree, d.written.Tree, current.Tree)
	}
	current.LastWrite = receiptOf(d.Deployment)
	return d.lifecycle.Backend.Restore(ctx, d.previous, current)
}
