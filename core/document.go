package core

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// The fields that only documents have.
const (
	// FieldSource goes by [DocumentFormat.Attribute] in a configuration.
	FieldSource            Field = "source"
	FieldVariables         Field = "variables"
	FieldSecretVariables   Field = "secret_variables"
	FieldSecretVariablesWO Field = "secret_variables_wo"
	FieldSecretVersion     Field = "secret_variables_wo_version"
	FieldBaseDir           Field = "base_dir"
	FieldFilesDigest       Field = "files_digest"
	FieldAllowVolumeLoss   Field = "allow_volume_loss"
)

// Document is a workload that is written in its orchestrator's own format.
type Document struct {
	Source    string `field:"source,required"`
	Namespace string `field:"namespace" doc:"The namespace. Defaults to the one that the document names, and may not contradict it."`

	Variables         Variables         `field:"variables" doc:"An object with a value of any type for each variable that the document declares."`
	SecretVariables   map[string]string `field:"secret_variables,sensitive" doc:"Variables that stay out of plans, errors and the source that the server stores."`
	SecretVariablesWO map[string]string `field:"secret_variables_wo,writeonly" doc:"Secret variables that stay out of state too. Needs Terraform or OpenTofu 1.11."`
	SecretVersion     string            `field:"secret_variables_wo_version" doc:"Any text. Change it to send new write-only values."`
	BaseDir           string            `field:"base_dir" doc:"The folder in which the document's relative file paths start. Defaults to Terraform's working folder."`

	Triggers        map[string]string `field:"triggers" doc:"Any values. Changing one restarts the workload, or runs the job again."`
	Wait            Optional[bool]    `field:"wait" doc:"Whether an apply that writes returns only once the workload is healthy, or the job has completed. Defaults to true."`
	KeepOnDestroy   bool              `field:"keep_on_destroy" doc:"Whether destroy only forgets the workload, and leaves it running. It counts once it has been applied."`
	PurgeOnDestroy  bool              `field:"purge_on_destroy" doc:"Whether destroy also removes the stopped job, with its history. It counts once it has been applied."`
	AllowVolumeLoss bool              `field:"allow_volume_loss" doc:"Whether a destroy or a replacement may erase persistent volumes. It counts once it has been applied."`
	Rollout         DocumentRollout   `field:"rollout" doc:"What happens when an update fails."`
	Timeouts        Timeouts          `field:"timeouts"`

	ID          string `field:"id,computed" doc:"The import ID: NAME, or NAME@NAMESPACE."`
	Name        string `field:"name,computed" doc:"The name that the document gives the workload."`
	Revision    string `field:"revision,computed" doc:"Changes when the instances are exchanged. A plan keeps it known when apply will restart nothing."`
	FilesDigest string `field:"files_digest,computed" doc:"A digest of the document with the local files that it reads, or none. It stops a saved plan whose files have been edited since."`
	Fields      Fields `field:"fields,computed" doc:"Each field that is in force, by its path, so that a plan shows which ones change. Text that could hold a secret is shown as a salted digest."`

	// LastWrite is the receipt of this resource's last write, for a delete. See [Locking].
	LastWrite string
}

// DocumentRollout is the part of a rollout that no document describes.
type DocumentRollout struct {
	Rollback Optional[bool] `field:"rollback" doc:"Whether the previous version is restored. Defaults to true. A job that runs to completion is never rolled back."`
}

// Variables holds values as JSON decodes them, with exact numbers.
type Variables map[string]any

// Tree is a native document as JSON decodes it, with exact numbers.
type Tree = map[string]any

// DocumentFormat describes one native format as data. It needs no connection.
type DocumentFormat struct {
	// Attribute is the name of the attribute that holds the text, and Description its documentation.
	Attribute, Description string
	// Instances is what the backend calls them: "allocations".
	Instances string
	// Naming gives the noun and the rules for IDs.
	Naming *Abilities
	// Lacks lists the attributes of Document that the format has no use for.
	Lacks []Field
	Rules FieldRules
	// Expand returns the source with the local files that it names, so that an edited file is a change. It may be nil.
	Expand func(Document) string
	// Check returns the faults of a source that need no server to be seen. It may be nil.
	Check func(source string) []string
	// ReviewChanges raises the effects that depend on more than one field. It may be nil.
	ReviewChanges func(from, to Fields, changes Changes) Changes
	// HoldsVolumes reports whether deleting the workload erases volumes. It is nil where that never does.
	HoldsVolumes func(Fields) bool
}

