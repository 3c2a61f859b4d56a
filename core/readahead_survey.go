package core

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
)

// survey is one listing of a backend, and the reads that follow from it.
type survey[T any] struct {
	lister Lister
	direct ReadFunc[T]
	// slots holds a token for each read under way that nobody has asked for.
	slots chan struct{}

	mutex sync.Mutex
	// slowReads counts direct reads. One that is quick sets near for good, unless reading in bulk pays even then.
	slowReads int
	near      bool
	// lifetime is nil until the listing is requested, and ends at expiry.
	lifetime context.Context
	expiry   time.Time
	samples  map[string]*sample[T]
	// waiting holds the listed names that are not yet read ahead, by namespace.
	waiting map[string][]string
	ahead   map[ID]func() (T, error)
}

// sample is what Terraform has asked for in one namespace.
type sample[T any] struct {
	names map[string]bool
	// prefix is what all those names start with. A name that starts otherwise is probably someone else's.
	prefix string
	reader func() ReadFunc[T]
}

func newSurvey[T any](lister Lister, direct ReadFunc[T]) *survey[T] {
	return &survey[T]{
		lister: lister, direct: direct, slots: make(chan struct{}, readsAhead),
		samples: map[string]*sample[T]{}, waiting: map[string][]string{}, ahead: map[ID]func() (T, error){},
	}
}

func (s *survey[T]) hasExpired() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.lifetime != nil && !time.Now().Before(s.expiry)
}

// claim takes the read of a workload out of the survey, if it is there.
func (s *survey[T]) claim(id ID) func() (T, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	asked := s.samples[id.Namespace]
	if asked == nil {
		asked = &sample[T]{map[string]bool{}, id.Name, sync.OnceValue(func() ReadFunc[T] { return s.readerFor(id.Namespace) })}
		s.samples[id.Namespace] = asked
	}
	for asked.names[id.Name] = true; !strings.HasPrefix(id.Name, asked.prefix); {
		asked.prefix = asked.prefix[:len(asked.prefix)-1]
	}
	s.consider(id.Namespace)
	defer delete(s.ahead, id)
	return s.ahead[id]
}

func (s *survey[T]) noteRead(took time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, savesRequests := s.lister.(BulkReader[T])
	s.near = s.near || took < distantRead && !savesRequests
	if s.slowReads++; s.slowReads > surveyAfter && !s.near && s.lifetime == nil {
		lifetime, end := context.WithCancel(context.Background())
		s.lifetime, s.expiry = lifetime, time.Now().Add(shelfLife)
		time.AfterFunc(shelfLife, end)
		go s.list()
	}
}

// list leaves a failure unreported, as credentials that may not list can still read.
func (s *survey[T]) list() {
	listed, err := s.lister.List(s.lifetime)
	if err != nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, each := range listed {
		if !each.Bulky {
			s.waiting[each.ID.Namespace] = append(s.waiting[each.ID.Namespace], each.ID.Name)
		}
	}
	for namespace := range s.samples {
		s.consider(namespace)
	}
}

// consider starts to read the workloads that the sample speaks for, once it is large enough. It needs the mutex held.
func (s *survey[T]) consider(namespace string) {
	asked := s.samples[namespace]
	resembles := func(name string) bool { return strings.HasPrefix(name, asked.prefix) }
	var alike []string
	for _, name := range s.waiting[namespace] {
		if resembles(name) {
			alike = append(alike, name)
		}
	}
	if len(alike) > 0 && len(alike) <= sampleOneIn*len(asked.names) {
		s.waiting[namespace] = slices.DeleteFunc(s.waiting[namespace], resembles)
		go s.readAll(namespace, alike, asked.reader)
	}
}

func (s *survey[T]) readerFor(namespace string) ReadFunc[T] {
	if bulk, can := s.lister.(BulkReader[T]); can {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
		if read, err := bulk.ReadInBulk(s.lifetime, namespace); err == nil {
			return read
		}
	}
	return s.direct
}

func (s *survey[T]) readAll(namespace string, names []string, reader func() ReadFunc[T]) {
	for _, readOnce := range s.offer(namespace, names, reader()) {
		if s.lifetime.Err() != nil {
			return
		}
		s.slots <- struct{}{}
		go func() {
			_, _ = readOnce()
			<-s.slots
		}()
	}
}

// offer returns a read for each workload that has not been asked for yet. Whoever claims one before its turn starts it.
func (s *survey[T]) offer(namespace string, names []string, read ReadFunc[T]) (reads []func() (T, error)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, name := range names {
		if id := (ID{name, namespace}); !s.samples[namespace].names[name] {
			s.ahead[id] = sync.OnceValues(func() (T, error) { return read(s.lifetime, id) })
			reads = append(reads, s.ahead[id])
		}
	}
	return reads
}
