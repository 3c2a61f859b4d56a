package simulator

import (
	"fmt"
	"net/http"
	"slices"
)

// apiError is a refusal in the form Marathon sends it.
type apiError struct {
	status  int
	Message string `json:"message"`
	// Details is a string for malformed JSON and violations otherwise.
	Details     any             `json:"details,omitempty"`
	Deployments []deploymentRef `json:"deployments,omitempty"`
}

func (e *apiError) Error() string { return e.Message }

func refuse(status int, format string, args ...any) *apiError {
	return &apiError{status: status, Message: fmt.Sprintf(format, args...)}
}

// serverError also stands for the kinds of bad input that Marathon has no
// better status for.
func serverError(format string, args ...any) *apiError {
	return refuse(http.StatusInternalServerError, format, args...)
}

func malformedJSON(cause error) error {
	return &apiError{status: http.StatusBadRequest, Message: "Invalid JSON", Details: cause.Error()}
}

func unknownApp(id string) error {
	return refuse(http.StatusNotFound, "App '%s' does not exist", id)
}

func lockedBy(d *deployment) error {
	return &apiError{
		status: http.StatusConflict,
		Message: "App is locked by one or more deployments. Override with the option '?force=true'. " +
			"View details at '/v2/deployments/<DEPLOYMENT_ID>'.",
		Deployments: []deploymentRef{{d.id}},
	}
}

type violation struct {
	Path   string   `json:"path"`
	Errors []string `json:"errors"`
}

// violations collects every fault in a definition, grouped by path.
type violations []violation

func (v *violations) add(path, message string) {
	i := slices.IndexFunc(*v, func(known violation) bool { return known.Path == path })
	if i < 0 {
		i = len(*v)
		*v = append(*v, violation{Path: path})
	}
	(*v)[i].Errors = append((*v)[i].Errors, message)
}

func (v *violations) addIf(broken bool, path, message string) {
	if broken {
		v.add(path, message)
	}
}

// asSchemaError reports faults of type, pattern or range; nil if there are none.
func (v *violations) asSchemaError() error { return v.asError("Invalid JSON") }

// asRuleError reports broken rules; nil if there are none.
func (v *violations) asRuleError() error { return v.asError("Object is not valid") }

func (v *violations) asError(message string) error {
	if len(*v) == 0 {
		return nil
	}
	return &apiError{status: http.StatusUnprocessableEntity, Message: message, Details: *v}
}

func element(path string, index int) string {
	return fmt.Sprintf("%s(%d)", path, index)
}
