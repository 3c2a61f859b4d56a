package nomad

import (
	"errors"
	"reflect"
	"slices"

	"github.com/hashicorp/nomad/api"
)

// get decodes a reply in which no list or map holds a null. The library, like this package, takes that for granted.
func get[T any](j *Jobs, path string, options *api.QueryOptions) (reply T, meta *api.QueryMeta, err error) {
	if meta, err = j.client.Raw().Query(path, &reply, options); err == nil && holdsNull(reflect.ValueOf(reply)) {
		return *new(T), nil, j.address.Answered(errors.New("the reply is not Nomad's: a list or a map holds a null"))
	}
	return reply, meta, j.classify(err)
}

// isWhole reports whether a job has what every stored job has.
func isWhole(job *api.Job) bool {
	return job.ID != nil && len(job.TaskGroups) > 0 && !holdsNull(reflect.ValueOf(job)) &&
		!slices.ContainsFunc(job.TaskGroups, func(group *api.TaskGroup) bool { return group.Name == nil || len(group.Tasks) == 0 })
}

// holdsNull does not look into untyped values, such as a driver's config.
func holdsNull(value reflect.Value) bool {
	switch value.Kind() {
	case reflect.Pointer:
		return holdsNull(value.Elem())
	case reflect.Struct:
		for i := range value.NumField() {
			if holdsNull(value.Field(i)) {
				return true
			}
		}
	case reflect.Slice, reflect.Map:
		for _, element := range value.Seq2() {
			if element.Kind() == reflect.Pointer && element.IsNil() || holdsNull(element) {
				return true
			}
		}
	}
	return false
}
