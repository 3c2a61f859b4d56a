package marathon

import (
	"encoding/json"
	"time"
)

// app holds the parts of an app that are read. Nothing else is decoded, so nothing else can fail a read.
type app struct {
	ID, Cmd, User         string
	Args                  []string
	Env                   map[string]json.RawMessage
	Secrets               map[string]struct{ Source string }
	Labels                map[string]string
	Instances             int
	CPUs, Mem, Disk, GPUs float64
	Container             appContainer
	Fetch                 []artifact

	Networks        []network
	PortDefinitions []portDefinition
	RequirePorts    bool
	HealthChecks    []healthCheck
	ReadinessChecks []readinessCheck

	Constraints           [][]string
	Role, KillSelection   string
	AcceptedResourceRoles []string
	Dependencies          []AppPath
	UpgradeStrategy       upgradeStrategy
	// UnreachableStrategy is an object, or the string "disabled".
	UnreachableStrategy json.RawMessage

	BackoffSeconds, BackoffFactor, MaxLaunchDelaySeconds float64
	TaskKillGracePeriodSeconds                           *float64

	Version         time.Time
	VersionInfo     struct{ LastConfigChangeAt time.Time }
	Deployments     []reference
	Tasks           []task
	LastTaskFailure *taskFailure
}

type reference struct{ ID string }

type appContainer struct {
	Type   string
	Docker struct {
		Image                      string
		ForcePullImage, Privileged bool
		Parameters                 []Parameter
		PullConfig                 struct{ Secret string }
	}
	PortMappings []portMapping
	Volumes      []volume
}

type artifact struct {
	URI, DestPath              string
	Extract, Executable, Cache bool
}

type portMapping struct {
	Name, Protocol             string
	ContainerPort, ServicePort int
	// HostPort is nil for no host port, and 0 for any.
	HostPort *int
	Labels   map[string]string
}

type portDefinition struct {
	Name, Protocol string
	Port           int
	Labels         map[string]string
}

type healthCheck struct {
	Protocol, Path         string
	Command                struct{ Value string }
	PortIndex, Port        int
	GracePeriodSeconds     float64
	IntervalSeconds        float64
	TimeoutSeconds         float64
	DelaySeconds           float64
	MaxConsecutiveFailures int
	IgnoreHTTP1xx          bool
	IPProtocol             string
	// idle is set by [markIdleChecks].
	idle bool
}

type upgradeStrategy struct {
	MinimumHealthCapacity float64 `json:"minimumHealthCapacity"`
	MaximumOverCapacity   float64 `json:"maximumOverCapacity"`
}

type task struct {
	ID, Host, State    string
	Ports              []int
	Version            time.Time
	HealthCheckResults []struct {
		Alive            bool
		LastFailureCause string
	}
}

type taskFailure struct {
	TaskID, State, Message string
	Timestamp, Version     time.Time
}

// document is an app, or a part of one, as JSON. Writes go through it so that they keep what app leaves out.
type document map[string]any

// child returns the object under key, creating it if it is absent.
func (d document) child(key string) document {
	child, ok := d[key].(map[string]any)
	if !ok {
		child = map[string]any{}
		d[key] = child
	}
	return child
}

// peek returns the object under key, or nil.
func (d document) peek(key string) document {
	child, _ := d[key].(map[string]any)
	return child
}

// children returns the objects in the list under key.
func (d document) children(key string) (children []document) {
	elements, _ := d[key].([]any)
	for _, element := range elements {
		child, _ := element.(map[string]any)
		children = append(children, child)
	}
	return children
}

// setChildren stores a list as decoded JSON would, and an empty one as [] rather than null, which means "the default".
func (d document) setChildren(key string, children []document) {
	elements := make([]any, len(children))
	for i, child := range children {
		elements[i] = map[string]any(child)
	}
	d[key] = elements
}

// heldApp is an app in both forms.
type heldApp struct {
	app
	// document has the layout of 1.5 and later, whatever the server.
	document document
	// lost names the settings that document has no place for.
	lost []string
	// residency is computed from 1.6 on, and a setting before.
	residency document
	server    serverInfo
}

func (h *heldApp) UnmarshalJSON(text []byte) error {
	err := json.Unmarshal(text, &h.document)
	if err == nil && h.document != nil && h.document["networks"] == nil {
		h.lost = fromLayout14(h.document)
		text, err = json.Marshal(h.document)
	}
	if err == nil {
		err = json.Unmarshal(text, &h.app)
	}
	if err != nil {
		return err
	}
	markIdleChecks(h.HealthChecks)
	h.residency = h.document.peek("residency")
	// What is only reported is no part of the definition.
	for _, key := range []string{"version", "versionInfo", "deployments", "tasks", "lastTaskFailure", "readinessCheckResults",
		"tasksStaged", "tasksRunning", "tasksHealthy", "tasksUnhealthy", "residency"} {
		delete(h.document, key)
	}
	return nil
}

func seconds(amount float64) time.Duration { return time.Duration(amount * float64(time.Second)) }
