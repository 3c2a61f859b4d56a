package hclgen

import (
	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/credential"
)

// Credentials returns the parts of a resource's text that look like credentials, given the text before it.
func (t Text) Credentials(previous Text) []Span {
	switch t.Field {
	case core.FieldName, core.FieldNamespace, core.FieldImage:
		return nil
	case "marathon.secrets", "marathon.env_from_secrets":
		return nil // These point into a secret store.
	case core.FieldEntrypoint, core.FieldCommand, core.FieldHealthCommand:
		return credential.InArgument(previous.Value, t.Value)
	}
	return credential.In(t.Key(), t.Value)
}
