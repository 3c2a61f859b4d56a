package credential

import "terraform-provider-workload/core"

// InField is In for one of a resource's texts. The key is that in a map. In a list, first is its start and previous the text before.
func InField(field core.Field, key, first, previous, text string) []Span {
	switch field {
	case core.FieldName, core.FieldNamespace, core.FieldImage:
		return nil
	case "marathon.secrets", "marathon.env_from_secrets":
		return nil // These point into a secret store.
	case core.FieldEntrypoint, core.FieldCommand, core.FieldHealthCommand:
		return inCommand(first, previous, text)
	}
	return In(key, text)
}
