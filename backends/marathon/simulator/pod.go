package simulator

import (
	"cmp"
	"slices"
)

// podSpec is a pod's definition, as sent and as returned. See decode for the tags.
type podSpec struct {
	ID                  string              `json:"id" required:"true" pattern:"id"`
	Labels              map[string]string   `json:"labels,omitempty"`
	User                string              `json:"user,omitempty"`
	Environment         map[string]envValue `json:"environment,omitempty"`
	Containers          []podContainer      `json:"containers" required:"true"`
	Secrets             map[string]secret   `json:"secrets,omitempty"`
	Volumes             []podVolume         `json:"volumes,omitempty"`
	Networks            []network           `json:"networks,omitempty"`
	Scaling             podScaling          `json:"scaling" default:"{\"kind\":\"fixed\"}"`
	Scheduling          podScheduling       `json:"scheduling" default:"{}"`
	ExecutorResources   executorResources   `json:"executorResources" default:"{}"`
	Role                string              `json:"role,omitempty"`
	LinuxInfo           *linuxInfo          `json:"linuxInfo,omitempty"`
	LegacySharedCgroups bool                `json:"legacySharedCgroups,omitempty"`
}

type podScaling struct {
	Kind      string `json:"kind" required:"true" enum:"fixed"`
	Instances int    `json:"instances" default:"1" min:"0"`
}

type podScheduling struct {
	Backoff struct {
		Backoff        float64  `json:"backoff" default:"1" min:"0"`
		BackoffFactor  float64  `json:"backoffFactor" default:"1.15" min:"0"`
		MaxLaunchDelay *float64 `json:"maxLaunchDelay" min:"0"`
	} `json:"backoff" default:"{}"`
	Upgrade *struct {
		MinimumHealthCapacity float64 `json:"minimumHealthCapacity" default:"1" min:"0" max:"1"`
		MaximumOverCapacity   float64 `json:"maximumOverCapacity" default:"1" min:"0" max:"1"`
	} `json:"upgrade"`
	Placement struct {
		Constraints []struct {
			FieldName string  `json:"fieldName" required:"true"`
			Operator  string  `json:"operator" required:"true" enum:"UNIQUE|CLUSTER|GROUP_BY|LIKE|UNLIKE|MAX_PER|IS"`
			Value     *string `json:"value,omitempty"`
		} `json:"constraints,omitempty"`
		AcceptedResourceRoles []string `json:"acceptedResourceRoles,omitempty"`
	} `json:"placement" default:"{}"`
	KillSelection       string               `json:"killSelection" default:"YOUNGEST_FIRST" enum:"YOUNGEST_FIRST|OLDEST_FIRST"`
	UnreachableStrategy *unreachableStrategy `json:"unreachableStrategy"`
}

type podVolume struct {
	Name       string            `json:"name" required:"true" pattern:"name"`
	Host       string            `json:"host,omitempty"`
	Secret     string            `json:"secret,omitempty"`
	Persistent *persistentVolume `json:"persistent,omitempty"`
}

type podContainer struct {
	Name      string   `json:"name" required:"true" pattern:"name"`
	Exec      *podExec `json:"exec,omitempty"`
	Resources struct {
		CPUs float64 `json:"cpus" default:"1" min:"0"`
		Mem  float64 `json:"mem" default:"128" min:"0"`
		Disk float64 `json:"disk" min:"0"`
		GPUs int     `json:"gpus" min:"0"`
	} `json:"resources" required:"true"`
	ResourceLimits *resourceLimits `json:"resourceLimits,omitempty"`
	Endpoints      []podEndpoint   `json:"endpoints,omitempty"`
	Image          *struct {
		Kind       string     `json:"kind" required:"true" enum:"DOCKER"`
		ID         string     `json:"id" required:"true"`
		PullConfig *secretRef `json:"pullConfig,omitempty"`
		ForcePull  *bool      `json:"forcePull,omitempty"`
	} `json:"image,omitempty"`
	Environment  map[string]envValue `json:"environment,omitempty"`
	User         string              `json:"user,omitempty"`
	HealthCheck  *podHealthCheck     `json:"healthCheck,omitempty"`
	VolumeMounts []podMount          `json:"volumeMounts,omitempty"`
	Artifacts    []artifact          `json:"artifacts,omitempty"`
	Labels       map[string]string   `json:"labels,omitempty"`
	Lifecycle    *struct {
		KillGracePeriodSeconds *float64 `json:"killGracePeriodSeconds,omitempty" min:"0"`
	} `json:"lifecycle,omitempty"`
	TTY *bool `json:"tty,omitempty"`
}

