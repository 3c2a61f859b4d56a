package core

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Port is a port block. In the canonical form each range holds one port.
type Port struct {
	Name      string    `field:"name"`
	Container PortRange `field:"container,required"`
	// Host is zero when the orchestrator picks.
	Host     PortRange      `field:"host"`
	HostIP   IP             `field:"host_ip,optin"`
	Protocol Protocol       `field:"protocol"`
	Publish  Optional[bool] `field:"publish"`
	Mode     PortMode       `field:"mode,optin" choices:"ingress,host"`
}

// Protocol is a port's transport protocol.
type Protocol string

// The protocols.
const (
	TCP  Protocol = "tcp"
	UDP  Protocol = "udp"
	SCTP Protocol = "sctp"
)

// PortMode says where a cluster publishes a port.
type PortMode string

// The port modes.
const (
	IngressMode PortMode = "ingress"
	HostMode    PortMode = "host"
)

// Published reports whether the port is reachable through a host.
func (p Port) Published() bool { return p.Publish.Or(true) }

func (p Port) protocol() Protocol { return cmp.Or(p.Protocol, TCP) }

// defaultName is "80" or "53/udp".
func (p Port) defaultName() string {
	if p.protocol() == TCP {
		return p.Container.String()
	}
	return p.Container.String() + "/" + string(p.Protocol)
}

// hasOwnName reports whether the name is one that a user chose.
func (p Port) hasOwnName() bool { return p.Name != "" && p.Name != p.defaultName() }

func (p Port) nameless() Port {
	p.Name = ""
	return p
}

// PortRange is an inclusive range of port numbers.
type PortRange struct{ First, Last int }

// OnePort returns the range that holds only number.
func OnePort(number int) PortRange { return PortRange{number, number} }

// ParsePortRange reads "80" or "8000-8010". "0" gives the zero range.
func ParsePortRange(text string) (PortRange, error) {
	if strings.Contains(text, ":") {
		return PortRange{}, fmt.Errorf(`%q is not a port; each side has its own attribute, so "8080:80" is host = 8080 and container = 80`, text)
	}
	firstText, lastText, isRange := strings.Cut(text, "-")
	if !isRange {
		lastText = firstText
	}
	first, firstErr := strconv.ParseUint(firstText, 10, 16)
	last, lastErr := strconv.ParseUint(lastText, 10, 16)
	if firstErr != nil || lastErr != nil || first > last || first == 0 && isRange {
		return PortRange{}, fmt.Errorf(`%q is not a port; write a number from 1 to 65535, or a rising range such as "8000-8010"`, text)
	}
	return PortRange{int(first), int(last)}, nil
}

// Number returns the port of a range that holds one, as every canonical range does.
func (r PortRange) Number() int { return r.First }

// IsZero reports whether the range is unset.
func (r PortRange) IsZero() bool { return r.First == 0 }

func (r PortRange) size() int { return r.Last - r.First + 1 }

func (r PortRange) String() string {
	if r.First == r.Last {
		return strconv.Itoa(r.First)
	}
	return strconv.Itoa(r.First) + "-" + strconv.Itoa(r.Last)
}
