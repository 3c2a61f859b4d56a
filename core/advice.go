package core

import (
	"errors"
	"regexp"
	"strings"
)

// logHeading sets an instance's own output apart from the orchestrator's words.
const logHeading = "\n\nLast log lines:\n"

// waysOut go by the words of an error, since Swarm, Nomad and Marathon all pass on the engine's as plain text.
var waysOut = []struct{ symptom, advice string }{
	{`manifest unknown|manifest for \S+ not found`, "Check the image's tag or digest: the registry does not have it."},
	{`no basic auth credentials|pull access denied|unauthorized: `, "Check the image's name. If it is private, whoever pulls it needs a login: " +
		"docker login or the provider's docker.registry block for Docker and Swarm, and the node's own for Nomad and Marathon."},
	{`address already in use|port is already allocated`, "Free that host port or choose another. With no host port set, a free one is picked."},
	{`network \S+ not found`, "Check the network's name. If this configuration makes it, refer to that resource's name, so that it is made first."},
	{`executable file not found`, "Check that the image has this program. A command is a list with one word in each element; a whole command line goes in shell."},
	{`bind source path does not exist`, "Create the path on the host that runs the container, or mount a volume."},
	{`nonexistent namespace`, "Check the namespace, or make it with workload_nomad_namespace and refer to that resource's name."},
	{`exited with code 0\b`, `Keep the program in the foreground. If it is meant to end, run it as a job (mode = "job").`},
}

// WithAdvice adds the way out to an error whose cause is a common mistake.
func WithAdvice(err error) error {
	cause, logs, hasLogs := strings.Cut(err.Error(), logHeading)
	for _, way := range waysOut {
		if !regexp.MustCompile(way.symptom).MatchString(cause) {
			continue
		}
		text := strings.TrimSuffix(strings.TrimSpace(cause), ".") + ".\n\n" + way.advice
		if hasLogs {
			text += logHeading + logs
		}
		return errors.New(text)
	}
	return err
}
