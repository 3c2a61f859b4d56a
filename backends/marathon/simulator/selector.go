package simulator

import (
	"net/http"
	"regexp"
	"slices"
)

// A term is a label's key or value. Any other character needs a backslash.
const selectorTerm = `(?:\\.|[-A-Za-z0-9_.])+`

var (
	termPattern   = regexp.MustCompile(selectorTerm)
	escapePattern = regexp.MustCompile(`\\(.)`)
	// The groups are key, comparison, value, set operator, values and separator.
	requirementPattern = regexp.MustCompile(`^\s*(` + selectorTerm + `)` +
		`(?:\s*(==|!=)\s*(` + selectorTerm + `)` +
		`|\s+(in|notin)\s*\(((?:\s*` + selectorTerm + `\s*,)*\s*` + selectorTerm + `\s*)\))?` +
		`\s*(,|$)`)
)

// labelSelector is a list such as "a, b==1, c notin (2, 3)", all of which must hold.
type labelSelector []labelRequirement

// labelRequirement needs the key to be present, even to exclude values.
type labelRequirement struct {
	key      string
	values   []string
	excluded bool
}

func parseLabelSelector(text string) (labelSelector, error) {
	var selector labelSelector
	for rest, more := text, text != ""; more; {
		match := requirementPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, refuse(http.StatusUnprocessableEntity, "Can not parse label selector %s", text)
		}
		key, operator, values, separator := match[1], match[2]+match[4], match[3]+match[5], match[6]
		selector = append(selector, labelRequirement{
			key:      unescapedTerms(key)[0],
			values:   unescapedTerms(values),
			excluded: operator != "==" && operator != "in",
		})
		rest, more = rest[len(match[0]):], separator != ""
	}
	return selector, nil
}

func unescapedTerms(text string) []string {
	terms := termPattern.FindAllString(text, -1)
	for i, term := range terms {
		terms[i] = escapePattern.ReplaceAllString(term, "$1")
	}
	return terms
}

func (s labelSelector) matches(labels map[string]string) bool {
	for _, requirement := range s {
		value, present := labels[requirement.key]
		if !present || slices.Contains(requirement.values, value) == requirement.excluded {
			return false
		}
	}
	return true
}
