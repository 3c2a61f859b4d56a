package nomad

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"terraform-provider-workload/core"
)

func decodeTree(text []byte) (tree core.Tree, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// canonicalize does what the server would, as far as the library can.
func canonicalize(job *api.Job) (err error) {
	defer func() {
		// The library trusts a job to come from Nomad's parser.
		if recover() != nil {
			err = errors.New("the job is incomplete: a list holds a null, or a block lacks a required member")
		}
	}()
	job.Canonicalize()
	if len(job.Datacenters) == 0 {
		job.Datacenters = []string{"*"}
	}
	for _, group := range job.TaskGroups {
		base := *job.Name + "-" + *group.Name
		nameServices(group.Services, "${JOB}", *job.Name, "${TASKGROUP}", *group.Name, "${TASK}", "group", "${BASE}", base+"-group")
		for _, service := range group.Services {
			if core.ValueOf(service.Connect).Native && service.TaskName == "" && len(group.Tasks) == 1 {
				service.TaskName = group.Tasks[0].Name
			}
		}
		for _, task := range group.Tasks {
			nameServices(task.Services, "${JOB}", *job.Name, "${TASKGROUP}", *group.Name, "${TASK}", task.Name, "${BASE}", base+"-"+task.Name)
		}
	}
	return nil
}

func nameServices(services []*api.Service, placeholders ...string) {
	for _, service := range services {
		service.Name = strings.NewReplacer(placeholders...).Replace(service.Name)
	}
}

// treeOf returns a typed job together with whatever in its original text is newer than the library, and the names of that.
func treeOf(job *api.Job, original []byte) (tree core.Tree, unknown []string, err error) {
	text, err := json.Marshal(job)
	if err != nil {
		return nil, nil, err
	}
	tree, err = decodeTree(text)
	untyped, originalErr := decodeTree(original)
	unknown = slices.Compact(slices.Sorted(slices.Values(addUnknown(tree, untyped))))
	return tree, unknown, errors.Join(err, originalErr)
}

func addUnknown(typed, original any) (added []string) {
	switch typed := typed.(type) {
	case core.Tree:
		members, _ := original.(core.Tree)
		known := slices.Collect(maps.Keys(typed))
		for name, member := range members {
			// JSON's names are matched without case.
			if _, exact := typed[name]; exact {
				added = append(added, addUnknown(typed[name], member)...)
			} else if at := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(name, other) }); at >= 0 {
				added = append(added, addUnknown(typed[known[at]], member)...)
			} else if typed[name] = member; member != nil && name != "Namespace" { // The server adds that to services.
				added = append(added, name)
			}
		}
	case []any:
		elements, _ := original.([]any)
		for i := range min(len(typed), len(elements)) {
			added = append(added, addUnknown(typed[i], elements[i])...)
		}
	}
	return added
}