// DocumentBackend translates between native documents and one API. It compares nothing, and owes classified errors.
type DocumentBackend interface {
	Finder
	// In returns the backend for one region. The empty one is the provider's.
	In(region string) DocumentBackend
	// Parse never writes. Its errors say where in the source the fault is.
	Parse(ctx context.Context, input DocumentInput) (*ParsedDocument, error)
	// Preview returns what the orchestrator would say, as far as the credentials allow asking. It leaves parsed as it is.
	Preview(ctx context.Context, parsed *ParsedDocument) DocumentPreview
	// Read never writes. It returns ErrNotFound only on the orchestrator's own word.
	Read(ctx context.Context, id ID) (*StoredDocument, error)
	// Sources returns texts that may describe a stored document, the best first. The last one certainly does.
	Sources(ctx context.Context, stored *StoredDocument) ([]StoredSource, error)
	// Write returns ErrExists when there is no Previous and the name is taken, and ErrConflict when Previous
	// is out of date. With any other error, a Deployment means that it was written. The core never calls its Undo.
	Write(ctx context.Context, write DocumentWrite) (Deployment, error)
	// Restore writes an earlier version again, in the place of current.
	Restore(ctx context.Context, earlier, current *StoredDocument) (Deployment, error)
	// Delete returns once the instances have ended. It may return ErrNotFound.
	Delete(ctx context.Context, last Document, id ID) error
}

// DocumentInput is all that the meaning of a document depends on.
type DocumentInput struct {
	Source, Namespace string
	Variables         Variables
	// Secrets are further variables, which the backend must not store with the source.
	Secrets map[string]string
	// BaseDir is unset where the source is not the user's own, and may read no file.
	BaseDir Optional[string]
}

// ParsedDocument is what a source asks for.
type ParsedDocument struct {
	ID ID
	// Region is empty unless the source names one.
	Region string
	// Tree has its defaults filled in.
	Tree Tree
	// Source is what the orchestrator may store beside the document.
	Source StoredSource
	// Job is set when it runs to completion, and any write runs it again.
	Job bool
	// Unrepeatable is set when parsing it again may give another tree.
	Unrepeatable bool
	Warnings     []string
}

// DocumentPreview is the outcome of a dry run.
type DocumentPreview struct {
	Warnings []string
	// Refusal says why the document itself is invalid. Something missing that the same run may create is no refusal.
	Refusal string
}

// StoredDocument is a document as the orchestrator holds it.
type StoredDocument struct {
	ID     ID
	Region string
	Tree   Tree
	// Generation differs once instances have been exchanged for a reason that no field shows.
	Generation string
	// Completed is set when a job has run to its end with success.
	Completed bool
	// GaveUp is set when every instance of a service has failed for good.
	GaveUp bool
	// RolloutFailed and WriteRestarts are as in [Observed].
	RolloutFailed, WriteRestarts bool
	// LastWrite is the receipt of this resource's last write. The core sets it on a document that is to be overwritten. See [Locking].
	LastWrite string
}

// StoredSource is a document's text, and what it was parsed with.
type StoredSource struct {
	Text      string
	Variables Variables
	// SecretNames are the variables whose values were left out.
	SecretNames []string
}

// DocumentWrite is a request to store a document.
type DocumentWrite struct {
	*ParsedDocument
	// Previous is nil for a create.
	Previous *StoredDocument
	// Restart asks for new instances even if no field needs them.
	Restart bool
	// RestartsAnyway is set when the plan has announced new instances, so that a note may change at no cost.
	RestartsAnyway bool
}

// Validate returns what can be known to be wrong with a document without parsing it.
func (f *DocumentFormat) Validate(d Document, unknown Unknowns) (problems Problems) {
	if source := Field(f.Attribute); strings.TrimSpace(d.Source) == "" && !unknown.Has(source) {
		problems.Add(source, "It is empty. Give the document's text, for instance with file().")
	} else if Size(len(d.Source)) > MaxTextSize {
		problems.Add(source, "It is larger than %s. Put large content in the image, or have the workload download it.", MaxTextSize)
	} else if f.Check != nil && !unknown.Has(source) {
		for _, fault := range f.Check(d.Source) {
			problems.Add(source, "%s", fault)
		}
	}
	if d.Namespace != "" {
		f.Naming.Namespaces.check(d.Namespace, "namespace for a "+f.Naming.Noun, FieldNamespace, 0, &problems)
	}
	problems.NeedVersion(FieldSecretVariablesWO, d.SecretVariablesWO, FieldSecretVersion, d.SecretVersion, unknown)
	names := slices.Sorted(maps.Keys(d.Variables))
	for _, secret := range []map[string]string{d.SecretVariables, d.SecretVariablesWO} {
		for _, name := range slices.Sorted(maps.Keys(secret)) {
			if slices.Contains(names, name) {
				problems.Add(FieldVariables, "%s is set twice among variables, %s and %s. Keep it in one of them.", name, FieldSecretVariables, FieldSecretVariablesWO)
			}
			names = append(names, name)
		}
	}
	return problems
}

func secretVariablesOf(documents ...Document) secrets {
	var texts []string
	for _, d := range documents {
		texts = slices.AppendSeq(slices.AppendSeq(texts, maps.Values(d.SecretVariables)), maps.Values(d.SecretVariablesWO))
	}
	return secretTexts(texts)
}
