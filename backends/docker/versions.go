package docker

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/docker/docker/api/types/swarm"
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

// version is one secret or config object.
type version struct {
	id, name string
	created  time.Time
}

// currentSecret finds the newest version of a secret, or the one with this ID or versioned name.
func (e *Engine) currentSecret(ctx context.Context, name string) (id, objectName string, err error) {
	secrets, err := e.API.SecretList(ctx, swarm.SecretListOptions{})
	if err != nil {
		return "", "", e.Classify(err)
	}
	all := make([]version, len(secrets))
	for i, secret := range secrets {
		all[i] = version{secret.ID, secret.Spec.Name, secret.CreatedAt}
	}
	return currentVersion(all, "secret", name)
}

// currentConfig finds the newest version of a config, or the one with this ID or versioned name.
func (e *Engine) currentConfig(ctx context.Context, name string) (id, objectName string, err error) {
	configs, err := e.API.ConfigList(ctx, swarm.ConfigListOptions{})
	if err != nil {
		return "", "", e.Classify(err)
	}
	all := make([]version, len(configs))
	for i, config := range configs {
		all[i] = version{config.ID, config.Spec.Name, config.CreatedAt}
	}
	return currentVersion(all, "config", name)
}

// currentVersion does not classify a miss, which a caller would take to mean that its service is gone.
func currentVersion(all []version, noun, name string) (id, objectName string, err error) {
	matches := slices.DeleteFunc(all, func(v version) bool { return v.id != name && v.name != name && logicalName(v.name) != name })
	if len(matches) == 0 {
		return "", "", fmt.Errorf("the Swarm has no %[1]s named %[2]q\n\nCreate it with a workload_docker_%[1]s resource, or with `docker %[1]s create`", noun, name)
	}
	newest := slices.MaxFunc(matches, func(a, b version) int { return a.created.Compare(b.created) })
	return newest.id, newest.name, nil
}
