package simulator

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// Faults are ways in which real servers have misled their clients.
type Faults struct {
	// ListingDelay is how long after a write its deployment holds the lock, yet is not listed and does nothing.
	ListingDelay time.Duration
	// LockLinger is how long an app stays locked after its deployment has left the list.
	LockLinger time.Duration
	// OldSteps lists a deployment's steps as arrays, with "type" for "action".
	OldSteps bool
	// Undecodable names an app that is returned with values of the wrong types.
	Undecodable string
	// Unlocked forgets each deployment at once, so that writes meet no lock and no limit.
	Unlocked bool
}

// election is the requests that are still to meet a cluster without a leader.
type election struct {
	// refusals are answered with "no leader", and have no effect.
	refusals int
	// atWrite holds the refusals back until the next write, which is applied first if applyWrite is set.
	atWrite, applyWrite bool
}

// LoseLeader refuses the next requests, as a cluster does during an election.
func (s *Server) LoseLeader(requests int) { s.elect(election{refusals: requests}) }

// LoseLeaderAtWrite is LoseLeader from the next write on. If applied is set, that write takes effect and only its answer is lost.
func (s *Server) LoseLeaderAtWrite(requests int, applied bool) {
	s.elect(election{refusals: requests, atWrite: true, applyWrite: applied})
}

func (s *Server) elect(e election) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.election = e
}

// servedWithoutLeader answers the request if an election is on.
func (s *Server) servedWithoutLeader(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	e := s.election
	leaderless := e.refusals > 0 && (!e.atWrite || r.Method != http.MethodGet)
	if leaderless {
		s.election = election{refusals: e.refusals - 1}
	}
	s.mu.Unlock()
	if !leaderless {
		return false
	}
	if e.applyWrite {
		s.routes.ServeHTTP(httptest.NewRecorder(), r)
	}
	status := http.StatusBadGateway
	if s.cluster.release < 7 {
		status = http.StatusServiceUnavailable
	}
	w.Header().Set("Content-Type", "text/html;charset=iso-8859-1")
	w.WriteHeader(status)
	_, _ = w.Write([]byte("<html><body><pre>Could not determine the current leader</pre></body></html>\n"))
	return true
}

// lingeringLock is the lock of a deployment that has ended.
type lingeringLock struct {
	holder *deployment
	until  time.Time
}

// withOldSteps returns the deployments as servers up to 1.1.1 list them.
func withOldSteps(views []deploymentView) any {
	type oldView struct {
		deploymentView
		Steps [][]object `json:"steps"`
	}
	old := make([]oldView, len(views))
	for i, view := range views {
		old[i].deploymentView = view
		for _, step := range view.Steps {
			old[i].Steps = append(old[i].Steps, []object{{"type": step.Actions[0].Action, "app": step.Actions[0].App}})
		}
	}
	return old
}

// shown returns the app as it is answered, which for the undecodable one is not as it is stored.
func (c *cluster) shown(view appView) any {
	if strings.Trim(view.ID, "/") != strings.Trim(c.faults.Undecodable, "/") {
		return view
	}
	return object{"id": view.ID, "instances": "many", "labels": []int{1}, "container": true, "tasks": object{}}
}
