package simulator

import (
	"slices"
	"strings"
)

const mesosBridgeName = "mesos-bridge"

var archiveSuffixes = []string{".tar", ".gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".zip"}

type ipAddress struct {
	Discovery struct {
		Ports []discoveryPort `json:"ports"`
	} `json:"discovery"`
	Labels      map[string]string `json:"labels"`
	NetworkName string            `json:"networkName"`
}

type discoveryPort struct {
	Number   int               `json:"number" required:"true" min:"0" max:"65535"`
	Name     string            `json:"name" required:"true" pattern:"name"`
	Protocol string            `json:"protocol" default:"tcp" enum:"tcp|udp|udp,tcp"`
	Labels   map[string]string `json:"labels" default:"{}"`
}

// checkLegacyFields refuses the spellings of 1.4 next to their replacements.
func checkLegacyFields(a *appSpec) error {
	var v violations
	image := a.docker()
	v.addIf(image.Network != "" && len(a.Networks) > 0, "/", "must not specify both container.docker.network and networks")
	v.addIf(len(a.URIs) > 0 && len(a.Fetch) > 0, "/uris", "may not be set in conjunction with fetch")
	v.addIf(repeats(a.Ports), "/", "ports must be unique")
	v.addIf(a.Ports != nil && a.PortDefinitions != nil &&
		!slices.EqualFunc(a.Ports, a.PortDefinitions, func(port int, d portDefinition) bool { return port == d.Port }),
		"/", "cannot specify both ports and port definitions")
	if a.IPAddress != nil {
		v.addIf(len(a.Networks) > 0, "/", "must not specify both networks and ipAddress")
		v.addIf(len(a.Ports)+len(a.PortDefinitions) > 0, "/", "cannot specify both an IP address and port")
		v.addIf(a.usesDockerEngine() && len(a.IPAddress.Discovery.Ports) > 0,
			"/ipAddress", "ipAddress/discovery is not allowed for Docker containers")
	}
	if !a.usesDockerEngine() {
		v.addIf(image.Network != "", "/container/docker/network", "must be empty")
		v.addIf(len(image.PortMappings) > 0, "/container/docker/portMappings", "must be empty")
	}
	return v.asRuleError()
}

// translateLegacyFields rewrites the spellings of 1.4 and clears them. It fills
// in no defaults, because it also serves partial updates.
func (a *appSpec) translateLegacyFields() error {
	if a.PortDefinitions == nil && a.Ports != nil {
		a.PortDefinitions = []portDefinition{}
		for _, port := range a.Ports {
			a.PortDefinitions = append(a.PortDefinitions, portDefinition{Port: port, Protocol: "tcp"})
		}
	}
	for _, translate := range []func() error{a.translateURIs, a.translateNetwork, a.translateDocker, a.translateDiscovery} {
		if err := translate(); err != nil {
			return err
		}
	}
	a.Ports, a.URIs, a.IPAddress = nil, nil, nil
	return nil
}

func (a *appSpec) translateURIs() error {
	if len(a.URIs) > 0 && len(a.Fetch) > 0 {
		return serverError("cannot specify both uris and fetch fields")
	}
	for _, uri := range a.URIs {
		file, _, _ := strings.Cut(uri, "?")
		isArchive := slices.ContainsFunc(archiveSuffixes, func(suffix string) bool { return strings.HasSuffix(file, suffix) })
		a.Fetch = append(a.Fetch, artifact{URI: uri, Extract: isArchive})
	}
	return nil
}

func (a *appSpec) translateNetwork() error {
	kind, address := a.docker().Network, orZero(a.IPAddress)
	switch {
	case kind == "" && a.IPAddress == nil:
	case len(a.Networks) > 0:
		return serverError("cannot mix deprecated and canonical network APIs")
	case kind == "NONE":
		return serverError("unsupported docker network type NONE")
	case kind == "HOST":
		a.Networks = []network{{Mode: modeHost}}
	case kind == "BRIDGE", kind == "" && address.NetworkName == mesosBridgeName:
		a.Networks = []network{{Mode: modeBridge, Labels: address.Labels}}
	default:
		a.Networks = []network{{Mode: modeContainer, Name: address.NetworkName, Labels: address.Labels}}
	}
	return nil
}

func (a *appSpec) translateDocker() error {
	image := orZero(a.Container).Docker
	if image == nil {
		return nil
	}
	if a.Container.PortMappings == nil {
		a.Container.PortMappings = image.PortMappings
	} else if len(image.PortMappings) > 0 {
		return serverError("cannot specify both portMappings and docker.portMappings")
	}
	image.Network, image.PortMappings = "", nil
	return nil
}

func (a *appSpec) translateDiscovery() error {
	if a.IPAddress == nil {
		return nil
	}
	if a.Container == nil {
		a.Container = newMesosContainer()
	}
	ports := a.IPAddress.Discovery.Ports
	if len(ports) > 0 && a.Container.PortMappings != nil {
		return serverError("container.portMappings and ipAddress.discovery.ports must not both be set")
	}
	for _, port := range ports {
		a.Container.PortMappings = append(a.Container.PortMappings,
			portMapping{ContainerPort: port.Number, Name: port.Name, Protocol: port.Protocol, Labels: port.Labels})
	}
	return nil
}
