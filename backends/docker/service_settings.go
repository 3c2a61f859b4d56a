package docker

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-workload/core"
)

// SwarmSettings is the swarm block.
type SwarmSettings struct {
	ContainerLabels map[string]string `field:"container_labels" doc:"Labels on each task's container. The shared labels are the service's own."`
	Groups          []string          `field:"groups,unordered" doc:"Further groups of the process, by name or number."`
	Init            bool              `field:"init" doc:"Runs an init process that forwards signals and reaps children."`
	Isolation       string            `field:"isolation" choices:"default,process,hyperv" doc:"How containers are isolated on Windows."`
	Sysctls         map[string]string `field:"sysctls" doc:"Namespaced kernel parameters."`
	Ulimits         []Ulimit          `field:"ulimit,unordered" doc:"A limit on one of the process's resources."`
	PidsLimit       int               `field:"pids_limit" doc:"The most processes that a task may have."`
	TTY             bool              `field:"tty" doc:"Gives the process a terminal."`
	StdinOpen       bool              `field:"stdin_open" doc:"Keeps the process's standard input open."`
	CredentialSpec  CredentialSpec    `field:"credential_spec" doc:"The managed service account on Windows."`
	SELinux         SELinux           `field:"selinux" doc:"The containers' SELinux context."`

	Secrets []SecretReference `field:"secret,unordered" doc:"Mounts a secret that exists already. A file block makes one of its own."`
	Configs []ConfigReference `field:"config,unordered" doc:"Mounts a config that exists already. A file block makes one of its own."`

	Spread             []string       `field:"spread" doc:"Node labels to spread tasks evenly over, the most important first, such as node.labels.zone."`
	Platforms          Platforms      `field:"platforms" doc:"The platforms of the nodes that may run tasks, such as linux/amd64."`
	MaxReplicasPerNode int            `field:"max_replicas_per_node" doc:"The most tasks that one node runs."`
	GenericResources   map[string]int `field:"generic_resources" doc:"How many a task reserves of each kind of resource that nodes advertise, such as GPUs."`
	EndpointMode       string         `field:"endpoint_mode" choices:"vip,dnsrr" doc:"Whether the service's name resolves to one virtual address, or to those of its tasks."`
	MaxConcurrent      int            `field:"max_concurrent" doc:"How many of a job's replicas run at a time. Defaults to all."`

	Update   UpdatePolicy   `field:"update" doc:"What Swarm's update policy has beyond the rollout block."`
	Rollback RollbackPolicy `field:"rollback" doc:"How Swarm rolls a failed update back."`
}

// Block implements core.Settings.
func (*SwarmSettings) Block() core.Field { return "swarm" }

// The fields of the swarm block that more than one file names.
const (
	fieldSwarmSecret    core.Field = "swarm.secret"
	fieldSwarmConfig    core.Field = "swarm.config"
	fieldPlatforms      core.Field = "swarm.platforms"
	fieldMaxPerNode     core.Field = "swarm.max_replicas_per_node"
	fieldEndpointMode   core.Field = "swarm.endpoint_mode"
	fieldMaxConcurrent  core.Field = "swarm.max_concurrent"
	fieldUpdatePolicy   core.Field = "swarm.update"
	fieldRollbackPolicy core.Field = "swarm.rollback"
)

// CredentialSpec says where a Windows node finds a managed service account.
type CredentialSpec struct {
	File     string `field:"file" doc:"A file in the engine's CredentialSpecs folder."`
	Registry string `field:"registry" doc:"A value in the Windows registry."`
}

// SELinux is a container's SELinux context.
type SELinux struct {
	Disable bool   `field:"disable" doc:"Turns labelling off."`
	User    string `field:"user" doc:"The user label."`
	Role    string `field:"role" doc:"The role label."`
	Type    string `field:"type" doc:"The type label."`
	Level   string `field:"level" doc:"The level label."`
}

// UpdatePolicy is the part of Swarm's update policy that core.Rollout lacks.
type UpdatePolicy struct {
	Delay           time.Duration `field:"delay" doc:"The pause between one group of tasks and the next."`
	FailureAction   string        `field:"failure_action" choices:"pause,continue" doc:"What Swarm does with a failed update when rollout.rollback is false."`
	MaxFailureRatio Ratio         `field:"max_failure_ratio" doc:"The share of tasks, from 0 to 1, that may fail before Swarm acts."`
}

