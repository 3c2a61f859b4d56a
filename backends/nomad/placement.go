package nomad

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// Affinity is an affinity block.
type Affinity struct {
	Attribute string        `field:"attribute,required" doc:"What is compared, as in a constraint."`
	Operator  core.Operator `field:"operator" choices:"==,!=,matches,>,>=,<,<=,set_contains,set_contains_any,version,semver" doc:"The comparison. Defaults to ==."`
	Value     string        `field:"value,required" doc:"What it is compared with."`
	Weight    int64         `field:"weight,positive" doc:"From -100, which avoids the nodes, to 100. Defaults to 50."`
}

// Normalize implements core.Normalizer.
func (a *Affinity) Normalize() {
	core.UnsetIf(&a.Operator, core.Equals)
	core.UnsetIf(&a.Weight, defaultWeight)
}

// Spread is a spread block.
type Spread struct {
	Attribute string         `field:"attribute,required" doc:"The node attribute, as in a constraint."`
	Weight    int            `field:"weight,positive" doc:"From 1 to 100. Defaults to 50."`
	Targets   map[string]int `field:"targets" doc:"The percentage of allocations for each value. Defaults to an even spread."`
}

// Normalize implements core.Normalizer.
func (s *Spread) Normalize() { core.UnsetIf(&s.Weight, defaultWeight) }

var operators = []core.Operator{
	core.Equals, core.NotEquals, core.Matches, core.Unique, ">", ">=", "<", "<=",
	"set_contains", "set_contains_any", "version", "semver", "is_set", "is_not_set",
}

// nodeID is the attribute that is unique for distinct hosts.
const nodeID = "${node.unique.id}"

func operandOf(operator core.Operator) string {
	renamed := map[core.Operator]string{"": "=", core.Equals: "=", core.Matches: api.ConstraintRegex, core.Unique: api.ConstraintDistinctProperty}
	return cmp.Or(renamed[operator], string(operator))
}

func operatorOf(operand string) core.Operator {
	renamed := map[string]core.Operator{
		"=": core.Equals, "is": core.Equals, "not": core.NotEquals, api.ConstraintRegex: core.Matches,
		api.ConstraintDistinctProperty: core.Unique, api.ConstraintSetContainsAll: "set_contains",
	}
	return cmp.Or(renamed[operand], core.Operator(operand))
}

// writePlacement puts everything on the job. With one task that means the same as on
// the group, and keeps the user's constraints apart from those that the server injects.
func writePlacement(job *api.Job, w core.Workload, changes core.Changes) {
	settings, group, task := settingsOf(w), job.TaskGroups[0], job.TaskGroups[0].Tasks[0]
	if changes.Has(fieldRegion) && settings.Region != globalRegion {
		job.Region = new(settings.Region)
	}
	if changes.Has(fieldDatacenters) {
		job.Datacenters = settings.Datacenters
	}
	if changes.Has(fieldNodePool) {
		job.NodePool = new(settings.NodePool)
	}
	if changes.Has(fieldPriority) {
		job.Priority = new(settings.Priority)
	}
	// The server injects again what is still needed, but never takes back what is not.
	if changes.Has(fieldService, core.FieldHealth, fieldNetworkMode, fieldVault, fieldTemplate, core.FieldStop) {
		group.Constraints, task.Constraints = slices.DeleteFunc(group.Constraints, isInjected), slices.DeleteFunc(task.Constraints, isInjected)
	}
	if changes.Has(core.FieldConstraint) {
		job.Constraints, group.Constraints, task.Constraints = nil, nil, nil
		for _, c := range w.Constraints {
			constraint := api.NewConstraint(c.Attribute, operandOf(c.Operator), c.Value)
			if c == (core.Constraint{Attribute: nodeID, Operator: core.Unique}) {
				constraint = api.NewConstraint("", api.ConstraintDistinctHosts, "true")
			}
			job.Constraints = append(job.Constraints, constraint)
		}
	}
	if changes.Has(fieldAffinity) {
		job.Affinities, group.Affinities, task.Affinities = nil, nil, nil
		for _, a := range settings.Affinities {
			job.Affinities = append(job.Affinities, api.NewAffinity(a.Attribute, operandOf(a.Operator), a.Value, int8(cmp.Or(a.Weight, defaultWeight))))
		}
	}
	if changes.Has(fieldSpread) {
		job.Spreads, group.Spreads = nil, nil
		for _, s := range settings.Spreads {
			var targets []*api.SpreadTarget
			for _, value := range slices.Sorted(maps.Keys(s.Targets)) {
				targets = append(targets, api.NewSpreadTarget(value, uint8(s.Targets[value])))
			}
			job.Spreads = append(job.Spreads, api.NewSpread(s.Attribute, int8(cmp.Or(s.Weight, defaultWeight)), targets))
		}
	}
}

func readPlacement(job *api.Job, w *core.Workload, settings *Settings) {
	group, task := job.TaskGroups[0], job.TaskGroups[0].Tasks[0]
	settings.Datacenters, settings.NodePool, settings.Priority = job.Datacenters, core.ValueOf(job.NodePool), core.ValueOf(job.Priority)
	for _, c := range slices.Concat(job.Constraints, slices.DeleteFunc(slices.Concat(group.Constraints, task.Constraints), isInjected)) {
		if c.Operand != api.ConstraintDistinctHosts {
			w.Constraints = append(w.Constraints, core.Constraint{Attribute: c.LTarget, Operator: operatorOf(c.Operand), Value: c.RTarget})
		} else if c.RTarget != "false" {
			w.Constraints = append(w.Constraints, core.Constraint{Attribute: nodeID, Operator: core.Unique})
		}
	}
	for _, a := range slices.Concat(job.Affinities, group.Affinities, task.Affinities) {
		settings.Affinities = append(settings.Affinities, Affinity{a.LTarget, operatorOf(a.Operand), a.RTarget, int64(core.ValueOf(a.Weight))})
	}
	for _, s := range slices.Concat(job.Spreads, group.Spreads) {
		spread := Spread{s.Attribute, int(core.ValueOf(s.Weight)), map[string]int{}}
		for _, target := range s.SpreadTarget {
			spread.Targets[target.Value] = int(target.Percent)
		}
		settings.Spreads = append(settings.Spreads, spread)
	}
}

func writeSchedule(job *api.Job, schedule Schedule) {
	if job.Periodic = nil; len(schedule.Cron) == 0 {
		return
	}
	job.Periodic = &api.PeriodicConfig{Enabled: new(!schedule.Paused), TimeZone: new(schedule.TimeZone), ProhibitOverlap: new(schedule.ProhibitOverlap)}
	// Older servers know only one expression.
	if len(schedule.Cron) == 1 {
		job.Periodic.Spec = new(schedule.Cron[0])
	} else {
		job.Periodic.Specs = schedule.Cron
	}
}

func scheduleOf(periodic *api.PeriodicConfig) Schedule {
	if periodic == nil {
		return Schedule{}
	}
	schedule := Schedule{periodic.Specs, core.ValueOf(periodic.TimeZone), core.ValueOf(periodic.ProhibitOverlap), !core.ValueOf(periodic.Enabled)}
	if spec := core.ValueOf(periodic.Spec); spec != "" {
		schedule.Cron = []string{spec}
	}
	return schedule
}
