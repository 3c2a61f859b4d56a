package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"terraform-provider-workload/core"
	"terraform-provider-workload/internal/adopt"
)

type adoptOptions struct {
	from, varFile string
	labels        []string
	filter        core.Filter
}

func adoptCommand() *cobra.Command {
	var o adoptOptions
	command := &cobra.Command{
		Use:   "adopt --from " + strings.Join(adopt.Orchestrators, "|"),
		Short: "Print configuration and import blocks for what is running",
		Long: `Print configuration and import blocks for what an orchestrator runs, with the
networks, volumes, secrets and configs that it needs. Nothing is changed.

The orchestrator is found as the provider finds it: through DOCKER_HOST or the
Docker context, NOMAD_ADDR and NOMAD_TOKEN, or MARATHON_URL.

Values that look like credentials become sensitive variables, and are not printed.
In a filter, * stands for any text. If an object cannot be adopted, the others
are still printed, and the exit code is 1.`,
		Example: `  workload adopt --from docker --var-file secrets.auto.tfvars > main.tf
  workload adopt --from docker --label com.docker.compose.project=shop
  workload adopt --from swarm --namespace shop
  workload adopt --from nomad --name 'api-*' --name web
  workload adopt --from marathon --namespace shop --namespace 'shop/*'`,
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error { return o.check() },
		RunE:    func(command *cobra.Command, _ []string) error { return o.run(command) },
	}
	flags := command.Flags()
	flags.StringVar(&o.from, "from", "", "the `ORCHESTRATOR`: "+strings.Join(adopt.Orchestrators, ", "))
	flags.StringArrayVar(&o.filter.Namespaces, "namespace", nil, "only in this `NAMESPACE`, stack or group; repeat it for more")
	flags.StringArrayVar(&o.filter.Names, "name", nil, "only with this `NAME`; repeat it for more")
	flags.StringArrayVar(&o.labels, "label", nil, "only with the label `KEY[=VALUE]`; repeat it to demand several")
	flags.StringVar(&o.varFile, "var-file", "", "write the credentials to this new `FILE`, which only you can read")
	return command
}

func (o *adoptOptions) check() error {
	if !slices.Contains(adopt.Orchestrators, o.from) {
		return fmt.Errorf("--from must be one of %s", strings.Join(adopt.Orchestrators, ", "))
	}
	o.filter.Labels = map[string]string{}
	for _, label := range o.labels {
		key, value, hasValue := strings.Cut(label, "=")
		if _, repeated := o.filter.Labels[key]; key == "" || repeated {
			return fmt.Errorf("--label %q must be KEY or KEY=VALUE, with a key that no other --label has", label)
		}
		if o.filter.Labels[key] = value; !hasValue {
			o.filter.Labels[key] = "*"
		}
	}
	return checkVarFile(o.varFile)
}

func (o *adoptOptions) run(command *cobra.Command) error {
	// An interrupt must still close the connection, which may be an ssh process.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
	defer stop()
	source, err := adopt.Connect(o.from)
	if err != nil {
		return err
	}
	defer source.Close()
	result, err := source.Adopt(ctx, o.filter)
	if err != nil {
		return err
	}
	for _, note := range slices.Concat(result.LeftOut, result.Warnings) {
		command.PrintErrf("%s\n\n", note)
	}
	if result.Workloads == 0 {
		return errors.New("found nothing to adopt; check the filters, and that this is the orchestrator you mean")
	}
	if o.varFile != "" && len(result.File.Variables()) > 0 {
		if err := writePrivate(o.varFile, result.File.Values()); err != nil {
			return fmt.Errorf("cannot write --var-file: %w", err)
		}
	}
	if _, err := command.OutOrStdout().Write(result.File.Bytes()); err != nil {
		return err
	}
	o.explain(command.ErrOrStderr(), result)
	if len(result.LeftOut) > 0 {
		return fmt.Errorf("left out %s; the configuration is complete for the rest", count(len(result.LeftOut), "object"))
	}
	return nil
}

func (o *adoptOptions) explain(out io.Writer, result *adopt.Result) {
	fmt.Fprintf(out, "Described %s and %s. Run terraform init and terraform plan next.\n", count(result.Workloads, "workload"), count(result.Objects, "supporting object"))
	variables := result.File.Variables()
	switch {
	case len(variables) == 0:
	case o.varFile == "":
		fmt.Fprint(out, "\nThe plan needs the present value of each credential. Run this again with\n--var-file secrets.auto.tfvars to have them written there, or set:\n")
		for _, variable := range variables {
			fmt.Fprintf(out, "  TF_VAR_%s\n", variable.Name)
		}
	default:
		fmt.Fprintf(out, "\nWrote %s to %s. Keep that file out of version control.\n", count(len(variables), "credential"), o.varFile)
		if !strings.HasSuffix(o.varFile, ".auto.tfvars") {
			fmt.Fprintf(out, "Give it to the plan with -var-file=%s.\n", o.varFile)
		}
	}
	if len(result.Marked) > 0 {
		fmt.Fprintf(out, "\nThese hold a credential outside secret_env. Terraform imports them with an update\nthat only marks the value as sensitive, and writes nothing to the orchestrator:\n  %s\n",
			strings.Join(result.Marked, "\n  "))
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
