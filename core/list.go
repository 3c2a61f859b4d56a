package core

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// Lister is a Backend that can name its workloads.
type Lister interface {
	// List never writes. It leaves out what something else owns, such as a Swarm task's container or a job's child.
	List(ctx context.Context) ([]Listed, error)
}

// Listed is as much of a workload as a Filter needs.
type Listed struct {
	ID     ID
	Labels map[string]string
	// Native names what it is, such as "a pod", when only a document can describe it.
	Native string
	// Bulky is set when reading it downloads files of any size, which rules out reading it ahead.
	Bulky bool
}

// Filter chooses workloads. Its texts are patterns in which "*" stands for anything. The zero Filter chooses all.
type Filter struct {
	// A workload must match one of the namespaces, and one of the names.
	Namespaces, Names []string
	// It must have all the labels.
	Labels map[string]string
}

func (a *Abilities) matcher(f Filter) func(Listed) bool {
	var canonical []string
	for _, namespace := range f.Namespaces {
		canonical = append(canonical, a.CanonicalID(ID{Namespace: namespace}).Namespace)
	}
	namespaces, names, labels := anyOf(canonical...), anyOf(f.Names...), map[string]*regexp.Regexp{}
	for key, value := range f.Labels {
		labels[key] = anyOf(value)
	}
	return func(l Listed) bool {
		for key, pattern := range labels {
			if value, set := l.Labels[key]; !set || !pattern.MatchString(value) {
				return false
			}
		}
		// Where a namespace is a prefix, the backend's own CLI shows the name with it.
		byWholeName := a.NamespaceSeparator != "" && names.MatchString(l.ID.Joined(a.NamespaceSeparator))
		return namespaces.MatchString(l.ID.Namespace) && (byWholeName || names.MatchString(l.ID.Name))
	}
}

// anyOf matches everything when there are no patterns.
func anyOf(patterns ...string) *regexp.Regexp {
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD")), `\*`, ".*")
	}
	return regexp.MustCompile(`(?s)^(` + strings.Join(patterns, "|") + `)$`)
}
