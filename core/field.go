package core

import (
	"reflect"
	"strings"
	"sync"
)

// Field names a part of a Workload as a configuration does: "image", "resources.memory".
type Field string

// The fields of the model.
const (
	FieldName           Field = "name"
	FieldNamespace      Field = "namespace"
	FieldImage          Field = "image"
	FieldPull           Field = "pull"
	FieldEntrypoint     Field = "entrypoint"
	FieldCommand        Field = "command"
	FieldShell          Field = "shell"
	FieldEnv            Field = "env"
	FieldLabels         Field = "labels"
	FieldReplicas       Field = "replicas"
	FieldWait           Field = "wait"
	FieldPort           Field = "port"
	FieldPortName       Field = "port.name"
	FieldPortHostIP     Field = "port.host_ip"
	FieldPortMode       Field = "port.mode"
	FieldHealth         Field = "health"
	FieldHealthCommand  Field = "health.command"
	FieldHealthRetries  Field = "health.retries"
	FieldResources      Field = "resources"
	FieldCPUs           Field = "resources.cpus"
	FieldMemory         Field = "resources.memory"
	FieldCPUsReserved   Field = "resources.cpus_reserved"
	FieldMemoryReserved Field = "resources.memory_reserved"
	FieldRestart        Field = "restart"
	FieldCondition      Field = "restart.condition"
	FieldAttempts       Field = "restart.attempts"
	FieldDelay          Field = "restart.delay"
	FieldWindow         Field = "restart.window"
	FieldRollout        Field = "rollout"
	FieldParallelism    Field = "rollout.parallelism"
	FieldOrder          Field = "rollout.order"
	FieldMinHealthyTime Field = "rollout.min_healthy_time"
	FieldRollback       Field = "rollout.rollback"
	FieldTimeouts       Field = "timeouts"
)

// Two changes belong to no one field of the model.
const (
	// FieldHealthPort changes when a workload gains its first health check on an
	// unpublished port, or loses its last: reaching such a port can need another network.
	FieldHealthPort Field = "health.port"
	// FieldRevision asks for new instances of an unchanged definition.
	FieldRevision Field = "revision"
)

// processFields together say what an instance runs, and mean nothing apart.
var processFields = []Field{FieldEntrypoint, FieldCommand, FieldShell}

// Block returns the top-level name that holds the field.
func (f Field) Block() Field {
	block, _, _ := strings.Cut(string(f), ".")
	return Field(block)
}

// within reports whether f is other, or lies in the block other.
func (f Field) within(other Field) bool { return f == other || f.Block() == other }

// leaf is a field that is compared, defaulted and copied as a whole.
type leaf struct {
	field Field
	index []int
}

func (l leaf) of(w *Workload) reflect.Value { return reflect.ValueOf(w).Elem().FieldByIndex(l.index) }

var leaves = sync.OnceValue(func() (all []leaf) {
	for top := range reflect.TypeFor[Workload]().Fields() {
		block, isBlock := top.Tag.Lookup("block")
		if !isBlock {
			all = append(all, leaf{Field(top.Tag.Get("field")), top.Index})
			continue
		}
		for inner := range top.Type.Fields() {
			all = append(all, leaf{Field(block + "." + inner.Tag.Get("field")), []int{top.Index[0], inner.Index[0]}})
		}
	}
	return all
})

// copyFields sets the chosen fields of w to those of source.
func (w *Workload) copyFields(source Workload, chosen func(Field) bool) {
	for _, l := range leaves() {
		if chosen(l.field) {
			l.of(w).Set(l.of(&source))
		}
	}
}
