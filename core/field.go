package core

import "strings"

// Field names a part of a Workload as a configuration does: "image", "resources.memory".
type Field string

// The fields of the model.
const (
	FieldName             Field = "name"
	FieldNamespace        Field = "namespace"
	FieldImage            Field = "image"
	FieldPull             Field = "pull"
	FieldEntrypoint       Field = "entrypoint"
	FieldCommand          Field = "command"
	FieldShell            Field = "shell"
	FieldUser             Field = "user"
	FieldWorkingDir       Field = "working_dir"
	FieldHostname         Field = "hostname"
	FieldSecretEnv        Field = "secret_env"
	FieldSecretEnvWO      Field = "secret_env_wo"
	FieldSecretEnvVersion Field = "secret_env_wo_version"
	FieldHosts            Field = "hosts"
	FieldMode             Field = "mode"
	FieldTriggers         Field = "triggers"
	FieldKeepOnDestroy    Field = "keep_on_destroy"
	FieldMount            Field = "mount"
	FieldFile             Field = "file"
	FieldNetwork          Field = "network"
	FieldConstraint       Field = "constraint"
	FieldStop             Field = "stop"
	FieldSecurity         Field = "security"
	FieldDNS              Field = "dns"
	FieldLogging          Field = "logging"
	FieldEnv              Field = "env"
	FieldLabels           Field = "labels"
	FieldReplicas         Field = "replicas"
	FieldWait             Field = "wait"
	FieldPort             Field = "port"
	FieldPortName         Field = "port.name"
	FieldPortHostIP       Field = "port.host_ip"
	FieldPortMode         Field = "port.mode"
	FieldHealth           Field = "health"
	FieldHealthCommand    Field = "health.command"
	FieldHealthRetries    Field = "health.retries"
	FieldResources        Field = "resources"
	FieldCPUs             Field = "resources.cpus"
	FieldMemory           Field = "resources.memory"
	FieldCPUsReserved     Field = "resources.cpus_reserved"
	FieldMemoryReserved   Field = "resources.memory_reserved"
	FieldRestart          Field = "restart"
	FieldCondition        Field = "restart.condition"
	FieldAttempts         Field = "restart.attempts"
	FieldDelay            Field = "restart.delay"
	FieldWindow           Field = "restart.window"
	FieldRollout          Field = "rollout"
	FieldParallelism      Field = "rollout.parallelism"
	FieldOrder            Field = "rollout.order"
	FieldMinHealthyTime   Field = "rollout.min_healthy_time"
	FieldRollback         Field = "rollout.rollback"
	FieldTimeouts         Field = "timeouts"
)

// These changes belong to no one field of the model.
const (
	// FieldHealthPort changes when a workload gains its first health check on an
	// unpublished port, or loses its last: reaching such a port can need another network.
	FieldHealthPort Field = "health.port"
	// FieldNetworkMode changes when a workload joins or leaves a network that allows no other, such as the host's, or a MAC address changes.
	FieldNetworkMode Field = "network.mode"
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

// Child returns the field of that name in the block f. The empty Field is the workload itself.
func (f Field) Child(name string) Field {
	if f == "" {
		return Field(name)
	}
	return f + "." + Field(name)
}

func (f Field) parent() Field { return f[:max(0, strings.LastIndex(string(f), "."))] }

// Within reports whether f is other, or lies in the block other.
func (f Field) Within(other Field) bool {
	rest, prefixed := strings.CutPrefix(string(f), string(other))
	return prefixed && (rest == "" || other == "" || rest[0] == '.')
}
