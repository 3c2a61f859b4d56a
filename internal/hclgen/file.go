// Package hclgen writes models as tidy Terraform configuration. The names, order and
// spellings are those of the provider's own schema. The provider must not import it.
package hclgen

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-workload/internal/hcltext"
	"terraform-provider-workload/internal/provider"
)

// File is one configuration file. Its blocks come out in the order in which they were added.
type File struct {
	// CallerConceals leaves the texts of sensitive attributes as they are, for the caller to Splice.
	CallerConceals bool

	comments  []string
	variables []*Variable
	resources []*Resource
	// taken holds the addresses that are in use.
	taken map[string]bool
}

// Comment adds a comment to the top of the file.
func (f *File) Comment(text string) { f.comments = append(f.comments, text) }

// Variables returns the variables that the file declares.
func (f *File) Variables() []*Variable { return f.variables }

// Bytes returns the formatted file.
func (f *File) Bytes() []byte {
	var out bytes.Buffer
	if writeComments(&out, f.comments); len(f.comments) > 0 {
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "terraform {\nrequired_providers {\nworkload = { source = %s }\n}\n}\n", hcltext.Quote(provider.Address))
	for _, variable := range f.variables {
		variable.write(&out)
	}
	for _, resource := range f.resources {
		resource.write(&out)
	}
	return hclwrite.Format(out.Bytes())
}

var notInLabels = regexp.MustCompile(`[^a-z0-9]+`)

// label turns any name into an identifier that nothing else of its kind has.
func (f *File) label(kind, name string) string {
	stem := strings.Trim(notInLabels.ReplaceAllString(strings.ToLower(name), "_"), "_")
	if stem == "" {
		stem = "unnamed"
	} else if stem[0] <= '9' {
		stem = "_" + stem
	}
	if f.taken == nil {
		f.taken = reservedAddresses()
	}
	label := stem
	for n := 2; f.taken[kind+"."+label]; n++ {
		label = fmt.Sprintf("%s_%d", stem, n)
	}
	f.taken[kind+"."+label] = true
	return label
}

// reservedAddresses are the names that a module block uses, which no variable may have.
func reservedAddresses() map[string]bool {
	reserved := map[string]bool{}
	for name := range strings.FieldsSeq("source version providers count for_each lifecycle depends_on locals provider") {
		reserved["var."+name] = true
	}
	return reserved
}
