package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// distant is a backend that holds a text for each workload. The tests' clock is synctest's, so their durations are exact.
type distant struct {
	Finder
	latency time.Duration
	// unlisted exists, but is in no listing.
	unlisted ID
	bulky    ID
	listErr  error

	mutex        sync.Mutex
	held         map[ID]string
	reads, lists int
}

func nth(namespace string, i int) ID { return ID{fmt.Sprint("web-", i), namespace} }

func newDistant(sizes map[string]int) *distant {
	d := &distant{latency: 50 * time.Millisecond, held: map[ID]string{}}
	for namespace, size := range sizes {
		for i := range size {
			d.held[nth(namespace, i)] = "old"
		}
	}
	return d
}

func (d *distant) Read(_ context.Context, id ID) (string, error) {
	time.Sleep(d.latency)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.reads++; d.held[id] == "" {
		return "", ErrNotFound
	}
	return d.held[id], nil
}

func (d *distant) List(context.Context) (listed []Listed, err error) {
	time.Sleep(d.latency)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.lists++
	for id := range d.held {
		if id != d.unlisted {
			listed = append(listed, Listed{ID: id, Bulky: id == d.bulky})
		}
	}
	return listed, d.listErr
}

func (d *distant) set(id ID, text string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.held[id] = text
}

// refresher reads as Terraform would, one workload at a time.
type refresher struct {
	*distant
	t     *testing.T
	ahead ReadAhead[string]
}

func (r *refresher) read(id ID) (string, error) {
	return r.ahead.read(r.t.Context(), "app", r.distant, r.Read, id)
}

// begin reads the first workloads of "shop", and waits for whatever that sets off.
func (r *refresher) begin(count int) {
	for i := range count {
		r.expect(nth("shop", i), "old")
	}
	time.Sleep(shelfLife / 2)
	synctest.Wait()
}

func (r *refresher) expect(id ID, want string) {
	r.t.Helper()
	if got, err := r.read(id); got != want || err != nil {
		r.t.Errorf("%v was read as %q, %v; want %q", id, got, err, want)
	}
}

func TestReadingAheadAsksForNoMoreThanIsWorthIt(t *testing.T) {
	for name, test := range map[string]struct {
		sizes                 map[string]int
		asked                 int
		latency               time.Duration
		listErr               error
		wantLists, wantsReads int
	}{
		"one workload":          {map[string]int{"shop": 100}, 1, time.Second, nil, 0, 1},
		"one round of reads":    {map[string]int{"shop": 100}, 10, distantRead, nil, 0, 10},
		"a backend nearby":      {map[string]int{"shop": 100}, 50, time.Millisecond, nil, 0, 50},
		"many workloads":        {map[string]int{"shop": 100, "other": 5}, 11, distantRead, nil, 1, 100},
		"a few among very many": {map[string]int{"shop": 1000}, 49, distantRead, nil, 1, 49},
		"enough among many":     {map[string]int{"shop": 1000}, 50, distantRead, nil, 1, 1000},
		"no right to list":      {map[string]int{"shop": 100}, 50, distantRead, ErrDenied, 1, 50},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := &refresher{distant: newDistant(test.sizes), t: t}
				r.latency, r.listErr = test.latency, test.listErr
				r.begin(test.asked)
				if r.lists != test.wantLists || r.reads != test.wantsReads {
					t.Errorf("%d listings and %d reads, want %d and %d", r.lists, r.reads, test.wantLists, test.wantsReads)
				}
			})
		})
	}
}

// afterReadingAhead runs a test once "shop" has been read ahead from web-11 on.
func afterReadingAhead(t *testing.T, prepare func(*distant), test func(*refresher)) {
	synctest.Test(t, func(t *testing.T) {
		r := &refresher{distant: newDistant(map[string]int{"shop": 20}), t: t}
		prepare(r.distant)
		r.begin(surveyAfter + 1)
		start := time.Now()
		if r.expect(nth("shop", 19), "old"); time.Since(start) > 0 {
			t.Fatal("nothing was read ahead")
		}
		test(r)
	})
}

