package simulator

import (
	"fmt"
	"slices"
	"strings"
)

const (
	protocolCommand    = "COMMAND"
	defaultHealthDelay = 15
)

type healthCheck struct {
	Command *struct {
		Value string `json:"value" required:"true"`
	} `json:"command,omitempty"`
	GracePeriodSeconds     int     `json:"gracePeriodSeconds" default:"300" min:"0"`
	IgnoreHTTP1xx          *bool   `json:"ignoreHttp1xx,omitempty"`
	IntervalSeconds        int     `json:"intervalSeconds" default:"60" min:"0"`
	MaxConsecutiveFailures int     `json:"maxConsecutiveFailures" default:"3" min:"0"`
	Path                   *string `json:"path,omitempty"`
	Port                   *int    `json:"port,omitempty" min:"0" max:"65535"`
	PortIndex              *int    `json:"portIndex,omitempty" min:"0"`
	Protocol               string  `json:"protocol" default:"HTTP" enum:"HTTP|HTTPS|TCP|COMMAND|MESOS_HTTP|MESOS_HTTPS|MESOS_TCP"`
	IPProtocol             string  `json:"ipProtocol" default:"IPv4" enum:"IPv4|IPv6"`
	TimeoutSeconds         int     `json:"timeoutSeconds" default:"20" min:"0"`
	DelaySeconds           int     `json:"delaySeconds" default:"15" min:"0"`
}

type readinessCheck struct {
	Name                    string `json:"name" default:"readinessCheck"`
	Protocol                string `json:"protocol" default:"HTTP" enum:"HTTP|HTTPS"`
	Path                    string `json:"path" default:"/"`
	PortName                string `json:"portName" default:"http-api"`
	IntervalSeconds         int    `json:"intervalSeconds" default:"30" min:"0"`
	TimeoutSeconds          int    `json:"timeoutSeconds" default:"10" min:"0"`
	HTTPStatusCodesForReady []int  `json:"httpStatusCodesForReady" default:"[200]" min:"100" max:"999"`
	PreserveLastResponse    bool   `json:"preserveLastResponse"`
}

// taskCheck is only stored: its result has no bearing on a task's health.
type taskCheck struct {
	HTTP *struct {
		PortIndex *int   `json:"portIndex,omitempty" min:"0"`
		Port      *int   `json:"port,omitempty" min:"0" max:"65535"`
		Path      string `json:"path,omitempty"`
		Scheme    string `json:"scheme,omitempty" enum:"HTTP|HTTPS"`
	} `json:"http,omitempty"`
	TCP *struct {
		PortIndex *int `json:"portIndex,omitempty" min:"0"`
		Port      *int `json:"port,omitempty" min:"0" max:"65535"`
	} `json:"tcp,omitempty"`
	Exec *struct {
		Command struct {
			Shell string `json:"shell" required:"true"`
		} `json:"command" required:"true"`
	} `json:"exec,omitempty"`
	IntervalSeconds int `json:"intervalSeconds" default:"60" min:"0"`
	TimeoutSeconds  int `json:"timeoutSeconds" default:"20" min:"0"`
	DelaySeconds    int `json:"delaySeconds" default:"15" min:"0"`
}

func (h healthCheck) isMesosNetworkCheck() bool { return strings.HasPrefix(h.Protocol, "MESOS_") }
func (h healthCheck) isHTTP() bool              { return strings.Contains(h.Protocol, "HTTP") }

// runByMarathon is false for the checks that Mesos runs on the agent.
func (h healthCheck) runByMarathon() bool {
	return h.Protocol != protocolCommand && !h.isMesosNetworkCheck()
}

// probedChecks are those that reach the task. Mesos is handed one check, whose result then stands for all of its kind.
func (a *appSpec) probedChecks() []healthCheck {
	probed := filter(a.HealthChecks, healthCheck.runByMarathon)
	for _, check := range a.HealthChecks {
		if !check.runByMarathon() {
			return append(probed, check)
		}
	}
	return probed
}

func (a *appSpec) fillHealthPortIndexes() {
	for i, h := range a.HealthChecks {
		if h.Protocol != protocolCommand && h.Port == nil && h.PortIndex == nil {
			a.HealthChecks[i].PortIndex = new(0)
		}
	}
}

// normalized keeps only the fields that the check's protocol has.
func (h healthCheck) normalized() (healthCheck, error) {
	switch isCommand := h.Protocol == protocolCommand; {
	case !isCommand && h.Command != nil:
		return h, serverError("illegal protocol %s specified with command", h.Protocol)
	case isCommand && h.Command == nil:
		return h, serverError("illegal protocol %s for non-command health check", h.Protocol)
	case isCommand && (h.Path != nil || h.Port != nil):
		return h, serverError("Invalid combination of HealthCheck parameters in %s", encode(h))
	case isCommand:
		h.PortIndex = nil
	}
	if !h.isHTTP() {
		h.Path = nil
	}
	if h.runByMarathon() {
		h.DelaySeconds = defaultHealthDelay
	}
	if h.runByMarathon() && h.isHTTP() {
		h.IgnoreHTTP1xx = new(orZero(h.IgnoreHTTP1xx))
	} else {
		h.IgnoreHTTP1xx = nil
	}
	return h, nil
}

// forgetIgnoreHTTP1xx is how releases after 1.4 read a check: they still show the flag, but never take it in.
func (a *appSpec) forgetIgnoreHTTP1xx(r release) {
	for i, h := range a.HealthChecks {
		if r > 4 && orZero(h.IgnoreHTTP1xx) {
			a.HealthChecks[i].IgnoreHTTP1xx = new(false)
		}
	}
}

func (h healthCheck) addressesOneOf(ports int) bool {
	if h.PortIndex != nil {
		return *h.PortIndex < ports
	}
	return h.Protocol == protocolCommand || h.Port != nil || ports == 1
}

func (v *violations) checkHealthChecks(a *appSpec) {
	for i, h := range a.HealthChecks {
		path := element("/healthChecks", i)
		v.addIf(!h.addressesOneOf(len(a.portNames())),
			path, "Health check port indices must address an element of the ports array or container port mappings.")
		v.addIf(h.IPProtocol == "IPv6" && (!h.isMesosNetworkCheck() || !a.usesDockerEngine()),
			path, "IPv6 can only be used for container type DOCKER and Mesos http/https/tcp health checks")
	}
	v.addIf(count(a.HealthChecks, healthCheck.isMesosNetworkCheck) > 1, "/", "AppDefinition can contain at most one Mesos health check")
}

func (v *violations) checkReadinessChecks(a *appSpec) {
	v.addIf(len(a.ReadinessChecks) > 1, "/readinessChecks/size", fmt.Sprintf("got %d, expected 1 or less", len(a.ReadinessChecks)))
	for i, r := range a.ReadinessChecks {
		path := element("/readinessChecks", i)
		v.addIf(!slices.Contains(a.portNames(), r.PortName), path+"/portName", "No port definition reference for portName "+r.PortName)
		v.addIf(r.TimeoutSeconds >= r.IntervalSeconds,
			path+"/timeoutSeconds", fmt.Sprintf("got %d, expected less than %d", r.TimeoutSeconds, r.IntervalSeconds))
	}
}
