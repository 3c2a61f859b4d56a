package hclgen

import "terraform-provider-workload/internal/credential"

// Credentials returns the parts of a resource's text that look like credentials, given the text before it.
func (t Text) Credentials(previous Text) []Span {
	return credential.InField(t.Field, t.Key(), previous.Value, t.Value)
}
