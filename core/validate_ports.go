package core

import (
	"net/netip"
	"regexp"
)

var portNames = NameRule{regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}$`), `up to 63 letters, digits, "_", "." and "-", starting with a letter or digit`}

const (
	fieldPortContainer Field = "port.container"
	fieldPortHost      Field = "port.host"
	fieldPortProtocol  Field = "port.protocol"
	fieldPortPublish   Field = "port.publish"
)

func (a *Abilities) validatePorts(blocks []Port, unknown Unknowns, problems *Problems) {
	before, total := len(*problems), 0
	named := map[string]Port{}
	for i, block := range blocks {
		a.validatePort(block, i, unknown, problems)
		if total += block.Container.size(); total > maxPorts {
			problems.AddAt(fieldPortContainer, i, "A workload can have at most %d ports. Use smaller ranges.", maxPorts)
			return
		}
		if !block.hasOwnName() || unknown.Has(fieldPortContainer, fieldPortProtocol) {
			continue
		}
		// One service on two protocols, such as DNS, may have one name.
		if other, taken := named[block.Name]; taken && (other.Container != block.Container || other.protocol() == block.protocol()) {
			problems.AddAt(FieldPortName, i, "Another port is already named %q. Give each its own name.", block.Name)
		}
		named[block.Name] = block
	}
	if len(*problems) == before && !unknown.Has(fieldPortContainer, fieldPortProtocol, fieldPortPublish, FieldPortHostIP) {
		a.validateOverlaps(blocks, problems)
	}
}

func (a *Abilities) validatePort(block Port, i int, unknown Unknowns, problems *Problems) {
	checkChoice(a, block.Protocol, a.Protocols, fieldPortProtocol, i, problems)
	if block.hasOwnName() && !unknown.Has(fieldPortContainer, fieldPortProtocol) {
		rule := a.PortNames
		if rule.Pattern == nil {
			rule = portNames
		}
		rule.check(block.Name, "port name for a "+a.Noun, FieldPortName, i, problems)
		if ref, _ := ParsePortRef(block.Name); ref.Name == "" {
			problems.AddAt(FieldPortName, i, "%q would be read as another port's number. Put a letter in it, or leave it out.", block.Name)
		}
	}
	switch {
	case !block.Published() && (!block.Host.IsZero() || block.HostIP != "" || block.Mode == HostMode):
		problems.AddAt(fieldPortPublish, i, "A port that is not published has no host side. Remove publish = false, or the host settings.")
	case block.Container.IsZero():
		if !unknown.Has(fieldPortContainer) {
			problems.AddAt(fieldPortContainer, i, "The container port must be from 1 to 65535.")
		}
	case !block.Host.IsZero() && block.Host.size() != block.Container.size():
		problems.AddAt(fieldPortHost, i, "host %s and container %s must hold the same number of ports.", block.Host, block.Container)
	}
}

// validateOverlaps finds blocks that want the same host port, or say the same thing twice.
func (a *Abilities) validateOverlaps(blocks []Port, problems *Problems) {
	claims := map[int][]Port{}
	type containerPort struct {
		number   int
		protocol Protocol
	}
	published := map[containerPort]bool{}
	for i, block := range blocks {
		for _, port := range block.expand() {
			key := containerPort{port.Container.Number(), port.Protocol}
			if was, seen := published[key]; seen && (!was || !port.Published()) {
				problems.AddAt(fieldPortPublish, i, "Container port %s is in another block too, so publish = false cannot hold. Keep one block for it.", port.defaultName())
				break
			}
			published[key] = port.Published()
			if port.Host.IsZero() {
				continue
			}
			if a.clashes(port, claims[port.Host.Number()]) {
				problems.AddAt(fieldPortHost, i, "Host port %s is already used by another port block. Choose another, or leave host out to have one picked.", port.Host)
				break
			}
			claims[port.Host.Number()] = append(claims[port.Host.Number()], port)
		}
	}
}

func (a *Abilities) clashes(port Port, claims []Port) bool {
	for _, other := range claims {
		sameSocket := port.Protocol == other.Protocol || a.SharedPortNumbers && port.Container != other.Container
		if sameSocket && addressesOverlap(port.HostIP, other.HostIP) {
			return true
		}
	}
	return false
}

func addressesOverlap(one, other IP) bool {
	a, aErr := netip.ParseAddr(string(one))
	b, bErr := netip.ParseAddr(string(other))
	if aErr != nil || bErr != nil {
		return true // Unset means every address.
	}
	return a == b || a.Is4() == b.Is4() && (a.IsUnspecified() || b.IsUnspecified())
}
