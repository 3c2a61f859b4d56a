package docker

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"

	"github.com/docker/docker/api/types/filters"
)

// Swarm can neither change a secret or config nor delete one that is in use. So
// the first object is called NAME, and each one that succeeds it NAME.v-8HEX.
var versionSuffix = regexp.MustCompile(`\.v-[0-9a-f]{8}$`)

// logicalName returns the name that all versions of a secret or config share.
func logicalName(objectName string) string { return versionSuffix.ReplaceAllString(objectName, "") }

// nextVersionName is random, since a hash would let anyone test guesses at the data.
func nextVersionName(name string) string {
	var suffix [4]byte
	_, _ = rand.Read(suffix[:]) // It never fails.
	return fmt.Sprintf("%s.v-%x", name, suffix)
}

// currentVersion finds the newest version of a secret or config, or the one with this ID or versioned name.
// It does not classify a miss, which a caller would take to mean that its service is gone.
func (e *Engine) currentVersion(ctx context.Context, store sealedStore, name string) (id, objectName string, err error) {
	all, err := store.list(ctx, filters.NewArgs())
	if err != nil {
		return "", "", e.Classify(err)
	}
	matches := slices.DeleteFunc(all, func(v sealedVersion) bool {
		return v.ID != name && v.Spec.Name != name && logicalName(v.Spec.Name) != name
	})
	if len(matches) == 0 {
		return "", "", fmt.Errorf("the Swarm has no %[1]s named %[2]q\n\nCreate it with a workload_docker_%[1]s resource, or with `docker %[1]s create`", store.noun, name)
	}
	newest := slices.MaxFunc(matches, func(a, b sealedVersion) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return newest.ID, newest.Spec.Name, nil
}