func TestWhatWasReadAheadIsNotServedOnceItMayBeStale(t *testing.T) {
	id := nth("shop", 15)
	for name, event := range map[string]func(*refresher){
		"after a write": func(r *refresher) { r.ahead.Stop() },
		"a second time": func(r *refresher) { r.expect(id, "old") },
		"when old":      func(*refresher) { time.Sleep(shelfLife / 2) },
	} {
		t.Run(name, func(t *testing.T) {
			afterReadingAhead(t, func(*distant) {}, func(r *refresher) {
				event(r)
				r.set(id, "new")
				r.expect(id, "new")
			})
		})
	}
}

func TestOnlyTheBackendSaysThatAWorkloadIsGone(t *testing.T) {
	unlisted, missedOnce, gone := nth("shop", 15), nth("shop", 16), nth("shop", 17)
	afterReadingAhead(t, func(d *distant) { d.unlisted, d.held[missedOnce], d.held[gone] = unlisted, "", "" }, func(r *refresher) {
		r.set(missedOnce, "old")
		r.expect(unlisted, "old")
		r.expect(missedOnce, "old")
		if _, err := r.read(gone); !errors.Is(err, ErrNotFound) {
			t.Errorf("a workload that is gone gave %v", err)
		}
	})
}

func TestOtherNamesAreReadAheadOnlyOnceOneIsAskedFor(t *testing.T) {
	first, second := ID{"db-1", "shop"}, ID{"db-2", "shop"}
	afterReadingAhead(t, func(d *distant) { d.held[first], d.held[second] = "old", "old" }, func(r *refresher) {
		before := r.reads
		r.expect(first, "old")
		time.Sleep(time.Second)
		synctest.Wait()
		if before != 20 || r.reads != 22 {
			t.Errorf("%d reads before one was asked for, and %d after; want 20 and 22", before, r.reads)
		}
	})
}

func TestABulkyWorkloadIsNotReadAhead(t *testing.T) {
	id := nth("shop", 15)
	afterReadingAhead(t, func(d *distant) { d.bulky = id }, func(r *refresher) {
		r.set(id, "new")
		r.expect(id, "new")
	})
}

type inRegion struct {
	*distant
	region string
}

func (r inRegion) Region() string { return r.region }

func TestWhatWasReadAheadServesNoOtherKindOrRegion(t *testing.T) {
	afterReadingAhead(t, func(*distant) {}, func(r *refresher) {
		id := nth("shop", 15)
		r.set(id, "new")
		ofKind, _ := r.ahead.read(r.t.Context(), "service", r.distant, r.Read, id)
		ofRegion, _ := r.ahead.read(r.t.Context(), "app", inRegion{r.distant, "eu"}, r.Read, id)
		if got := []string{ofKind, ofRegion}; slices.Contains(got, "old") {
			t.Errorf("another kind and another region gave %q", got)
		}
	})
}

// inBulk is a backend that reads a namespace at once.
type inBulk struct{ *distant }

func (inBulk) ReadInBulk(context.Context, string) (ReadFunc[string], error) {
	return func(context.Context, ID) (string, error) { return "bulk", nil }, nil
}

func TestABackendThatReadsInBulkDoesSoNearbyToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDistant(map[string]int{"shop": 20})
		d.latency = time.Millisecond
		var ahead ReadAhead[string]
		for i := range 20 {
			want := "old"
			if i > surveyAfter {
				want = "bulk"
			}
			if got, err := ahead.read(t.Context(), "app", inBulk{d}, d.Read, nth("shop", i)); got != want || err != nil {
				t.Errorf("workload %d was read as %q, %v; want %q", i, got, err, want)
			}
			time.Sleep(10 * d.latency)
		}
		time.Sleep(shelfLife)
	})
}
