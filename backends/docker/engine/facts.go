package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/api/types/versions"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
)

// Remembered holds the first answer that was not an error.
type Remembered[T any] struct {
	mutex sync.Mutex
	value T
	known bool
}

// Get calls fetch until it has once succeeded.
func (r *Remembered[T]) Get(fetch func() (T, error)) (_ T, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.known {
		r.value, err = fetch()
		r.known = err == nil
	}
	return r.value, err
}

// Info returns what the engine says of itself, asking once.
func (e *Connection) Info(ctx context.Context) (system.Info, error) {
	return e.systemInfo.Get(func() (system.Info, error) {
		info, err := e.API.Info(ctx)
		return info, e.Classify(err)
	})
}

// APIVersion returns the API version that requests use.
func (e *Connection) APIVersion(ctx context.Context) (string, error) {
	return e.negotiated.Get(func() (string, error) {
		// The client's own negotiation hides a failure, and then claims its newest version.
		ping, err := e.API.Ping(ctx)
		if err != nil {
			return "", e.Classify(err)
		}
		e.API.NegotiateAPIVersionPing(ping)
		return e.API.ClientVersion(), nil
	})
}

// RequireAPI refuses a setting that an engine below the version would silently ignore.
func (e *Connection) RequireAPI(ctx context.Context, version string, setting core.Field) error {
	spoken, err := e.APIVersion(ctx)
	if err != nil || !versions.LessThan(spoken, version) {
		return err
	}
	return fmt.Errorf("the setting %s needs Docker API %s, but the connection to %s uses API %s\n\n%s, or remove the setting",
		setting, version, e.address, spoken, versionRemedy("Upgrade the engine"))
}

// versionRemedy returns the usual way out of a version mismatch, unless the user chose the version.
func versionRemedy(usual string) string {
	if os.Getenv(client.EnvOverrideAPIVersion) != "" {
		return "Unset " + client.EnvOverrideAPIVersion + ", which pins that version"
	}
	return usual
}

// IsPodman reports whether it is Podman that answers, asking once.
func (e *Connection) IsPodman(ctx context.Context) (bool, error) {
	return e.podman.Get(func() (bool, error) {
		version, err := e.API.ServerVersion(ctx)
		return slices.ContainsFunc(version.Components, func(c types.ComponentVersion) bool { return c.Name == "Podman Engine" }), e.Classify(err)
	})
}
