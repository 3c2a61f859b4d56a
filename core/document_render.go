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

func (d Document) input(writeOnly map[string]string) DocumentInput {
	return DocumentInput{d.Source, d.Namespace, d.Variables, Merged(d.SecretVariables, writeOnly), Some(cmp.Or(d.BaseDir, "."))}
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

// floatingWriteOnlyError refuses a value that an update could not find again in the live document, to keep it.
func floatingWriteOnlyError(path string, outline *ParsedDocument) error {
	cause := "a write-only variable"
	if outline.Unrepeatable {
		cause += ", or a random value beside one,"
	}
	return fmt.Errorf("%s is used in a list whose order does not count, at or next to %s. "+
		"Such a list is compared by its values, and a write-only one is not kept. Move the variable from %s to %s",
		cause, path, FieldSecretVariablesWO, FieldSecretVariables)
}

// rendered is a document that is ready to be written.
type rendered struct {
	*ParsedDocument
	// outline, wanted and writeOnly have stand-ins for the write-only values, and the tree has the real ones.
	outline           *ParsedDocument
	wanted, writeOnly Fields
}

func (l DocumentLifecycle) render(ctx context.Context, written Document, record DocumentRecord) (rendered, error) {
	outline, err := l.parseWithStandIns(ctx, written)
	if err != nil {
		return rendered{}, err
	}
	record.Veiled = false // The secrets are known now.
	view := l.Format.view(written, record)
	leaves := view.leaves(outline.Tree)
	r := rendered{outline, outline, leaves.fields(), Fields{}}
	if len(written.SecretVariablesWO) == 0 {
		return r, nil
	}
	if r.ParsedDocument, err = l.Backend.Parse(ctx, written.input(written.SecretVariablesWO)); err != nil {
		return r, err
	}
	for _, change := range view.Diff(r.wanted, view.fields(r.Tree)) {
		path := string(change.Field)
		if leaves[path].floating {
			return r, floatingWriteOnlyError(path, outline)
		}
		if r.writeOnly[path] = r.wanted[path]; r.wanted[path] == "" || r.ID != outline.ID {
			return r, errWriteOnlyUse
		}
	}
	return r, nil
}
