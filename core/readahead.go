package core

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A survey begins once more reads than Terraform makes at a time have each taken distantRead or longer.
	surveyAfter = 10
	distantRead = 25 * time.Millisecond
	// A namespace is read ahead once Terraform has asked for one of every sampleOneIn workloads in it.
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
	a.surveys[scope] = &survey[T]{
		lister: lister, direct: direct, slots: make(chan struct{}, readsAhead),
		asked: map[string]map[string]bool{}, ahead: map[ID]func() (T, error){},
	}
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

// survey is one listing of a backend, and the reads that follow from it.
type survey[T any] struct {
	lister Lister
	direct ReadFunc[T]
	// slots holds a token for each read under way that nobody has asked for.
	slots chan struct{}

	mutex sync.Mutex
	// slowReads counts direct reads. One that is quick sets near for good.
	slowReads int
	near      bool
	// expiry is zero until the listing is requested.
	expiry time.Time
	// asked holds the names that Terraform has asked for, and waiting the listed ones that are not yet read ahead, by namespace.
	asked   map[string]map[string]bool
	waiting map[string][]ID
	ahead   map[ID]func() (T, error)
}

func (s *survey[T]) hasExpired() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return !s.expiry.IsZero() && !time.Now().Before(s.expiry)
}

// claim takes the read of a workload out of the survey, if it is there.
func (s *survey[T]) claim(id ID) func() (T, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.asked[id.Namespace] == nil {
		s.asked[id.Namespace] = map[string]bool{}
	}
	s.asked[id.Namespace][id.Name] = true
	s.consider(id.Namespace)
	defer delete(s.ahead, id)
	return s.ahead[id]
}

func (s *survey[T]) noteRead(took time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.near = s.near || took < distantRead
	if s.slowReads++; s.slowReads > surveyAfter && !s.near && s.expiry.IsZero() {
		s.expiry = time.Now().Add(shelfLife)
		go s.list()
	}
}

// list leaves a failure unreported, as credentials that may not list can still read.
func (s *survey[T]) list() {
	ctx, cancel := context.WithDeadline(context.Background(), s.expiry)
	defer cancel()
	listed, err := s.lister.List(ctx)
	if err != nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waiting = map[string][]ID{}
	for _, each := range listed {
		s.waiting[each.ID.Namespace] = append(s.waiting[each.ID.Namespace], each.ID)
	}
	for namespace := range s.asked {
		s.consider(namespace)
	}
}

// consider needs the mutex held.
func (s *survey[T]) consider(namespace string) {
	if ids := s.waiting[namespace]; len(ids) > 0 && len(ids) <= sampleOneIn*len(s.asked[namespace]) {
		delete(s.waiting, namespace)
		go s.readNamespace(namespace, ids)
	}
}

func (s *survey[T]) readNamespace(namespace string, ids []ID) {
	// A read that is claimed before its turn needs the context too, so only the expiry ends it.
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(time.Until(s.expiry), cancel)
	read := s.direct
	if bulk, can := s.lister.(BulkReader[T]); can {
		s.slots <- struct{}{}
		if fromBulk, err := bulk.ReadInBulk(ctx, namespace); err == nil {
			read = fromBulk
		}
		<-s.slots
	}
	for _, readOnce := range s.offer(ctx, ids, read) {
		if s.slots <- struct{}{}; ctx.Err() != nil {
			<-s.slots
			return
		}
		go func() {
			_, _ = readOnce()
			<-s.slots
		}()
	}
}

// offer returns a read for each workload that has not been asked for yet, and lets each be claimed.
func (s *survey[T]) offer(ctx context.Context, ids []ID, read ReadFunc[T]) (reads []func() (T, error)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, id := range ids {
		if !s.asked[id.Namespace][id.Name] {
			s.ahead[id] = sync.OnceValues(func() (T, error) { return read(ctx, id) })
			reads = append(reads, s.ahead[id])
		}
	}
	return reads
}
