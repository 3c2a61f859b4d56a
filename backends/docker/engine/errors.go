package engine

import (
	"context"
	"errors"
	"io"
	"net"
	"regexp"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/client"

	"terraform-provider-workload/core"
)

var (
	// absent is the engine's own wording, which a proxy's 404 page does not have.
	absent = regexp.MustCompile(`(?i)^Error response from daemon: (no such container|no container with name|no such service|service \S+ not found)`)
	// ambiguous means that nothing has the name, and that several IDs start with it.
	ambiguous = regexp.MustCompile(`(?i)multiple IDs found with provided prefix|is ambiguous \(\d+ matches found\)`)
)

// Classify gives an error its kind, and names the engine in it.
func (e *Connection) Classify(err error) error {
	if err == nil {
		return nil
	}
	if fault := e.connectionFault(err); fault != nil {
		return fault
	}
	_, dropped := errors.AsType[*net.OpError](err)
	switch {
	case client.IsErrConnectionFailed(err), errors.Is(err, context.DeadlineExceeded), errors.Is(err, io.ErrUnexpectedEOF), dropped:
		return e.address.Unreachable(err)
	case errdefs.IsNotFound(err) && absent.MatchString(err.Error()), ambiguous.MatchString(err.Error()):
		return core.Classify(core.ErrNotFound, err)
	case errdefs.IsUnauthorized(err), errdefs.IsPermissionDenied(err):
		return e.address.Denied(err)
	case strings.Contains(err.Error(), "update out of sequence"):
		// Swarm reports a stale version as a 500, and moves the version itself during a rollout.
		return core.Classify(core.ErrConflict, err)
	}
	return e.address.Answered(errors.New(Message(err)))
}

// ClassifyCreate also recognises a name that is taken.
func (e *Connection) ClassifyCreate(err error) error {
	// Podman says "already in use" with a 500.
	if errdefs.IsConflict(err) || err != nil && strings.Contains(err.Error(), "is already in use by") {
		return core.Classify(core.ErrExists, err)
	}
	return e.Classify(err)
}

// Message returns the engine's own words.
func Message(err error) string {
	return strings.TrimPrefix(err.Error(), "Error response from daemon: ")
}
