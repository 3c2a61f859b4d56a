// Package simulator is an HTTP server that behaves as Marathon 1.4, 1.5 or 1.10 does for
// apps and pods: it fills in the same defaults, refuses the same definitions, and runs
// deployments in the background, including those that never finish.
//
// It runs no containers. [Options.Outcome] decides what each task does, and a
// running task answers on its TCP host ports with a page that describes it.
//
// Tasks are placed on three agents of 8 CPUs, 16384 MiB of memory, 102400 MiB
// of disk and no GPUs each. All three are 127.0.0.1, so a fixed host port fits
// only one task at a time. Constraints are stored but do not affect placement,
// and readiness checks pass at once.
//
// A task changes state once per [Options.Tick]. Periods that an app states in
// seconds (launch backoff, health check grace and interval) take real seconds.
//
// The package shares no code with the provider's Marathon client, so that a
// mistake in one is not hidden by the same mistake in the other.
package simulator

import (
	"crypto/subtle"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

const defaultTick = 20 * time.Millisecond

// Options configures a [Server]. The zero value is usable.
type Options struct {
	// Version is one of [Versions]. The default is the latest.
	Version string
	// DefaultNetworkName is the name that a container network gets if it has none.
	DefaultNetworkName string
	// PathPrefix is the path that the API is under, such as "/service/marathon".
	PathPrefix string
	// DCOS, if set, demands a token, which this account gets by logging in.
	DCOS   *Account
	Faults Faults
	// Username and Password turn on basic authentication when either is set.
	Username, Password string
	// Tick is the pace of the scheduler. The default is 20ms.
	Tick time.Duration
	// Outcome decides what a launched task does; nil means that it runs and is
	// healthy. It is called once per task, from one goroutine. While it blocks,
	// the scheduler stands still but the API keeps answering.
	Outcome func(Launch) Outcome
}

// Launch describes a task that is about to start.
type Launch struct {
	AppID, Image, Cmd string
	Args              []string
	// Env leaves out variables that refer to secrets.
	Env map[string]string
	// HealthPaths and HealthCommands leave out the checks that are stored but never run.
	HealthPaths, HealthCommands []string
}

// Outcome is what a task does. The zero value runs and is healthy.
type Outcome struct {
	// LaunchError makes the task fail with this message without ever running,
	// as for an image that cannot be pulled.
	LaunchError string
	// ExitCode, if not zero, makes the task run briefly and then fail. As on
	// Marathon, that is enough to finish a deployment with no health checks.
	ExitCode int
	// Unhealthy makes the task run but fail its health checks.
	Unhealthy bool
}

// Server is a simulated Marathon and the cluster under it.
type Server struct {
	options Options
	routes  *http.ServeMux

	stopScheduler    func()
	schedulerStopped chan struct{}

	mu       sync.Mutex
	cluster  *cluster
	writes   map[string]int
	tokens   map[string]bool
	election election
}

// New starts a simulator with no apps. Call [Server.Close] when done with it.
func New(options Options) *Server {
	if options.Tick <= 0 {
		options.Tick = defaultTick
	}
	if options.Outcome == nil {
		options.Outcome = func(Launch) Outcome { return Outcome{} }
	}
	stop := make(chan struct{})
	s := &Server{
		options:          options,
		stopScheduler:    sync.OnceFunc(func() { close(stop) }),
		schedulerStopped: make(chan struct{}),
		cluster:          newCluster(options),
		tokens:           map[string]bool{},
		writes:           map[string]int{},
	}
	s.routes = s.newRoutes()
	go s.runScheduler(stop)
	return s
}

// Close stops the scheduler and every task's listeners. It may be called again.
func (s *Server) Close() {
	s.stopScheduler()
	<-s.schedulerStopped

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.cluster.tasks {
		t.ports.release()
	}
}

// Writes counts the POST, PUT, PATCH and DELETE requests that named the app in
// their path or body, whether or not they succeeded.
func (s *Server) Writes(appID string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes[absoluteID(appID)]
}

// ServeHTTP serves Marathon's REST API.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.options.DCOS != nil && r.Method == http.MethodPost && r.URL.Path == loginPath {
		s.logIn(w, r)
		return
	}
	route, underPrefix := strings.CutPrefix(r.URL.Path, s.options.PathPrefix)
	if !underPrefix {
		http.NotFound(w, r)
		return
	}
	if !s.authenticated(r) {
		refuseCredentials(w)
		return
	}
	w.Header().Set("X-Marathon-Leader", "http://"+r.Host)

	// Marathon accepts /v2/apps//a/, which ServeMux would answer with a redirect.
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = path.Clean("/"+route), ""
	if !s.servedWithoutLeader(w, r) {
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Server) authenticated(r *http.Request) bool {
	if s.options.DCOS != nil {
		return s.hasToken(r)
	}
	if s.options.Username == "" && s.options.Password == "" {
		return true
	}
	username, password, _ := r.BasicAuth()
	return username == s.options.Username &&
		subtle.ConstantTimeCompare([]byte(password), []byte(s.options.Password)) == 1
}

// refuseCredentials answers in HTML because Jetty, not Marathon, checks them.
func refuseCredentials(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", `basic realm="Mesosphere"`)
	w.Header().Set("Content-Type", "text/html;charset=iso-8859-1")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = w.Write([]byte("<html><head><title>Error 401 Unauthorized</title></head>" +
		"<body><h2>HTTP ERROR 401</h2><pre>Unauthorized</pre></body></html>\n"))
}
