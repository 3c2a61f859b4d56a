package simulator

import "slices"

const (
	firstServicePort = 10000
	servicePortLimit = 20000
)

func (a *appSpec) servicePorts() []int {
	var ports []int
	for _, definition := range a.PortDefinitions {
		ports = append(ports, definition.Port)
	}
	for _, mapping := range a.portMappings() {
		ports = append(ports, mapping.ServicePort)
	}
	return ports
}

func (a *appSpec) withServicePorts(ports []int) appSpec {
	assigned := *a
	assigned.PortDefinitions = slices.Clone(a.PortDefinitions)
	for i := range assigned.PortDefinitions {
		assigned.PortDefinitions[i].Port = ports[i]
	}
	if a.Container != nil {
		assigned.Container = new(*a.Container)
		assigned.Container.PortMappings = slices.Clone(a.portMappings())
		for i := range assigned.portMappings() {
			assigned.Container.PortMappings[i].ServicePort = ports[i]
		}
	}
	return assigned
}

// assignServicePorts replaces each service port 0. The app's earlier ports go
// first, so that sending the same definition again changes nothing.
func (c *cluster) assignServicePorts(spec appSpec) (appSpec, error) {
	ports := spec.servicePorts()
	var earlier []int
	if current := c.current(spec.ID); current != nil {
		earlier = filter(current.servicePorts(), func(port int) bool {
			return port >= firstServicePort && port < servicePortLimit && !slices.Contains(ports, port)
		})
	}
	taken := map[int]bool{}
	for _, port := range ports {
		taken[port] = true
	}
	for _, other := range c.apps {
		for _, port := range other.current.servicePorts() {
			taken[port] = true
		}
	}

	free := firstServicePort
	for i, port := range ports {
		if port != 0 {
			continue
		}
		if len(earlier) > 0 {
			ports[i], earlier = earlier[0], earlier[1:]
			continue
		}
		for taken[free] {
			free++
		}
		if free >= servicePortLimit {
			return appSpec{}, serverError("All ports in the range [%d-%d) are already in use", firstServicePort, servicePortLimit)
		}
		ports[i], taken[free] = free, true
	}
	return spec.withServicePorts(ports), nil
}
