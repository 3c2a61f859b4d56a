package core

import (
	"crypto/rand"
	"maps"
	"slices"
)

// DocumentRecord is what has to be remembered of a document beyond its attributes. It is stored state.
type DocumentRecord struct {
	// Unsettled and Completed are as in [Record].
	Unsettled bool `json:"unsettled,omitempty"`
	Completed bool `json:"completed,omitempty"`
	// LastWrite and WriteRestarts are as in [Record].
	LastWrite     string `json:"last_write,omitempty"`
	WriteRestarts bool   `json:"write_restarts,omitempty"`
	// Region is where the workload is. Only a source that names another moves it.
	Region string `json:"region,omitempty"`
	// Salt goes into every digest.
	Salt string `json:"salt,omitempty"`
	// Inputs is a digest of what was last parsed, and Wanted of the fields that came out.
	Inputs string `json:"inputs,omitempty"`
	Wanted string `json:"wanted,omitempty"`
	// Respelt holds the fields that the server stored otherwise than they were sent, where no
	// rule foresaw that. So whatever a newer server fills in is no drift either.
	Respelt map[string]Respelling `json:"respelt,omitempty"`
	// WriteOnly holds the fields that depend on write-only values, as they are with stand-ins
	// for those. Not even a digest of the real ones is kept, so only their removal is drift.
	WriteOnly Fields `json:"write_only,omitempty"`
	// Open holds the open fields as they were last read, so that writing one out as it is changes nothing.
	Open Fields `json:"open,omitempty"`
	// Veiled is set after an import that could not tell which fields hold secrets. All text is a digest until the source is parsed.
	Veiled bool `json:"veiled,omitempty"`
}

// Respelling is a field as it was sent and as it was then stored. Either is empty where the field was absent.
type Respelling struct {
	Sent   string `json:"sent,omitempty"`
	Stored string `json:"stored,omitempty"`
}

func newDocumentRecord() DocumentRecord { return DocumentRecord{Salt: rand.Text()} }

func (f *DocumentFormat) view(d Document, record DocumentRecord) view {
	return view{FieldRules: &f.Rules, salt: record.Salt, hidden: secretTexts(slices.Collect(maps.Values(d.SecretVariables))), veiled: record.Veiled}
}

// inputsDigest differs whenever parsing might. Write-only values count by their version alone.
func (f *DocumentFormat) inputsDigest(d Document, record DocumentRecord) string {
	if f.Expand != nil {
		d.Source = f.Expand(d)
	}
	return Revision(record.Salt, d.Source, d.Namespace, d.Variables, d.SecretVariables, d.SecretVersion)
}

// filesDigest ties a saved plan to the local files. The plan of a create has no fields to do that, as it has no salt yet.
func (f *DocumentFormat) filesDigest(d Document) string {
	if f.Expand != nil {
		if expanded := f.Expand(d); expanded != d.Source {
			return Revision(expanded)
		}
	}
	return "none"
}

// gaveUp shows a service that nobody has stopped, and that runs nothing all the same.
const gaveUp = "(every instance has failed)"

// fieldsOf returns what a stored document amounts to, in the terms in which last was sent.
func (f *DocumentFormat) fieldsOf(stored *StoredDocument, last Document, record DocumentRecord) Fields {
	fields := f.view(last, record).fields(stored.Tree)
	for path, respelling := range record.Respelt {
		if fields[path] == respelling.Stored {
			fields[path] = respelling.Sent
		}
	}
	for path, standIn := range record.WriteOnly {
		if fields[path] != "" {
			fields[path] = standIn
		}
	}
	if record.Completed {
		delete(fields, f.Rules.Stopped)
	} else if stored.GaveUp {
		fields[f.Rules.Stopped] = gaveUp
	}
	maps.DeleteFunc(fields, func(path, value string) bool { return value == "" || f.Rules.leftOpen(path, last.Fields) })
	return fields
}

// respellings compares the fields that were sent with those that were then read back.
func (f *DocumentFormat) respellings(sent, stored, writeOnly Fields) map[string]Respelling {
	respelt := map[string]Respelling{}
	for _, change := range f.Rules.Diff(sent, stored) {
		if path := string(change.Field); (writeOnly[path] == "" || stored[path] == "") && !f.Rules.leftOpen(path, sent) {
			respelt[path] = Respelling{sent[path], stored[path]}
		}
	}
	return respelt
}

// withOutputs fills in the computed members.
func (f *DocumentFormat) withOutputs(d Document, id ID, fields Fields, generation string) Document {
	started := maps.Clone(fields)
	maps.DeleteFunc(started, func(path, _ string) bool {
		return f.Rules.effect(path) < Restart || path == f.Rules.Stopped || f.Rules.isOpen(path)
	})
	d.ID, d.Name, d.Fields, d.Revision = f.Naming.FormatID(id), id.Name, fields, Revision(generation, started)
	return d
}
