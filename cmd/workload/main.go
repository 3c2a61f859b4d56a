// Command workload writes Terraform configuration for the workload provider.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// version is set by the linker.
var version = "dev"

const (
	exitFailure = 1
	exitUsage   = 2
)

// subcommands lists what the command can do. Each checks its usage in Args or PreRunE,
// where an error exits with exitUsage. An error from RunE exits with exitFailure.
func subcommands() []*cobra.Command {
	return []*cobra.Command{adoptCommand(), convertCommand()}
}

func main() { os.Exit(run()) }

func run() (exitCode int) {
	root := &cobra.Command{
		Use:   "workload",
		Short: "Write Terraform configuration for containers on Docker, Swarm, Nomad and Marathon",
		Example: `  workload adopt --from docker > main.tf
  workload convert --to nomad compose.yaml > main.tf`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(*cobra.Command, []string) error { return errors.New("name a command") },
	}
	exitCode = exitUsage
	for _, command := range subcommands() {
		work := command.RunE
		command.RunE = func(command *cobra.Command, args []string) error {
			exitCode = exitFailure
			return work(command, args)
		}
		root.AddCommand(command)
	}
	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", command.CommandPath(), err)
	if exitCode == exitUsage {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	}
	return exitCode
}
