package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
)

// DocumentPlan is what applying a document will do. What cannot be known yet is unset.
type DocumentPlan struct {
	ID          ID
	Fields      Fields
	FilesDigest string
	// Changes has paths for fields. It is the most that the apply may do.
	Changes  Changes
	Warnings []string
}

// PlanOffline returns the plan of an existing document, if that takes no parsing: when a value is
// not yet known, or when neither the inputs nor the live fields have changed since the last apply.
func (f *DocumentFormat) PlanOffline(prior Document, record DocumentRecord, written Document, unknown Unknowns) (plan DocumentPlan, decided bool) {
	switch {
	case unknown.Has(FieldSecretVariablesWO) && prior.ID != "" && !unknown.stored().Has(f.inputs()...):
		// Write-only values are unknown in many plans, and never a change by themselves.
		if plan, same := f.PlanOffline(prior, record, written, unknown.stored()); same {
			return plan, true
		}
		fallthrough
	case unknown.Has(f.inputs()...):
		return DocumentPlan{Changes: Changes{Retry}}, true
	case prior.ID == "" || len(restarts(prior, record, written, unknown)) > 0:
		return DocumentPlan{}, false
	case record.Wanted == Revision(prior.Fields) && record.Inputs == f.inputsDigest(written, record):
		return DocumentPlan{ID: f.Naming.ParseID(prior.ID), Fields: prior.Fields, FilesDigest: f.filesDigest(written)}, true
	}
	return DocumentPlan{}, false
}

// inputs lists the attributes that parsing needs.
func (f *DocumentFormat) inputs() []Field {
	return []Field{Field(f.Attribute), FieldNamespace, FieldVariables, FieldSecretVariables, FieldSecretVariablesWO, FieldSecretVersion, FieldBaseDir}
}

// restarts returns the reasons for new instances that no field shows.
func restarts(prior Document, record DocumentRecord, written Document, unknown Unknowns) (changes Changes) {
	if record.Unsettled {
		changes = append(changes, Retry)
	}
	if unknown.Has(FieldTriggers) || !maps.Equal(prior.Triggers, written.Triggers) {
		changes = append(changes, Change{FieldTriggers, Restart})
	}
	return changes
}

// Plan parses a document and compares it with prior, which is empty for a create. It only reads,
// and nothing but its warnings and refusals depends on live workloads, so planning again gives the same result.
func (l DocumentLifecycle) Plan(ctx context.Context, prior Document, record DocumentRecord, written Document, unknown Unknowns) (DocumentPlan, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	hidden := secretVariablesOf(prior, written)
	r, err := l.render(ctx, written, record)
	if err != nil {
		return DocumentPlan{}, hidden.redactError(err)
	}
	parsed := r.outline
	plan := DocumentPlan{ID: parsed.ID, FilesDigest: l.Format.filesDigest(written), Warnings: parsed.Warnings}
	if prior.ID != "" {
		plan.Fields, plan.Changes = r.wanted, l.Format.changes(prior, record, written, unknown, r)
	}
	if plan.Changes.Effect() == Replace {
		warnings, err := l.checkReplacement(ctx, r, plan.Changes)
		// The right to read the new name may come with the apply.
		if err != nil && !errors.Is(err, ErrDenied) {
			return DocumentPlan{}, hidden.redactError(err)
		}
		plan.Warnings = append(plan.Warnings, warnings...)
	} else if prior.ID == "" || len(plan.Changes) > 0 {
		preview := l.in(cmp.Or(parsed.Region, record.Region)).Backend.Preview(ctx, parsed)
		if plan.Warnings = append(plan.Warnings, preview.Warnings...); preview.Refusal != "" {
			plan.Warnings = append(plan.Warnings, preview.Refusal)
		}
	}
	for i, warning := range plan.Warnings {
		plan.Warnings[i] = hidden.redact(warning)
	}
	if parsed.Unrepeatable {
		plan.ID, plan.Fields, plan.Changes = ID{}, nil, append(plan.Changes, Retry)
	}
	return plan, cmp.Or(l.Format.refuseVolumeLoss(prior, written, plan.Changes), l.Format.refuseKept(prior, plan.Changes))
}

// checkReplacement keeps a workload from being destroyed for a create that is bound to fail.
func (l DocumentLifecycle) checkReplacement(ctx context.Context, r rendered, changes Changes) (warnings []string, err error) {
	l, naming := l.in(r.Region), l.Format.Naming
	if changes.Has(FieldName) {
		if _, err := l.read(ctx, r.ID); err == nil {
			return nil, fmt.Errorf("its new name belongs to another %s, %q. Both were left as they are. Choose another name, or remove that one first",
				naming.Noun, naming.FormatID(r.ID))
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	preview := l.Backend.Preview(ctx, r.ParsedDocument)
	if preview.Refusal != "" {
		return nil, fmt.Errorf("this change replaces the %s, and the new one could not be created, so the old one was left as it is.\n\n%s", naming.Noun, preview.Refusal)
	}
	return preview.Warnings, nil
}

func (f *DocumentFormat) changes(prior Document, record DocumentRecord, written Document, unknown Unknowns, r rendered) Changes {
	parsed, wanted := r.outline, r.wanted
	if record.Veiled {
		wanted = f.view(written, record).fields(parsed.Tree)
	}
	if f.Naming.ParseID(prior.ID) != parsed.ID || parsed.Region != "" && parsed.Region != record.Region {
		return Changes{{FieldName, Replace}}
	}
	changes := append(f.Rules.withoutOpen(f.Rules.Diff(prior.Fields, wanted), wanted, record), restarts(prior, record, written, unknown)...)
	for i := range changes {
		if parsed.Job || record.WriteRestarts {
			changes[i].Effect = max(changes[i].Effect, Restart)
		}
	}
	if f.ReviewChanges != nil {
		return f.ReviewChanges(prior.Fields, wanted, changes)
	}
	return changes
}

// refuseVolumeLoss needs the consent in state too, as a delete sees nothing else.
func (f *DocumentFormat) refuseVolumeLoss(prior, written Document, changes Changes) error {
	if changes.Effect() < Replace || f.HoldsVolumes == nil || !f.HoldsVolumes(prior.Fields) || prior.AllowVolumeLoss && written.AllowVolumeLoss {
		return nil
	}
	return fmt.Errorf("it has a persistent volume, and would have to be replaced, which would erase the volume's data, to change:\n%s\n\n"+
		"Undo the edit. If the data may go, first apply %s = true without it", changes.List(Replace), FieldAllowVolumeLoss)
}

func (f *DocumentFormat) refuseKept(prior Document, changes Changes) error {
	if problems := changes.refusedIfKept(f.Naming.Noun); prior.KeepOnDestroy && len(problems) > 0 {
		return errors.New(problems[0].Message)
	}
	return nil
}

// List names the changes that have at least an effect, one a line.
func (c Changes) List(effect Effect) string {
	const most = 10
	var names []string
	for _, change := range c {
		if change.Effect >= effect {
			names = append(names, string(change.Field))
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return bullets(names)
}
