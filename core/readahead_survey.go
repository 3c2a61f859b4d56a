package core

import (
	"context"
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
		if !each.Bulky {
			s.waiting[each.ID.Namespace] = append(s.waiting[each.ID.Namespace], each.ID)
		}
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