type podExec struct {
	Command struct {
		Shell string   `json:"shell,omitempty"`
		Argv  []string `json:"argv,omitempty"`
	} `json:"command" required:"true"`
	OverrideEntrypoint *bool `json:"overrideEntrypoint,omitempty"`
}

type podEndpoint struct {
	Name          string            `json:"name" required:"true" pattern:"name"`
	ContainerPort *int              `json:"containerPort,omitempty" min:"1" max:"65535"`
	HostPort      *int              `json:"hostPort,omitempty" min:"0" max:"65535"`
	Protocol      []string          `json:"protocol,omitempty"`
	Labels        map[string]string `json:"labels,omitempty"`
	NetworkNames  []string          `json:"networkNames,omitempty"`
}

type podMount struct {
	Name      string `json:"name" required:"true"`
	MountPath string `json:"mountPath" required:"true"`
	ReadOnly  bool   `json:"readOnly"`
}

type podHealthCheck struct {
	HTTP                   *podProbe `json:"http,omitempty"`
	TCP                    *podProbe `json:"tcp,omitempty"`
	Exec                   *podExec  `json:"exec,omitempty"`
	GracePeriodSeconds     int       `json:"gracePeriodSeconds" default:"300" min:"0"`
	IntervalSeconds        int       `json:"intervalSeconds" default:"60" min:"0"`
	MaxConsecutiveFailures int       `json:"maxConsecutiveFailures" default:"3" min:"0"`
	TimeoutSeconds         int       `json:"timeoutSeconds" default:"20" min:"0"`
	DelaySeconds           int       `json:"delaySeconds" default:"15" min:"0"`
}

type podProbe struct {
	Endpoint string  `json:"endpoint" required:"true"`
	Path     *string `json:"path,omitempty"`
	Scheme   string  `json:"scheme,omitempty" enum:"HTTP|HTTPS"`
}

func (p *podSpec) usesNetwork(mode string) bool {
	return slices.ContainsFunc(p.Networks, func(n network) bool { return n.Mode == mode })
}

func (p *podSpec) normalize(r release) {
	s := &p.Scheduling
	s.Placement.Constraints, s.Placement.AcceptedResourceRoles = asSet(s.Placement.Constraints), asSet(s.Placement.AcceptedResourceRoles)
	if r < 8 {
		s.Backoff.MaxLaunchDelay = cmp.Or(s.Backoff.MaxLaunchDelay, new(3600.0))
	}
	s.Backoff.MaxLaunchDelay = cmp.Or(s.Backoff.MaxLaunchDelay, new(300.0))
	if p.Role = cmp.Or(p.Role, mesosRole); r < 9 {
		p.Role = ""
	}
	resident := false
	for i := range p.Volumes {
		if r < 6 {
			p.Volumes[i].Persistent = nil
		} else if persistent := p.Volumes[i].Persistent; persistent != nil {
			persistent.fillType()
			resident = true
		}
	}
	s.UnreachableStrategy = cmp.Or(s.UnreachableStrategy, &unreachableStrategy{disabled: resident})
	if s.Upgrade == nil {
		s.Upgrade = new(orZero(s.Upgrade))
		if s.Upgrade.MinimumHealthCapacity = 0.5; !resident {
			s.Upgrade.MinimumHealthCapacity, s.Upgrade.MaximumOverCapacity = 1, 1
		}
	}
	for _, container := range p.Containers {
		if probe := orZero(container.HealthCheck).HTTP; probe != nil {
			probe.Scheme = cmp.Or(probe.Scheme, "HTTP")
		}
		for i, endpoint := range container.Endpoints {
			if endpoint.HostPort == nil && !p.usesNetwork(modeContainer) {
				container.Endpoints[i].HostPort = new(0)
			}
		}
	}
}

