// Command hello is the web server that the demo deploys. It is built on the
// spot, so that the demo needs no image from the internet.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	host, err := os.Hostname()
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{
		Addr:              ":80",
		ReadHeaderTimeout: 5 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, "%s from container %s\n", os.Getenv("GREETING"), host)
		}),
	}

	// Exit with status 0 when told to stop, so that the orchestrator records no failure.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, os.Interrupt)
	go func() { log.Fatal(server.ListenAndServe()) }()
	<-stop
}
