package core

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A survey begins once more reads than Terraform makes at a time have each taken distantRead or longer, or any time at all on a BulkReader.
	surveyAfter = 10
	distantRead = 25 * time.Millisecond
	// Workloads are read ahead once Terraform has asked for one of every sampleOneIn that are like them.
	sampleOneIn = 20
	// readsAhead leaves room for Terraform's own reads under a Nomad connection's limit.
	readsAhead = 28
	// shelfLife is the age from which nothing of a survey is served.
	shelfLife = 10 * time.Second
)

// ReadFunc is a backend's Read.
type ReadFunc[T any] func(context.Context, ID) (T, error)

// BulkReader is a [Lister] that can fetch at once much of what its Read needs for a namespace's workloads.
type BulkReader[T any] interface {
	// ReadInBulk returns a function that answers as Read would have. It may fail for a workload that the bulk left out.
	ReadInBulk(ctx context.Context, namespace string) (ReadFunc[T], error)
}

// Regional is a backend that may stand for another region than the provider's.
type Regional interface{ Region() string }

// ReadAhead speeds up the refresh of many workloads on a distant backend. Terraform asks for ten at a time and does not
// say which come next, so it lists the backend and reads the others before they are asked for. It serves only reads that
// succeeded, each once: every failure and every absence comes from asking the backend then and there.
//
// It must not outlive one run of Terraform. The zero value is ready, and nil reads nothing ahead.
type ReadAhead[T any] struct {
	stopped atomic.Bool
	mutex   sync.Mutex
	surveys map[surveyScope]*survey[T]
}

type surveyScope struct{ noun, region string }

// Stop must come before any write. Nothing that was read ahead is served after it.
func (a *ReadAhead[T]) Stop() { a.stopped.Store(true) }

// read returns what direct, which is the backend's Read, says of a canonical ID.
func (a *ReadAhead[T]) read(ctx context.Context, noun string, backend Finder, direct ReadFunc[T], id ID) (T, error) {
	lister, lists := backend.(Lister)
	if a == nil || !lists || a.stopped.Load() {
		return direct(ctx, id)
	}
	scope := surveyScope{noun: noun}
	if regional, has := backend.(Regional); has {
		scope.region = regional.Region()
	}
	s := a.surveyOf(scope, lister, direct)
	if ahead := s.claim(id); ahead != nil {
		if live, ok := awaitRead(ctx, ahead); ok {
			return live, nil
		}
	}
	start := time.Now()
	live, err := direct(ctx, id)
	if err == nil {
		s.noteRead(time.Since(start))
	}
	return live, err
}

func (a *ReadAhead[T]) surveyOf(scope surveyScope, lister Lister, direct ReadFunc[T]) *survey[T] {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if s := a.surveys[scope]; s != nil && !s.hasExpired() {
		return s
	}
	if a.surveys == nil {
		a.surveys = map[surveyScope]*survey[T]{}
	}
	a.surveys[scope] = newSurvey(lister, direct)
	return a.surveys[scope]
}

// awaitRead gives up when ctx ends, as the read itself belongs to the survey.
func awaitRead[T any](ctx context.Context, read func() (T, error)) (live T, ok bool) {
	result := make(chan T, 1)
	go func() {
		defer close(result)
		if live, err := read(); err == nil {
			result <- live
		}
	}()
	select {
	case live, ok = <-result:
	case <-ctx.Done():
	}
	return live, ok
}
