package simulator

import "slices"

// appSpec is an app's definition, as sent and as returned. See decode for the
// tags. Fields marked omitzero are those where [] and absent differ.
//
// A stored spec is never changed, so versions and tasks can share its parts.
type appSpec struct {
	ID                         string               `json:"id" required:"true" pattern:"id"`
	AcceptedResourceRoles      []string             `json:"acceptedResourceRoles,omitzero"`
	Args                       []string             `json:"args,omitempty"`
	BackoffFactor              float64              `json:"backoffFactor" default:"1.15" min:"1"`
	BackoffSeconds             int                  `json:"backoffSeconds" default:"1" min:"0"`
	Check                      *taskCheck           `json:"check,omitempty"`
	Cmd                        *string              `json:"cmd,omitempty"`
	Constraints                [][]string           `json:"constraints,omitempty"`
	Container                  *container           `json:"container,omitempty"`
	CPUs                       float64              `json:"cpus" default:"1" min:"0.001"`
	Dependencies               []string             `json:"dependencies,omitempty" pattern:"id"`
	Disk                       float64              `json:"disk" min:"0"`
	Env                        map[string]envValue  `json:"env,omitempty"`
	Executor                   string               `json:"executor"`
	ExecutorResources          *executorResources   `json:"executorResources,omitempty"`
	Fetch                      []artifact           `json:"fetch,omitempty"`
	GPUs                       int                  `json:"gpus" min:"0"`
	HealthChecks               []healthCheck        `json:"healthChecks,omitempty"`
	Instances                  int                  `json:"instances" default:"1" min:"0"`
	KillSelection              string               `json:"killSelection" default:"YOUNGEST_FIRST" enum:"YOUNGEST_FIRST|OLDEST_FIRST"`
	Labels                     map[string]string    `json:"labels" default:"{}"`
	MaxLaunchDelaySeconds      int                  `json:"maxLaunchDelaySeconds" default:"300" min:"0"`
	Mem                        float64              `json:"mem" default:"128" min:"0"`
	Networks                   []network            `json:"networks"`
	PortDefinitions            []portDefinition     `json:"portDefinitions,omitzero"`
	ReadinessChecks            []readinessCheck     `json:"readinessChecks,omitempty"`
	RequirePorts               bool                 `json:"requirePorts"`
	Residency                  *residency           `json:"residency,omitempty"`
	ResourceLimits             *resourceLimits      `json:"resourceLimits,omitempty"`
	Role                       string               `json:"role,omitempty"`
	Secrets                    map[string]secret    `json:"secrets,omitempty"`
	TaskKillGracePeriodSeconds *int                 `json:"taskKillGracePeriodSeconds,omitempty" min:"0"`
	TTY                        *bool                `json:"tty,omitempty"`
	UnreachableStrategy        *unreachableStrategy `json:"unreachableStrategy,omitempty"`
	UpgradeStrategy            *upgradeStrategy     `json:"upgradeStrategy,omitempty"`
	User                       *string              `json:"user,omitempty"`

	// pod is set where the spec only stands for a pod.
	pod *podSpec

	// The spellings of Marathon 1.4: translated on the way in, never returned.
	IPAddress *ipAddress `json:"ipAddress,omitempty"`
	Ports     []int      `json:"ports,omitzero" min:"0" max:"65535"`
	URIs      []string   `json:"uris,omitempty"`
}

type artifact struct {
	URI        string `json:"uri" required:"true"`
	Extract    bool   `json:"extract" default:"true"`
	Executable bool   `json:"executable"`
	Cache      bool   `json:"cache"`
	DestPath   string `json:"destPath,omitempty"`
}

type executorResources struct {
	CPUs float64 `json:"cpus" default:"0.1" min:"0"`
	Mem  float64 `json:"mem" default:"32" min:"0"`
	Disk float64 `json:"disk" default:"10" min:"0"`
}

type resourceLimits struct {
	CPUs *resourceLimit `json:"cpus,omitempty"`
	Mem  *resourceLimit `json:"mem,omitempty"`
}

type residency struct {
	RelaunchEscalationTimeoutSeconds int    `json:"relaunchEscalationTimeoutSeconds" default:"3600"`
	TaskLostBehavior                 string `json:"taskLostBehavior" default:"WAIT_FOREVER"`
}

type secret struct {
	Source string `json:"source" required:"true"`
}

type upgradeStrategy struct {
	MaximumOverCapacity   float64 `json:"maximumOverCapacity" required:"true" min:"0" max:"1"`
	MinimumHealthCapacity float64 `json:"minimumHealthCapacity" required:"true" min:"0" max:"1"`
}

// docker returns the app's image settings, zero if it has none.
func (a *appSpec) docker() docker {
	return orZero(orZero(a.Container).Docker)
}

func (a *appSpec) portMappings() []portMapping { return orZero(a.Container).PortMappings }
func (a *appSpec) volumes() []volume           { return orZero(a.Container).Volumes }
func (a *appSpec) usesDockerEngine() bool      { return orZero(a.Container).Type == engineDocker }

func (a *appSpec) isResident() bool {
	return slices.ContainsFunc(a.volumes(), func(v volume) bool { return v.Persistent != nil })
}

func (a *appSpec) hasExternalVolume() bool {
	return slices.ContainsFunc(a.volumes(), func(v volume) bool { return v.External != nil })
}

// needsRestartFor reports whether going to next replaces the app's tasks.
func (a *appSpec) needsRestartFor(next appSpec) bool {
	if a.pod != nil {
		return !sameJSON(a.pod.upgradeParts(), next.pod.upgradeParts())
	}
	next.Instances, next.ExecutorResources = a.Instances, a.ExecutorResources
	return !sameJSON(*a, next)
}

func orZero[T any](optional *T) T {
	if optional == nil {
		var zero T
		return zero
	}
	return *optional
}

func count[T any](items []T, matches func(T) bool) int {
	return len(filter(items, matches))
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
