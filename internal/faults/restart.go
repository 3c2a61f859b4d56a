package faults

import (
	"net"
	"net/http"
	"regexp"
	"sync"
)

// Restart replays what a backend says as it goes down and comes back. Its Handle is a proxy's handler.
type Restart struct {
	// After matches the write after which it happens.
	After string
	// At matches the first request, after that write, that finds the backend stopping.
	At string
	// Stopping answers that request, and the others on the connections that were open by then. New ones are dropped.
	Stopping func(*Exchange)
	// Starting answers one request each, once the backend takes connections again.
	Starting []func(*Exchange)

	mutex             sync.Mutex
	open              map[net.Addr]bool
	written, stopping bool
	// away and started count the requests of the two phases.
	away, started int
}

// Handle decides a request's fate.
func (r *Restart) Handle(e *Exchange) { r.fate(e)(e) }

func (r *Restart) fate(e *Exchange) func(*Exchange) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	// Each connection has a pointer of its own here, whereas a client's port may be used again.
	connection, _ := e.request.Context().Value(http.LocalAddrContextKey).(net.Addr)
	if !r.stopping {
		if r.open == nil {
			r.open = map[net.Addr]bool{}
		}
		r.open[connection] = true
		r.stopping = r.written && regexp.MustCompile(r.At).MatchString(e.String())
		r.written = r.written || regexp.MustCompile(r.After).MatchString(e.String())
	}
	switch {
	case !r.stopping:
	case r.away < awayFor:
		if r.away++; r.open[connection] {
			return r.Stopping
		}
		return (*Exchange).Reset
	case r.started < len(r.Starting):
		r.started++
		return r.Starting[r.started-1]
	}
	return (*Exchange).Pass
}

// Over reports whether all of it was played.
func (r *Restart) Over() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.away == awayFor && r.started == len(r.Starting)
}

// Says answers in the backend's place.
func Says(status int, header http.Header, text string) func(*Exchange) {
	return func(e *Exchange) {
		e.reply, e.text = &http.Response{StatusCode: status, Header: header}, []byte(text)
		e.Deliver()
	}
}

// Rewrites hands on the backend's answer with every match of a pattern replaced.
func Rewrites(pattern, replacement string) func(*Exchange) {
	return func(e *Exchange) {
		if e.Forward() && e.reply != nil {
			e.text = regexp.MustCompile(pattern).ReplaceAllLiteral(e.text, []byte(replacement))
			e.reply.Header.Del("Content-Length")
		}
		e.Deliver()
	}
}