func (p *podSpec) validate() error {
	var v violations
	v.addIf(p.ID != absoluteID(p.ID), "/id", "Path needs to be absolute")
	v.addIf(len(p.Containers) == 0, "/containers", "must not be empty")
	v.checkNetworks(&appSpec{Networks: p.Networks})
	var containers, endpoints, mounted []string
	for i, container := range p.Containers {
		at := element("/containers", i)
		containers = append(containers, container.Name)
		for _, endpoint := range container.Endpoints {
			endpoints = append(endpoints, endpoint.Name)
			v.addIf(endpoint.ContainerPort != nil && p.usesNetwork(modeHost), at+"/endpoints", "is not allowed when using host-mode networking")
			v.addIf(endpoint.ContainerPort == nil && p.usesNetwork(modeContainer), at+"/endpoints", "is required when using container-mode networking")
		}
		for _, mount := range container.VolumeMounts {
			mounted = append(mounted, mount.Name)
			v.addIf(!slices.ContainsFunc(p.Volumes, func(volume podVolume) bool { return volume.Name == mount.Name }),
				at+"/volumeMounts", "Referenced Volume in VolumeMount should exist")
		}
		if check := container.HealthCheck; check != nil {
			v.addIf(check.TimeoutSeconds >= check.IntervalSeconds, at+"/healthCheck/timeoutSeconds", "expected less than intervalSeconds")
		}
	}
	v.addIf(repeats(containers), "/containers", "container names must be unique")
	v.addIf(repeats(endpoints), "/", "endpoint names must be unique across all containers")
	for i, volume := range p.Volumes {
		v.addIf(!slices.Contains(mounted, volume.Name), element("/volumes", i), "volume must be referenced by at least one container")
	}
	return v.asRuleError()
}

// upgradeParts is what Marathon compares to see whether a pod has changed. An edit of the rest is stored under the old version.
func (p podSpec) upgradeParts() podSpec {
	p.Scaling, p.ExecutorResources, p.LegacySharedCgroups = podScaling{}, executorResources{}, false
	p.Scheduling.KillSelection, p.Scheduling.UnreachableStrategy = "", nil
	return p
}

// scheduled returns the pod as the scheduler sees it: one task an instance, with the resources
// and checks of all containers, and the image and command of the first.
func (p podSpec) scheduled() appSpec {
	s, first := p.Scheduling, p.Containers[0]
	spec := appSpec{
		pod: &p, ID: p.ID, Instances: p.Scaling.Instances, Role: cmp.Or(p.Role, mesosRole),
		Cmd: new(cmp.Or(orZero(first.Exec).Command.Shell, "entrypoint")), Container: newMesosContainer(),
		Networks: []network{{Mode: modeHost}}, PortDefinitions: []portDefinition{},
		CPUs: p.ExecutorResources.CPUs, Mem: p.ExecutorResources.Mem, Disk: p.ExecutorResources.Disk,
		BackoffSeconds: int(s.Backoff.Backoff), BackoffFactor: s.Backoff.BackoffFactor, MaxLaunchDelaySeconds: int(*s.Backoff.MaxLaunchDelay),
		KillSelection: s.KillSelection, UnreachableStrategy: s.UnreachableStrategy,
		UpgradeStrategy: &upgradeStrategy{MinimumHealthCapacity: s.Upgrade.MinimumHealthCapacity, MaximumOverCapacity: s.Upgrade.MaximumOverCapacity},
	}
	if first.Image != nil {
		spec.Container.Docker = &docker{Image: first.Image.ID}
	}
	for _, container := range p.Containers {
		needs := container.Resources
		spec.CPUs, spec.Mem, spec.Disk, spec.GPUs = spec.CPUs+needs.CPUs, spec.Mem+needs.Mem, spec.Disk+needs.Disk, spec.GPUs+needs.GPUs
		if check := container.HealthCheck; check != nil {
			spec.HealthChecks = append(spec.HealthChecks, healthCheck{
				Protocol: "HTTP", Port: new(1), Path: orZero(check.HTTP).Path, GracePeriodSeconds: check.GracePeriodSeconds,
				IntervalSeconds: check.IntervalSeconds, MaxConsecutiveFailures: check.MaxConsecutiveFailures,
			})
		}
	}
	for _, declared := range p.Volumes {
		if declared.Persistent != nil {
			spec.Container.Volumes = append(spec.Container.Volumes, volume{ContainerPath: declared.Name, Mode: "RW", Persistent: declared.Persistent})
		}
	}
	return spec
}
