package core

import (
	"context"
	"fmt"
)

// Claim finds the workload that another provider's state names. It reports no source and no
// fields, as only the configuration can say which of their values are secret.
func (l DocumentLifecycle) Claim(ctx context.Context, known Document, record DocumentRecord) (DocumentOutcome, error) {
	stored, err := l.in(record.Region).read(ctx, l.Format.Naming.ParseID(known.ID))
	if err != nil {
		return DocumentOutcome{}, err
	}
	if record.Salt == "" {
		record = newDocumentRecord()
	}
	record.Region, record.Completed = stored.Region, stored.Completed
	return DocumentOutcome{known, record, stored.ID}, nil
}

// TakeOver returns a claimed document with its live fields, in the terms of the configuration. It is as [Lifecycle.TakeOver].
func (l DocumentLifecycle) TakeOver(ctx context.Context, claimed Document, record DocumentRecord, written Document, unknown Unknowns) (Document, DocumentRecord, error) {
	if unknown.Has(l.Format.inputs()...) {
		return claimed, record, nil // The plan leaves everything open.
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	id := l.Format.Naming.ParseID(claimed.ID)
	stored, err := l.in(record.Region).read(ctx, id)
	if err != nil {
		return claimed, record, err
	}
	r, err := l.render(ctx, written, record)
	if err != nil {
		return claimed, record, secretVariablesOf(written).redactError(err)
	}
	if r.ID.Name == id.Name && r.ID != id {
		return claimed, record, fmt.Errorf("it runs in the namespace %q, and the configuration would destroy it and start it in %q. Set namespace = %[1]q", id.Namespace, r.ID.Namespace)
	}

	view := l.Format.view(written, record)
	held, sent := view.fields(stored.Tree), view.fields(r.Tree)
	record.Open, record.WriteOnly = view.openFields(stored.Tree), Fields{}
	for path, standIn := range r.writeOnly {
		// A write-only value that differs still has to differ, without a digest of the live one.
		if record.WriteOnly[path] = standIn; held[path] != sent[path] {
			record.WriteOnly[path] = "(another value)"
		}
	}
	claimed.SecretVariables, claimed.Triggers, claimed.Fields = written.SecretVariables, written.Triggers, r.wanted
	return l.Format.withOutputs(claimed, id, l.Format.fieldsOf(stored, claimed, record), stored.Generation), record, nil
}
