package core

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// DocumentPlan is what applying a document will do. What cannot be known yet is unset.
type DocumentPlan struct {
	ID     ID
	Fields Fields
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
		return DocumentPlan{ID: f.Naming.ParseID(prior.ID), Fields: prior.Fields}, true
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
// and nothing but its warnings depends on the live workload, so planning again gives the same result.
func (l DocumentLifecycle) Plan(ctx context.Context, prior Document, record DocumentRecord, written Document, unknown Unknowns) (DocumentPlan, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	hidden := secretVariablesOf(prior, written)
	parsed, err := l.parseWithStandIns(ctx, written)
	if err != nil {
		return DocumentPlan{}, hidden.redactError(err)
	}
	plan := DocumentPlan{ID: parsed.ID, Warnings: parsed.Warnings}
	if prior.ID != "" {
		plan.Fields = l.Format.view(written, record).fields(parsed.Tree)
		plan.Changes = l.Format.changes(prior, record, written, unknown, parsed, plan.Fields)
	}
	if prior.ID == "" || len(plan.Changes) > 0 {
		plan.Warnings = append(plan.Warnings, l.in(cmp.Or(parsed.Region, record.Region)).Backend.Preview(ctx, parsed)...)
	}
	for i, warning := range plan.Warnings {
		plan.Warnings[i] = hidden.redact(warning)
	}
	if parsed.Unrepeatable {
		plan.ID, plan.Fields, plan.Changes = ID{}, nil, append(plan.Changes, Retry)
	}
	return plan, cmp.Or(l.Format.guard(prior, plan.Changes), l.Format.refuseKept(prior, plan.Changes))
}

func (f *DocumentFormat) changes(prior Document, record DocumentRecord, written Document, unknown Unknowns, parsed *ParsedDocument, wanted Fields) Changes {
	if f.Naming.ParseID(prior.ID) != parsed.ID || parsed.Region != "" && parsed.Region != record.Region {
		return Changes{{FieldName, Replace}}
	}
	changes := append(f.Rules.withoutOpen(f.Rules.Diff(prior.Fields, wanted), wanted, record), restarts(prior, record, written, unknown)...)
	for i := range changes {
		if parsed.Job {
			changes[i].Effect = max(changes[i].Effect, Restart)
		}
	}
	return changes
}

func (f *DocumentFormat) guard(prior Document, changes Changes) error {
	if f.Guard == nil || len(changes) == 0 {
		return nil
	}
	return f.Guard(prior.Fields, changes)
}

// refuseKept stops a replacement under the same name, whose create would find the old workload still there.
func (f *DocumentFormat) refuseKept(prior Document, changes Changes) error {
	if !prior.KeepOnDestroy || changes.Effect() < Replace || changes.Has(FieldName) {
		return nil
	}
	return fmt.Errorf("the %s has to be purged and created again to change these fields, and keep_on_destroy forbids that:\n%s\n\nApply keep_on_destroy = false first",
		f.Naming.Noun, changes.List(Replace))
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

func (d Document) input(writeOnly map[string]string) DocumentInput {
	return DocumentInput{d.Source, d.Namespace, d.Variables, merged(d.SecretVariables, writeOnly), Some(cmp.Or(d.BaseDir, "."))}
}

// standIns returns values that take the place of write-only ones wherever fields are compared,
// and that change with the version. They are digits, which pass for text and for a number.
func standIns(names []string, version string) map[string]string {
	values := make(map[string]string, len(names))
	for _, name := range names {
		digest := sha256.Sum256([]byte(name + "\x00" + version))
		values[name] = fmt.Sprintf("1%015d", binary.BigEndian.Uint64(digest[:])%1e15)
	}
	return values
}

func (l DocumentLifecycle) parseWithStandIns(ctx context.Context, d Document) (*ParsedDocument, error) {
	parsed, err := l.Backend.Parse(ctx, d.input(standIns(slices.Collect(maps.Keys(d.SecretVariablesWO)), d.SecretVersion)))
	if err != nil && len(d.SecretVariablesWO) > 0 {
		if _, realErr := l.Backend.Parse(ctx, d.input(d.SecretVariablesWO)); realErr == nil {
			return nil, fmt.Errorf("%w\n\nThe cause is that %w", err, errWriteOnlyUse)
		}
	}
	return parsed, err
}

var errWriteOnlyUse = errors.New("write-only variables are planned as strings of digits, so the document may only put them into values: " +
	"it cannot decode or validate them, or name anything after them. Do that in Terraform, or use secret_variables")

// rendered is a document that is ready to be written.
type rendered struct {
	*ParsedDocument
	// wanted and writeOnly have stand-ins for the write-only values, and the tree has the real ones.
	wanted, writeOnly Fields
}

func (l DocumentLifecycle) render(ctx context.Context, written Document, record DocumentRecord) (rendered, error) {
	outline, err := l.parseWithStandIns(ctx, written)
	if err != nil {
		return rendered{}, err
	}
	view := l.Format.view(written, record)
	r := rendered{outline, view.fields(outline.Tree), Fields{}}
	if len(written.SecretVariablesWO) == 0 {
		return r, nil
	}
	if r.ParsedDocument, err = l.Backend.Parse(ctx, written.input(written.SecretVariablesWO)); err != nil {
		return r, err
	}
	for _, change := range view.Diff(r.wanted, view.fields(r.Tree)) {
		path := string(change.Field)
		if r.writeOnly[path] = r.wanted[path]; r.wanted[path] == "" || r.ID != outline.ID {
			return r, errWriteOnlyUse
		}
	}
	return r, nil
}
