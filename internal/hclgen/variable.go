package hclgen

import (
	"bytes"
	"fmt"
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

// Expression refers to the variable.
func (v *Variable) Expression() Expression { return Expression("var." + v.Name) }

func (v *Variable) write(out *bytes.Buffer) {
	fmt.Fprintf(out, "\nvariable %q {\ndescription = %s\ntype = string\nsensitive = true\n}\n", v.Name, quote(v.Description))
}
