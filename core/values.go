package core

import (
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// IP is an IP address.
type IP string

// ParseIP returns the canonical spelling of an IP address.
func ParseIP(text string) (IP, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return "", fmt.Errorf(`%q is not an IP address; write one such as "10.0.0.7" or "fd00::7"`, text)
	}
	return IP(address.String()), nil
}

// Normalize implements Normalizer.
func (ip *IP) Normalize() {
	if parsed, err := ParseIP(string(*ip)); err == nil {
		*ip = parsed
	}
}

// Path is an absolute path inside a container.
type Path string

// ParsePath returns the shortest spelling of an absolute path.
func ParsePath(text string) (Path, error) {
	if !path.IsAbs(text) || strings.Contains(text, "\x00") {
		return "", fmt.Errorf(`%q is not an absolute path; start it with "/"`, text)
	}
	return Path(path.Clean(text)), nil
}

// Normalize implements Normalizer.
func (p *Path) Normalize() { *p = Path(path.Clean(string(*p))) }

// Permissions are a file's mode bits.
type Permissions uint32

// ParsePermissions reads octal: "644" or "0644".
func ParsePermissions(text string) (Permissions, error) {
	bits, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 12)
	if err != nil {
		return 0, fmt.Errorf(`%q is not a file mode; write octal digits in quotes, such as "0644"`, text)
	}
	return Permissions(bits), nil
}

func (p Permissions) String() string { return fmt.Sprintf("%04o", uint32(p)) }

// Signal is a signal's name, or its number on Linux.
type Signal string

var linuxSignals = strings.Fields("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT " +
	"CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")

// ParseSignal reads "SIGTERM", "term" or "15".
func ParseSignal(text string) (Signal, error) {
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	number, err := strconv.Atoi(name)
	switch {
	case err == nil && number >= 1 && number <= len(linuxSignals):
		name = linuxSignals[number-1]
	case err == nil && number >= 1 && number <= 64:
		return Signal(name), nil
	case !slices.Contains(linuxSignals, name) && !strings.HasPrefix(name, "RTM"):
		return "", fmt.Errorf(`%q is not a signal; write one such as "SIGTERM" or "SIGQUIT"`, text)
	}
	return Signal("SIG" + name), nil
}

// Normalize implements Normalizer.
func (s *Signal) Normalize() {
	if parsed, err := ParseSignal(string(*s)); err == nil {
		*s = parsed
	}
}

// Capability is a Linux capability. "net_admin" and "CAP_NET_ADMIN" are both "NET_ADMIN".
type Capability string

// Normalize implements Normalizer.
func (c *Capability) Normalize() {
	*c = Capability(strings.TrimPrefix(strings.ToUpper(string(*c)), "CAP_"))
}

// Convert turns a list of one kind of string into another.
func Convert[To, From ~string](list []From) (converted []To) {
	for _, element := range list {
		converted = append(converted, To(element))
	}
	return converted
}
