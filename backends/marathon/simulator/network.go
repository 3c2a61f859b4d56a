package simulator

import "slices"

const (
	modeHost      = "host"
	modeBridge    = "container/bridge"
	modeContainer = "container"

	defaultPortName = "default"
)

type network struct {
	Name   string            `json:"name,omitempty"`
	Mode   string            `json:"mode" default:"container" enum:"container|container/bridge|host"`
	Labels map[string]string `json:"labels,omitempty"`
}

type portDefinition struct {
	Port     int               `json:"port" min:"0" max:"65535"`
	Labels   map[string]string `json:"labels,omitempty"`
	Name     string            `json:"name,omitempty" pattern:"name"`
	Protocol string            `json:"protocol" default:"tcp" enum:"tcp|udp|udp,tcp"`
}

type portMapping struct {
	ContainerPort int `json:"containerPort" min:"0" max:"65535"`
	// HostPort is nil for no host port and 0 for any.
	HostPort     *int              `json:"hostPort,omitempty" min:"0" max:"65535"`
	Labels       map[string]string `json:"labels" default:"{}"`
	Name         string            `json:"name,omitempty" pattern:"name"`
	Protocol     string            `json:"protocol" default:"tcp" enum:"tcp|udp|udp,tcp"`
	ServicePort  int               `json:"servicePort" min:"0" max:"65535"`
	NetworkNames []string          `json:"networkNames,omitempty"`
}

func newPortMapping(name string) portMapping {
	return portMapping{Name: name, Protocol: "tcp", Labels: map[string]string{}}
}

func (a *appSpec) networksIn(mode string) int {
	return count(a.Networks, func(n network) bool { return n.Mode == mode })
}

func (c *cluster) nameNetworks(networks []network) {
	for i, n := range networks {
		if n.Mode == modeContainer && n.Name == "" {
			networks[i].Name = c.defaultNetwork
		}
	}
}

// normalizeNetworking leaves an app with port definitions or port mappings,
// whichever its network mode uses, and silently drops the other.
func (a *appSpec) normalizeNetworking() {
	if len(a.Networks) == 0 {
		a.Networks = []network{{Mode: modeHost}}
	}
	if a.networksIn(modeHost) > 0 {
		a.normalizeHostPorts()
		return
	}
	a.normalizePortMappings()
}

func (a *appSpec) normalizeHostPorts() {
	if a.Container != nil {
		a.Container.PortMappings = nil
	}
	if a.PortDefinitions == nil {
		a.PortDefinitions = []portDefinition{{Name: defaultPortName, Protocol: "tcp"}}
	}
}

func (a *appSpec) normalizePortMappings() {
	definitions := len(a.PortDefinitions)
	a.PortDefinitions, a.RequirePorts = nil, false
	if a.Container == nil {
		a.Container, definitions = newMesosContainer(), 0
	}
	mappings := a.Container.PortMappings
	if mappings == nil {
		mappings = []portMapping{newPortMapping(defaultPortName)}
	}
	for len(mappings) < definitions {
		mappings = append(mappings, newPortMapping(""))
	}
	for i := range mappings {
		if mappings[i].HostPort == nil && a.networksIn(modeBridge) > 0 {
			mappings[i].HostPort = new(0)
		}
	}
	a.Container.PortMappings = mappings
}

// portNames has one entry per port, empty for an unnamed one.
func (a *appSpec) portNames() []string {
	var names []string
	for _, definition := range a.PortDefinitions {
		names = append(names, definition.Name)
	}
	for _, mapping := range a.portMappings() {
		names = append(names, mapping.Name)
	}
	return names
}

func (v *violations) checkNetworks(a *appSpec) {
	var names []string
	for _, n := range a.Networks {
		names = append(names, n.Name)
		v.addIf(n.Mode == modeHost && (n.Name != "" || len(n.Labels) > 0), "/networks", "Host networks may not have names or labels")
		v.addIf(n.Mode == modeBridge && n.Name != "", "/networks", "Bridge networks may not have names")
		v.addIf(n.Mode == modeContainer && n.Name == "", "/networks", "Network name must be specified when container network is selected.")
	}
	v.addIf(repeats(names), "/networks", "Duplicate networks are not allowed")

	containerNetworks := a.networksIn(modeContainer)
	v.addIf(len(a.Networks) > max(1, containerNetworks),
		"/networks", "May specify a single host network, single bridge network, or else 1-to-n container networks")
	v.addIf(containerNetworks > 1 && a.usesDockerEngine(),
		"/", "may only specify a single container network when using the Docker container engine")
	for i, mapping := range a.portMappings() {
		v.addIf(containerNetworks > 1 && mapping.HostPort != nil && len(mapping.NetworkNames) != 1, element("/container/portMappings", i),
			"networkNames must be a single item list when hostPort is specified and more than 1 container network is defined")
		for _, name := range mapping.NetworkNames {
			v.addIf(!slices.Contains(names, name), element("/container/portMappings", i)+"/networkNames", "got "+name+", expected one of the app's networks")
		}
	}
}

func (v *violations) checkPorts(a *appSpec) {
	if a.PortDefinitions == nil {
		v.addIf(repeats(a.portNames()), "/container/portMappings", "Port names must be unique.")
		return
	}
	v.addIf(repeats(a.portNames()), "/portDefinitions", "Port names must be unique.")
	v.addIf(repeats(a.servicePorts()), "/portDefinitions", "Ports must be unique.")
}

// repeats reports whether any value but the zero one occurs twice.
func repeats[T comparable](values []T) bool {
	var zero T
	for i, value := range values {
		if value != zero && slices.Contains(values[:i], value) {
			return true
		}
	}
	return false
}
