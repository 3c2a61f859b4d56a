package hclgen

import "terraform-provider-workload/internal/credential"

// Credentials returns the parts of a resource's text that look like credentials.
func (t Text) Credentials() []Span {
	return credential.InField(t.Field, t.key(), t.first, t.previous, t.Value)
}
