package marathon

import (
	"regexp"
	"strconv"
	"strings"

	"terraform-provider-workload/core"
)

// The operators that only Marathon has. CLUSTER with a value is ==.
const (
	opCluster core.Operator = "CLUSTER"
	opUnlike  core.Operator = "UNLIKE"
	opGroupBy core.Operator = "GROUP_BY"
	opMaxPer  core.Operator = "MAX_PER"
	opIs      core.Operator = "IS"
)

var nativeOperators = map[core.Operator]string{core.Matches: "LIKE", core.Unique: "UNIQUE"}

func nativeConstraint(c core.Constraint) []string {
	operator, value := string(c.Operator), c.Value
	switch c.Operator {
	case core.Equals:
		operator = string(opCluster)
	case core.NotEquals:
		operator, value = string(opUnlike), `\Q`+value+`\E` // Java's quotes for literal text.
	case core.Matches, core.Unique:
		operator = nativeOperators[c.Operator]
	}
	if value == "" {
		return []string{c.Attribute, operator}
	}
	return []string{c.Attribute, operator, value}
}

func constraintOf(words []string) core.Constraint {
	operator, value := word(words, 1), word(words, 2)
	c := core.Constraint{Attribute: word(words, 0), Operator: core.KeyOf(nativeOperators, operator, core.Operator(operator)), Value: value}
	switch {
	case c.Operator == opCluster && value != "":
		c.Operator = core.Equals
	case c.Operator == opUnlike && strings.HasPrefix(value, `\Q`) && strings.Index(value, `\E`) == len(value)-2:
		c.Operator, c.Value = core.NotEquals, value[2:len(value)-2]
	}
	return c
}

func word(words []string, at int) string {
	if at < len(words) {
		return words[at]
	}
	return ""
}

var mesosText = regexp.MustCompile(`^[a-zA-Z0-9_/.-]+$`)

// constraintFault says what is wrong with the value for its operator, or returns "".
func constraintFault(c core.Constraint) string {
	c.Normalize()
	count, err := strconv.Atoi(c.Value)
	switch readBack := constraintOf(nativeConstraint(c)); {
	case c.Operator == core.Unique && c.Value != "":
		return "unique takes no value. Remove it."
	case (c.Operator == opMaxPer || c.Operator == opGroupBy && c.Value != "") && (err != nil || count < 1):
		return string(c.Operator) + " takes a whole number above 0."
	case c.Value == "" && c.Operator != core.Unique && c.Operator != opCluster && c.Operator != opGroupBy:
		return strconv.Quote(string(c.Operator)) + " needs a value."
	case c.Operator == opIs && !mesosText.MatchString(c.Value):
		return `IS takes only letters, digits and "_/.-". Use "==" for other text.`
	case readBack != c:
		return "Write this as the operator " + strconv.Quote(string(readBack.Operator)) + " with the value " + strconv.Quote(readBack.Value) + "."
	}
	return ""
}
