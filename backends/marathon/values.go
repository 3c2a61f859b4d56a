package marathon

import (
	"math"
	"reflect"
	"time"

	"terraform-provider-workload/core"
)

// set stores a value, or removes the key for one that is zero or empty, which leaves it to Marathon's default.
func (d document) set(key string, value any) {
	held := reflect.ValueOf(value)
	if d[key] = value; held.IsZero() || (held.Kind() == reflect.Map || held.Kind() == reflect.Slice) && held.Len() == 0 {
		delete(d, key)
	}
}

// each converts the elements of a list.
func each[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}

// put adds to a map that may be nil.
func put[V any](values *map[string]V, key string, value V) {
	if *values == nil {
		*values = map[string]V{}
	}
	(*values)[key] = value
}

func mebibytes(size core.Size) float64 { return float64(size) / float64(core.MiB) }

func sizeOf(mebibytes float64) core.Size { return core.Size(math.Round(mebibytes * float64(core.MiB))) }

func optionalSeconds(duration core.Optional[time.Duration]) *float64 {
	if !duration.Set {
		return nil
	}
	return new(duration.Value.Seconds())
}
