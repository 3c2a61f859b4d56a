package simulator

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
)

var mesosText = regexp.MustCompile(`^[a-zA-Z0-9_/.-]*$`)

func (v *violations) checkConstraints(a *appSpec) {
	for i, constraint := range a.Constraints {
		fault := constraintFault(constraint)
		v.addIf(fault != "", element("/constraints", i), fault)
	}
}

func constraintFault(constraint []string) string {
	if len(constraint) < 2 || len(constraint) > 3 {
		return "Each constraint must have either 2 or 3 fields"
	}
	hasValue, value := len(constraint) == 3, strings.Join(constraint[2:], "")
	_, notInteger := strconv.Atoi(value)
	switch strings.ToUpper(constraint[1]) {
	case "CLUSTER":
	case "UNIQUE":
		if hasValue {
			return "UNIQUE does not accept a value"
		}
	case "GROUP_BY":
		if hasValue && notInteger != nil {
			return "GROUP BY must define an integer value or else no value at all"
		}
	case "MAX_PER":
		if notInteger != nil {
			return "MAX_PER requires an integer value"
		}
	case "LIKE", "UNLIKE":
		return regexpFault(value)
	case "IS":
		if !hasValue || !mesosText.MatchString(value) {
			return "IS only supports Mesos text and float values (see http://mesos.apache.org/documentation/latest/attributes-resources/)"
		}
	default:
		return "operator must be one of the following UNIQUE, CLUSTER, GROUP_BY, LIKE, MAX_PER, UNLIKE or IS"
	}
	return ""
}

// regexpFault reports only faults that Java sees too. It accepts much that Go
// does not, such as lookahead.
func regexpFault(pattern string) string {
	if pattern == "" {
		return "LIKE and UNLIKE require a non-empty, regular expression value"
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		switch fault.Code {
		case syntax.ErrMissingBracket, syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingRepeatArgument:
			return "is not a valid regular expression"
		}
	}
	return ""
}

// refuseLowerCaseOperators fails where Marathon does: after validation, which
// ignores an operator's case.
func refuseLowerCaseOperators(a *appSpec) error {
	for _, constraint := range a.Constraints {
		if constraint[1] != strings.ToUpper(constraint[1]) {
			return serverError("illegal constraint specification %s", strings.Join(constraint, ","))
		}
	}
	return nil
}
