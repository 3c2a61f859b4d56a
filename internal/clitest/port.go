package clitest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
)

// ReservePort returns a free host port below those that the kernel and the
// orchestrators pick. Listening on its twin keeps other test processes off it.
func ReservePort(t testing.TB) int {
	const first, count = 10000, 5000
	for range 100 {
		port := first + rand.N(count)
		twin, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port+count))
		if err != nil {
			continue
		}
		t.Cleanup(func() { twin.Close() })
		if probe, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			Must(t, probe.Close())
			return port
		}
	}
	t.Fatal("found no free port")
	return 0
}
