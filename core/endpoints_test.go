package core

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEndpointsFollowNamesAndProtocols(t *testing.T) {
	ports := expandPorts([]Port{
		{Name: "public", Container: OnePort(80), Host: OnePort(8080)},
		{Container: OnePort(80)},
		{Container: OnePort(53), Protocol: UDP},
		{Name: "rtp", Container: PortRange{7000, 7001}},
		{Name: "idle", Container: OnePort(1)},
		{Name: "private", Container: OnePort(2), Publish: Some(false)},
	})
	got := endpoints(ports, []Listener{
		{Container: 80, Protocol: TCP, Host: "10.0.0.1", Port: 8080},
		{Container: 80, Protocol: TCP, Host: "::1", Port: 8080, BoundIP: "::", Spare: true},
		{Container: 80, Protocol: TCP, Host: "fd00::1", Port: 31000},
		{Container: 53, Protocol: TCP, Host: "10.0.0.1", Port: 31001},
		{Container: 53, Host: "10.0.0.1", Port: 31002},
		{Container: 7001, Host: "10.0.0.1", Port: 31004},
		{Container: 7000, Host: "10.0.0.1", Port: 31003},
	})
	want := map[string][]string{
		"public": {"10.0.0.1:8080"}, "80": {"[fd00::1]:31000"}, "53/udp": {"10.0.0.1:31002"},
		"rtp": {"10.0.0.1:31003", "10.0.0.1:31004"}, "idle": {},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
