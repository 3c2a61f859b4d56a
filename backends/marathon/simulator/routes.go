package simulator

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
)

const maxBodyBytes = 8 << 20

// An endpoint runs with the server's lock held.
type endpoint func(request) (response, error)

type request struct {
	*http.Request
	body []byte
	// appID is the absolute ID in the path, for the routes that have one.
	appID string
}

type response struct {
	status int
	// body is sent as JSON; nil sends none.
	body         any
	deploymentID string
}

func (s *Server) newRoutes() *http.ServeMux {
	c := s.cluster
	routes := http.NewServeMux()
	for pattern, handle := range map[string]endpoint{
		"GET /v2/apps":                  c.listApps,
		"POST /v2/apps":                 s.countingWrites(c.postApp),
		"GET /v2/apps/{app...}":         c.getAppOrVersions,
		"POST /v2/apps/{app...}":        withSuffix("/restart", s.countingWrites(c.restartApp)),
		"PUT /v2/apps/{app...}":         s.countingWrites(c.putApp),
		"PATCH /v2/apps/{app...}":       s.countingWrites(c.patchApp),
		"DELETE /v2/apps/{app...}":      s.countingWrites(c.deleteApp),
		"GET /v2/pods":                  c.listPods,
		"POST /v2/pods":                 s.countingWrites(c.writePod),
		"GET /v2/pods/{app...}":         c.getPod,
		"PUT /v2/pods/{app...}":         s.countingWrites(c.writePod),
		"DELETE /v2/pods/{app...}":      s.countingWrites(c.deletePod),
		"GET /v2/deployments":           c.listDeployments,
		"DELETE /v2/deployments/{plan}": c.deleteDeployment,
		"GET /v2/queue":                 c.listQueue,
		"DELETE /v2/queue/{app...}":     withSuffix("/delay", s.countingWrites(c.resetDelay)),
		"GET /v2/info":                  c.getInfo,
		"GET /v2/leader":                getLeader,
		"/v2/apps":                      unknownRoute,
		"/v2/queue":                     unknownRoute,
		"/":                             unknownRoute,
	} {
		routes.Handle(pattern, s.serve(handle))
	}
	routes.HandleFunc("GET /ping", ping)
	return routes
}

func (s *Server) serve(handle endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := s.cluster.release.answer(s.call(handle, w, r))
		if err != nil {
			refusal := serverError("%v", err)
			errors.As(err, &refusal)
			reply = response{status: refusal.status, body: refusal}
		}
		reply.write(w)
	}
}

func (s *Server) call(handle endpoint, w http.ResponseWriter, r *http.Request) (response, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		return response{}, malformedJSON(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return handle(request{Request: r, body: body, appID: absoluteID(r.PathValue("app"))})
}

// write runs after the lock is released, so a body must not point at state
// that the scheduler changes.
func (r response) write(w http.ResponseWriter) {
	if r.deploymentID != "" {
		w.Header().Set("Marathon-Deployment-Id", r.deploymentID)
	}
	if r.body == nil {
		w.WriteHeader(r.status)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r.body) // Fails only when the client has gone.
}

func found(body any) (response, error) {
	return response{status: http.StatusOK, body: body}, nil
}

// withSuffix routes on what follows an app ID. ServeMux cannot, because an ID
// spans any number of segments.
func withSuffix(suffix string, handle endpoint) endpoint {
	return func(r request) (response, error) {
		appID, ok := strings.CutSuffix(r.appID, suffix)
		if !ok {
			return unknownRoute(r)
		}
		r.appID = appID
		return handle(r)
	}
}

func (s *Server) countingWrites(handle endpoint) endpoint {
	return func(r request) (response, error) {
		named := struct{ ID string }{r.appID}
		if r.appID == rootID {
			_ = json.Unmarshal(r.body, &named) // The endpoint reports a bad body.
		}
		s.writes[absoluteID(named.ID)]++
		return handle(r)
	}
}

func unknownRoute(request) (response, error) {
	return response{}, serverError("URI not found")
}

func (r request) flag(name string, fallback bool) bool {
	value := r.URL.Query().Get(name)
	if value == "" {
		return fallback
	}
	return strings.EqualFold(value, "true")
}

func (r request) embeds(name string) bool {
	return slices.Contains(r.URL.Query()["embed"], name)
}

func (r request) document() (document, error) {
	if header := r.Header.Get("Content-Type"); header != "" {
		if mediaType, _, _ := mime.ParseMediaType(header); mediaType != "application/json" {
			return nil, refuse(http.StatusUnsupportedMediaType, "Unsupported Media Type")
		}
	}
	return parseDocument(r.body)
}
