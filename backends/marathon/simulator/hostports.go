package simulator

import (
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"
)

type hostPortRequest struct {
	// port is 0 for any.
	port    int
	udpOnly bool
}

func (a *appSpec) hostPortRequests() []hostPortRequest {
	var requests []hostPortRequest
	for _, definition := range a.PortDefinitions {
		request := hostPortRequest{udpOnly: definition.Protocol == "udp"}
		if a.RequirePorts {
			request.port = definition.Port
		}
		requests = append(requests, request)
	}
	for _, mapping := range a.portMappings() {
		if mapping.HostPort != nil {
			requests = append(requests, hostPortRequest{port: *mapping.HostPort, udpOnly: mapping.Protocol == "udp"})
		}
	}
	return requests
}

// hostPortSet is what a resident app may not change. A port definition counts by its number, even where that is only a service port.
func (a *appSpec) hostPortSet() (ports []int) {
	for _, definition := range a.PortDefinitions {
		ports = append(ports, definition.Port)
	}
	for _, mapping := range a.portMappings() {
		if mapping.HostPort != nil {
			ports = append(ports, *mapping.HostPort)
		}
	}
	return asSet(ports)
}

// hostPorts are the loopback sockets of one task, held from staging on.
type hostPorts struct {
	numbers []int
	tcp     []net.Listener
	// closers has every socket and, once the task runs, its server.
	closers []io.Closer
}

// bindHostPorts takes all the ports or none.
func bindHostPorts(requests []hostPortRequest) (*hostPorts, error) {
	ports := &hostPorts{numbers: []int{}}
	for _, request := range requests {
		if err := ports.bind(request); err != nil {
			ports.release()
			return nil, err
		}
	}
	return ports, nil
}

func (p *hostPorts) bind(request hostPortRequest) error {
	ip := net.ParseIP(agentHost)
	if request.udpOnly {
		socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip, Port: request.port})
		if err != nil {
			return err
		}
		return p.hold(socket, socket.LocalAddr())
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: ip, Port: request.port})
	if err != nil {
		return err
	}
	p.tcp = append(p.tcp, listener)
	return p.hold(listener, listener.Addr())
}

func (p *hostPorts) hold(socket io.Closer, address net.Addr) error {
	p.closers = append(p.closers, socket)
	bound, err := netip.ParseAddrPort(address.String())
	p.numbers = append(p.numbers, int(bound.Port()))
	return err
}

// serve answers every request on the TCP ports with page.
func (p *hostPorts) serve(page string) {
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, page)
		}),
	}
	p.closers = append(p.closers, server)
	for _, listener := range p.tcp {
		go func() { _ = server.Serve(listener) }() // Ends with an error on release.
	}
}

func (p *hostPorts) release() {
	for _, closer := range p.closers {
		_ = closer.Close()
	}
	p.closers = nil
}
