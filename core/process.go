package core

import (
	"slices"
	"strings"
)

// ShellCommand returns the command that runs script in a shell.
func ShellCommand(script string) []string { return []string{"/bin/sh", "-c", script} }

// ShellScript is the inverse of ShellCommand.
func ShellScript(command []string) (script string, ok bool) {
	if len(command) != 3 || command[2] == "" || !slices.Equal(command, ShellCommand(command[2])) {
		return "", false
	}
	return command[2], true
}

// Arguments returns what follows the entrypoint: the command, or the shell string as one.
func (w Workload) Arguments() []string {
	if w.Shell != "" {
		return ShellCommand(w.Shell)
	}
	return w.Command
}

// canonicalProcess gives one spelling to what the backend stores in one way.
func (a *Abilities) canonicalProcess(w *Workload) {
	if a.SingleWordEntrypoint && len(w.Entrypoint) > 0 {
		w.Entrypoint, w.Command, w.Shell = w.Entrypoint[:1:1], slices.Concat(w.Entrypoint[1:], w.Arguments()), ""
	}
	script, callsShell := ShellScript(w.Command)
	expanded := slices.ContainsFunc(a.Placeholders, func(open string) bool { return strings.Contains(script, open) })
	if callsShell && !expanded && !a.NativeShell {
		w.Command, w.Shell = nil, script
	}
}
