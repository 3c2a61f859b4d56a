package hclgen

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"terraform-provider-workload/internal/hcltext"
)

// Variable is a sensitive input variable, of type string.
type Variable struct {
	Name, Description string
	// Value is the text that the variable stands for. It is never written to the file.
	Value string
}

// Variable declares a sensitive variable, with a name like the one given.
func (f *File) Variable(name, description, value string) *Variable {
	variable := &Variable{Name: f.label("var", name), Description: description, Value: value}
	f.variables = append(f.variables, variable)
	return variable
}

// Values returns a .tfvars file that gives each variable its value, where that is known.
func (f *File) Values() []byte {
	var out bytes.Buffer
	for _, variable := range f.variables {
		if variable.Value != "" {
			fmt.Fprintf(&out, "%s = %s\n", variable.Name, hcltext.Quote(variable.Value))
		}
	}
	return hclwrite.Format(out.Bytes())
}

// Expression refers to the variable.
func (v *Variable) Expression() Expression { return Expression("var." + v.Name) }

func (v *Variable) write(out *bytes.Buffer) {
	fmt.Fprintf(out, "\nvariable %q {\ndescription = %s\ntype = string\nsensitive = true\n}\n", v.Name, hcltext.Quote(v.Description))
}
