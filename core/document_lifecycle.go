package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"
)

// documentMinHealthyTime applies where the orchestrator gives no verdict.
const documentMinHealthyTime = time.Second

// DocumentLifecycle creates, reads, updates and deletes native documents on one backend.
type DocumentLifecycle struct {
	Format  *DocumentFormat
	Backend DocumentBackend
	// Ahead serves Refresh, and may be nil.
	Ahead *ReadAhead[*StoredDocument]
}

// DocumentOutcome is what belongs in state after an operation, whether or not it succeeded.
type DocumentOutcome struct {
	// Document has no ID when nothing exists.
	Document Document
	Record   DocumentRecord
	// Subject is the workload that the operation was about, once the source has been parsed.
	Subject ID
}

// Create starts a workload. One that fails to run is left in place, with its logs.
func (l DocumentLifecycle) Create(ctx context.Context, written Document) (DocumentOutcome, error) {
	ctx, cancel := withTimeout(ctx, "create", cmp.Or(written.Timeouts.Create, DefaultWriteTimeout))
	defer cancel()
	written.FilesDigest = l.Format.filesDigest(written)
	watch, record := &watch{patient: written.Timeouts.Create != 0, secrets: secretVariablesOf(written)}, newDocumentRecord()
	r, err := l.render(ctx, written, record)
	if err != nil {
		return DocumentOutcome{}, watch.secrets.redactError(explainEnd(ctx, err))
	}
	outcome, err := l.create(ctx, written, record, r, watch)
	return outcome, watch.secrets.redactError(err)
}

func (l DocumentLifecycle) create(ctx context.Context, written Document, record DocumentRecord, r rendered, watch *watch) (DocumentOutcome, error) {
	record.Region = r.Region
	l = l.in(r.Region)
	deployment, err := retryConflicts(ctx, func() (Deployment, error) {
		return l.Backend.Write(ctx, DocumentWrite{ParsedDocument: r.ParsedDocument})
	})
	if deployment == nil {
		return DocumentOutcome{Subject: r.ID}, explainEnd(ctx, err)
	}
	outcome, _, err := l.settle(ctx, written, record, r, deployment, err, watch)
	return outcome, err
}

// settle notes how a write was stored, before anyone else can change that, and then waits for it to run.
func (l DocumentLifecycle) settle(ctx context.Context, written Document, before DocumentRecord, r rendered, deployment Deployment, writeErr error, watch *watch) (DocumentOutcome, *StoredDocument, error) {
	record := DocumentRecord{Region: before.Region, Salt: before.Salt, Inputs: l.Format.inputsDigest(written, before), Wanted: Revision(r.wanted), WriteOnly: r.writeOnly}
	record.LastWrite = receiptOf(deployment)
	generation := rand.Text()
	stored, err := l.read(context.WithoutCancel(ctx), r.ID)
	if err == nil {
		generation, record.Region = stored.Generation, stored.Region
		record.Open = l.Format.view(written, record).openFields(stored.Tree)
		record.Respelt = l.Format.respellings(r.wanted, l.Format.view(written, record).fields(stored.Tree), r.writeOnly)
	} else {
		err = fmt.Errorf("%w: %w", ErrUnread, err)
	}
	if err = cmp.Or(writeErr, err); err == nil && written.Wait.Or(true) {
		watch.minHealthyTime, watch.job = documentMinHealthyTime, r.Job
		err = watch.await(ctx, deployment)
		record.Completed = err == nil && r.Job
	}
	if err == nil {
		err = deployment.Keep(context.WithoutCancel(ctx))
	}
	record.Unsettled = err != nil
	return DocumentOutcome{l.Format.withOutputs(written, r.ID, r.wanted, generation), record, r.ID}, stored, explainEnd(ctx, err)
}

// Refresh returns the document with the live fields, or ErrNotFound. A completed job that is gone stays as it was.
func (l DocumentLifecycle) Refresh(ctx context.Context, last Document, record DocumentRecord) (DocumentOutcome, error) {
	id := l.Format.Naming.ParseID(last.ID)
	l = l.in(record.Region)
	stored, err := l.Ahead.read(ctx, l.Format.Naming.Noun, l.Backend, l.read, id)
	switch {
	case errors.Is(err, ErrNotFound) && record.Completed:
		err = nil
	case err == nil && !record.Unsettled: // Otherwise either version may be in force, and the plan tries again anyway.
		record.Completed, record.Unsettled = record.Completed || stored.Completed, stored.RolloutFailed
		record.Open, record.WriteRestarts = l.Format.view(last, record).openFields(stored.Tree), stored.WriteRestarts
		last = l.Format.withOutputs(last, id, l.Format.fieldsOf(stored, last, record), stored.Generation)
	}
	return DocumentOutcome{last, record, id}, err
}

// Delete removes a workload, and succeeds when it is already gone or is to be kept.
func (l DocumentLifecycle) Delete(ctx context.Context, last Document, record DocumentRecord) error {
	if last.KeepOnDestroy {
		return nil
	}
	last.LastWrite = record.LastWrite
	return deleteWithin(ctx, last.Timeouts, func(ctx context.Context) error {
		return l.in(record.Region).Backend.Delete(ctx, last, l.Format.Naming.ParseID(last.ID))
	})
}

func (l DocumentLifecycle) in(region string) DocumentLifecycle {
	l.Backend = l.Backend.In(region)
	return l
}

func (l DocumentLifecycle) read(ctx context.Context, id ID) (*StoredDocument, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return l.Backend.Read(ctx, id)
}
