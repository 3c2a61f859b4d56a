package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"terraform-provider-workload/backends/docker"
	"terraform-provider-workload/core"
)

// composeReader takes each key that it translates out of the project. Whatever remains is reported, known to it or not.
type composeReader struct {
	*conversion
	project *types.Project
	// environment is the process's, over .env.
	environment map[string]string
	// fixed holds the structural variables that were interpolated, and whether each was set.
	structural, fixed map[string]bool
	// awaited holds the services that another waits for to complete, and used the top-level objects that one refers to.
	awaited, used map[string]bool
	containers    map[string]string
	swarm         *core.Abilities
}

// take returns a field's value, and marks the field as translated.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

// untaken lists the keys of a Compose struct that still have values.
func untaken(value reflect.Value, at string) (keys []string) {
	switch value = reflect.Indirect(value); {
	case !value.IsValid() || value.IsZero() && value.Kind() != reflect.Bool || value.Kind() == reflect.Map && value.Len() == 0:
		return nil
	case value.Kind() != reflect.Struct:
		return []string{at}
	}
	for field, member := range value.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if !field.IsExported() || name == "-" || member.IsZero() {
			continue
		}
		switch extensions, ok := member.Interface().(types.Extensions); {
		case ok:
			for _, key := range sortedKeys(extensions) {
				keys = append(keys, string(core.Field(at).Child(key)))
			}
		case field.Anonymous:
			keys = append(keys, untaken(member, at)...)
		default:
			keys = append(keys, untaken(member, string(core.Field(at).Child(cmp.Or(name, field.Name))))...)
		}
	}
	return keys
}

func untakenLosses(rest any, at string, field core.Field) (losses core.Problems) {
	for _, key := range untaken(reflect.ValueOf(rest), at) {
		losses.AddAt(field, core.NoBlock, "The Compose key %s is left out.", key)
	}
	return losses
}

func (c *conversion) readCompose(ctx context.Context) (_ source, err error) {
	r := &composeReader{
		conversion: c, swarm: docker.ServiceAbilities(), containers: map[string]string{},
		structural: map[string]bool{}, fixed: map[string]bool{}, awaited: map[string]bool{}, used: map[string]bool{},
	}
	if r.project, err = r.load(ctx); err != nil {
		return source{}, err
	}
	if len(r.project.Services) == 0 {
		return source{}, errors.New("it has no service, or none outside a profile. COMPOSE_PROFILES turns profiles on")
	}
	for name, service := range r.project.Services {
		r.containers[name] = cmp.Or(service.ContainerName, r.project.Name+"_"+name)
		for other, dependency := range service.DependsOn {
			r.awaited[other] = r.awaited[other] || dependency.Condition == types.ServiceConditionCompletedSuccessfully
		}
	}
	// Compose's constraints and templates are Swarm's.
	read := source{terms: Swarm}
	for _, name := range sortedKeys(r.project.Services) {
		p, err := r.service(r.project.Services[name])
		if err != nil {
			return source{}, err
		}
		read.workloads = append(read.workloads, p)
	}
	r.addNetworks()
	r.addVolumes()
	r.noteFixedVariables()
	r.noteOverride()
	r.noteRest()
	return read, nil
}

func (r *composeReader) noteRest() {
	rest := *r.project
	for _, name := range sortedKeys(rest.DisabledServices) {
		r.lose("The service %s is left out, as it is in a profile. COMPOSE_PROFILES=%s turns that on.", name, rest.DisabledServices[name].Profiles[0])
	}
	for _, name := range sortedKeys(rest.DisabledJobs) {
		r.lose("The job %s is left out.", name)
	}
	unused := func(section string, names []string) {
		for _, name := range names {
			if key := fmt.Sprintf("%s.%s", section, name); !r.used[key] {
				r.lose("%s is left out, as no service uses it.", key)
			}
		}
	}
	unused("networks", sortedKeys(take(&rest.Networks)))
	unused("volumes", sortedKeys(take(&rest.Volumes)))
	unused("secrets", sortedKeys(take(&rest.Secrets)))
	unused("configs", sortedKeys(take(&rest.Configs)))
	// Extensions at the top level are where anchors are kept.
	rest.Name, rest.Services, rest.Extensions = "", nil, nil
	r.note(nil, untakenLosses(rest, "", ""))
}
