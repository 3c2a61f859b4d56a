package core

import (
	"context"
	"errors"
	"maps"
)

// Import finds a workload by its import ID, and returns a document that describes it.
func (l DocumentLifecycle) Import(ctx context.Context, reference string) (DocumentOutcome, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	stored, err := findByReference(ctx, l.Format.Naming, l.Backend, reference, l.read)
	if err != nil {
		return DocumentOutcome{}, err
	}
	sources, err := l.Backend.Sources(ctx, stored)
	if err != nil {
		return DocumentOutcome{}, err
	}
	var outcome DocumentOutcome
	for _, source := range sources {
		var agrees bool
		if outcome, agrees, err = l.adopt(ctx, stored, source); agrees {
			return outcome, nil
		} else if err != nil && len(source.SecretNames) > 0 {
			return outcome, err
		}
	}
	outcome.Record.Wanted = Revision(outcome.Document.Fields)
	return outcome, nil
}

// adopt reports whether a source describes the live document. One that had secret variables is taken even if it does
// not, as any other text would put them into state; the fields are still the live ones, so a plan shows the difference.
func (l DocumentLifecycle) adopt(ctx context.Context, stored *StoredDocument, source StoredSource) (_ DocumentOutcome, agrees bool, err error) {
	d, record := Document{Source: source.Text, Variables: source.Variables}, newDocumentRecord()
	if stored.ID.Namespace != l.Format.Naming.Defaults.Namespace {
		d.Namespace = stored.ID.Namespace
	}
	view := l.Format.view(d, record)
	parse := func(version string) Fields {
		var parsed *ParsedDocument
		input := DocumentInput{Source: d.Source, Namespace: d.Namespace, Variables: d.Variables, Secrets: standIns(source.SecretNames, version)}
		if parsed, err = l.Backend.Parse(ctx, input); err != nil || parsed.ID != stored.ID {
			return nil
		}
		return view.fields(parsed.Tree)
	}
	wanted := parse("")
	switch {
	case len(source.SecretNames) == 0:
	case errors.Is(err, ErrUnreachable) || errors.Is(err, ErrDenied) || ctx.Err() != nil:
		return DocumentOutcome{}, false, errors.Join(err, ctx.Err())
	case wanted == nil:
		// The source decodes or validates a secret, so stand-ins cannot show where the secrets went.
		record.Veiled, err = true, nil
		wanted = l.Format.fieldsOf(stored, d, record)
	default:
		record.WriteOnly = Fields{}
		for _, change := range view.Diff(wanted, parse("another")) {
			record.WriteOnly[string(change.Field)] = wanted[string(change.Field)]
		}
	}
	record.Region, record.Open, d.Fields = stored.Region, view.openFields(stored.Tree), wanted
	record.Completed, record.Inputs, record.Wanted = stored.Completed, l.Format.inputsDigest(d, record), Revision(wanted)
	d.FilesDigest = l.Format.filesDigest(d)
	d = l.Format.withOutputs(d, stored.ID, l.Format.fieldsOf(stored, d, record), stored.Generation)
	return DocumentOutcome{d, record, stored.ID}, wanted != nil && (len(source.SecretNames) > 0 || maps.Equal(wanted, d.Fields)), err
}
