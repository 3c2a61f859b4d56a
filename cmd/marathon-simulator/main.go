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
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"terraform-provider-workload/backends/marathon/simulator"
)

func main() {
	address := flag.String("listen", "127.0.0.1:0", "`address` to listen on; port 0 picks a free one")
	var options simulator.Options
	flag.StringVar(&options.Version, "version", "1.10", "`version` to behave as: "+strings.Join(simulator.Versions(), ", "))
	flag.StringVar(&options.PathPrefix, "prefix", "", "`path` to serve the API under, such as /marathon")
	flag.DurationVar(&options.Faults.ListingDelay, "listing-delay", 0, "how long a new deployment stays out of the list")
	flag.DurationVar(&options.Faults.LockLinger, "lock-linger", 0, "how long a lock outlives its deployment")
	flag.BoolVar(&options.Faults.OldSteps, "old-steps", false, "list deployment steps as servers up to 1.1.1 do")
	flag.Parse()
	if err := run(*address, options); err != nil {
		fmt.Fprintln(os.Stderr, "marathon-simulator:", err)
		os.Exit(1)
	}
}

func run(address string, options simulator.Options) error {
	if !slices.Contains(simulator.Versions(), options.Version) {
		return fmt.Errorf("-version must be one of %s", strings.Join(simulator.Versions(), ", "))
	}
	if options.PathPrefix != "" {
		options.PathPrefix = strings.TrimSuffix(path.Join("/", options.PathPrefix), "/")
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	listener, err := new(net.ListenConfig).Listen(interrupted, "tcp", address)
	if err != nil {
		return err
	}
	marathon := simulator.New(options)
	defer marathon.Close()

	server := &http.Server{Handler: marathon, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(interrupted, func() { _ = server.Close() })

	fmt.Printf("http://%s%s\n", listener.Addr(), options.PathPrefix)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
