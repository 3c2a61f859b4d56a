package marathon

import (
	"encoding/json"
	"time"
)

// app holds the parts of an app that are read. Nothing else is decoded, so nothing else can fail a read.
type app struct {
	ID              string
	Cmd             string
	Args            []string
	Env             map[string]json.RawMessage
	Labels          map[string]string
	Instances       int
	CPUs, Mem       float64
	BackoffSeconds  float64
	Container       appContainer
	Networks        []struct{ Mode string }
	HealthChecks    []healthCheck
	UpgradeStrategy upgradeStrategy
	// ExecutorResources is lost by every update.
	ExecutorResources json.RawMessage

	Version         time.Time
	VersionInfo     struct{ LastConfigChangeAt time.Time }
	Deployments     []reference
	Tasks           []task
	LastTaskFailure *taskFailure
}

type reference struct{ ID string }

type appContainer struct {
	Docker struct {
		Image          string
		ForcePullImage bool
		Parameters     []struct{ Key, Value string }
	}
	PortMappings []portMapping
	Volumes      []struct{ Mode string }
}

type portMapping struct {
	Name          string
	ContainerPort int
	HostPort      *int
	Protocol      string
}

type healthCheck struct {
	Protocol, Path         string
	Command                struct{ Value string }
	PortIndex, Port        int
	GracePeriodSeconds     float64
	IntervalSeconds        float64
	TimeoutSeconds         float64
	MaxConsecutiveFailures int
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
	lost   []string
	server serverInfo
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
	// What is only reported is no part of the definition. "residency" is computed, and refused with some volumes.
	for _, key := range []string{"version", "versionInfo", "deployments", "tasks", "lastTaskFailure", "readinessCheckResults",
		"tasksStaged", "tasksRunning", "tasksHealthy", "tasksUnhealthy", "residency"} {
		delete(h.document, key)
	}
	return nil
}

func seconds(amount float64) time.Duration { return time.Duration(amount * float64(time.Second)) }
