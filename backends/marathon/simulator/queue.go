package simulator

import "time"

// maxLaunchesPerOffer bounds the work of one tick, however many instances an app asks for.
const maxLaunchesPerOffer = 5

// queueEntry records an app's wait for instances to be launched.
type queueEntry struct {
	waiting    int
	since      timestamp
	lastOffers [agentCount]*offer
	allOffers  offerTally

	lastUsedAt, lastUnusedAt timestamp
}

// offerTally counts each declined offer under the first filter that it failed.
type offerTally struct {
	processed, unused int
	declined          map[declineReason]int
}

func (t *offerTally) add(o *offer) {
	t.processed++
	if len(o.declinedFor) == 0 {
		return
	}
	if t.declined == nil {
		t.declined = map[declineReason]int{}
	}
	t.unused++
	t.declined[o.declinedFor[0]]++
}

func (q *queueEntry) record(o *offer) {
	q.lastOffers[o.agent] = o
	q.allOffers.add(o)
	if len(o.declinedFor) == 0 {
		q.lastUsedAt = o.at
	} else {
		q.lastUnusedAt = o.at
	}
}

// launch starts up to wanted tasks and leaves the rest in the queue.
func (c *cluster) launch(a *app, wanted int, now time.Time) []*task {
	if a.queued == nil {
		a.queued = &queueEntry{since: timestampOf(now)}
	}
	a.queued.waiting = wanted

	var launched []*task
	if !now.Before(a.backoff.until) {
		for on := range agent(agentCount) {
			launched = append(launched, c.launchOn(on, a, now)...)
		}
	}
	if a.queued.waiting == 0 {
		a.queued = nil
	}
	return launched
}

func (c *cluster) launchOn(on agent, a *app, now time.Time) []*task {
	var launched []*task
	for range min(a.queued.waiting, maxLaunchesPerOffer) {
		o := c.offerFrom(on, now)
		t := o.match(a.current, now)
		a.queued.record(&o)
		if t == nil {
			break
		}
		a.queued.waiting--
		a.parked = a.parked[min(1, len(a.parked)):]
		c.tasks = append(c.tasks, t)
		launched = append(launched, t)
	}
	return launched
}

// backoff delays an app's launches after its tasks fail.
type backoff struct {
	delaySeconds float64
	until        time.Time
}

func (b *backoff) extend(spec *appSpec, now time.Time) {
	grown := max(float64(spec.BackoffSeconds), b.delaySeconds*spec.BackoffFactor)
	b.delaySeconds = min(grown, float64(spec.MaxLaunchDelaySeconds))
	b.until = now.Add(time.Duration(b.delaySeconds * float64(time.Second)))
}
