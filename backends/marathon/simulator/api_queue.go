package simulator

import (
	"fmt"
	"net/http"
	"time"
)

type queueItem struct {
	App   *appVersion `json:"app,omitempty"`
	Pod   *podView    `json:"pod,omitempty"`
	Count int         `json:"count"`
	Role  string      `json:"role"`
	Since timestamp   `json:"since"`
	Delay struct {
		TimeLeftSeconds int  `json:"timeLeftSeconds"`
		Overdue         bool `json:"overdue"`
	} `json:"delay"`
	Offers           offerSummary  `json:"processedOffersSummary"`
	LastUnusedOffers []unusedOffer `json:"lastUnusedOffers,omitempty"`
}

type offerSummary struct {
	Processed     int          `json:"processedOffersCount"`
	Unused        int          `json:"unusedOffersCount"`
	LastUnusedAt  timestamp    `json:"lastUnusedOfferAt,omitempty"`
	LastUsedAt    timestamp    `json:"lastUsedOfferAt,omitempty"`
	LastOffers    []filterStep `json:"rejectSummaryLastOffers"`
	LaunchAttempt []filterStep `json:"rejectSummaryLaunchAttempt"`
}

type filterStep struct {
	Reason    declineReason `json:"reason"`
	Declined  int           `json:"declined"`
	Processed int           `json:"processed"`
}

type unusedOffer struct {
	Offer     offerView       `json:"offer"`
	Reason    []declineReason `json:"reason"`
	Timestamp timestamp       `json:"timestamp"`
}

type offerView struct {
	ID         string           `json:"id"`
	AgentID    string           `json:"agentId"`
	Hostname   string           `json:"hostname"`
	Resources  []scalarResource `json:"resources"`
	Attributes [0]struct{}      `json:"attributes"`
}

type scalarResource struct {
	Name   string  `json:"name"`
	Role   string  `json:"role"`
	Scalar float64 `json:"scalar"`
}

func (c *cluster) listQueue(r request) (response, error) {
	items := []queueItem{}
	for _, a := range c.sortedApps() {
		if a.queued == nil {
			continue
		}
		item := a.queueItem()
		if r.embeds("lastUnusedOffers") {
			item.LastUnusedOffers = a.queued.unusedOffers()
		}
		items = append(items, item)
	}
	return found(map[string][]queueItem{"queue": items})
}

func (c *cluster) resetDelay(r request) (response, error) {
	a, ok := c.apps[r.appID]
	if !ok || a.queued == nil {
		return response{}, refuse(http.StatusNotFound, "Application %s not found in tasks queue.", r.appID)
	}
	a.backoff = backoff{}
	return response{status: http.StatusNoContent}, nil
}

func (a *app) queueItem() queueItem {
	q := a.queued
	var lastOffers offerTally
	for _, o := range q.lastOffers {
		if o != nil {
			lastOffers.add(o)
		}
	}
	item := queueItem{
		App: a.current, Count: q.waiting, Role: a.current.Role, Since: q.since,
		Offers: offerSummary{
			Processed: q.allOffers.processed, Unused: q.allOffers.unused,
			LastUnusedAt: q.lastUnusedAt, LastUsedAt: q.lastUsedAt,
			LastOffers: lastOffers.filterSteps(), LaunchAttempt: q.allOffers.filterSteps(),
		},
	}
	if a.current.isPod() {
		item.App, item.Pod = nil, new(a.current.podView())
	}
	left := max(0, time.Until(a.backoff.until))
	item.Delay.TimeLeftSeconds, item.Delay.Overdue = int(left.Seconds()), left == 0
	return item
}

// filterSteps shows how many offers reached each filter and how many it declined.
func (t *offerTally) filterSteps() []filterStep {
	var steps []filterStep
	remaining := t.processed
	for _, reason := range declineReasons {
		steps = append(steps, filterStep{Reason: reason, Declined: t.declined[reason], Processed: remaining})
		remaining -= t.declined[reason]
	}
	return steps
}

func (q *queueEntry) unusedOffers() []unusedOffer {
	var unused []unusedOffer
	for _, o := range q.lastOffers {
		if o == nil || len(o.declinedFor) == 0 {
			continue
		}
		unused = append(unused, unusedOffer{Reason: o.declinedFor, Timestamp: o.at, Offer: offerView{
			ID: fmt.Sprintf("%s-O%d", clusterID, o.agent), AgentID: o.agent.id(), Hostname: agentHost,
			Resources: []scalarResource{{"cpus", "*", o.free.cpus}, {"mem", "*", o.free.mem}, {"disk", "*", o.free.disk}},
		}})
	}
	return unused
}
