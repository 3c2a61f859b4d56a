// Command marathon-simulator serves a simulated Marathon until it is
// interrupted. The first line of its output is the base URL.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"terraform-provider-workload/backends/marathon/simulator"
)

func main() {
	address := flag.String("listen", "127.0.0.1:0", "`address` to listen on; port 0 picks a free one")
	flag.Parse()
	if err := run(*address); err != nil {
		fmt.Fprintln(os.Stderr, "marathon-simulator:", err)
		os.Exit(1)
	}
}

func run(address string) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	listener, err := new(net.ListenConfig).Listen(interrupted, "tcp", address)
	if err != nil {
		return err
	}
	marathon := simulator.New(simulator.Options{})
	defer marathon.Close()

	server := &http.Server{Handler: marathon, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(interrupted, func() { _ = server.Close() })

	fmt.Printf("http://%s\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
