package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/convert"
)

type convertOptions struct {
	to, varFile string
	strict      bool
	variables   []string
}

func convertCommand() *cobra.Command {
	var options convertOptions
	targets := core.ListChoices(convert.Targets, strings.Clone)
	command := &cobra.Command{
		Use:   "convert --to TARGET FILE",
		Short: "Print configuration from a Compose file, Marathon's JSON or a Nomad job",
		Long: `Print configuration from a Compose file, a Marathon app, pod or group, or a Nomad job.
The content tells which it is. FILE may be - for standard input, and holds at most ` + convert.MaxSize.String() + `.

Whatever is approximated or left out is listed on standard error, and in a comment at its
place. Credentials become sensitive variables. A jobspec in HCL is sent to the Nomad server
at NOMAD_ADDR to be parsed; nothing else needs a server.`,
		Example: `  workload convert --to swarm compose.yaml > main.tf
  workload convert --to docker --var-file secrets.auto.tfvars compose.yaml > main.tf
  curl "$MARATHON_URL/v2/groups" | workload convert --to nomad - > main.tf
  workload convert --to nomad --strict --var version=1.4 web.nomad.hcl > main.tf`,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case !slices.Contains(convert.Targets, convert.Target(options.to)):
				return errors.New("--to must be " + targets)
			case len(args) != 1:
				return errors.New("name one file, or - for standard input")
			case slices.ContainsFunc(options.variables, func(v string) bool { return !strings.Contains(v, "=") }):
				return errors.New("--var takes NAME=VALUE")
			}
			return checkVarFile(options.varFile)
		},
		RunE: func(command *cobra.Command, args []string) error { return options.run(command, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&options.to, "to", "", "the `TARGET`: "+targets)
	flags.BoolVar(&options.strict, "strict", false, "fail, and print no configuration, if anything is approximated or left out")
	flags.StringVar(&options.varFile, "var-file", "", "write the variables' values to this new `FILE`, which only you can read")
	flags.StringArrayVar(&options.variables, "var", nil, "set a variable of a Nomad jobspec, as `NAME=VALUE`")
	return command
}

func (o convertOptions) run(command *cobra.Command, name string) error {
	input, err := o.input(name, command.InOrStdin())
	if err != nil {
		return err
	}
	result, err := convert.Convert(command.Context(), input, convert.Target(o.to))
	if err != nil {
		return err
	}
	for _, loss := range result.Losses {
		command.PrintErrf("%s: %s\n", input.Name, printable(loss.String()))
	}
	if o.strict && len(result.Losses) > 0 {
		return fmt.Errorf("--strict allows no loss, and there are %d", len(result.Losses))
	}
	if o.varFile != "" {
		if err := writePrivate(o.varFile, result.File.Values()); err != nil {
			return err
		}
	}
	var unset []string
	for _, variable := range result.File.Variables() {
		if o.varFile == "" || variable.Value == "" {
			unset = append(unset, variable.Name)
		}
	}
	if len(unset) > 0 {
		command.PrintErrf("A plan needs these variables: %s\n", strings.Join(unset, ", "))
	}
	_, err = command.OutOrStdout().Write(result.File.Bytes())
	return err
}

// printable keeps a file's control characters away from the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

func (o convertOptions) input(name string, stdin io.Reader) (input convert.Input, err error) {
	input = convert.Input{Name: name, Environment: assignments(os.Environ()), Variables: core.Variables{}}
	for name, value := range assignments(o.variables) {
		input.Variables[name] = value
	}
	if input.Folder, err = filepath.Abs(filepath.Dir(name)); err != nil {
		return input, err
	}
	if name == "-" {
		input.Name = "stdin"
		input.Text, err = convert.ReadAll(stdin)
	} else {
		input.Text, err = convert.ReadFile(name)
	}
	return input, err
}

func assignments(list []string) map[string]string {
	values := map[string]string{}
	for _, assignment := range list {
		name, value, _ := strings.Cut(assignment, "=")
		values[name] = value
	}
	return values
}
