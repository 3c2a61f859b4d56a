package core

import (
	"crypto/rand"
	"slices"
)

// A secret that cannot be compared is taken to be as last written, which is wrong once the orchestrator
// has rolled that write back. So a write that sends one leaves the same mark on the object and in the
// Record. The mark is random, and says nothing of the content.

const secretMarkLabel = ReservedLabelPrefix + "secret-mark"

// NoteSecretMark records a write's mark, if it has one, in labels that a rollback takes back with the secrets.
func NoteSecretMark(labels map[string]string, w Workload) {
	if w.SecretMark != "" {
		labels[secretMarkLabel] = w.SecretMark
	}
}

// NotedSecretMark returns what NoteSecretMark recorded.
func NotedSecretMark(labels map[string]string) Optional[string] { return Some(labels[secretMarkLabel]) }

// lostSecrets reports whether the object holds other secrets than those last sent. An import has sent none.
func (o *Observed) lostSecrets() bool {
	return o.record.SecretMark != "" && o.SecretMark.Set && o.SecretMark.Value != o.record.SecretMark
}

// newSecretMark is empty unless the write sends a secret file or write-only variables. w is written as the backend gets it.
func (o *Observed) newSecretMark(written, w Workload, changes Changes) string {
	if o.lostSecrets() && !o.record.Unsettled {
		return "" // The plan did not know, so the next one has to see it.
	}
	sendsFile := changes.Has(FieldFile, FieldRevision) && slices.ContainsFunc(w.Files, func(f File) bool { return f.Secret && !f.Kept })
	sendsEnv := changes.Has(FieldEnv, FieldRevision) && written.SecretEnvVersion != "" &&
		(written.SecretEnvVersion != o.last.SecretEnvVersion || o.record.Unsettled || len(o.becomeWriteOnly(written)) > 0)
	if !sendsFile && !sendsEnv {
		return ""
	}
	return rand.Text()
}
