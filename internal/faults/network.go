package faults

import (
	"net/http"
	"regexp"
	"sync"
)

// awayFor is how many requests in a row find the backend away.
const awayFor = 8

var busyStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable}

// disturbance is a network fault in the course of one apply.
type disturbance struct {
	fault Fault
	once  *regexp.Regexp

	mutex sync.Mutex
	// copies counts the requests by method, path and query.
	copies                           map[string]int
	writes, away, injected, accepted int
}

// disturb runs one apply on a bad network. It must succeed all the same.
func (p play) disturb() {
	p.Arrange()
	d := &disturbance{fault: p.fault, once: regexp.MustCompile(p.Once), copies: map[string]int{}}
	p.Proxy.Handle(d.handle)
	p.Folder.Apply(p.Options...)
	p.Proxy.Heal()
	p.t.Logf("injected %d %s", d.injected, p.fault)
	if d.injected == 0 && p.fault != Hang && p.fault != Away {
		p.t.Error("no fault was injected")
	}
	if p.Once != "" && d.accepted != 1 {
		p.t.Errorf("the backend accepted %q %d times", p.Once, d.accepted)
	}
	p.expectSettled()
}

// strikes decides a request's fate, and numbers the faults.
func (d *disturbance) strikes(e *Exchange) (strikes bool, number int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	key := e.String()
	if e.Writes() {
		key += e.request.URL.RawQuery
	}
	d.copies[key]++
	switch d.fault {
	case Away:
		if strikes = d.away > 0; strikes {
			d.away--
		} else if e.Writes() {
			d.away = awayFor
		}
	case Hang:
		strikes = d.injected == 0 && d.writes > 0 && !e.Writes()
	case HangAfterWrite:
		strikes = d.injected == 0 && e.Writes()
	default:
		strikes = d.copies[key] == 1
	}
	if e.Writes() {
		d.writes++
	}
	if strikes {
		d.injected++
	}
	return strikes, d.injected
}

func (d *disturbance) handle(e *Exchange) {
	strikes, number := d.strikes(e)
	arrives := !strikes || d.fault == LostReply || d.fault == BadGateway || d.fault == HangAfterWrite
	if arrives && e.Forward() && d.once.MatchString(e.String()) {
		d.mutex.Lock()
		d.accepted++
		d.mutex.Unlock()
	}
	switch {
	case !strikes:
		e.Deliver()
	case d.fault == Busy:
		e.Refuse(busyStatuses[number%len(busyStatuses)])
	case d.fault == BadGateway:
		e.Refuse(http.StatusBadGateway)
	case d.fault == Hang, d.fault == HangAfterWrite:
		e.Hang()
	default:
		e.Reset()
	}
}
