package marathon

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"terraform-provider-workload/core"
)

// absent is Marathon's own wording, which a proxy's 404 page does not have.
var absent = regexp.MustCompile(`^(App|DeploymentPlan) .+ does not exist`)

func (a *Apps) classify(status int, text []byte) error {
	var reply struct {
		Message string
		// Details is a string for malformed JSON, and otherwise a list.
		Details     json.RawMessage
		Deployments []reference
	}
	if json.Unmarshal(text, &reply) != nil || reply.Message == "" {
		return a.address.Refused(status, string(text))
	}
	switch {
	case status == http.StatusNotFound && absent.MatchString(reply.Message):
		return core.Classify(core.ErrNotFound, errors.New(reply.Message))
	case status == http.StatusConflict && len(reply.Deployments) > 0:
		return core.Classify(core.ErrConflict, fmt.Errorf("it is locked by deployment %s. Let that finish, or cancel it in Marathon", reply.Deployments[0].ID))
	case status == http.StatusConflict && strings.Contains(reply.Message, "already exists"):
		return core.Classify(core.ErrExists, errors.New(reply.Message))
	case status == http.StatusForbidden && strings.HasPrefix(reply.Message, "Max number"):
		return core.Classify(core.ErrConflict, errors.New(reply.Message))
	}
	var details []struct {
		Path   string
		Errors []string
	}
	if json.Unmarshal(reply.Details, &details) != nil && len(reply.Details) > 0 {
		reply.Message += ": " + string(reply.Details)
	}
	for _, detail := range details {
		reply.Message += fmt.Sprintf("\n  %s: %s", detail.Path, strings.Join(detail.Errors, "; "))
	}
	return a.address.Refused(status, reply.Message)
}
