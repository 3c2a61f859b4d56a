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

// Address is where a backend is, and which setting said so.
type Address struct {
	// Service is what answers there: "Docker", "Nomad".
	Service string
	// Value holds no credentials.
	Value string
	// Source completes "from ...": "DOCKER_HOST".
	Source string
}

func (a Address) String() string {
	return fmt.Sprintf("%s at %s (from %s)", a.Service, a.Value, a.Source)
}

// Unreachable reports that the address gave no answer.
func (a Address) Unreachable(cause error) error {
	return Classify(ErrUnreachable, fmt.Errorf("cannot reach %s: %w\n\nStart it, or correct the address", a, cause))
}

// Denied reports that the address refused the credentials.
func (a Address) Denied(cause error) error {
	return Classify(ErrDenied, fmt.Errorf("%s denied access: %w\n\nCheck the credentials and what they permit", a, cause))
}

// Answered reports any other failure, naming who answered.
func (a Address) Answered(cause error) error { return fmt.Errorf("%s answered: %w", a, cause) }
