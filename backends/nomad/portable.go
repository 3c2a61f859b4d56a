package nomad

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

// ReadPortable translates each task of a parsed job as a workload of its own. It needs no server.
func ReadPortable(parsed *core.ParsedDocument) (all []core.Portable, err error) {
	job, err := core.DecodeAs[api.Job](parsed.Tree)
	if err != nil {
		return nil, err
	}
	tasks := 0
	for _, group := range job.TaskGroups {
		tasks += len(group.Tasks)
	}
	for g, group := range job.TaskGroups {
		for t, task := range group.Tasks {
			alone, err := taskAlone(job, g, t)
			if err != nil {
				return nil, err
			}
			if tasks > 1 {
				alone.ID = new(strings.Join(slices.Compact([]string{*job.ID, *group.Name, task.Name}), "-"))
				alone.Name = alone.ID
			}
			p := portableOf(alone)
			if tasks > 1 {
				p.Lose("", "It was one of the %d tasks of the job %s, and is now placed and updated alone, with a network and a folder of its own. workload_nomad_jobspec can run the job whole.", tasks, *job.ID)
			}
			all = append(all, p)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("TaskGroups: the job has no task")
	}
	for _, warning := range parsed.Warnings {
		all[0].Lose("", "%s", warning)
	}
	return all, nil
}

// taskAlone returns a job with only one of the tasks, and with the group's ports and services that belong to that.
func taskAlone(whole api.Job, g, t int) (*api.Job, error) {
	whole.TaskGroups = whole.TaskGroups[g : g+1]
	job, err := core.Clone(&whole)
	if err != nil {
		return nil, err
	}
	group := job.TaskGroups[0]
	task, owner := group.Tasks[t], portOwners(group.Tasks)
	for _, network := range group.Networks {
		others := func(port api.Port) bool { return owner(port.Label) != t }
		network.DynamicPorts, network.ReservedPorts = slices.DeleteFunc(network.DynamicPorts, others), slices.DeleteFunc(network.ReservedPorts, others)
	}
	group.Services = slices.DeleteFunc(group.Services, func(s *api.Service) bool { return owner(s.PortLabel) != t })
	group.Tasks = []*api.Task{task}
	group.Constraints, task.Constraints = slices.DeleteFunc(group.Constraints, isInjected), slices.DeleteFunc(task.Constraints, isInjected)
	// A task sees the meta of all three levels alike, and the provider's own notes stay on the group.
	job.Meta = core.Merged(core.Merged(job.Meta, core.UserLabels(group.Meta)), task.Meta)
	group.Meta, task.Meta = core.WithUserLabels(group.Meta, nil), nil
	if task.Lifecycle != nil && !task.Lifecycle.Sidecar && !runsToCompletion(job) {
		job.Type, job.Update, group.Update, group.Migrate = new(api.JobTypeBatch), nil, nil, nil
		group.ReschedulePolicy = nil
	}
	return job, canonicalize(job)
}

// portOwners gives a port to the task that lists it, else to one that mentions it, and else to the main task.
func portOwners(tasks []*api.Task) func(label string) int {
	main := max(0, slices.IndexFunc(tasks, func(task *api.Task) bool { return task.Lifecycle == nil }))
	return func(label string) int {
		lists := func(task *api.Task) bool { return slices.Contains(driverConfig(task.Config).texts("ports"), label) }
		mentions := func(task *api.Task) bool {
			text, _ := json.Marshal(task) // It was decoded from JSON.
			return task.Lifecycle == nil && label != "" && strings.Contains(string(text), "NOMAD_PORT_"+label)
		}
		for _, owns := range []func(*api.Task) bool{lists, mentions} {
			if at := slices.IndexFunc(tasks, owns); at >= 0 {
				return at
			}
		}
		return main
	}
}

func observeOffline(job *api.Job) *core.Observed {
	o := translator{mhzPerCPU: DefaultMHzPerCPU}.observe(job)
	o.Workload.Settings.(*Settings).Region = core.ValueOf(job.Region)
	// The count is the author's, and a stopped job would be started.
	o.Stopped, o.Inherited.Replicas = false, core.Optional[int]{}
	return o
}

func portableOf(job *api.Job) core.Portable {
	p := Abilities().ForPorting(observeOffline(job))
	p.Key = p.Name
	if settings := core.OwnBlock[Settings](&p); !slices.Contains([]string{"", "exec", "raw_exec"}, settings.Driver) {
		nearest := map[bool]string{true: "exec", false: dockerDriver}[p.Image == ""]
		p.Lose(fieldDriver, "The driver %s is taken for %s.", settings.Driver, nearest)
		settings.Driver = strings.TrimPrefix(nearest, dockerDriver)
	}
	for _, place := range unread(job) {
		p.Lose("", "%s is left out: only workload_nomad_jobspec can set it.", place)
	}
	return p
}

// accountedFor are the places that a server fills in, or whose removal the translation makes up for.
var accountedFor = strings.Fields(`.ID .Status .StatusDescription .Stable .Version .SubmitTime .CreateIndex .ModifyIndex .JobModifyIndex .NomadTokenID
	.Group.Name .Task.Name .Task.Config.ports`)

// unread finds the settings that the translation does not look at: those without which the job is another, but its workload the same.
func unread(job *api.Job) (places []string) {
	forgetDefaults(job)
	tree, _ := core.DecodeAs[core.Tree](job) // It was decoded from JSON.
	meaning := func() (*api.Job, core.Workload) {
		changed, err := core.DecodeAs[*api.Job](tree)
		if err != nil || len(changed.TaskGroups) == 0 || len(changed.TaskGroups[0].Tasks) == 0 || canonicalize(changed) != nil {
			return nil, core.Workload{}
		}
		return changed, observeOffline(changed).Workload
	}
	wholeJob, whole := meaning()

	var search func(value any, at string)
	search = func(value any, at string) {
		elements, _ := value.([]any)
		for i, element := range elements {
			search(element, fmt.Sprintf("%s[%d]", at, i))
		}
		object, _ := value.(core.Tree)
		for _, name := range slices.Sorted(maps.Keys(object)) {
			member, place := object[name], shortPlace.Replace(at+"."+name)
			if isBlank(member) || slices.Contains(accountedFor, place) {
				continue
			}
			delete(object, name)
			otherJob, other := meaning()
			switch object[name] = member; {
			case reflect.DeepEqual(otherJob, wholeJob):
			case reflect.DeepEqual(other, whole) && name != "Resources":
				places = append(places, shortPlace.Replace(at + "." + name)[1:])
			case name != "Env" && name != "Meta":
				search(member, at+"."+name)
			}
		}
	}
	search(tree, "")
	return places
}

// forgetDefaults takes out what Canonicalize has handed down, and the defaults that only a server adds.
func forgetDefaults(job *api.Job) {
	group, task := job.TaskGroups[0], job.TaskGroups[0].Tasks[0]
	job.Update, job.Reschedule, job.Migrate, group.RestartPolicy = nil, nil, nil, nil
	if reflect.DeepEqual(task.Identity, &api.WorkloadIdentity{Name: "default", Audience: []string{"nomadproject.io"}}) {
		task.Identity = nil
	}
	for _, network := range group.Networks {
		for _, ports := range [][]api.Port{network.DynamicPorts, network.ReservedPorts} {
			for i := range ports {
				core.UnsetIf(&ports[i].HostNetwork, "default")
			}
		}
	}
}

var shortPlace = strings.NewReplacer(".TaskGroups[0].Tasks[0]", ".Task", ".TaskGroups[0]", ".Group")

// isBlank reports whether a value holds nothing but zeros.
func isBlank(value any) bool {
	switch value := value.(type) {
	case core.Tree:
		return !slices.ContainsFunc(slices.Collect(maps.Values(value)), func(member any) bool { return !isBlank(member) })
	case []any:
		return len(value) == 0
	}
	return cmp.Or(value == nil, value == false, value == "", value == 0.0)
}
