package marathon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"terraform-provider-workload/core"
)

// absent is Marathon's own wording, which a proxy's 404 page does not have.
var absent = regexp.MustCompile(`^(App|Pod|DeploymentPlan) .+ does not exist`)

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
	var concerned core.Field
	native := reply.Message
	for _, detail := range details {
		field, label := fieldAt(detail.Path), detail.Path
		if field != "" {
			concerned, label = cmp.Or(concerned, field), fmt.Sprintf("%s (%s)", field, detail.Path)
		}
		native += fmt.Sprintf("\n  %s: %s", detail.Path, strings.Join(detail.Errors, "; "))
		reply.Message += fmt.Sprintf("\n  %s: %s", label, strings.Join(detail.Errors, "; "))
	}
	return refusedError{core.Concerning(concerned, a.address.Refused(status, reply.Message)), a.address.Refused(status, native)}
}

// refusedError speaks of attributes, and native only of Marathon's own paths.
type refusedError struct {
	error
	native error
}

func (e refusedError) Unwrap() error { return e.error }

// inNativeTerms words a refusal for someone who wrote JSON.
func inNativeTerms(err error) error {
	if refused, ok := errors.AsType[refusedError](err); ok {
		return refused.native
	}
	return err
}

// fieldsByPath gives the attribute or block behind each part of a definition.
var fieldsByPath = map[string]core.Field{
	"/id": core.FieldName, "/cmd": core.FieldShell, "/args": core.FieldCommand, "/user": core.FieldUser, "/env": core.FieldEnv,
	"/labels": core.FieldLabels, "/instances": core.FieldReplicas, "/cpus": core.FieldCPUs, "/mem": core.FieldMemory,
	"/constraints": core.FieldConstraint, "/healthChecks": core.FieldHealth, "/networks": core.FieldNetwork, "/ipAddress": core.FieldNetwork,
	"/upgradeStrategy": core.FieldRollout, "/backoffSeconds": core.FieldDelay, "/taskKillGracePeriodSeconds": fieldStopTimeout,
	"/container/docker/image": core.FieldImage, "/container/volumes": core.FieldMount,
	"/container/portMappings": core.FieldPort, "/container/docker/portMappings": core.FieldPort,
	"/container/docker/parameters": fieldParameter, "/container/docker/pullConfig": fieldPullSecret,
	"/portDefinitions": fieldOwnPort, "/readinessChecks": fieldReadinessCheck, "/fetch": fieldFetch,
	"/secrets": fieldSecrets, "/disk": fieldDisk, "/gpus": fieldGPUs, "/role": fieldRole,
	"/acceptedResourceRoles": fieldAcceptedRoles, "/dependencies": fieldDependencies,
	"/unreachableStrategy": fieldUnreachable, "/backoffFactor": fieldBackoffFactor,
}

// fieldAt reads a path such as /container/portMappings(0)/name. Marathon's positions are not the configuration's, so they are left out.
func fieldAt(at string) core.Field {
	at, _, _ = strings.Cut(at, "(")
	for at = path.Join("/", at); at != "/" && fieldsByPath[at] == ""; {
		at = path.Dir(at)
	}
	return fieldsByPath[at]
}
