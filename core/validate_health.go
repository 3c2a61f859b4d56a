package core

import (
	"strings"
	"unicode"
)

const fieldHealthHTTP Field = "health.http"

func (a *Abilities) validateChecks(w Workload, unknown Unknowns, problems *Problems) {
	for i, check := range w.Health {
		probes := countTrue(check.HTTP != "", check.TCP, len(check.Command) > 0)
		switch {
		case probes > 1 || probes == 0 && !unknown.Has(FieldHealth):
			problems.AddAt(FieldHealth, i, "A health block needs exactly one of %s.", a.probeNames())
		case check.HTTP != "" && (check.HTTP[0] != '/' || strings.ContainsFunc(check.HTTP, unicode.IsControl) || strings.Contains(check.HTTP, " ")):
			problems.AddAt(fieldHealthHTTP, i, `%q is not a path. Write one such as "/healthz", with %%20 for a space.`, check.HTTP)
		case len(check.Command) > 0 && check.Port != PortRef{}:
			problems.AddAt(FieldHealthPort, i, "A command check has no port. Remove it, or use http or tcp.")
		case !check.UsesPort() || check.Port.resolve(w.Ports) != 0 || unknown.Has(FieldPort, FieldHealthPort):
		case check.Port.Name != "":
			problems.AddAt(FieldHealthPort, i, "No TCP port is named %q. Give a port block that name, or write the container port's number.", check.Port.Name)
		default:
			problems.AddAt(FieldHealth, i, "There is no TCP port to check. Add a port block, or set port to the container port's number.")
		}
	}
}

func (a *Abilities) probeNames() string {
	if a.Supports(FieldHealthCommand) {
		return "http, tcp = true and command"
	}
	return "http and tcp = true"
}