// RollbackPolicy is Swarm's policy for a rollback.
type RollbackPolicy struct {
	Parallelism     core.Optional[int]           `field:"parallelism" doc:"How many tasks are exchanged at a time, or 0 for all."`
	Order           core.RolloutOrder            `field:"order" choices:"start-first,stop-first" doc:"Whether a task stops before its successor starts."`
	MinHealthyTime  core.Optional[time.Duration] `field:"min_healthy_time" doc:"How long each task is watched for failure."`
	Delay           time.Duration                `field:"delay" doc:"The pause between one group of tasks and the next."`
	FailureAction   string                       `field:"failure_action" choices:"pause,continue" doc:"What Swarm does when the rollback fails too."`
	MaxFailureRatio Ratio                        `field:"max_failure_ratio" doc:"The share of tasks, from 0 to 1, that may fail before Swarm acts."`
}

// Ratio is a share of a service's tasks.
type Ratio float64

// Normalize implements core.Normalizer. Swarm keeps 32 bits, of which this takes the shortest decimal.
func (r *Ratio) Normalize() {
	shortest, _ := strconv.ParseFloat(strconv.FormatFloat(float64(float32(*r)), 'g', -1, 32), 64) // It was just formatted.
	*r = Ratio(shortest)
}

// Platform is an operating system and an architecture, either of which may be empty for "any".
type Platform string

// ParseText implements body.Text.
func (p *Platform) ParseText(text string) error {
	if strings.Count(text, "/") != 1 || text == "/" {
		return fmt.Errorf(`%q is not a platform; write a system and an architecture, such as "linux/amd64"`, text)
	}
	*p = Platform(text)
	return nil
}

func (p Platform) String() string { return string(p) }

// Platforms has no order. It is not tagged as unordered, since what is inherited is the list as a whole.
type Platforms []Platform

// Normalize implements core.Normalizer.
func (p *Platforms) Normalize() { *p = slices.Compact(slices.Sorted(slices.Values(*p))) }

// objectReference mounts a secret or a config.
type objectReference struct {
	Name        string                          `field:"name,required" doc:"Its name."`
	Target      string                          `field:"target" doc:"The file's path. Defaults to the name. A relative one is under /run/secrets for a secret, and under / for a config."`
	UID         int                             `field:"uid" doc:"The file's owner."`
	GID         int                             `field:"gid" doc:"The file's group."`
	Permissions core.Optional[core.Permissions] `field:"permissions" doc:"The file's mode, in octal. Defaults to 0444."`
}

// The folders that a relative target is in.
const (
	secretsFolder = "/run/secrets/"
	configsFolder = "/"
)

func (r *objectReference) normalize(folder string) {
	r.Name = logicalName(r.Name)
	r.Target = cmp.Or(r.Target, r.Name)
	if file, inside := strings.CutPrefix(r.Target, folder); inside && !strings.Contains(file, "/") {
		r.Target = file
	}
	r.Permissions = core.Some(r.Permissions.Or(core.DefaultSecretPermissions))
}

func (r *objectReference) minimize() {
	if r.Target == r.Name {
		r.Target = ""
	}
	if r.Permissions.Value == core.DefaultSecretPermissions {
		r.Permissions = core.Optional[core.Permissions]{}
	}
}

// SecretReference mounts a secret that is not the service's own.
type SecretReference objectReference

// Normalize implements core.Normalizer.
func (r *SecretReference) Normalize() { (*objectReference)(r).normalize(secretsFolder) }

// Minimize implements core.Minimizer.
func (r *SecretReference) Minimize() { (*objectReference)(r).minimize() }

// ConfigReference mounts a config that is not the service's own.
type ConfigReference objectReference

// Normalize implements core.Normalizer.
func (r *ConfigReference) Normalize() { (*objectReference)(r).normalize(configsFolder) }

// Minimize implements core.Minimizer.
func (r *ConfigReference) Minimize() { (*objectReference)(r).minimize() }
