package nomad

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-workload/core"
)

const maxPercent = 100

func (v *validation) placement() {
	// Nomad takes a bare name for text, which no node then matches.
	attribute := func(field core.Field, i int, name, value string) {
		if !strings.Contains(name+value, "${") && !v.unknown.Has(field) {
			v.AddAt(field.Child("attribute"), i, `Nomad would take %q for plain text. Write a node's attribute as "$${node.class}", "$${attr.kernel.name}" or "$${meta.rack}".`, name)
		}
	}
	for i, c := range v.written.Constraints {
		attribute(core.FieldConstraint, i, c.Attribute, c.Value)
		switch limit, _ := strconv.Atoi(cmp.Or(c.Value, "1")); {
		case v.unknown.Has(core.FieldConstraint):
		case c.Operator == core.Unique:
			if limit < 1 {
				v.AddAt("constraint.value", i, "With unique, the value is how many allocations may share the attribute. Give a number, or leave it out for 1.")
			}
		case (c.Operator == "is_set" || c.Operator == "is_not_set") != (c.Value == ""):
			v.AddAt(core.FieldConstraint, i, "is_set and is_not_set take no value, and the other operators need one.")
		case c.Operator == core.Matches:
			if _, err := regexp.Compile(c.Value); err != nil {
				v.AddAt("constraint.value", i, "It is not a regular expression: %v.", err)
			}
		}
	}
	for i, affinity := range v.settings.Affinities {
		if attribute(fieldAffinity, i, affinity.Attribute, affinity.Value); max(affinity.Weight, -affinity.Weight) > maxPercent {
			v.AddAt(fieldAffinity.Child("weight"), i, "It must be from -100 to 100.")
		}
	}
	for i, spread := range v.settings.Spreads {
		total := 0
		for _, percent := range spread.Targets {
			total += percent
		}
		if attribute(fieldSpread, i, spread.Attribute, ""); max(spread.Weight, total) > maxPercent {
			v.AddAt(fieldSpread, i, "Neither the weight nor the sum of the targets may be over 100.")
		}
	}
}

// expandedByServer matches what the server replaces in a service's name before it stores the job.
var expandedByServer = regexp.MustCompile(`\$\{(JOB|TASKGROUP|TASK|BASE)\}`)

func (v *validation) services() {
	native := func(s Service) bool { return s.Provider == nativeProvider }
	consul := slices.ContainsFunc(v.settings.Services, func(s Service) bool { return !native(s) })
	for i, health := range v.written.Health {
		if strings.Contains(health.HTTP, escapedPlaceholder) {
			v.AddAt(core.FieldHealth, i, `Write "$${" in place of %q in the path; it is sent encoded.`, escapedPlaceholder)
		}
		if len(health.Command) > 0 && !consul && !v.unknown.Has(fieldService) {
			v.AddAt(core.FieldHealthCommand, i, "Only Consul runs commands as checks. Add a Consul service in nomad { service {} }, or check with http or tcp.")
		}
	}
	if v.unknown.Has(fieldService) {
		return
	}
	for i, service := range v.settings.Services {
		if native(service) && consul {
			v.AddAt(fieldService.Child("provider"), i, "All of a job's services must have the same provider, and the default is consul.")
		}
		if expandedByServer.MatchString(service.Name) {
			v.AddAt(fieldService.Child("name"), i, "The server would store another name than this. Write the name out.")
		}
		v.servicePort(i, service.Port)
		for _, check := range service.Checks {
			v.servicePort(i, check.Port)
			switch {
			case native(service) && check.Type != "http" && check.Type != "tcp":
				v.AddAt(fieldService, i, "Only Consul has %s checks. Change the check's type, or the provider.", check.Type)
			case (check.Type == "http") != (check.Path != ""), (check.Type == scriptCheck) != (len(check.Command) > 0):
				v.AddAt(fieldService, i, "An http check needs a path and a script check a command, and no other takes them.")
			case check.Type != scriptCheck && check.Port == "" && service.Port == "":
				v.AddAt(fieldService, i, "A %s check needs a port. Set the service's, or its own.", check.Type)
			case strings.HasPrefix(check.Name, core.ReservedLabelPrefix):
				v.AddAt(fieldService, i, "A check's name cannot start with %q, which the provider uses.", core.ReservedLabelPrefix)
			}
		}
	}
}

func (v *validation) servicePort(i int, label string) {
	_, notNumber := strconv.Atoi(label)
	if label != "" && notNumber != nil && !slices.Contains(v.portLabels(), label) && !v.unknown.Has(core.FieldPort, fieldDynamicPorts, fieldReservedPorts) {
		v.AddAt(fieldService.Child("port"), i, "No published port is named %q. Give a port block that name, or add it to dynamic_ports.", label)
	}
}

func (v *validation) templates() {
	if len(v.settings.Vault) > 1 {
		v.AddAt(fieldVault, 1, "A task has one Vault token. Keep one vault block.")
	}
	destinations := map[string]bool{}
	for i, template := range v.settings.Templates {
		switch {
		case v.unknown.Has(fieldTemplate):
		case (template.Content == "") == (template.Source == ""):
			v.AddAt(fieldTemplate, i, "A template needs exactly one of content and source.")
		case destinations[template.Destination] || strings.Contains(template.Destination, core.ReservedLabelPrefix) ||
			!filepath.IsLocal(filepath.Join("task", template.Destination)):
			v.AddAt(fieldTemplate.Child("destination"), i, `Give each template a path of its own inside the allocation's folder, such as "local/app.conf".`)
		case template.Env && template.ChangeMode == "signal":
			v.AddAt(fieldTemplate.Child("change_mode"), i, `A signal cannot change a task's environment. Use "restart" or "noop".`)
		}
		destinations[template.Destination] = true
	}
}
