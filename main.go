// Command terraform-provider-workload serves the provider to Terraform and OpenTofu.
package main

import (
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-workload/internal/provider"
)

// version is set by the linker.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for a debugger, and print how the CLI can attach")
	flag.Parse()

	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	provider.TuneProcess()
	server := func() tfprotov6.ProviderServer { return provider.NewServer(version) }
	err := tf6server.Serve(provider.Address, server, options...)
	provider.CloseConnections()
	if err != nil {
		log.Fatal(err)
	}
}
