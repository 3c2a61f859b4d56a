package core

import (
	"errors"
	"fmt"
)

// The kinds of failure that the core acts on. A backend attaches one with Classify.
var (
	// ErrNotFound is the backend's own word that the workload does not exist.
	// A proxy's 404 page, a denial or a timeout is never this.
	ErrNotFound = errors.New("not found")
	// ErrExists is a create refused because the name is taken.
	ErrExists = errors.New("already exists")
	// ErrConflict is a write that was refused whole because of another, and is safe to repeat.
	ErrConflict = errors.New("conflicting write")
	// ErrSuperseded is an undo that was not made, because the workload is by now someone else's version.
	ErrSuperseded = errors.New("superseded")
	// ErrUnreachable is a backend that gave no answer.
	ErrUnreachable = errors.New("unreachable")
	// ErrDenied is a refusal of the credentials.
	ErrDenied = errors.New("access denied")
)

type classified struct{ kind, cause error }

func (c classified) Error() string   { return c.cause.Error() }
func (c classified) Unwrap() []error { return []error{c.kind, c.cause} }

// Classify marks cause as being of the given kind, leaving its text alone.
func Classify(kind, cause error) error { return classified{kind, cause} }

// deletedSincePlan words an update that finds nothing to update.
func deletedSincePlan(notFound error) error {
	return fmt.Errorf("it was deleted after the plan was made; plan again to create it: %w", notFound)
}

type concerning struct {
	error
	field Field
}

func (c concerning) Unwrap() error { return c.error }

// Concerning marks a backend's refusal as being about an attribute or a whole block, leaving its text alone.
func Concerning(field Field, cause error) error { return concerning{cause, field} }

// ConcernOf returns the field that Concerning gave an error, or "".
func ConcernOf(err error) Field {
	marked, _ := errors.AsType[concerning](err)
	return marked.field
}
