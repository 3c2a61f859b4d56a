package core

import (
	"cmp"
	"time"
)

// Stop says how an instance is asked to end.
type Stop struct {
	Signal  Signal                  `field:"signal"`
	Timeout Optional[time.Duration] `field:"timeout"`
}

// Security is what an instance may do.
type Security struct {
	Privileged bool         `field:"privileged,optin"`
	ReadOnly   bool         `field:"read_only"`
	CapAdd     []Capability `field:"cap_add,unordered"`
	CapDrop    []Capability `field:"cap_drop,unordered"`
}

// DNS is an instance's resolver. Servers and search domains are tried in order.
type DNS struct {
	Servers []IP     `field:"servers"`
	Search  []string `field:"search"`
	Options []string `field:"options,unordered"`
}

// Logging says where an instance's output goes.
type Logging struct {
	Driver  string            `field:"driver"`
	Options map[string]string `field:"options"`
}

// Constraint limits the nodes that an instance may run on.
type Constraint struct {
	Attribute string   `field:"attribute,required"`
	Operator  Operator `field:"operator"`
	Value     string   `field:"value"`
}

// Operator compares a node's attribute. A backend may have more than these.
type Operator string

// The operators that are spelt alike wherever they exist.
const (
	Equals    Operator = "=="
	NotEquals Operator = "!="
	Matches   Operator = "matches"
	Unique    Operator = "unique"
)

// Normalize implements Normalizer.
func (c *Constraint) Normalize() { c.Operator = cmp.Or(c.Operator, Equals) }

// Minimize implements Minimizer.
func (c *Constraint) Minimize() { UnsetIf(&c.Operator, Equals) }

func (a *Abilities) validateConstraints(constraints []Constraint, problems *Problems) {
	for i, constraint := range constraints {
		checkChoice(a, constraint.Operator, a.Operators, "constraint.operator", i, problems)
	}
}
